"""`eval freeze`, `eval show` and `eval supersede`: data sets."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import click
from pydantic import ValidationError

from agentguard.cli.evaluation.set_views import described, history_of, print_history, print_set
from agentguard.cli.inputs import connected
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json, print_table
from agentguard.diagnosis.cases.case import Case
from agentguard.diagnosis.cases.files import EXPORTED
from agentguard.environment import login_name
from agentguard.errors import ConflictError, InvalidInputError, UnavailableError
from agentguard.evaluation.history import Attestation, History
from agentguard.evaluation.sets import Manifest, open_set
from agentguard.evaluation.sets.freezing import Freezer
from agentguard.evaluation.sets.gates import Indexes
from agentguard.evaluation.sets.problems import ProblemsError
from agentguard.evaluation.sets.sources import Found
from agentguard.home import Home
from agentguard.text import printable
from agentguard.trace.validation import invalid

if TYPE_CHECKING:
    from agentguard.client.people import BasePeople

_LEDGER = "the ledger"
_FOLDER = click.Path(file_okay=False, path_type=Path)
_set_argument = click.argument("path", metavar="SET", type=_FOLDER)


@click.command()
@click.argument("labels", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", type=_FOLDER, metavar="SET", help="The new folder to write.")
@click.option(
    "--assets",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where the runs' files are.  [default: beside LABELS]",
)
@click.option(
    "--cases",
    metavar="FILE",
    multiple=True,
    help="Also refuse the runs of these cases, from `cases export` on a cluster, say. May be repeated.",
)
@click.option("--without-workspaces", is_flag=True, help="Leave snapshots out. No recovery is then tried.")
@click.option("--check", is_flag=True, help="Apply the gates, and write nothing.")
@json_option
def freeze(
    labels: Path,
    out: Path | None,
    assets: Path | None,
    cases: tuple[str, ...],
    without_workspaces: bool,
    check: bool,
    as_json: bool,
) -> None:
    """Turn labelled runs into a data set that cannot change.

    LABELS is CSV or JSONL, with a row for each run and these columns:

    \b
      asset           a file that `diagnose` reads, or a run's id in the ledger
      verdict         failed, healthy or abstained. A class implies failed
      failure_class   of a failed run, such as loop_progress_failure
      root            of a failed run: a source index, an event's id or a call's id
      family          what it shares with its near copies: a project, a task, a fault
      provenance      real, reconstructed or injected
      labeller        who or what gave the label
      optional        window_first, window_last, split, recoverable, hidden_checks

    Files need nothing running. From now on the runs are kept out of the case index. Exits 2, with every
    problem and its line, if a label is bad or a gate refuses. Then nothing is written.
    """
    if not (out or check):
        raise click.UsageError("Give --out SET, or --check.")
    home, exported = Home.from_environment(), _exported(cases)
    with ExitStack() as stack:
        people = cache(partial(connected, stack))
        indexes = cache(lambda: _searched(home, people) | exported)
        freezer = Freezer(
            home,
            assets=assets,
            stored=partial(_stored, people),
            indexes=indexes,
            workspaces=not without_workspaces,
            progress=lambda rows: click.progressbar(
                rows, label="Freezing", file=sys.stderr, hidden=not sys.stderr.isatty()
            ),
        )
        try:
            if out and not check:
                frozen = freezer.freeze(labels, out)
                manifest, labelled = frozen.manifest, list(frozen.labels().values())
            else:
                manifest, labelled = freezer.check(labels)
        except ProblemsError as error:
            for each in error.reported if as_json else ():
                print_json(each)
            raise
        finally:
            for warning in freezer.problems.warnings:
                click.echo(f"warning: {warning}", err=True)
        if not check and _LEDGER in indexes():
            _searched(home, people)  # any call has the gateway take in what was frozen
    written = None if check else out
    if as_json:
        print_json(described(written, manifest, labelled))
    else:
        click.echo(printable(f"Froze {written}." if written else "No gate refuses. Nothing was written."))
        print_set(manifest.digest, manifest, labelled)
    _tell_what_is_open(manifest, indexes())


def _searched(home: Home, people: Callable[[], "BasePeople"]) -> dict[str, list[Case]]:
    """Empty if no ledger answers."""
    try:
        if home.people_socket.exists():
            return {_LEDGER: [Case.model_validate_json(body) for body in people().cases(EXPORTED)]}
    except UnavailableError:
        pass
    return {}


def _exported(paths: tuple[str, ...]) -> dict[str, list[Case]]:
    if not paths:
        return {}
    from agentguard.cli.cases import cases_in  # files need no gRPC

    return {"the exported cases": cases_in(paths)}


def _stored(people: Callable[[], "BasePeople"], run_id: str) -> Found:
    from agentguard.cli.stored_runs import recordings_of

    [recording] = recordings_of(people(), run_id)
    return recording, people().snapshots(recording.source)


def _tell_what_is_open(manifest: Manifest, indexes: Indexes) -> None:
    if _LEDGER not in indexes:
        click.echo(
            "note: No ledger answers, so its case index was not checked. Once the set is frozen, its runs "
            "stay out of that index, and any that are in it leave at the next `agentguard up`.",
            err=True,
        )
    if manifest.predecessors:
        click.echo("note: Some of these runs have been tried in another set, which this one names.", err=True)


@click.command()
@_set_argument
@click.option("--assets", is_flag=True, help="List each asset, with its label and where it came from.")
@json_option
def show(path: Path, assets: bool, as_json: bool) -> None:
    """Verify a set, and show what it holds, its gates, its attempts and whether it is superseded.

    Exits 2, and names each file, if any is edited, missing or added.
    """
    frozen = open_set(path)
    labels, history = list(frozen.labels().values()), History(frozen, Home.from_environment())
    if assets and as_json:
        for asset, label in zip(frozen.manifest.assets, labels, strict=True):
            print_json(label.model_dump(mode="json") | {"split": asset.split, "workspace": asset.workspace})
    elif assets:
        print_table(
            ["asset", "family", "label", "root", "source"],
            ([e.asset, e.family, e.failure_class or e.verdict, e.root or "-", e.source] for e in labels),
        )
    elif as_json:
        print_json(described(path, frozen.manifest, labels) | {"digest": frozen.digest} | history_of(history))
    else:
        print_set(frozen.digest, frozen.manifest, labels)
        print_history(history)


@click.command()
@_set_argument
@click.argument("successor", type=_FOLDER)
@click.option("--reason", required=True, help="What was wrong with SET.")
@click.option("--by", metavar="NAME", help="Who attests it.  [default: your user's name]")
@json_option
def supersede(path: Path, successor: Path, reason: str, by: str | None, as_json: bool) -> None:
    """Attest that the set SUCCESSOR takes the place of SET.

    SET stays as it is, and so do its sealed runs. It gets no more official attempts. The attestation is
    written beside it, in SET.history, and in AGENTGUARD_HOME. Exits 1 if either is already superseded.
    """
    old, new, home = open_set(path, inputs=False), open_set(successor), Home.from_environment()
    if old.digest == new.digest:
        raise InvalidInputError(
            "is the same set", place=str(successor), fix="Freeze the mended labels first."
        )
    if not reason.strip():
        raise InvalidInputError("is empty", place="--reason", fix="Say what was wrong with the set.")
    history = History(old, home)
    for name, standing in ((path, history.attestations()), (successor, History(new, home).attestations())):
        if other := next((each for each in standing if each.successor != new.digest), None):
            raise ConflictError(f"is already superseded, by {other.successor[:12]}", place=str(name))
    try:
        attestation = Attestation(
            set_digest=old.digest,
            successor=new.digest,
            reason=click.format_filename(reason),
            by=click.format_filename(by or login_name()),
            at=datetime.now(UTC),
        )
    except ValidationError as error:
        raise invalid(error) from None
    attestation = history.attest(attestation)
    if as_json:
        print_json(attestation.model_dump(mode="json"))
    else:
        click.echo(printable(f"{path} ({old.digest[:12]}) is superseded by {successor} ({new.digest[:12]})."))
