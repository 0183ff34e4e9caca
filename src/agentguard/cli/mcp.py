"""`agentguard mcp`: a proxy in front of one MCP server."""

import asyncio
import os
import re
import signal
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click
import uvloop

from agentguard.errors import InvalidInputError
from agentguard.home import Home
from agentguard.kube.pod import Layout
from agentguard.logs import configure_logs
from agentguard.sidecar.mcp import headers, stdio
from agentguard.sidecar.mcp.conversation import Setup
from agentguard.sidecar.mcp.link import Sidecar
from agentguard.sidecar.mcp.pins import Pins
from agentguard.sidecar.mcp.process import Process
from agentguard.sidecar.mcp.tools import Tools
from agentguard.sidecar.mcp.upstream import Transport, Upstream
from agentguard.trace.terms import Mode, stricter

WAIT_SECONDS, TIMEOUT_SECONDS, DAY_SECONDS = 120, 600, 86_400
_NAME = re.compile(r"(?!.*__)[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--name",
    required=True,
    metavar="NAME",
    help="The server's name in your client's settings. Its tools are mcp__NAME__TOOL to a policy.",
)
@click.option("--url", metavar="URL", help="A Streamable HTTP server, in place of COMMAND.")
@click.option(
    "--header",
    "given_headers",
    multiple=True,
    metavar="'NAME: VALUE'|@FILE",
    help="Sent to --url. FILE holds one a line, and is read for each request. May be repeated.",
)
@click.option(
    "--listen",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Serve http://127.0.0.1:PORT/mcp, and not standard input and output. 0 picks a port.",
)
@click.option(
    "--mode",
    type=click.Choice([mode.value for mode in Mode], case_sensitive=False),
    help="observe blocks nothing, unless the run is in enforce.  [default: enforce; in a pod, the run's]",
)
@click.option(
    "--wait",
    type=click.IntRange(0, DAY_SECONDS),
    metavar="SECONDS",
    help=f"How long a held call waits for a person.  [default: {WAIT_SECONDS}; in a pod, the run's]",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, DAY_SECONDS),
    default=TIMEOUT_SECONDS,
    metavar="SECONDS",
    help=f"How long the server may leave a request with no answer or progress.  [default: {TIMEOUT_SECONDS}]",
)
@click.option("--run", metavar="FILE", help="An AgentRun manifest with the run's goal and budgets.")
@click.option(
    "--pins",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where tool definitions are pinned.  [default: AGENTGUARD_HOME/pins/NAME.json]",
)
@click.argument("command", nargs=-1, type=click.UNPROCESSED)
def mcp(
    name: str,
    url: str | None,
    given_headers: tuple[str, ...],
    listen: int | None,
    mode: str | None,
    wait: int | None,
    timeout: int,
    run: str | None,
    pins: Path | None,
    command: tuple[str, ...],
) -> None:
    """Stand in front of an MCP server: decide each tool call, and record its result.

    In your client's settings, put this before the server's own command. Everything but a call is relayed as
    it is. A call that does not fit its tool's schema is denied, and one whose tool has changed is held.

    \b
      agentguard mcp --name files -- npx -y @modelcontextprotocol/server-filesystem .
      agentguard mcp --name tickets --url https://tickets.example.com/mcp --header @token.txt

    Exits 1 if the server was lost before the client left.
    """
    if not _NAME.fullmatch(name):
        fix = "Use up to 64 letters, digits, dots, hyphens and single underscores."
        raise InvalidInputError("cannot be part of a tool's name", place="--name", fix=fix)
    connect, sidecar = _transport(command, url, given_headers), _sidecar(mode, wait, run)
    pinned = Pins(pins.expanduser().absolute() if pins else _default_pins(name))
    if sidecar.mode is Mode.ENFORCE:
        pinned.read()
    setup = Setup(name, connect, timeout, sidecar, pinned)
    configure_logs()
    if listen is None:
        uvloop.run(_until_told(stdio.serve(setup)))
    else:
        from agentguard.sidecar.mcp.listener import Listener

        uvloop.run(_until_told(Listener(setup).serve(listen)))


def _transport(
    command: Sequence[str], url: str | None, given_headers: Sequence[str]
) -> Callable[[Upstream, Tools], Transport]:
    if bool(command) == bool(url):
        raise click.UsageError("Give either the server's command, after `--`, or --url.")
    if not url:
        if given_headers:
            raise click.UsageError("--header needs --url.")
        return lambda upstream, _: Process(command, upstream)
    if not _is_http(url):
        raise InvalidInputError("is not a URL", place="--url", fix="Write it as https://HOST/PATH.")
    headers.read_given(given_headers)
    from agentguard.sidecar.mcp.remote import Remote  # aiohttp would slow every start

    return partial(Remote, url, partial(headers.read_given, given_headers))


def _default_pins(name: str) -> Path:
    home = Home.from_environment()
    with suppress(OSError):  # we may come before the first `up`, and the folder must be private
        home.path.mkdir(mode=0o700, parents=True)
    return home.pins / f"{name}.json"


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _sidecar(mode: str | None, wait: int | None, run: str | None) -> Sidecar:
    cwd = os.getcwd()
    if Layout().hook.exists():  # in a guarded pod
        if run:
            raise InvalidInputError("--run is refused in a pod: its terms come from its AgentRun.")
        return Sidecar(None, Mode(mode or Mode.OBSERVE), wait, "", cwd)
    asked = Mode(mode or Mode.ENFORCE)
    if run:
        from agentguard.sidecar.workspace import read_run_file

        run = os.path.abspath(run)
        asked = stricter(asked, read_run_file(run, cwd=cwd, home=os.path.expanduser("~"))[0].mode)
    return Sidecar(Home.from_environment(), asked, WAIT_SECONDS if wait is None else wait, run or "", cwd)


async def _until_told(work: Coroutine[Any, Any, None]) -> None:
    serving = asyncio.create_task(work)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        # A second signal must not cut the clearing up short.
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: serving.cancelling() or serving.cancel()
        )
    with suppress(asyncio.CancelledError):
        await serving
