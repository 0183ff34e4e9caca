"""`report`: a run or a case as one page, to read or to send."""

import os
from pathlib import Path

import click

from agentguard.adapters.reading import Batch
from agentguard.cli.batches import tracking
from agentguard.cli.casework.gathering import case_id, names_a_file
from agentguard.cli.connection import connect
from agentguard.cli.diagnose import diagnoser
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.cli.stored_runs import recordings_of
from agentguard.console.pages import require_pages
from agentguard.console.report.contents import Contents, of_ledger, of_recordings, with_diffs
from agentguard.console.report.page import EMBEDS, page_of
from agentguard.diagnosis.cases.asking import Finder
from agentguard.errors import InvalidInputError
from agentguard.files import write_output
from agentguard.text import one_line


@click.command()
@click.argument("target", metavar="FILE | RUN | CASE")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="PAGE.html",
    required=True,
    help="The page to write.",
)
@click.option("--without-diffs", is_flag=True, help="Leave out what is read from the workspace's snapshots.")
@json_option
def report(target: str, out: Path, without_diffs: bool, as_json: bool) -> None:
    """Write the timeline, the diagnosis and the workbench as one page that opens offline.

    The page embeds the run's data, redacted. FILE is whatever `diagnose` reads, a folder or - included, and
    needs nothing running. RUN and CASE are ids, or their starts. On a cluster, give an id or an AgentRun's
    name, and no file.

    Exits 2 if an input was bad. A folder's other runs are still written.
    """
    _check_out(out, target)
    require_pages()
    if not names_a_file(target):
        _write(_from_ledger(target, diffs=not without_diffs), out, as_json)
        return
    batch = Batch([target])
    with tracking("Reading", len(batch)) as tracker:
        # So a page that is made of a file holds nothing of the ledger.
        diagnose = diagnoser(Finder(None, why_not="The ledger was not asked"))
        folder = target if os.path.isdir(target) else os.path.dirname(target)
        contents = of_recordings(tracker.runs_in(batch), diagnose, folder)
    if contents.runs:
        _write(contents, out, as_json)
    tracker.finish()


def _check_out(out: Path, target: str) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        fix = "A browser knows a page by that, and no run's file is overwritten."
        raise InvalidInputError("should end in .html", place="--out", fix=fix)
    if not out.parent.is_dir():
        raise InvalidInputError(f"There is no folder {out.parent}", place="--out", fix="Make it first.")
    if out.exists() and os.path.exists(target) and out.samefile(target):
        raise InvalidInputError("is the run's own file", place="--out", fix="Name another.")


def _from_ledger(target: str, *, diffs: bool) -> Contents:
    with connect() as people:
        contents = of_ledger(
            people,
            case_id(people, target),
            lambda run_id: next(recordings_of(people, run_id)).events,
            diagnoser(Finder(lambda: people)),
        )
        return with_diffs(contents, people) if diffs else contents


def _write(contents: Contents, out: Path, as_json: bool) -> None:
    write_output(out, page := page_of(contents))
    size = len(page)
    for note in contents.notes:
        click.echo(f"note: {one_line(note, 2000)}", err=True)
    if as_json:
        runs = [run.summary.id for run in contents.runs]
        print_json({"out": click.format_filename(out), "bytes": size, "runs": runs, "notes": contents.notes})
    else:
        click.echo(f"Wrote {one_line(click.format_filename(out), 4096)} ({size / 2**20:.1f} MiB).\n{EMBEDS}")
