"""`hooks install`, `status`, `uninstall` and `managed`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from agentguard.adapters.handlers import DEFAULT_WAIT_SECONDS, Wiring
from agentguard.adapters.settings import Scope
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.errors import InvalidInputError
from agentguard.hook import LONGEST_WAIT_SECONDS
from agentguard.installer import CLIENTS, changes
from agentguard.installer.files import one_at_a_time
from agentguard.installer.repository import current_site
from agentguard.installer.status import Report, examine
from agentguard.installer.wiring import own_program, own_timeout, read_run
from agentguard.kube.pod import DEFAULT_WAIT_SECONDS as POD_WAIT_SECONDS
from agentguard.kube.pod import Layout
from agentguard.text import one_line, printable
from agentguard.trace.terms import Mode

_CLIENT = click.Choice(list(CLIENTS), case_sensitive=False)
_MODE = click.Choice(Mode, case_sensitive=False)
_WAIT = click.IntRange(0, LONGEST_WAIT_SECONDS)
_WAIT_HELP = "How long a held call waits for a person."
_scope_option = click.option(
    "--user/--project", default=False, help="For all of your projects, or for this one.  [default: project]"
)


@click.group()
def hooks() -> None:
    """Connect Claude Code, Codex or Gemini CLI, for a project, a user or a fleet.

    A CLIENT is claude-code, codex or gemini-cli.
    """


@hooks.command()
@click.argument("clients", metavar="CLIENT...", type=_CLIENT, nargs=-1, required=True)
@_scope_option
@click.option(
    "--mode",
    type=_MODE,
    help="observe records, and blocks nothing.  [default: as installed, or else observe]",
)
@click.option(
    "--wait",
    type=_WAIT,
    metavar="SECONDS",
    help=f"{_WAIT_HELP}  [default: as installed, or else {DEFAULT_WAIT_SECONDS}]",
)
@click.option("--run", metavar="FILE", help="An AgentRun manifest with each run's terms. '' removes it.")
@click.option("--trust", is_flag=True, help="Record in Codex that you have reviewed these hooks.")
@json_option
def install(
    clients: tuple[str, ...],
    user: bool,
    mode: Mode | None,
    wait: int | None,
    run: str | None,
    trust: bool,
    as_json: bool,
) -> None:
    """Make a CLIENT ask AgentGuard before each tool call: claude-code, codex or gemini-cli.

    Your other settings and hooks stay. Run it again to mend the hooks or to change an option: those
    that you leave out keep their values.
    """
    if run:
        run = str(Path(run).expanduser().resolve())
        read_run(Path(run))
    site, scope = current_site(), _scope(user)
    for client in map(CLIENTS.__getitem__, dict.fromkeys(clients)):
        with one_at_a_time(site.home):
            done = changes.install(client, site, scope, changes.Choices(mode, wait, run, trust))
        report = examine(client, site, scope)
        if as_json:
            outcome = {"file": str(done.file), "mode": done.mode, "former_mode": done.former_mode}
            print_json(_as_object(report) | outcome | {"changed": done.changed})
        else:
            _print_install(client.title, done)
            _print_findings(report)


@hooks.command()
@click.argument("clients", metavar="[CLIENT]...", type=_CLIENT, nargs=-1)
@click.option("--user/--project", default=None, help="Insist that the hooks are installed there.")
@json_option
def status(clients: tuple[str, ...], user: bool | None, as_json: bool) -> None:
    """Say whether a client that starts in this folder is guarded. Exits 1 if not, and names the fix.

    With no CLIENT it checks each that has the hooks.
    """
    site, scope = current_site(), None if user is None else _scope(user)
    reports = [examine(CLIENTS[name], site, scope) for name in dict.fromkeys(clients or CLIENTS)]
    if not clients:
        reports = [each for each in reports if each.installs or each.problems[0].kind != "missing"] or reports
    for report in reports:
        if as_json:
            print_json(_as_object(report))
            continue
        verdict = "ok" if not report.problems else "degraded" if report.installs else "not guarded"
        click.echo(f"{report.client}: {click.style(verdict, fg='red' if report.problems else 'green')}")
        for each in report.installs:
            _say(f"  {each.mode or 'pod'}, from {each.file} ({each.scope})")
        _print_findings(report)
    raise click.exceptions.Exit(1 if any(report.problems for report in reports) else 0)


@hooks.command()
@click.argument("clients", metavar="[CLIENT]...", type=_CLIENT, nargs=-1)
@_scope_option
@json_option
def uninstall(clients: tuple[str, ...], user: bool, as_json: bool) -> None:
    """Take AgentGuard's hooks out of a client's settings, or with no CLIENT, out of each one's."""
    site, scope, refusals = current_site(), _scope(user), []
    for client in map(CLIENTS.__getitem__, dict.fromkeys(clients or CLIENTS)):
        try:
            with one_at_a_time(site.home):
                files = [str(path) for path in changes.uninstall(client, site, scope)]
        except InvalidInputError as error:  # one client's broken file must not keep another's hooks in place
            refusals.append(str(error))
            continue
        left = examine(client, site).installs
        if as_json:
            print_json({"client": client.name, "removed": files, "installs": list(map(asdict, left))})
            continue
        outcome = f"removed from {' and '.join(files)}" if files else f"not installed for this {scope}"
        _say(f"{client.title}: {outcome}")
        for each in left:
            _say(f"  It still has the {each.scope} hooks in {each.file}")
    if refusals:
        raise InvalidInputError("\n".join(refusals))


@hooks.command()
@click.argument("client", metavar="CLIENT", type=_CLIENT)
@click.option("--mode", type=_MODE, help="observe records, and blocks nothing.  [default: observe]")
@click.option("--wait", type=_WAIT, metavar="SECONDS", help=f"{_WAIT_HELP}  [default: 30, or 900 in a pod]")
@click.option(
    "--program", metavar="PATH", help="Where those machines have agentguard-hook.  [default: as here]"
)
@click.option("--pod", is_flag=True, help="For an image that runs under an AgentRun, which sets the mode.")
def managed(client: str, mode: Mode | None, wait: int | None, program: str | None, pod: bool) -> None:
    """Print an administrator's settings for CLIENT, which outrank a user's and a project's.

    Standard error says where the file belongs. Nothing is written.
    """
    if pod and (mode or program):
        raise InvalidInputError("A pod has its own hook, and its AgentRun's mode", fix="Give --pod alone.")
    if program and not (Path(program).is_absolute() and Path(program).name == "agentguard-hook"):
        raise InvalidInputError("should be the full path of agentguard-hook", place="--program")
    if pod:
        wiring = Wiring(str(Layout().hook), None, POD_WAIT_SECONDS if wait is None else wait)
    else:
        seconds = DEFAULT_WAIT_SECONDS if wait is None else wait
        wiring = Wiring(program or own_program(), mode or Mode.OBSERVE, seconds, timeout=own_timeout())
    file = CLIENTS[client].managed_file("linux" if pod else sys.platform)
    click.echo(f"Save this as {file}, or merge it in: owned by root, with mode 644.", err=True)
    click.echo(CLIENTS[client].managed(wiring), nl=False)


def _scope(user: bool) -> Scope:
    return Scope.USER if user else Scope.PROJECT


def _as_object(report: Report) -> dict[str, object]:
    return asdict(report) | {"ok": not report.problems}


def _print_install(title: str, done: changes.Installed) -> None:
    verb = "installed" if not done.former_mode else "updated" if done.changed else "already installed"
    _say(f"{title}: {verb} in {done.file}")
    if done.mode is Mode.ENFORCE:
        _say("  Mode: enforce. If AgentGuard cannot answer, a call is blocked.")
    else:
        lowered = ", lowered from enforce" if done.former_mode is Mode.ENFORCE else ""
        _say(f"  Mode: observe{lowered}. Calls are recorded. To block them too, add --mode enforce.")
    for command in done.replaced:
        _say(f"  This handler ran more than our hook. Give the rest a handler of its own: {command}")
    if done.shared:
        _say("  That file is in git, so it calls the agentguard-hook on the PATH of whoever checks it out.")
    if done.excluded:
        _say("  That file names paths of this machine, so .git/info/exclude now keeps it out of git.")
    if done.changed:
        _say("  It applies to sessions that start from now on.")


def _print_findings(report: Report) -> None:
    for note in report.notes:
        _say(f"  {note}")
    for problem in report.problems:
        click.echo(f"  {click.style(problem.kind, fg='red')}: {one_line(problem.detail, 2000)}")
        _say(f"    {problem.fix}")


def _say(text: str) -> None:
    click.echo(printable(text))
