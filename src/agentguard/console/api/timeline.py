"""What happened in a run."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query

from agentguard.console.caller import Caller
from agentguard.console.outlines import Outlines
from agentguard.console.views.outline import FileDiff, RunOutline
from agentguard.console.views.timeline import PAGE, Matches, TimelinePage, timeline_page
from agentguard.errors import InvalidInputError
from agentguard.snapshots.unified import unified
from agentguard.trace.events import EVENT
from agentguard.v1.people_pb2 import FindEventsRequest
from agentguard.wire import to_message

router = APIRouter(tags=["runs"])

Tree = Annotated[str, Query(pattern="^[0-9a-f]{64}$", description="A tree of the run, from its outline.")]
Sought = Annotated[str | None, Query(min_length=1, max_length=200)]
_outlines = Outlines()


@router.get("/runs/{run_id}/events")
def list_events(
    people: Caller,
    run_id: str,
    after: Annotated[int, Query(ge=0, lt=2**30, description="A seq.")] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = PAGE,
) -> TimelinePage:
    """The next `limit` events. A decision counts as one, and comes inside the entry that it answers."""
    stored = people.stretch(run_id, after=after, until=after + limit + 1)
    return timeline_page([EVENT.validate_json(each.body) for each in stored], limit)


@router.get("/runs/{run_id}/matches")
def find_events(people: Caller, run_id: str, event: Sought = None, q: Sought = None) -> Matches:
    """The event with the id `event`, or those that hold the text `q`."""
    if (event is None) == (q is None):
        raise InvalidInputError("Give either `event` or `q`")
    request = to_message(FindEventsRequest, {"run_id": run_id, "event_id": event, "text": q})
    return Matches(items=tuple(people.find_events(request)))


@router.get("/runs/{run_id}/outline")
def get_outline(people: Caller, run_id: str) -> RunOutline:
    """The first answer reads the whole run, and later ones only what is new."""
    return _outlines.of(people, people.run(run_id))


@router.get("/runs/{run_id}/diff")
def get_diff(people: Caller, run_id: str, before: Tree, after: Tree) -> FileDiff:
    """On a cluster it needs the right to read snapshots."""
    return FileDiff(diff=asyncio.run(unified(people.snapshots(run_id), before, after)))
