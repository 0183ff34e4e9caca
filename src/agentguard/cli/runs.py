"""`runs`: what the ledger holds."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC
from functools import cache
from pathlib import Path

import click

from agentguard.cli.connection import connect
from agentguard.cli.options import always_json_option, json_option, limit_option
from agentguard.cli.output import print_json, print_table, span
from agentguard.cli.snapshots import checkout, diff
from agentguard.cli.timeline import lines_for
from agentguard.client.chains import export_lines
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.text import one_line, printable
from agentguard.trace.events import EVENT
from agentguard.trace.jsonl import BrokenChainError, lines_of, read_verified
from agentguard.v1.people_pb2 import Run, StoredEvent
from agentguard.wire import to_fields

_LONG_RUN = 5000  # events, past which progress is shown


@click.group()
def runs() -> None:
    """What agents did, and what was decided. The start of a run's id is enough."""


runs.add_command(diff)
runs.add_command(checkout)


@runs.command("list")
@limit_option
@json_option
def list_(limit: int, as_json: bool) -> None:
    """List runs, the latest activity first."""
    with connect() as people:
        found = list(people.runs(limit))
    if as_json:
        for run in found:
            print_json(to_fields(run, defaults=True))
    elif found:
        headings = ["id", "phase", "mode", "allowed", "held", "denied", "drift", "active", "goal"]
        if people.namespace is None:
            print_table(headings, map(_row, found))
        else:
            print_table(
                ["namespace", "agentrun", *headings], ((r.namespace, r.name, *_row(r)) for r in found)
            )
    else:
        click.echo(f"No run has been recorded{people.where} yet.", err=True)


def _row(run: Run) -> tuple[object, ...]:
    mode = to_fields(run)["mode"]
    stopped = (f"would {count}" if count and mode == "observe" else count for count in (run.held, run.denied))
    counts = (run.allowed, *stopped, sum(run.drift.values()))
    active = f"{span(run.updated.ToDatetime(UTC))} ago"
    return (run.id, run.phase, mode, *counts, active, run.goal or run.name or run.workspace)


@runs.command()
@click.argument("run_id", metavar="RUN")
@click.option("-f", "--follow", is_flag=True, help="Keep printing events as they are recorded.")
@click.option("--json", "as_json", is_flag=True, help="Print the run, then an event a line, as JSON.")
def show(run_id: str, follow: bool, as_json: bool) -> None:
    """Show a run's calls, decisions and drift, in order."""
    with connect() as people:
        print_run(people, run_id, follow=follow, as_json=as_json)


def print_run(people: BasePeople, run_id: str, *, follow: bool, as_json: bool) -> None:
    run = people.run(click.format_filename(run_id))
    print_heading(run, as_json)
    for stored in people.events(run.id, follow=follow):
        print_event(stored, as_json)


def print_heading(run: Run, as_json: bool) -> None:
    fields = to_fields(run, defaults=True)
    if as_json:
        print_json(fields)
        return
    how = f"{run.phase}, {fields['mode']}, {run.capture}, {run.enforcement}"
    pod = f" in pod {run.pod}" if run.pod else ""
    click.echo(f"{click.style(run.id, bold=True)} {run.name}".strip() + f"  ({how})")
    started = f"Started {fields['started'].astimezone():%Y-%m-%d %H:%M}{pod}."
    click.echo(f"{started} {one_line(run.goal)}".strip() + "\n")


def print_event(stored: StoredEvent, as_json: bool) -> None:
    for line in [stored.body] if as_json else lines_for(EVENT.validate_json(stored.body)):
        click.echo(line)


@runs.command()
@click.argument("run_id", metavar="RUN")
@click.option("--out", type=click.Path(dir_okay=False), help="The file to write.  [default: standard output]")
@click.option(
    "--objects",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also write its snapshots, unredacted. `eval freeze` finds them in `objects` beside the file.",
)
@always_json_option
def export(run_id: str, out: str | None, objects: Path | None) -> None:
    """Write a run as agentguard.canonical-trace.v1, in JSONL."""
    with connect() as people, ExitStack() as files:
        run = people.run(run_id)
        lines = exported(people, run)
        if out or objects:  # read first, so that a failure leaves an earlier export whole
            lines = iter(read := list(lines))
        if objects:
            from agentguard.evaluation.sets.objects import save_objects  # other verbs need not wait for it

            save_objects(read_verified(read, name=run.id)[1], people.snapshots(run.id), objects)
        file = files.enter_context(click.open_file(out or "-", "w"))
        file.writelines(f"{line}\n" for line in lines)


def exported(people: BasePeople, run: Run) -> Iterator[str]:
    lines, hidden = export_lines(people, run), run.events < _LONG_RUN or not sys.stderr.isatty()
    with click.progressbar(lines, run.events + 1, label=run.id, file=sys.stderr, hidden=hidden) as progress:
        yield from progress


@runs.command()
@click.argument("targets", metavar="[RUN | FILE]...", nargs=-1)
@json_option
def verify(targets: tuple[str, ...], as_json: bool) -> None:
    """Recompute hashes, and check schema and sequence.

    An exported FILE (or `-`) needs nothing running. With no argument, every listed run is verified.
    Exits 1 if any does not verify.
    """
    intact = True
    with ExitStack() as stack:
        people = cache(lambda: stack.enter_context(connect()))
        for target in targets or [run.id for run in people().runs()]:
            if target == "-" or os.path.exists(target) or not target.removeprefix("run_").isalnum():
                with click.open_file(target, encoding="utf-8-sig", errors="replace") as file:
                    intact &= _verify(target, lines_of(file), as_json)
            else:
                run = people().run(target)
                intact &= _verify(run.id, exported(people(), run), as_json)
    raise click.exceptions.Exit(0 if intact else 1)


def _verify(name: str, lines: Iterable[str], as_json: bool) -> bool:
    try:
        header, events = read_verified(lines, name=name)
        count = sum(1 for _ in events)
    except (BrokenChainError, InvalidInputError) as error:
        if as_json:
            print_json({"source": name, "intact": False, "error": str(error)})
        else:
            click.echo(f"{click.style('BROKEN', fg='red')} {printable(str(error))}")
        return False
    if as_json:
        print_json({"source": name, "intact": True, "id": header.run, "events": count, "head": header.head})
    else:
        click.echo(f"{click.style('ok', fg='green')} {printable(name)}: {count} events, head {header.head}")
    return True


@runs.command("continue")
@click.argument("run_id", metavar="RUN")
@click.option("--reason", default="", help="Recorded in the run.")
@json_option
def continue_(run_id: str, reason: str, as_json: bool) -> None:
    """Let a stopped run go on, with fresh budgets."""
    with connect() as people:
        run = people.continue_run(run_id, click.format_filename(reason))
    if as_json:
        print_json(to_fields(run, defaults=True))
    else:
        click.echo(f"{run.id} may go on, with fresh budgets.")
