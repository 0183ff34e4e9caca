"""The top of a command line: it imports a subcommand only when it runs, and prints errors in one line."""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from agentguard.errors import AgentGuardError, InvalidInputError, UnavailableError
from agentguard.text import printable

Sections = dict[str, dict[str, tuple[str, str]]]
"""section -> command -> (module:attribute, summary)"""

SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
EXIT_CODES = {
    0: "done",
    1: "refused, not found, or a check failed",
    2: "bad input",
    3: "a part that it needs does not answer, or --timeout ran out",
    4: "a question or a gate has no answer yet",
    130: "interrupted, and what was begun can go on",
}
EPILOG = f"Exit codes: {'; '.join(f'{code} {meaning}' for code, meaning in EXIT_CODES.items())}."
_CODES_OF_ERRORS = {InvalidInputError: 2, UnavailableError: 3}


class LazyGroup(click.Group):
    def __init__(self, *args: Any, sections: Sections, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._sections = sections
        self._targets = {name: target for each in sections.values() for name, (target, _) in each.items()}

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        atexit.register(gc.freeze)  # Python's last collection would take a quarter of a short command's time
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._targets)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._targets:
            return None
        module, attribute = self._targets[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"agentguard.cli.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in self._sections.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", summary) for name, (_, summary) in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AgentGuardError as error:
            message = str(error)
            code = next((code for kind, code in _CODES_OF_ERRORS.items() if isinstance(error, kind)), 1)
        except BrokenPipeError:
            raise  # click ends quietly on `| head`
        except OSError as error:
            message, code = (
                ": ".join(filter(None, [error.filename and str(error.filename), error.strerror])),
                2,
            )
        click.echo(f"error: {printable(message)}", err=True)
        raise click.exceptions.Exit(code)
