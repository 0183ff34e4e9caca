"""The options that several commands have, so that one idea is spelled one way."""

from collections.abc import Callable
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
always_json_option = click.option(
    "--json", is_flag=True, expose_value=False, help="Changes nothing: it always writes JSON."
)
yes_option = click.option(
    "-y", "--yes", is_flag=True, help="Do not ask first. With no terminal it never asks."
)
limit_option = click.option(
    "--limit",
    type=click.IntRange(0, 2**31 - 2),
    metavar="N",
    default=0,
    help="List only the first N.  [default: all]",
)


def hits_option(*, default: int, most: int) -> Callable[[Command], Command]:
    return click.option(
        "--limit",
        type=click.IntRange(1, most),
        metavar="N",
        default=default,
        show_default=True,
        help="Show only the best N.",
    )
