"""The service that people call."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import asdict, replace

from pydantic import TypeAdapter, ValidationError

from agentguard import __version__
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.gateway.case_service import CaseService, Context, PersonOf, TakeFrozen
from agentguard.gateway.casework_service import CaseworkService
from agentguard.gateway.change_service import ChangeService
from agentguard.gateway.core import Core
from agentguard.gateway.exceptions import write_exception
from agentguard.gateway.importing import import_run
from agentguard.gateway.investigation_service import InvestigationService
from agentguard.gateway.knowledge_service import KnowledgeService
from agentguard.gateway.memory_service import MemoryService
from agentguard.gateway.plan_service import PlanService
from agentguard.gateway.policy_service import PolicyService
from agentguard.gateway.replay_service import ReplayService
from agentguard.gateway.snapshot_service import PeopleSnapshots
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.migrate import SCHEMA_VERSION
from agentguard.ledger.resources import StoredResource
from agentguard.ledger.run_filter import RunFilter
from agentguard.ledger.scope import EVERYTHING, Scope
from agentguard.ledger.workers import Workers
from agentguard.resources.base import Name
from agentguard.resources.manifests import read_manifests
from agentguard.trace.terms import LONGEST_LINE, Capture
from agentguard.v1 import people_pb2 as pb
from agentguard.wire import to_fields, to_message

_FOLLOW_SECONDS = 0.25
_MOST_EVENTS = 2**31  # a seq is an integer of Postgres
_NAME = TypeAdapter[str](Name)


class PeopleService(
    ChangeService,
    ReplayService,
    PlanService,
    PolicyService,
    KnowledgeService,
    InvestigationService,
    MemoryService,
    CaseworkService,
    PeopleSnapshots,
    CaseService,
):
    def __init__(self, core: Core, person_of: PersonOf, take_frozen: TakeFrozen | None = None) -> None:
        super().__init__(core.ledger, person_of, take_frozen)
        self._core, self._applied = core, core.applied
        self._admission, self._sealer = core.admission, core.sealer

    async def GetStatus(self, request: pb.GetStatusRequest, context: Context) -> pb.GetStatusResponse:
        async with self._person(context) as person:
            workload = await Workers(self._ledger.database).workload()
            indexing = await self._knowledge.indexing(person.namespace)
            fields = {
                "version": __version__,
                "schema_version": SCHEMA_VERSION,
                "policy_errors": self._applied.errors,
                "workers": workload.workers,
                "open_jobs": workload.open_jobs,
            }
            status = to_message(pb.GetStatusResponse, {**fields, **await self._ledger.runs.totals()})
            status.indexing_json = indexing.model_dump_json() if indexing.chunks else ""
            return status

    async def ListRuns(self, request: pb.ListRunsRequest, context: Context) -> AsyncIterator[pb.Run]:
        async with self._person(context) as person:
            if request.name:
                scope = replace(await person.scope("get", _name(request.name)), name=request.name)
            else:
                scope = await person.scope("list")
            wanted = RunFilter(**to_fields(request.filter))
            async for run in self._ledger.runs.latest(request.limit, scope, wanted, offset=request.offset):
                yield to_message(pb.Run, run)

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.Run:
        async with self._person(context) as person:
            return await self._run(request.run_id, await person.scope("get", request.run_id))

    async def ReadEvents(
        self, request: pb.ReadEventsRequest, context: Context
    ) -> AsyncIterator[pb.StoredEvent]:
        async with self._person(context) as person:
            run = await self._run(request.run_id, await person.scope("get", request.run_id))
            runs, after = self._ledger.runs, request.after_seq
            last = after + (request.limit or _MOST_EVENTS)
            while after < last:
                page = await runs.page(run.id, after=after, limit=min(runs.PAGE, last - after))
                for stored in page:
                    yield pb.StoredEvent(**asdict(stored))
                    after = stored.seq
                if not page:
                    if not request.follow:
                        return
                    await asyncio.sleep(_FOLLOW_SECONDS)

    async def FindEvents(self, request: pb.FindEventsRequest, context: Context) -> pb.FindEventsResponse:
        async with self._person(context) as person:
            runs = self._ledger.runs
            run = await self._run(request.run_id, await person.scope("get", request.run_id))
            if request.HasField("text"):
                return pb.FindEventsResponse(seqs=await runs.containing(run.id, request.text))
            named = [] if "\0" in request.event_id else await runs.event_and_next(run.id, request.event_id)
            return pb.FindEventsResponse(seqs=[each.seq for each in named[:1]])

    async def ContinueRun(self, request: pb.ContinueRunRequest, context: Context) -> pb.Run:
        async with self._person(context) as person:
            scope = await person.scope("approve", request.run_id)
            run = await self._ledger.runs.find(request.run_id, scope)
            if run["capture"] != Capture.LIVE:
                raise ConflictError(f"{run['id']} cannot go on, since it was imported from a file or spans")
            if run["closed"]:
                raise ConflictError(
                    f"{run['id']} cannot go on, since its pod or its AgentRun has ended",
                    fix="Start the agent again. For a template, delete the AgentRun and apply it again.",
                )
            await self._admission.continue_run(run["id"], by=person.name, reason=self._reason(request.reason))
            return await self._run(run["id"], scope)

    async def ImportRun(
        self, request_iterator: AsyncIterator[pb.ImportRunRequest], context: Context
    ) -> pb.ImportRunResponse:
        async with self._person(context):
            bodies = (body async for request in request_iterator for body in request.events)
            run_id, created = await import_run(self._core, bodies)
            return pb.ImportRunResponse(run=await self._run(run_id, EVERYTHING), created=created)

    async def GetDecision(self, request: pb.GetDecisionRequest, context: Context) -> pb.GetDecisionResponse:
        async with self._person(context) as person:
            scope = await person.scope("get", request.decision_id)
            run_id, event, decision = await self._ledger.runs.decision(request.decision_id, scope)
            return pb.GetDecisionResponse(
                run=await self._run(run_id, scope),
                event=pb.StoredEvent(**asdict(event)),
                decision=pb.StoredEvent(**asdict(decision)),
            )

    async def WriteException(
        self, request: pb.WriteExceptionRequest, context: Context
    ) -> pb.WriteExceptionResponse:
        async with self._person(context) as person:
            runs, scope = self._ledger.runs, await person.scope("get", request.decision_id)
            written = await write_exception(
                runs, self._applied, *await runs.decision(request.decision_id, scope)
            )
            return pb.WriteExceptionResponse(manifest_json=json.dumps(written.as_manifest()))

    async def GetDiagnosis(
        self, request: pb.GetDiagnosisRequest, context: Context
    ) -> pb.GetDiagnosisResponse:
        async with self._person(context) as person:
            run = await self._run(request.run_id, await person.scope("get", request.run_id))
            answer, diagnoses = pb.GetDiagnosisResponse(run=run), Diagnoses(self._ledger.database)
            answer.under_way = await diagnoses.under_way(run.id)  # first, or one could finish unseen
            if stored := await diagnoses.of_run(run.id):
                answer.diagnosis_json = json.dumps(stored.body)
                answer.events, answer.case_id = stored.head.seq, stored.case_id
            if bisection := await diagnoses.bisection_of(run.id):
                answer.bisection.CopyFrom(pb.StoredEvent(**bisection))
            return answer

    async def ListHolds(self, request: pb.ListHoldsRequest, context: Context) -> AsyncIterator[pb.Hold]:
        async with self._person(context) as person:
            scope = await person.scope("list")
            async for hold in self._ledger.requests.oldest_first(scope, settled_too=request.all):
                yield to_message(pb.Hold, hold)

    async def ListSettledHolds(
        self, request: pb.ListSettledHoldsRequest, context: Context
    ) -> AsyncIterator[pb.Hold]:
        async with self._person(context) as person:
            scope = await person.scope("list")
            async for hold in self._ledger.requests.settled(scope, request.limit, request.offset):
                yield to_message(pb.Hold, hold)

    async def GetHold(self, request: pb.GetHoldRequest, context: Context) -> pb.Hold:
        async with self._person(context) as person:
            scope = await person.scope("get", request.request_id)
            return to_message(pb.Hold, await self._ledger.requests.find(request.request_id, scope))

    async def GiveVerdict(self, request: pb.GiveVerdictRequest, context: Context) -> pb.Hold:
        async with self._person(context) as person:
            requests = self._ledger.requests
            hold = await requests.find(request.request_id, await person.scope("approve", request.request_id))
            await requests.give_verdict(
                hold,
                digest=request.digest,
                approved=request.approve,
                by=person.name,
                reason=self._reason(request.reason),
            )
            return to_message(pb.Hold, await requests.find(hold["id"]))

    async def ApplyResources(
        self, request: pb.ApplyResourcesRequest, context: Context
    ) -> pb.ApplyResourcesResponse:
        async with self._person(context):
            resources = [
                manifest.resource
                for number, text in enumerate(request.manifests)
                for manifest in read_manifests(text.encode(), source=f"manifests[{number}]")
            ]
            return pb.ApplyResourcesResponse(resources=map(_resource, await self._applied.apply(resources)))

    async def ListResources(
        self, request: pb.ListResourcesRequest, context: Context
    ) -> AsyncIterator[pb.Resource]:
        async with self._person(context):
            for stored in await self._ledger.resources.all():
                if request.kind in ("", stored.kind):
                    yield _resource(stored)

    async def DeleteResource(self, request: pb.DeleteResourceRequest, context: Context) -> pb.Resource:
        async with self._person(context):
            return _resource(await self._applied.delete(request.kind, request.name))

    async def _run(self, start_of_id: str, scope: Scope) -> pb.Run:
        return to_message(pb.Run, await self._ledger.runs.find(start_of_id, scope))

    def _reason(self, text: str) -> str:
        if len(text) > LONGEST_LINE or "\0" in text:
            raise InvalidInputError(
                f"should be plain text of at most {LONGEST_LINE} characters", place="reason"
            )
        return self._sealer.redact_text(text)[:LONGEST_LINE]


def _name(text: str) -> str:
    try:
        return _NAME.validate_python(text)
    except ValidationError:
        raise InvalidInputError(
            "That is neither an AgentRun's name nor a run's id", fix="See `agentguard runs list`."
        ) from None


def _resource(stored: StoredResource) -> pb.Resource:
    resource = to_message(pb.Resource, {**asdict(stored), "manifest": None})
    resource.manifest_json = stored.manifest
    return resource
