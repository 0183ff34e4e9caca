"""What the commands share to print: JSON lines, tables and ages."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import click

from agentguard.text import one_line, printable

COLOURS = {"allow": "green", "hold": "yellow", "deny": "red"}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=_time))


def _time(moment: datetime) -> str:
    """In UTC with a Z, as the records that pydantic writes have it."""
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In a terminal the last column is cut to fit. The others, which hold ids, never are."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[Text(one_line(str(cell))) for cell in row] for row in rows]
    console = Console() if sys.stdout.isatty() else Console(width=10_000)
    table = Table(box=None, pad_edge=False, header_style="bold")
    widths = [max(len(name), *(row[i].cell_len for row in cells), 0) for i, name in enumerate(headings)]
    room = max(console.width - sum(widths[:-1]) - 2 * len(widths), 20)
    for name in headings[:-1]:
        table.add_column(name.upper(), no_wrap=True)
    table.add_column(headings[-1].upper(), no_wrap=True, max_width=room)
    for row in cells:
        table.add_row(*row)
    console.width = sum(widths[:-1]) + 2 * len(widths) + room
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_block(text: str, *, indent: str = "  ") -> None:
    """Every line gets a bar, so that an agent's text cannot pass for ours."""
    for line in printable(text).split("\n"):
        click.echo(f"{indent}| {line}")


def print_wrapped(text: str, lead: str, *, dim: bool = False, width: int = 2000) -> None:
    wrapped = textwrap.fill(
        one_line(text, width),
        columns(),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
    click.secho(wrapped, dim=dim or None)


def columns() -> int:
    return min(shutil.get_terminal_size((110, 24)).columns, 120)


def span(moment: datetime) -> str:
    """How far a moment lies from now, as kubectl would put it."""
    seconds = abs((datetime.now(UTC) - moment).total_seconds())
    for unit, size in (("d", 86_400), ("h", 3600), ("m", 60)):
        if seconds >= 2 * size:
            return f"{round(seconds / size)}{unit}"
    return f"{round(seconds)}s"
