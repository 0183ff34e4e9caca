"""Finding a run."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from agentguard.console.api.paging import Limit, Offset
from agentguard.console.caller import Caller
from agentguard.console.views.runs import Phase, RunList, RunSummary, run_summary
from agentguard.diagnosis.classes import Verdict
from agentguard.trace.terms import Capture
from agentguard.v1.people_pb2 import RunFilter
from agentguard.wire import to_message

router = APIRouter(tags=["runs"])


@router.get("/runs")
def list_runs(
    people: Caller,
    *,
    q: Annotated[
        str,
        Query(
            max_length=200,
            description="Words, each in its id, name, pod, adapter, workspace, failure class or goal.",
        ),
    ] = "",
    phase: Phase | None = None,
    capture: Capture | None = None,
    verdict: Verdict | None = None,
    having: Literal["denied", "held", "drift"] | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> RunList:
    """The latest activity first."""
    chosen = {"phase": phase, "capture": capture, "verdict": verdict, "having": having}
    wanted = to_message(RunFilter, {"text": q, **chosen})
    found = list(people.runs(limit + 1, wanted=wanted, offset=offset))
    return RunList(items=tuple(map(run_summary, found[:limit])), more=len(found) > limit)


@router.get("/runs/{run_id}")
def get_run(people: Caller, run_id: str) -> RunSummary:
    """The start of its id is enough."""
    return run_summary(people.run(run_id))
