"""Every command of `agentguard` and `kubectl agentguard`."""

from collections.abc import Iterator

import click

from agentguard.cli.kubectl.main import NAME, plugin
from agentguard.cli.main import main


def commands() -> dict[str, click.Command]:
    """By what one types, such as `agentguard runs list`. Groups are among them."""
    return dict([*_walk("agentguard", main), *_walk(NAME, plugin)])


def _walk(path: str, command: click.Command) -> Iterator[tuple[str, click.Command]]:
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if below := command.get_command(context, name):
                yield from _walk(f"{path} {name}", below)
