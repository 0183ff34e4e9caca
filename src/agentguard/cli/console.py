"""`console`: serves the web page on loopback, for the person who starts it."""

import os
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.client.people import People
from agentguard.console.app import create_app
from agentguard.console.caller import Visitor
from agentguard.console.loopback import ADDRESS, LoopbackSignIn
from agentguard.console.pages import require_pages
from agentguard.console.server import USUAL_PORT, listen_on_loopback, serve
from agentguard.console.settings import Settings
from agentguard.environment import login_name
from agentguard.errors import NotFoundError
from agentguard.home import Home


def serving_options(command: Callable[..., None]) -> Callable[..., None]:
    port = click.option(
        "--port",
        type=click.IntRange(0, 65535),
        metavar="PORT",
        help=f"0 for any.  [default: {USUAL_PORT}, or any if that is taken]",
    )
    no_browser = click.option("--no-browser", is_flag=True, help="Only print the link.")
    return port(no_browser(json_option(command)))


@click.command()
@click.option(
    "--evaluations",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="Show this sealed run, or those directly inside it. May be repeated.",
)
@serving_options
def console(evaluations: tuple[Path, ...], port: int | None, no_browser: bool, as_json: bool) -> None:
    """Open the web console: the inbox, runs, cases, policies and evaluations.

    It serves this machine alone, until Ctrl-C. The link holds a token, and whoever has that may approve in
    your name. With --json it prints `url`, `address` and `token`, and opens no browser.
    """
    home = Home.from_environment()
    with People(home) as people:
        people.status()
    owner = Visitor(login_name(), lambda _namespace: People(home))
    serve_to(owner, Settings(evaluations=evaluations), port=port, no_browser=no_browser, as_json=as_json)


def serve_to(
    owner: Visitor, settings: Settings, *, port: int | None, no_browser: bool, as_json: bool
) -> None:
    try:
        require_pages()
    except NotFoundError as error:
        click.echo(f"warning: {error} Until then it serves only the API.", err=True)
    sign_in = LoopbackSignIn(owner)
    app = create_app(sign_in, settings)
    with listen_on_loopback(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://{ADDRESS}:{listener.getsockname()[1]}"
        if as_json:
            print_json({"url": address + sign_in.path, "address": address, "token": sign_in.token})
        else:
            click.echo(address + sign_in.path)
            click.echo("Keep the link to yourself: it can approve in your name. Ctrl-C stops it.", err=True)
        if not (as_json or no_browser) and _has_desktop():
            link = address + sign_in.path_for_one_use()
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()  # it may block
        serve(app, listener)


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
