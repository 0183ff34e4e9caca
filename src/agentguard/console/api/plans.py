from itertools import islice

from fastapi import APIRouter

from agentguard.console.api.paging import Limit, Offset
from agentguard.console.caller import Caller
from agentguard.console.views.plans import PlanDetail, PlanList, PlanSummary, plan_detail, plan_summary
from agentguard.trace.terms import Capture

router = APIRouter(tags=["plans"])


@router.get("/runs/{run_id}/plans")
def list_plans(people: Caller, run_id: str, limit: Limit = 50, offset: Offset = 0) -> PlanList:
    found = tuple(map(plan_summary, islice(people.plans(run_id, offset + limit + 1), offset, None)))
    live = people.run(run_id).capture == Capture.LIVE
    return PlanList(items=found[:limit], more=len(found) > limit, can_propose=live)


@router.post("/runs/{run_id}/plans", status_code=202)
def propose_plan(people: Caller, run_id: str) -> PlanSummary:
    """A worker diagnoses the run, bisects it and proposes a plan, which replaces a proposal that waits."""
    return plan_summary(people.propose_plan(run_id))


@router.get("/plans/{plan_id}")
def get_plan(people: Caller, plan_id: str) -> PlanDetail:
    """To approve it, give a verdict on its request."""
    plan = people.plan(plan_id)
    return plan_detail(plan, Capture(people.run(plan.run_id).capture))


@router.post("/plans/{plan_id}/cancel", status_code=202)
def cancel_plan(people: Caller, plan_id: str) -> PlanSummary:
    """No further step starts, and a worker takes back what was done."""
    return plan_summary(people.cancel_plan(plan_id))


@router.post("/plans/{plan_id}/undo", status_code=202)
def undo_plan(people: Caller, plan_id: str) -> PlanSummary:
    """A worker makes the workspace what it was before the plan, unless it has changed since."""
    return plan_summary(people.undo_plan(plan_id))
