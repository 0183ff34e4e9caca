from datetime import UTC
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query

from agentguard.client.people import BasePeople
from agentguard.console.api.paging import Limit, Offset
from agentguard.console.caller import Caller
from agentguard.console.request_diffs import diff_beside, events_between
from agentguard.console.views.inbox import (
    Answer,
    RequestDetail,
    RequestDiff,
    RequestList,
    RequestSummary,
    held_call,
    request_detail,
    request_summary,
)
from agentguard.errors import ConflictError, NotFoundError
from agentguard.trace.events import Decision, ToolCall
from agentguard.v1.people_pb2 import FindEventsRequest, Hold

_LOOKED_BACK = 64  # events, of which a call takes three or four

router = APIRouter(prefix="/requests", tags=["requests"])


@router.get("")
def list_requests(
    people: Caller,
    settled: Annotated[bool, Query(description="Those that no longer wait, in place of the others.")] = False,
    limit: Limit = 50,
    offset: Offset = 0,
) -> RequestList:
    """Those that wait come oldest first, and settled ones newest first."""
    if settled:
        holds = people.settled_holds(limit + 1, offset)
    else:
        holds = islice(people.holds(), offset, offset + limit + 1)
    found = tuple(map(request_summary, holds))
    return RequestList(items=found[:limit], more=len(found) > limit)


@router.get("/{request_id}")
def get_request(people: Caller, request_id: str) -> RequestDetail:
    """All that a verdict covers. For a plan, that is also the plan itself."""
    hold = people.hold(request_id)
    if hold.plan_id or hold.case_id:
        return _without_a_call(people, hold)
    found = people.decision(hold.decision_id)
    call = held_call(
        ToolCall.model_validate_json(found.event.body), Decision.model_validate_json(found.decision.body)
    )
    before = events_between(people, hold.run_id, found.event.seq - _LOOKED_BACK, found.event.seq - 1)
    return request_detail(hold, found.run, call, before)


@router.get("/{request_id}/diff")
def get_request_diff(people: Caller, request_id: str) -> RequestDiff:
    """Of a held call. It reads snapshots, which on a cluster takes a right of its own."""
    hold = people.hold(request_id)
    if hold.plan_id or hold.case_id:
        raise NotFoundError(f"{hold.id} is not about a call", fix="A plan has its own diff, and a step none.")
    return diff_beside(people, hold)


@router.post("/{request_id}/verdict")
def give_verdict(people: Caller, request_id: str, answer: Answer) -> RequestSummary:
    """It runs nothing. The first verdict stands: a later one, or one that comes too late, gets 409."""
    hold = people.hold(request_id)
    if answer.digest != hold.digest:
        raise ConflictError(f"Request {hold.id} is not what that digest names", fix="Look at it again.")
    if answer.approve and hold.plan_id:
        people.plan_asked_about(hold)
    return request_summary(people.give_verdict(hold, approve=answer.approve, reason=answer.reason.strip()))


def _without_a_call(people: BasePeople, hold: Hold) -> RequestDetail:
    run, asked = people.run(hold.run_id), hold.created.ToDatetime(UTC)
    until = run.events  # a step's request leaves no event, and a plan's does
    if hold.decision_id:
        [until] = people.find_events(FindEventsRequest(run_id=run.id, event_id=hold.decision_id))
    latest = events_between(people, run.id, until - _LOOKED_BACK, until)
    return request_detail(hold, run, None, [each for each in latest if each.time and each.time <= asked])
