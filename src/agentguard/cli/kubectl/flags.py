"""kubectl's own flags. kubectl hands a plugin its arguments unread, so every command has to take them."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field

import click

_KEY = "agentguard.kubectl"
_WITH_VALUE = (
    *("--as", "--as-group", "--as-uid", "--cache-dir", "--certificate-authority", "--client-certificate"),
    *("--client-key", "--cluster", "--password", "--request-timeout", "--server -s", "--tls-server-name"),
    *("--token", "--user", "--username"),
)
_SWITCHES = ("--disable-compression", "--insecure-skip-tls-verify", "--match-server-version")


@dataclass
class Flags:
    namespace: str = ""
    all_namespaces: bool = False
    passed_on: list[str] = field(default_factory=list)

    @staticmethod
    def of(ctx: click.Context) -> "Flags":
        flags: Flags = ctx.meta.setdefault(_KEY, Flags())
        return flags

    def chosen_namespace(self, default: Callable[[], str]) -> str:
        """Empty for all of them."""
        return "" if self.all_namespaces else self.namespace or default()


def options() -> list[click.Option]:
    def option(names: str, text: str = "", metavar: str = "NAME") -> click.Option:
        return click.Option(
            names.split(),
            metavar=metavar,
            multiple=True,
            expose_value=False,
            callback=_keep,
            help=text,
            hidden=not text,
        )

    return [
        option("--namespace -n", "The namespace.  [default: the context's]"),
        click.Option(
            ["--all-namespaces", "-A"],
            is_flag=True,
            expose_value=False,
            callback=_widen,
            help="Look in every namespace.",
        ),
        option("--context", "The kubeconfig's context to use."),
        option("--kubeconfig", "The kubeconfig file to use.", "FILE"),
        *map(option, (*_WITH_VALUE, *_SWITCHES)),
    ]


def taking_flags(command: click.Command) -> click.Command:
    """A copy, since the laptop's command line shares the original."""
    command = copy(command)
    command.params = [*command.params, *options()]
    if isinstance(command, click.Group):
        command.commands = {name: taking_flags(each) for name, each in command.commands.items()}
    return command


def with_values(arguments: list[str]) -> list[str]:
    """kubectl takes a switch with or without `=true`, and click only one way or the other."""
    return [f"{each}=true" if each in _SWITCHES else each for each in arguments]


def _keep(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> None:
    flags = Flags.of(ctx)
    for value in values:
        if len(option.opts) > 1:
            value = value.removeprefix("=")  # of `-n=shop`
        if option.name == "namespace":
            flags.namespace = value
        else:
            flags.passed_on.append(f"{option.opts[0]}={value}")


def _widen(ctx: click.Context, _: click.Parameter, value: bool) -> None:
    Flags.of(ctx).all_namespaces |= value
