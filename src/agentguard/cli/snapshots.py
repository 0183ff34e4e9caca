"""`runs diff` and `runs checkout`: a run's workspace, at any of its events."""

import asyncio
import sys
from collections import Counter
from pathlib import Path

import click

from agentguard.cli.connection import connect
from agentguard.cli.options import json_option
from agentguard.cli.output import print_json
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.snapshots.checkout import checkout as write_out
from agentguard.snapshots.diff import Change, changes
from agentguard.snapshots.history import Moment
from agentguard.snapshots.objects import Entry, Kind, Skip, shown
from agentguard.snapshots.points import Points
from agentguard.snapshots.store import Store
from agentguard.snapshots.unified import patches, readable_patches
from agentguard.text import one_line
from agentguard.trace.events import EVENT

_EVENTS = "An EVENT is its number in `runs show`, its id, a call's id, or the start of a snapshot's id."
_COLOURS = {"+": "green", "-": "red", "@": "cyan", "#": "yellow"}
_NAMED_SKIPS = 5


@click.command(epilog=_EVENTS)
@click.argument("run_id", metavar="RUN")
@click.argument("events", metavar="[EVENT [EVENT]]", nargs=-1)
@click.option("--exact", is_flag=True, help="Print the files' own bytes, unredacted, for `git apply`.")
@json_option
def diff(run_id: str, events: tuple[str, ...], exact: bool, as_json: bool) -> None:
    """Show how a run changed its workspace.

    With no EVENT, from its first snapshot to its last. With one, what that call changed. With two, from the
    first to the second. Exits 1 if a snapshot that it needs is missing.
    """
    if len(events) > 2:
        raise click.UsageError("Give at most two events.")
    with connect() as people:
        run_id, points = _points(people, run_id)
        if len(events) == 1:
            before, after = points.around(events[0])
            if before is not after and not after.call:
                _warn_of_others(after)
        elif events:
            before, after = points.at(events[0]), points.at(events[1])
        else:
            before, after = points.first, points.last
        if not events and points.unknown_ends:
            click.echo(f"warning: {one_line(points.unknown_ends, 600)}", err=True)
        asyncio.run(_print_changes(people.snapshots(run_id), before, after, exact=exact, as_json=as_json))


@click.command(epilog=_EVENTS)
@click.argument("run_id", metavar="RUN")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--at", metavar="EVENT", help="As this event left it. A call counts with all that it changed.")
@click.option("--before", metavar="EVENT", help="As this event found it.")
@json_option
def checkout(run_id: str, folder: Path, at: str | None, before: str | None, as_json: bool) -> None:
    """Write a run's workspace into a new or empty folder.

    By default, as its last snapshot has it. Exits 1 if the snapshot is missing.
    """
    if at and before:
        raise click.UsageError("Give --at or --before, not both.")
    with connect() as people:
        run_id, points = _points(people, run_id)
        moment = points.before(before) if before else points.at(at) if at else points.last
        if not (at or before) and points.unknown_ends:
            click.echo(f"warning: {one_line(points.unknown_ends, 600)}", err=True)
        if sys.stderr.isatty():
            click.echo(f"Fetching snapshot {moment.tree[:12]}...", err=True)
        paths = asyncio.run(write_out(people.snapshots(run_id), moment.tree, folder))
    files = sum(entry.has_content for entry in paths.values())
    skips = {shown(path): entry.skip for path, entry in paths.items() if entry.skip}
    if as_json:
        place = {"run_id": run_id, "seq": moment.snapshot.seq, "tree": moment.tree}
        print_json(place | {"folder": shown(str(folder)), "files": files, "skipped": skips})
        return
    click.echo(f"Wrote snapshot {moment.tree[:12]} (event {moment.snapshot.seq}) to {shown(str(folder))}.")
    for why, count in sorted(Counter(skips.values()).items()):
        if why is not Skip.GIT:
            named = [path for path in skips if skips[path] is why][:_NAMED_SKIPS]
            more = f" and {count - len(named)} more" if count > len(named) else ""
            click.echo(f"Not in it ({why}): {', '.join(named)}{more}")


def _points(people: BasePeople, target: str) -> tuple[str, Points]:
    run = people.run(_session_of(people, click.format_filename(target)))
    return run.id, Points(EVENT.validate_json(stored.body) for stored in people.events(run.id))


def _session_of(people: BasePeople, target: str) -> str:
    """On a cluster, an AgentRun's name stands for its only session."""
    sessions = [] if not people.namespace or "_" in target else list(people.runs(name=target))
    if len(sessions) > 1:
        raise InvalidInputError(
            f"AgentRun {target} has {len(sessions)} sessions",
            fix=f"Give the id of one from `{people.spelled('runs list')}`.",
        )
    return sessions[0].id if sessions else target


def _warn_of_others(moment: Moment) -> None:
    makers = [f"the call at event {call.seq}" for call in moment.calls]
    makers += ["something outside the run's calls"] if moment.unexplained else []
    click.echo(f"warning: These changes may come from {', or '.join(makers)}.", err=True)


async def _print_changes(store: Store, before: Moment, after: Moment, *, exact: bool, as_json: bool) -> None:
    changed = await changes(store, before.tree, after.tree)
    if as_json:
        for change in changed:
            print_json(_described(change))
        return
    if not changed:
        click.echo("Nothing that snapshots hold has changed.", err=True)
    if exact:
        async for patch in patches(store, changed):
            click.echo(patch, nl=False)
    else:
        async for text in readable_patches(store, changed):
            lines = text.removesuffix("\n").split("\n")
            click.echo("\n".join(click.style(line, fg=_COLOURS.get(line[:1])) for line in lines))


def _described(change: Change) -> dict[str, object]:
    sides = {"before": _side(change.before), "after": _side(change.after)}
    return {"path": change.path, "change": change.kind, **sides}


def _side(entry: Entry | None) -> dict[str, object] | None:
    if entry is None:
        return None
    if entry.kind is Kind.SKIPPED:
        return {"kind": entry.kind, "why": entry.skip}
    return {"kind": entry.kind, "mode": f"{entry.mode:03o}", "size": entry.size}
