"""The calls about recovery plans, which are a part of the service that people call."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress

from agentguard.errors import ConflictError, NotPermittedError
from agentguard.gateway.callers import Person
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.plans import FRONTIER_JOB, Wish
from agentguard.plans.record import Phase, Plan
from agentguard.resources.base import Metadata
from agentguard.resources.manifests import read_recovery_plan
from agentguard.trace.terms import INVESTIGATOR, Capture
from agentguard.v1 import plans_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceServicer


class PlanService(PeopleServiceServicer):
    _ledger: Ledger
    _person: PersonOf

    async def ListPlans(self, request: pb.ListPlansRequest, context: Context) -> AsyncIterator[pb.Plan]:
        async with self._person(context) as person:
            scope = await (person.scope("get", request.run_id) if request.run_id else person.scope("list"))
            run_id = request.run_id and (await self._ledger.runs.find(request.run_id, scope))["id"]
            async for plan in self._ledger.plans.latest(scope, run_id=run_id, limit=request.limit):
                yield _message(plan.without_contents())

    async def GetPlan(self, request: pb.PlanRequest, context: Context) -> pb.Plan:
        async with self._person(context) as person:
            plan = await self._ledger.plans.find(request.reference, await person.scope("get", _id(request)))
            return _message(plan if await _may_see_files(person, plan) else plan.without_contents())

    async def GetFrontier(self, request: pb.PlanRequest, context: Context) -> pb.Frontier:
        async with self._person(context) as person:
            plan = await self._ledger.plans.find(request.reference, await person.scope("get", _id(request)))
            found = await self._ledger.jobs.ask(FRONTIER_JOB, plan.namespace, {"plan": plan.id})
            return pb.Frontier(frontier_json=json.dumps(found))

    async def ProposePlan(self, request: pb.ProposePlanRequest, context: Context) -> pb.Plan:
        async with self._person(context) as person:
            run = await self._ledger.runs.find(request.run_id, await person.scope("approve", request.run_id))
            if run["capture"] != Capture.LIVE:
                raise ConflictError(
                    f"{run['id']} was imported from a file or spans, so it has no workspace to recover",
                    fix=f"See what to try in `agentguard diagnose {run['id']}`.",
                )
            if run["adapter"] == INVESTIGATOR.name:
                raise ConflictError(
                    f"{run['id']} is the investigator's, so it has no workspace to recover",
                    fix="To take its changes back, see `agentguard investigations cancel --help`.",
                )
            return _message(await self._ledger.plans.ask_for(run, author=person.name))

    async def SubmitPlan(self, request: pb.SubmitPlanRequest, context: Context) -> pb.SubmitPlanResponse:
        async with self._person(context) as person:
            resource = read_recovery_plan(request.manifest_json.encode(), source="manifest").resource
            # One that was saved from a cluster has a namespace and a UID, which mean nothing here.
            resource = resource.model_copy(update={"metadata": Metadata(name=resource.metadata.name)})
            plan, created = await self._ledger.plans.submit(resource, author=person.name)
            return pb.SubmitPlanResponse(plan=_message(plan), created=created)

    async def CancelPlan(self, request: pb.PlanRequest, context: Context) -> pb.Plan:
        async with self._person(context) as person:
            plan = await self._ledger.plans.find(
                request.reference, await person.scope("approve", _id(request))
            )
            if plan.phase.ended or plan.phase is Phase.UNDOING:
                raise ConflictError(f"{plan.id} is {plan.phase}, so there is nothing to cancel")
            await self._ledger.plans.wish(plan.id, Wish.CANCEL, by=person.name)
            return _message(plan)

    async def UndoPlan(self, request: pb.PlanRequest, context: Context) -> pb.Plan:
        async with self._person(context) as person:
            plan = await self._ledger.plans.find(
                request.reference, await person.scope("approve", _id(request))
            )
            if not plan.phase.ended:
                raise ConflictError(
                    f"{plan.id} has not ended",
                    fix="Wait for it, or cancel it, which also takes back what it did.",
                )
            if not plan.applied:
                raise ConflictError(
                    f"{plan.id} is {plan.phase}, and has left nothing in the workspace to undo"
                )
            await self._ledger.plans.wish(plan.id, Wish.UNDO, by=person.name)
            return _message(plan)


def _id(request: pb.PlanRequest) -> str:
    """A role for single AgentRuns is looked up by an id. A plan's name must not pass for an AgentRun's."""
    return request.reference if "_" in request.reference else ""


async def _may_see_files(person: Person, plan: Plan) -> bool:
    for verb in ("approve", "snapshots"):
        with suppress(NotPermittedError):
            await person.scope(verb, plan.id)
            return True
    return False


def _message(plan: Plan) -> pb.Plan:
    return pb.Plan(plan_json=plan.model_dump_json(ensure_ascii=True))
