"""The diff beside a held call: what it would change, or else what its run has changed so far."""

import asyncio

from agentguard.client.people import BasePeople
from agentguard.console.views.inbox import RequestDiff
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError, NotPermittedError
from agentguard.replay.file_tools import FILE_TOOLS, UnrepeatableError
from agentguard.replay.foreseeing import foreseen_diff, stated_diff
from agentguard.shell.effects import Site
from agentguard.snapshots.points import Points
from agentguard.snapshots.unified import unified
from agentguard.trace.events import EVENT, Event, RunStart, Snapshot, ToolCall
from agentguard.v1.people_pb2 import Hold
from agentguard.wire import to_fields

_READ_AT_ONCE = 128
_NO_DIFF = (ConflictError, InvalidInputError, NotFoundError, NotPermittedError, UnrepeatableError)


def diff_beside(people: BasePeople, hold: Hold) -> RequestDiff:
    call = ToolCall(tool=hold.tool, arguments=to_fields(hold)["arguments"])
    asked = people.decision(hold.decision_id).event.seq
    opening = events_between(people, hold.run_id, 0, min(asked, _READ_AT_ONCE))
    store = people.snapshots(hold.run_id)
    try:
        first = Points(opening).first.tree
        last = Points([_last_snapshot(people, hold.run_id, asked)]).last.tree
        if call.tool.lower() not in FILE_TOOLS:
            return RequestDiff(basis="run", diff=asyncio.run(unified(store, first, last)), why="")
        diff = asyncio.run(foreseen_diff(store, last, call, _site(opening[0], hold.cwd)))
        return RequestDiff(basis="call", diff=diff, why="")
    except _NO_DIFF as error:
        stated = stated_diff(call)
        return RequestDiff(basis="arguments" if stated else "none", diff=stated, why=str(error))


def events_between(people: BasePeople, run_id: str, after: int, until: int) -> list[Event]:
    return [
        EVENT.validate_json(each.body) for each in people.stretch(run_id, after=max(after, 0), until=until)
    ]


def _last_snapshot(people: BasePeople, run_id: str, seq: int) -> Snapshot:
    for until in range(seq, 0, -_READ_AT_ONCE):
        for event in reversed(events_between(people, run_id, until - _READ_AT_ONCE, until)):
            if isinstance(event, Snapshot):
                return event
    raise NotFoundError("The run has no snapshots")


def _site(start: Event, cwd: str) -> Site:
    assert isinstance(start, RunStart)
    return Site(workspace=start.terms.anchors.workspace, cwd=cwd, home=start.home)
