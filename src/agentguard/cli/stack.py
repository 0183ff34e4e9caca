"""`up`, `down`, `status` and `doctor`."""

import os
from dataclasses import asdict

import click

from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.home import Home
from agentguard.laptop import layout, stack
from agentguard.laptop.database_url import VARIABLE, own_server
from agentguard.laptop.doctor import examine
from agentguard.laptop.service import service_of
from agentguard.laptop.status import Status, status_of
from agentguard.laptop.supervisor import Supervisor
from agentguard.telemetry import settings as telemetry
from agentguard.text import one_line, printable

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command()
@click.option("-d", "--detach", is_flag=True, help="Run in the background, and return when all is ready.")
@click.option("--service", is_flag=True, help="Like --detach, as a user service that starts at each login.")
@click.option(
    "--restored", is_flag=True, help="The ledger is from a backup: first let what was open in it lapse."
)
def up(detach: bool, service: bool, restored: bool) -> None:
    """Start the gateway, the sidecar, the worker and a private Postgres, and keep them running.

    With no option it stays in the foreground until Ctrl-C. The first start fetches Postgres from
    conda-forge. To use your own server instead, name it in AGENTGUARD_DATABASE_URL.
    """
    home = Home.from_environment()
    telemetry.files()  # or the supervisor would keep a bad setting, and restart the gateway with it
    if restored:
        from agentguard.laptop.restoring import settle  # no other start needs the ledger's code here

        found = settle(home)
        _say(f"Gaps: {found.runs}. Requests expired: {found.requests}. Plans cancelled: {found.plans}.")
    if service:
        stack.start_as_service(home)
        _say(f"Installed {service_of(home).file}")
    elif detach:
        stack.start(home)
    else:
        layout.check_layout(home)
        os.environ[VARIABLE] = stack.database_for(home, own_server())
        stack.fetch_programs(home, own_server())
        Supervisor(home, _say).run()
        return
    _print_status(home, status_of(home))


@click.command()
@click.option("--remove-service", is_flag=True, help="Also remove the service of `up --service`.")
def down(remove_service: bool) -> None:
    """Stop everything that `up` started. The ledger stays, and enforced agents are blocked meanwhile."""
    home = Home.from_environment()
    _say(f"AgentGuard {'is stopped' if stack.stop(home) else 'was not running'} in {home.path}")
    service = service_of(home)
    if remove_service:
        _say(f"Removed {service.file}" if service.installed else "No service was installed.")
        service.remove()
    elif service.installed:
        _say(
            "Its service starts it again at the next login. `agentguard down --remove-service` removes that."
        )


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether each part answers. Exits 0 when calls can be decided, and 1 otherwise."""
    home = Home.from_environment()
    layout.check_layout(home)
    found = status_of(home)
    if as_json:
        parts = [asdict(part) for part in found.parts]
        told = {"home": str(home.path), "ready": found.ready, "parts": parts, "fix": found.fix}
        print_json(told | {"knowledge": found.indexing and found.indexing.model_dump()})
    else:
        _print_status(home, found)
    raise click.exceptions.Exit(0 if found.ready else 1)


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up, and say how to mend what is wrong. Exits 1 if a check fails; a warning does not."""
    findings = list(examine(Home.from_environment()))
    for finding in findings:
        if as_json:
            print_json(asdict(finding))
            continue
        result = click.style(f"{finding.result:8}", fg=_COLOURS[finding.result])
        click.echo(f"{result} {finding.check:12} {one_line(finding.detail, 2000)}")
        if finding.fix:
            _say(f"{'':21} {finding.fix}")
    raise click.exceptions.Exit(1 if any(finding.result == "failed" for finding in findings) else 0)


def _print_status(home: Home, found: Status) -> None:
    _say(f"AgentGuard is {'ready' if found.ready else 'not ready'} in {home.path}")
    for part in found.parts:
        state = click.style("up  ", fg="green") if part.answers else click.style("down", fg="red")
        notes = ", ".join(filter(None, [f"pid {part.pid}" if part.pid else "", one_line(part.detail, 2000)]))
        click.echo(f"  {part.name:10}  {state}  {notes}")
    if gateway := found.gateway:
        ledger = f"{gateway.ledger_bytes / 2**20:.1f} MiB"
        _say(f"Runs: {gateway.runs}. Waiting for a person: {gateway.pending_requests}. Ledger: {ledger}.")
    if found.indexing:
        _say(f"Knowledge base: {found.indexing}.")
    if found.fix:
        _say(found.fix)


def _say(text: str) -> None:
    click.echo(printable(text))
