"""The service that people call."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict

from agentguard import __version__
from agentguard.errors import InvalidInputError, NotPermittedError
from agentguard.gateway.admission import Admission
from agentguard.gateway.applied import Applied
from agentguard.gateway.failures import Context, as_status
from agentguard.gateway.settings import Settings
from agentguard.guard.sealing import Sealer
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.migrate import SCHEMA_VERSION
from agentguard.ledger.resources import StoredResource
from agentguard.resources.manifests import read_manifests
from agentguard.trace.terms import LONGEST_LINE
from agentguard.v1 import people_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceServicer
from agentguard.wire import to_message

_FOLLOW_SECONDS = 0.25


class PeopleService(PeopleServiceServicer):
    def __init__(
        self, settings: Settings, ledger: Ledger, applied: Applied, admission: Admission, sealer: Sealer
    ) -> None:
        self._settings, self._ledger, self._applied = settings, ledger, applied
        self._admission, self._sealer = admission, sealer

    @asynccontextmanager
    async def _person(self, context: Context) -> AsyncIterator[str]:
        async with as_status(context):
            offered = next((v for k, v in context.invocation_metadata() or () if k == "authorization"), "")
            if not hmac.compare_digest(
                str(offered).encode(), f"Bearer {self._settings.people_token}".encode()
            ):
                raise NotPermittedError(
                    "This service is for people",
                    fix="Send `authorization: Bearer` and the text of people.token.",
                )
            yield self._settings.person

    async def GetStatus(self, request: pb.GetStatusRequest, context: Context) -> pb.GetStatusResponse:
        async with self._person(context):
            fields = {
                "version": __version__,
                "schema_version": SCHEMA_VERSION,
                "policy_errors": self._applied.errors,
            }
            return to_message(pb.GetStatusResponse, {**fields, **await self._ledger.runs.totals()})

    async def ListRuns(self, request: pb.ListRunsRequest, context: Context) -> AsyncIterator[pb.Run]:
        async with self._person(context):
            for run in await self._ledger.runs.latest(request.limit):
                yield to_message(pb.Run, run)

    async def GetRun(self, request: pb.GetRunRequest, context: Context) -> pb.Run:
        async with self._person(context):
            return await self._run(request.run_id)

    async def ReadEvents(
        self, request: pb.ReadEventsRequest, context: Context
    ) -> AsyncIterator[pb.StoredEvent]:
        async with self._person(context):
            run, after = await self._run(request.run_id), request.after_seq
            while (page := await self._ledger.runs.page(run.id, after=after)) or request.follow:
                for stored in page:
                    yield pb.StoredEvent(**asdict(stored))
                    after = stored.seq
                if not page:
                    await asyncio.sleep(_FOLLOW_SECONDS)

    async def ContinueRun(self, request: pb.ContinueRunRequest, context: Context) -> pb.Run:
        async with self._person(context) as person:
            run = await self._run(request.run_id)
            await self._admission.continue_run(run.id, by=person, reason=self._reason(request.reason))
            return await self._run(run.id)

    async def GetDecision(self, request: pb.GetDecisionRequest, context: Context) -> pb.GetDecisionResponse:
        async with self._person(context):
            run_id, event, decision = await self._ledger.runs.decision(request.decision_id)
            return pb.GetDecisionResponse(
                run=await self._run(run_id),
                event=pb.StoredEvent(**asdict(event)),
                decision=pb.StoredEvent(**asdict(decision)),
            )

    async def ListHolds(self, request: pb.ListHoldsRequest, context: Context) -> AsyncIterator[pb.Hold]:
        async with self._person(context):
            for hold in await self._ledger.requests.oldest_first(settled_too=request.all):
                yield to_message(pb.Hold, hold)

    async def GetHold(self, request: pb.GetHoldRequest, context: Context) -> pb.Hold:
        async with self._person(context):
            return to_message(pb.Hold, await self._ledger.requests.find(request.request_id))

    async def GiveVerdict(self, request: pb.GiveVerdictRequest, context: Context) -> pb.Hold:
        async with self._person(context) as person:
            requests = self._ledger.requests
            hold = await requests.find(request.request_id)
            await requests.give_verdict(
                hold,
                digest=request.digest,
                approved=request.approve,
                by=person,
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

    async def _run(self, start_of_id: str) -> pb.Run:
        return to_message(pb.Run, await self._ledger.runs.find(start_of_id))

    def _reason(self, text: str) -> str:
        if len(text) > LONGEST_LINE or "\0" in text:
            raise InvalidInputError(
                f"should be plain text of at most {LONGEST_LINE} characters", place="reason"
            )
        return self._sealer.redact_text(text)[:LONGEST_LINE]


def _resource(stored: StoredResource) -> pb.Resource:
    resource = to_message(pb.Resource, {**asdict(stored), "manifest": None})
    resource.manifest_json = stored.manifest
    return resource
