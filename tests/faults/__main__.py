"""`python -m tests.faults`: runs a campaign, in namespaces of its own. See docs/faults.md."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import uvloop

from agentguard.laptop.bubblewrap import install_bubblewrap
from agentguard.laptop.programs import install_postgres
from tests.faults.patches import GUARDS
from tests.faults.schedule import KINDS

_DISK_BYTES, _BYTES_A_CALL = 384 * 2**20, 6000
_SHOWN = 10


def apart(disk, size):
    """Starts a command that has a small disk, sees no other process or network, and ends with its caller."""
    unshare = ["unshare", "--mount", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
    as_before = []
    if os.geteuid():
        unshare.append("--map-root-user")
        as_before = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    script = f'mount -t tmpfs -o size={size} none "$0" && "$@"; exit'  # the shell stays, to reap orphans
    return ["setpriv", "--pdeathsig=KILL", *unshare, "sh", "-c", script, str(disk), *as_before]


def summary(result):
    machine = f"{os.cpu_count()} cores ({platform.machine()})"
    lines = [f"Seed {result['seed']}, {result['seconds']:,} seconds, {machine}."]
    for heading, rows in (
        ("what happened | count", result["counts"]),
        ("fault | times", result["faults"] | {"all": sum(result["faults"].values())}),
        ("promise | breaches", {promise: len(found) for promise, found in result["breaches"].items()}),
    ):
        lines += [
            "",
            f"| {heading} |",
            "|---|---|",
            *(f"| {name} | {count:,} |" for name, count in rows.items()),
        ]
    lines.append("")
    for promise, found in result["breaches"].items():
        lines += [f"Breach: {promise}: {each}" for each in found[:_SHOWN]]
    lines += [f"Too little happened: {each}" for each in result["shortfalls"]]
    return "\n".join([*lines, "Passed." if result["passed"] else "Failed."])


@click.command()
@click.option("--calls", type=click.IntRange(1, 1_000_000), default=1000, help="Make at least this many.")
@click.option("--faults", type=click.IntRange(0), default=len(KINDS), help="By default, one of each kind.")
@click.option("--seed", default=1, help="Fixes the faults' order, targets and lengths.")
@click.option("--patience", default=180, help="Seconds to wait, after the last fault, for what is lacking.")
@click.option(
    "--without", type=click.Choice(list(GUARDS)), help="Remove a guard, and run until that is caught."
)
@click.option("--json", "as_json", is_flag=True, help="Print one object, and not Markdown.")
@click.option("--inside", type=Path, hidden=True)
def main(calls, faults, seed, patience, without, as_json, inside):
    """Runs agents and recoveries under faults. Exits with 0 only if every promise held."""
    if inside:
        from tests.faults.campaign import Campaign  # slow, and of no use outside

        result = uvloop.run(Campaign(inside, seed, patience, without).run(calls, faults))
        (inside / "result.json").write_text(json.dumps(result))
        return
    install_postgres()
    install_bubblewrap()
    folder = Path(tempfile.mkdtemp(prefix="agentguard-", dir="/tmp"))  # short, for the sockets
    (folder / "disk").mkdir()
    command = [sys.executable, "-m", "tests.faults", *sys.argv[1:], f"--inside={folder}"]
    subprocess.run([*apart(folder / "disk", _DISK_BYTES + _BYTES_A_CALL * calls), *command])
    if not (folder / "result.json").exists():
        raise click.ClickException(f"The campaign did not finish. Its logs are in {folder}.")
    result = json.loads((folder / "result.json").read_text())
    breached = any(result["breaches"].values())
    result["passed"] = not (breached or result["shortfalls"])
    click.echo(json.dumps(result) if as_json else summary(result))
    if breached and not without:
        click.echo(f"The logs are in {folder}.", err=True)
    else:
        shutil.rmtree(folder)
    sys.exit(not result["passed"])


if __name__ == "__main__":
    main()
