"""The `agentguard` command. Each subcommand's module is imported only when it runs."""

import os
from importlib import import_module
from typing import Any

import click

from agentguard import __version__
from agentguard.errors import AgentGuardError, InvalidInputError, UnavailableError
from agentguard.text import printable

# section -> command -> (module:attribute, summary)
COMMANDS = {
    "Run it": {
        "demo": ("demo:demo", "Watch a scripted agent meet the guard, in a throwaway folder."),
        "up": ("stack:up", "Start the gateway, the sidecar and a private Postgres."),
        "down": ("stack:down", "Stop them."),
        "status": ("stack:status", "Say whether they answer."),
        "doctor": ("stack:doctor", "Find what is wrong with the set-up, and say how to mend it."),
    },
    "Answer held calls": {
        "approvals": ("approvals:approvals", "Show the calls that wait for a person."),
        "approve": ("approvals:approve", "Let a held call run, once."),
        "deny": ("approvals:deny", "Refuse a held call."),
    },
    "See what happened": {
        "runs": ("runs:runs", "List, show, export, verify and continue runs."),
    },
    "Set policy": {
        "check": ("check:check", "Judge calls offline, and explain why."),
        "policy": ("policy:policy", "Test policies offline, and show the built-in one."),
        "exception": ("policy:exception", "Write a narrow exception from a decision's id."),
        "apply": ("resources:apply", "Create or update policies and runs from YAML."),
        "get": ("resources:get", "Show applied policies and runs."),
        "delete": ("resources:delete", "Remove an applied policy or run."),
    },
}
_TARGETS = {name: target for section in COMMANDS.values() for name, (target, _) in section.items()}
_EXIT_CODES = {InvalidInputError: 2, UnavailableError: 3}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_TARGETS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _TARGETS:
            return None
        module, attribute = _TARGETS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"agentguard.cli.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:9}", summary) for name, (_, summary) in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AgentGuardError as error:
            message = str(error)
            code = next((code for kind, code in _EXIT_CODES.items() if isinstance(error, kind)), 1)
        except BrokenPipeError:
            raise  # click ends quietly on `| head`
        except OSError as error:
            message, code = (
                ": ".join(filter(None, [error.filename and str(error.filename), error.strerror])),
                2,
            )
        click.echo(f"error: {printable(message)}", err=True)
        raise click.exceptions.Exit(code)


@click.group(
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    epilog="Exit codes: 0 done; 1 refused, not found or a check failed; 2 bad input; 3 the gateway does not "
    "answer. State lives in AGENTGUARD_HOME (default ~/.agentguard).",
)
@click.version_option(__version__, prog_name="agentguard")
def main() -> None:
    """Admission control for AI agents: decide, record and hold their tool calls."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC's core would log over our own messages
