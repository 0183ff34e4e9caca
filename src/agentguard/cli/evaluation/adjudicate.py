"""`eval adjudicate`: checks a sealed run, with nothing running."""

import os
import re
from pathlib import Path

import click

from agentguard.cli.options import json_option
from agentguard.errors import InvalidInputError
from agentguard.evaluation.adjudication.report import as_text
from agentguard.files import write_output


def _digest(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    if not re.fullmatch(r"[0-9a-f]{64}", digest := given.strip().lower().removeprefix("sha256:")):
        raise click.BadParameter("give all 64 hexadecimal digits of the seal's digest.")
    return digest


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--seal",
    metavar="DIGEST",
    callback=_digest,
    help="Fail unless this is the folder's seal. Only this catches a thorough forgery.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write, outside DIR.  [default: standard output]",
)
@json_option
def adjudicate(folder: Path, seal: str | None, out: Path | None, as_json: bool) -> None:
    """Check a run's seal, and rebuild every metric from its raw predictions and labels.

    The code that does so shares nothing with the runner's. It names each edited, missing or added file, and
    each place where the files contradict each other. It needs nothing running, and writes nothing in DIR.

    Exits 0 if all of it holds, 1 if not, and 2 if DIR is no run's folder.
    """
    if out == Path("-"):
        out = None
    if out:
        _check_place(out, folder)
    from agentguard.evaluation.adjudication import (
        judge,
    )  # scikit-learn takes a second, which --help is spared

    result = judge.adjudicate(folder, seal=seal)
    report = f"{result.model_dump_json()}\n" if as_json else as_text(result)
    if out:
        write_output(out, report.encode())  # not through it: after `cp -l`, it could be a sealed file
    if out and not as_json:
        click.echo(f"HOLDS. {result.summary}" if result.holds else report.rstrip())
    else:
        click.echo(report, nl=False)
    raise click.exceptions.Exit(0 if result.holds else 1)


def _check_place(out: Path, folder: Path) -> None:
    """Compares folders and not their names, which a link, a mount or letter case can change."""
    target = Path(os.path.realpath(out))
    if folder.exists() and any(each.exists() and each.samefile(folder) for each in target.parents):
        raise InvalidInputError(
            f"lies inside {folder}, and would break its seal", place=str(out), fix="Name a file outside it."
        )
    if not target.parent.is_dir():
        raise InvalidInputError(
            "lies in a folder that does not exist", place=str(out), fix="Make that first."
        )
