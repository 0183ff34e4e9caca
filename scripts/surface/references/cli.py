"""cli.md"""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator

import click

from agentguard import hook
from agentguard.cli import main as laptop
from agentguard.cli.group import EXIT_CODES
from agentguard.cli.kubectl import main as cluster
from agentguard.cli.options import json_option

from ..commands import commands
from .markdown import code, fenced, flowed, table

_INTRO = """# Commands

`agentguard` works on a laptop, and [`kubectl agentguard`](../guides/kubectl.md) on a cluster. `--help`
prints what is here.

- `--json` prints one object a line. Its times are RFC 3339, in UTC.
- Results go to standard output. Notes, progress and errors go to standard error.
- With no terminal, nothing prompts.
- Settings come from [environment variables](environment.md). What later releases keep is in
  [stability](stability.md)."""
_JSON = json_option(click.Command(None)).params[0]


def blocks() -> Iterator[str]:
    every = commands()
    ours = _below("agentguard", every)
    plugins = _below(cluster.NAME, every)
    shared = {name for name, each in plugins.items() if name in ours and each.callback is ours[name].callback}
    yield _INTRO
    yield table(["command", "does", "on a cluster"], _overview(shared, plugins))
    yield "## Exit codes"
    yield table(["code", "meaning"], ((str(number), meaning) for number, meaning in EXIT_CODES.items()))
    for title, section in laptop.COMMANDS.items():
        yield f"## {title}"
        for top in section:
            for name, command in ours.items():
                if name.split()[0] == top:
                    yield from _command(name, "agentguard", command)
    yield "## On a cluster"
    yield "Every command takes these, and kubectl's other flags for the connection, such as `--as`."
    yield _options(each for each in cluster.plugin.params if each.name != "version")
    yield "The commands below are the plugin's own. Its others are as above."
    for name, command in plugins.items():
        if name not in shared:
            yield from _command(name, cluster.NAME, command)
    yield "## agentguard-hook"
    yield fenced(hook.HELP)


def _below(program: str, every: dict[str, click.Command]) -> dict[str, click.Command]:
    return {path[len(program) + 1 :]: each for path, each in every.items() if path.startswith(f"{program} ")}


def _overview(shared: set[str], plugins: dict[str, click.Command]) -> Iterator[tuple[str, str, str]]:
    listed = {}
    for sections in (laptop.COMMANDS, cluster.COMMANDS):
        for section in sections.values():
            listed |= {name: summary for name, (_, summary) in section.items() if name not in listed}
    on_a_laptop = laptop.main.list_commands(click.Context(laptop.main))
    for name, summary in listed.items():
        theirs = f"#kubectl-agentguard-{name}"
        if name not in on_a_laptop:
            yield f"[`{name}`]({theirs})", summary, "only"
        else:
            there = "yes" if name in shared else f"[differs]({theirs})" if name in plugins else ""
            yield f"[`{name}`](#{name})", summary, there


def _command(name: str, program: str, command: click.Command) -> Iterator[str]:
    title = name if program == "agentguard" else f"{program} {name}"
    yield f"{'####' if ' ' in name else '###'} {title}"
    own = [each for each in command.params if each.expose_value or "--json" in each.opts]
    plain_json = [each for each in own if getattr(each, "help", "") == _JSON.help]
    options = [each for each in own if isinstance(each, click.Option) and each not in plain_json]
    if not isinstance(command, click.Group):
        context = click.Context(command)
        words = [
            *(program, name),
            *(piece for each in own for piece in each.get_usage_pieces(context)),
            *(_spelled(each) for each in options if each.required),
            *(["[OPTIONS]"] if any(not each.required for each in options) else []),
            *(["[--json]"] if plain_json else []),
        ]
        yield code(" ".join(words))
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        verbatim = paragraph.startswith("\b")
        yield fenced(textwrap.dedent(paragraph[2:])) if verbatim else flowed(paragraph)
    yield _options(options)


def _options(options: Iterable[click.Parameter]) -> str:
    shown = (each for each in options if isinstance(each, click.Option) and not each.hidden)
    return table(["option", "meaning", "default"], map(_row, shown))


def _row(option: click.Option) -> tuple[str, str, str]:
    meaning, default = option.help or "", ""
    if told := re.fullmatch(r"(.*)\[default: (.*)\]", meaning, re.DOTALL):
        meaning, default = told.groups()
    elif option.show_default:
        default = code(option.default)
    return code(_spelled(option)), meaning, default


def _spelled(option: click.Option) -> str:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    return names if option.is_flag else f"{names} {option.make_metavar(click.Context(laptop.main))}"
