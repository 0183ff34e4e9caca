"""The calls about casework: those of people, and the one of agents."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict

from agentguard.casegraph.entries import Entry, LinkEntry, Opening
from agentguard.casegraph.graph import Voice
from agentguard.errors import InvalidInputError, NotFoundError, NotPermittedError
from agentguard.gateway.callers import Person, Verb
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.gateway.casework import MAX_RUNS, Author, Desk, Place, parsed
from agentguard.gateway.core import Core
from agentguard.gateway.failures import as_status
from agentguard.gateway.opening import Opener
from agentguard.gateway.shares import Turns
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.scope import Scope
from agentguard.trace.terms import Capture
from agentguard.v1 import casework_pb2 as pb
from agentguard.v1.people_pb2 import Hold
from agentguard.v1.people_pb2_grpc import PeopleServiceServicer
from agentguard.wire import to_message


class CaseworkService(PeopleServiceServicer):
    _core: Core
    _person: PersonOf

    async def OpenCasework(self, request: pb.OpenCaseworkRequest, context: Context) -> pb.Appended:
        async with self._person(context) as person:
            await person.scope("confirm")
            if not person.namespace:
                raise InvalidInputError("A case stays in its namespace", fix="Name one.")
            entries = await asyncio.to_thread(parsed, request.entries)
            if not isinstance(entries[0], Opening):
                raise InvalidInputError("should be of the kind `open`", place="entries[0]")
            occasion = ["case", person.namespace, person.name, request.key or list(request.entries)]
            place = Place(f"inc_{self._core.sealer.digest(occasion)[:20]}", person.namespace)
            if case := await self._core.ledger.casework.get(place.id):
                return pb.Appended(casework=to_message(pb.Casework, case))
            return await self._append(place, entries, person, Scope(place.namespace))

    async def AppendToCasework(self, request: pb.AppendToCaseworkRequest, context: Context) -> pb.Appended:
        async with self._person(context) as person:
            place, scope = await self._place(request.case_id, person, "confirm")
            return await self._append(place, await _live(request.entries), person, scope)

    async def ListCasework(
        self, request: pb.ListCaseworkRequest, context: Context
    ) -> AsyncIterator[pb.Casework]:
        async with self._person(context) as person:
            scope = await person.scope("list")
            for case in await self._core.ledger.casework.latest(scope.namespace, request.limit):
                yield to_message(pb.Casework, case)

    async def ReadCasework(
        self, request: pb.ReadCaseworkRequest, context: Context
    ) -> pb.ReadCaseworkResponse:
        async with self._person(context) as person:
            place, _ = await self._place(request.case_id, person, "get")
            cases = self._core.ledger.casework
            case = await cases.get(place.id)
            row = case or {"id": place.id, "namespace": place.namespace, "runs": [place.id]}
            return pb.ReadCaseworkResponse(
                casework=to_message(pb.Casework, row),
                entries=[
                    pb.StoredEntry(**asdict(each)) for each in (await cases.entries(case) if case else ())
                ],
                runs=[await self._linked_run(each) for each in row["runs"]],
                requests=[pb.StepRequest(**asdict(each)) for each in await cases.approvals(place.id)],
            )

    async def AskAboutStep(self, request: pb.AskAboutStepRequest, context: Context) -> Hold:
        async with self._person(context) as person:
            place, _ = await self._place(request.case_id, person, "confirm")
            request_id = await Desk(self._core).ask(place, request.step, person.name)
            return to_message(Hold, await self._core.ledger.requests.find(request_id))

    async def _place(self, reference: str, person: Person, verb: Verb) -> tuple[Place, Scope]:
        """Also gives the runs that the person may bring into it."""
        ledger, reference = self._core.ledger, reference.strip().lower()
        if reference.startswith("case_"):
            raise InvalidInputError("That is the id of a past failure", fix="See `agentguard cases show ID`.")
        if not reference.startswith("run_"):
            case = await ledger.casework.find(reference, await person.scope(verb))
            return Place(case["id"], case["namespace"]), Scope(case["namespace"])
        scope = await person.scope(verb, reference)
        place = Place.of_run(await ledger.runs.find(reference, scope))
        if scope.name and (own := await ledger.casework.get(place.id)):
            try:
                for run_id in own["runs"]:
                    await ledger.runs.find(run_id, scope)
            except NotFoundError:
                raise NotPermittedError(f"This case spans more than the AgentRun {scope.name}") from None
        return place, Scope(place.namespace, scope.name)

    async def _append(self, place: Place, entries: list[Entry], person: Person, scope: Scope) -> pb.Appended:
        ledger = self._core.ledger
        links = [(number, each) for number, each in enumerate(entries) if isinstance(each, LinkEntry)]
        if len(links) > MAX_RUNS:
            raise InvalidInputError(f"A case spans at most {MAX_RUNS} runs")
        for number, link in links:
            run = await ledger.runs.find(link.run_id, scope)
            entries[number] = link.model_copy(update={"run_id": run["id"]})
        added = await Desk(self._core).append(place, entries, Author(person.name, Voice.PERSON))
        case = await ledger.casework.get(place.id) or {"id": place.id, "namespace": place.namespace}
        return pb.Appended(casework=to_message(pb.Casework, case), added=added)

    async def _linked_run(self, run_id: str) -> pb.CaseworkRun:
        ledger = self._core.ledger
        diagnosis = await Diagnoses(ledger.database).of_run(run_id)
        return pb.CaseworkRun(
            id=run_id,
            diagnosis_json=json.dumps(diagnosis.body) if diagnosis else "",
            has_entries=bool(await ledger.casework.get(run_id)),
        )


class AgentCasework:
    """An agent names no case: its token opens one run, and so one case."""

    def __init__(self, core: Core, opener: Opener) -> None:
        self._runs, self._desk, self._opener = core.ledger.runs, Desk(core), opener
        self._recording = Turns()

    async def RecordOnCase(
        self, request: pb.RecordOnCaseRequest, context: Context
    ) -> pb.RecordOnCaseResponse:
        async with as_status(context):
            await self._opener.admit(request.run_id, request.run_token, context)
            entries = await _live(request.entries)
            if any(isinstance(each, Opening | LinkEntry) for each in entries):
                raise NotPermittedError("An agent records on its own run's case, and opens or links no other")
            place = Place.of_run(await self._runs.find(request.run_id))
            async with self._recording.taken_by(await self._opener.sharer(request.run_id, context)):
                added = await self._desk.append(place, entries, Author(place.id, Voice.AGENT))
        return pb.RecordOnCaseResponse(added=added)


async def _live(bodies: Sequence[str]) -> list[Entry]:
    """A reconstructed step passes no gate, so none may be slipped into a case that is under way."""
    entries = await asyncio.to_thread(parsed, bodies)
    for number, entry in enumerate(entries):
        if entry.source or entry.capture is not Capture.LIVE:
            raise InvalidInputError(
                "is not live", place=f"entries[{number}]", fix="Import it as a case of its own."
            )
    return entries
