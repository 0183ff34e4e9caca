"""`otlp`: turns a laptop's receiver of spans on, and says how an agent reaches it."""

import secrets
import shlex
import socket
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import click

from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.errors import ConflictError, InvalidInputError, UnavailableError
from agentguard.files import write_once
from agentguard.home import Home
from agentguard.laptop.daemon import accepts
from agentguard.sidecar.otlp.receiver import LOOPBACK, PATH
from agentguard.sidecar.otlp.switch import Switch

_START_SECONDS = 15


@click.command()
@click.option(
    "--protocol",
    type=click.Choice(["http/protobuf", "http/json", "grpc"], case_sensitive=False),
    default="http/protobuf",
    show_default=True,
    help="What the agent's exporter speaks.",
)
@click.option(
    "--workspace",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    metavar="DIR",
    help="The folder that the agent works in.  [default: this one]",
)
@click.option("--off", is_flag=True, help="Close the receiver's ports, and revoke every token.")
@json_option
def otlp(protocol: str, workspace: Path, off: bool, as_json: bool) -> None:
    """Receive an agent's OpenTelemetry spans, and print the settings that send them here.

    \b
      eval "$(agentguard otlp)"
      python agent.py

    Each trace becomes a run, with drift alerts and a diagnosis. Spans tell of calls that have already run,
    so nothing is blocked or held. The settings hold a token, and stay valid across `down` and `up`.
    """
    home = Home.from_environment()
    if off:
        home.otlp_settings.unlink(missing_ok=True)
        click.echo("The receiver is off, and its tokens are revoked.", err=True)
        return
    if not str(workspace).isprintable():
        raise InvalidInputError("has a name that is not printable text", place="--workspace")
    if not accepts(home.sidecar_socket):
        raise UnavailableError("AgentGuard is not running", fix="Start it with `agentguard up --detach`.")
    switch = _switched_on(home)
    token = switch.token_for(workspace)
    _wait_for(switch, token)
    address = f"{switch.grpc_port}" if protocol == "grpc" else f"{switch.http_port}{PATH}"
    settings = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"http://{LOOPBACK}:{address}",
        "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": protocol,
        "OTEL_EXPORTER_OTLP_TRACES_HEADERS": f"authorization=Bearer%20{token}",
    }
    if as_json:
        print_json(settings)
    else:
        click.echo("\n".join(f"export {name}={shlex.quote(value)}" for name, value in settings.items()))


def _switched_on(home: Home) -> Switch:
    """The ports are the system's choice, so that two homes never clash, and are then kept."""
    with socket.create_server((LOOPBACK, 0)) as one, socket.create_server((LOOPBACK, 0)) as other:
        ports = {"grpc_port": one.getsockname()[1], "http_port": other.getsockname()[1]}
    if Switch.of(home) is None:
        write_once(home.otlp_settings, Switch(**ports, key=secrets.token_hex(32)).model_dump_json().encode())
    switch = Switch.of(home)
    assert switch
    return switch


def _wait_for(switch: Switch, token: str) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        connection = HTTPConnection(LOOPBACK, switch.http_port, timeout=2)
        with suppress(OSError, HTTPException), closing(connection):
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            connection.request("POST", PATH, "{}", headers)
            if connection.getresponse().read() == b"{}":
                return
        time.sleep(0.1)
    raise ConflictError(
        f"The receiver has not started, so port {switch.grpc_port} or {switch.http_port} may be taken",
        fix="See the sidecar's log. For other ports, run `agentguard otlp --off`, and then this again.",
    )
