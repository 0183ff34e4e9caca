"""`export training`: recorded runs as files that TRL reads."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from agentguard.adapters.reading import Batch
from agentguard.cli.batches import Tracker, tracking
from agentguard.cli.inputs import connected, recordings_in, runs_or_files
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_table
from agentguard.client.people import BasePeople
from agentguard.errors import AgentGuardError, NotFoundError, NotPermittedError, UnavailableError
from agentguard.evaluation.training.export import CARD, Export, exporting, is_exported
from agentguard.evaluation.training.frozen import FrozenAssets
from agentguard.evaluation.training.investigations import Examiner
from agentguard.evaluation.training.omissions import Untaught
from agentguard.evaluation.training.outcomes import Outcomes
from agentguard.evaluation.training.rows import COLUMNS, INVESTIGATIONS, PREFERENCES, SFT
from agentguard.evaluation.training.summary import Settings, Summary
from agentguard.home import Home
from agentguard.text import printable
from agentguard.trace.recording import Recording

_DEFAULTS = Settings()
_OPTIONS = (
    click.option(
        "--out",
        type=click.Path(path_type=Path),
        metavar="DIR",
        required=True,
        help="A new or an empty folder.",
    ),
    click.option(
        "--outcomes",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help='What is known from outside, a line a run: {"run": ..., "succeeded": true, "task": ...}.',
    ),
    click.option(
        "--frozen",
        "sets",
        metavar="SET",
        type=click.Path(path_type=Path),
        multiple=True,
        help="Also leave out the assets of this frozen set or sealed run. May be repeated.",
    ),
    click.option(
        "--include-unverified",
        is_flag=True,
        help="Also take next calls from runs that show no fault, and no success either.",
    ),
    click.option(
        "--prompt-chars",
        metavar="N",
        type=click.IntRange(min=1000),
        default=_DEFAULTS.prompt_chars,
        show_default=True,
        help="The size of a prompt. Past it, the earliest steps are left out.",
    ),
    click.option(
        "--max-mib",
        metavar="MIB",
        type=click.IntRange(min=1),
        default=_DEFAULTS.max_mib,
        show_default=True,
        help="The size of each file. Rows past it are counted, and left out.",
    ),
    json_option,
)


def options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.group()
def export() -> None:
    """Write recorded runs in a form that other tools read."""


@export.command()
@click.argument("targets", metavar="[FILE | DIR | - | RUN]...", nargs=-1)
@options
def training(targets: tuple[str, ...], **given: Any) -> None:
    """Write trajectories, next-call samples, preference pairs and cited answers for TRL, with a data card.

    With no target it takes every run and investigation in the ledger. Files need nothing running. The output
    is redacted, and leaves out synthetic runs and frozen test data. No model is asked, and none is trained.

    Exits 0 once the folder is written, 1 if nothing is left to export, and 2 on bad input. Unless it exits 0,
    it writes nothing.
    """
    export_all(list(zip(targets, runs_or_files(targets), strict=True)), **given)


def export_all(
    inputs: Sequence[tuple[str, Batch | str]],
    out: Path,
    outcomes: Path | None,
    sets: Sequence[Path],
    as_json: bool,
    **settings: Any,
) -> None:
    """Each input comes after the words that named it. Text names a run in the ledger."""
    known, home = Outcomes.read(outcomes) if outcomes else Outcomes(), Home.from_environment()
    for _, each in inputs:
        if isinstance(each, Batch):
            each.leave_out(is_exported)
    with ExitStack() as stack:
        stored = not inputs or any(isinstance(each, str) for _, each in inputs)
        people = connected(stack) if stored else _if_running(stack, home)
        frozen, chosen = FrozenAssets(home, sets, people), Settings(**settings)
        export = stack.enter_context(exporting(out, chosen, frozen))
        if people and not inputs:
            inputs = [(run.id, run.id) for run in people.runs()]
            asked = _take_investigations(export, Examiner(people, frozen, chosen.prompt_chars))
            if not (inputs or asked):
                raise NotFoundError(f"The ledger has no run{people.where}", fix="Record some first.")
        count = sum(1 if isinstance(each, str) else len(each) for _, each in inputs)
        with tracking("Scoring", count) as tracker:
            for name, recording in _named_runs(inputs, people, tracker):
                try:
                    export.take(recording, name, known.of(recording))
                except (AgentGuardError, OSError):
                    raise
                except Exception as error:  # its message may quote the run, unredacted
                    problem = (
                        f"could not be exported, through a fault of AgentGuard's ({type(error).__name__})"
                    )
                    tracker.refuse(AgentGuardError(problem, place=recording.source))
        try:
            tracker.finish()
        except click.exceptions.Exit:
            tracker.tell("Nothing was written. Mend those inputs, or leave them out.")
            raise
        if unused := known.unused():
            tracker.tell(f"warning: Outcomes of runs that were not read: {len(unused):,}, from {unused[0]}.")
        with tracking("Writing", export.runs) as tracker:
            summary = export.finish(tracker.advance)
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        _print(summary, out)


def _take_investigations(export: Export, examiner: Examiner) -> int:
    """Gives how many were read. Whoever may not read them still gets the runs."""
    try:
        return export.take_investigations(examiner.rows())
    except NotPermittedError as error:
        click.echo(f"warning: Investigations are left out. {printable(str(error))}", err=True)
        export.do_without_investigations("The exporter may not `ask`.")
        return 0


def _if_running(stack: ExitStack, home: Home) -> BasePeople | None:
    """Files need no ledger. But one that several homes share may know of more frozen runs than this home."""
    if not home.people_socket.exists():
        return None
    people = connected(stack)
    try:
        people.frozen([])
    except UnavailableError:
        click.echo(
            "warning: The gateway does not answer, so it was not asked which runs are frozen.", err=True
        )
        return None
    return people


def _named_runs(
    inputs: Sequence[tuple[str, Batch | str]], people: BasePeople | None, tracker: Tracker
) -> Iterator[tuple[str, Recording]]:
    """A file is named from the folder that was given, since the rest of its path is nobody's business."""

    def ledger() -> BasePeople:
        assert people
        return people

    for target, each in inputs:
        for run in recordings_in([each], ledger, tracker):
            if isinstance(each, str):
                yield run.source, run
                continue
            for warning in run.warnings:
                tracker.tell(f"warning: {run.source}: {warning}")
            name = os.path.relpath(run.source, target) if os.path.isdir(target) else os.path.basename(target)
            yield f"{name}#{run.name}" if run.name else name, run


def _print(summary: Summary, out: Path) -> None:
    rows = [
        (f"{name}.jsonl", f"{each.rows:,}", f"{each.bytes / 2**20:,.1f}")
        for name, each in summary.files.items()
    ]
    if rows:
        print_table(["file", "rows", "mib"], rows)
    if spread := summary.rewards:
        click.echo(f"Runs: {summary.runs:,} of {summary.runs_read:,}. Outcomes: {_counts(summary.outcomes)}.")
        click.echo(f"Rewards: from {spread.lowest:g} to {spread.highest:g}, median {spread.median:g}.")
    if summary.left_out["runs"]:
        click.echo(f"Runs left out: {_counts(summary.left_out['runs'])}.")
    if (asked := summary.investigations).outcomes:
        click.echo(f"Investigations: {_counts(asked.outcomes)}, of {asked.read:,}.")
    if INVESTIGATIONS in summary.left_out:
        click.echo(f"Investigations left out: {_counts(summary.left_out[INVESTIGATIONS])}.")
    if summary.over_the_limit:
        click.echo(f"Rows that did not fit in --max-mib: {_counts(summary.over_the_limit)}.")
    for name in COLUMNS if summary.runs else ():
        if name not in summary.files and name not in summary.over_the_limit:
            click.echo(f"There is no {name}.jsonl. {_why_none(name, summary)}")
    click.echo(f"The data card says what was left out, and why: {printable(str(out / CARD))}")


def _why_none(name: str, summary: Summary) -> str:
    if name == PREFERENCES and summary.tasks == summary.runs:
        return "No task has two runs. If their prompts only differ in wording, give `task` in --outcomes."
    if name == SFT and Untaught.RUN_UNVERIFIED in summary.left_out[SFT]:
        return "No check shows that those runs succeeded: give --outcomes, or --include-unverified."
    return f"Left out: {_counts(summary.left_out[name]) or 'nothing'}."


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
