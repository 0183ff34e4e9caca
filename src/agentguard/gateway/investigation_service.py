"""The calls about investigations, which are a part of the service that people call."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from functools import cached_property
from secrets import token_hex

from agentguard.errors import ConflictError, InvalidInputError, NotFoundError
from agentguard.gateway.callers import Person
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.gateway.core import Core
from agentguard.gateway.investigator import end_run
from agentguard.gateway.questions import admitted, breakpoints_of
from agentguard.investigation import keeping
from agentguard.investigation.memory.store import Store
from agentguard.investigation.record import MAX_ROUNDS, Investigation, Node, Phase
from agentguard.investigation.steering import (
    Cancel,
    Restart,
    body_of,
    cancelled,
    changed,
    record_of,
    started_again,
    without_quotes,
)
from agentguard.investigation.workflow import DESCRIBE_JOB
from agentguard.ledger.investigations import Investigations, Stored
from agentguard.ledger.watch import wait_for
from agentguard.v1 import investigations_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceServicer

_LONGEST_WAIT_SECONDS = 20
_POLL_SECONDS = 1
_MOST_EVENTS = 2**31 - 1  # a seq is an integer of Postgres


class InvestigationService(PeopleServiceServicer):
    _core: Core
    _person: PersonOf

    async def Ask(self, request: pb.AskRequest, context: Context) -> pb.Investigation:
        async with self._person(context) as person:
            await person.scope("ask")
            namespace, breakpoints = _one(person), breakpoints_of(request.breakpoints)
            question, run_names = await admitted(self._core, person, namespace, request.question_json)
            record = Investigation(
                id=f"inv_{token_hex(10)}",
                namespace=namespace,
                asked_by=person.name,
                asked=self._core.ledger.now(),
                question=question,
                phase=Phase.QUEUED,
                breakpoints=breakpoints,
            )
            await self._investigations.add(record.id, namespace, body_of(record), run_names)
            return _message(record)

    async def ListInvestigations(
        self, request: pb.ListInvestigationsRequest, context: Context
    ) -> AsyncIterator[pb.Investigation]:
        async with self._person(context) as person:
            await person.scope("ask")
            async for stored in self._investigations.latest(person.namespace, request.limit, request.offset):
                record = record_of(stored)
                yield _message(
                    record if request.whole else changed(record, answer=None, tool_calls=(), memories=())
                )

    async def WatchInvestigation(
        self, request: pb.WatchInvestigationRequest, context: Context
    ) -> pb.InvestigationNews:
        async with self._person(context) as person:
            stored, after = (
                await self._investigation(person, request.id),
                min(request.after_seq, _MOST_EVENTS),
            )
            deadline = time.monotonic() + min(request.wait_seconds, _LONGEST_WAIT_SECONDS)
            phase = request.known_phase or stored.phase
            while stored.events <= after and stored.phase == phase and time.monotonic() < deadline:
                moved = self._core.ledger.watch.signal(stored.id)
                if stored == (stored := await self._investigations.find(stored.id, stored.namespace)):
                    await wait_for(moved, min(deadline - time.monotonic(), _POLL_SECONDS))
            return pb.InvestigationNews(
                investigation_json=body_of(record_of(stored)),
                events_json=await self._investigations.events(stored, after),
                attended=await self._investigations.attended(),
            )

    async def InspectInvestigation(
        self, request: pb.InspectInvestigationRequest, context: Context
    ) -> pb.InvestigationState:
        async with self._person(context) as person:
            stored = await self._investigation(person, request.id)
            return pb.InvestigationState(state_json=await self._investigations.state(stored.id))

    async def SteerInvestigation(
        self, request: pb.SteerInvestigationRequest, context: Context
    ) -> pb.Investigation:
        async with self._person(context) as person:
            record = record_of(await self._investigation(person, request.id))
            replaced = request.HasField("breakpoints")
            breakpoints = breakpoints_of(request.breakpoints.nodes) if replaced else record.breakpoints
            match request.WhichOneof("wish"):
                case "proceed":
                    await self._continue_investigation(record.id, breakpoints)
                case "restart":
                    asked = (
                        request.restart.question_json
                        or (record.as_asked or record.question).model_dump_json()
                    )
                    question, run_names = await admitted(self._core, person, record.namespace, asked)
                    await self._restart_investigation(
                        record.id,
                        Restart(
                            by=person.name, question=question, breakpoints=breakpoints, run_names=run_names
                        ),
                    )
                case "cancel":
                    await self._cancel_investigation(
                        record.id, Cancel(by=person.name, undo=request.cancel.undo)
                    )
                case _:
                    raise InvalidInputError("Say whether to continue, restart or cancel it")
            return _message(record_of(await self._investigations.find(record.id, record.namespace)))

    async def DeleteInvestigation(
        self, request: pb.DeleteInvestigationRequest, context: Context
    ) -> pb.Investigation:
        async with self._person(context) as person:
            stored = await self._investigation(person, request.id)
            async with self._one_at_a_time:
                await keeping.remove(self._core.ledger.database, stored.namespace, stored.id)
            await end_run(self._core, stored.id, f"{person.name} deleted the investigation.")
            return _message(record_of(stored))

    async def DescribeInvestigator(
        self, request: pb.DescribeInvestigatorRequest, context: Context
    ) -> pb.Investigator:
        async with self._person(context) as person:
            await person.scope("list")
            described = await self._core.ledger.jobs.ask(DESCRIBE_JOB, _one(person), {})
            return pb.Investigator(investigator_json=json.dumps(described))

    @cached_property
    def _one_at_a_time(self) -> asyncio.Lock:
        """Steering takes a second connection while it holds one. Many at once would leave decisions none."""
        return asyncio.Lock()

    @property
    def _investigations(self) -> Investigations:
        return Investigations(self._core.ledger.database)

    async def _investigation(self, person: Person, reference: str) -> Stored:
        await person.scope("ask")
        return await self._investigations.find(reference, person.namespace)

    async def _erase_quotes(self, namespace: str, documents: Sequence[str]) -> None:
        """From the investigations that read these documents, and from those that recalled their answers."""
        readers = await self._investigations.naming(namespace, documents)
        for id_ in await self._investigations.naming(namespace, readers):  # each holds its own id too
            with suppress(NotFoundError):
                await self._erase_in(id_, {*documents, *readers})

    async def _erase_in(self, id_: str, sources: set[str]) -> None:
        async with self._one_at_a_time, self._investigations.steering(id_) as steering:
            if steering.in_hand:
                raise ConflictError(
                    f"The documents are removed, and not yet erased: {id_} is reading one",
                    fix="Purge them again once it has ended, or cancel it.",
                )
            record = record_of(steering.stored)
            if id_ in sources:
                await Store(self._core.ledger.database).forget_investigation(record.namespace, id_)
            if not record.phase.ended:  # it cannot go on without its checkpoints
                await end_run(self._core, id_, "A document that the investigation had read was purged.")
                record = cancelled(record, "The purge of a document")
                await steering.put(Phase.CANCELLED, body_of(record))
            await steering.erase_workings(body_of(without_quotes(record, sources)))

    async def _continue_investigation(self, id_: str, breakpoints: tuple[Node, ...]) -> None:
        async with self._one_at_a_time, self._investigations.steering(id_) as steering:
            record = record_of(steering.stored)
            if record.phase is Phase.AWAITING_APPROVAL and (call := record.waiting_call):
                raise ConflictError(
                    f"{id_} waits for a verdict on {call.request_id}",
                    fix="It goes on by itself once that is approved or denied.",
                )
            if not (record.phase is Phase.PAUSED or record.stop_reason == "error"):
                raise ConflictError(
                    f"{id_} is {record.phase}, and not paused",
                    fix="Restart it to ask again." if record.phase.ended else "",
                )
            await steering.put(Phase.QUEUED, body_of(changed(record, breakpoints=breakpoints)))

    async def _restart_investigation(self, id_: str, wish: Restart) -> None:
        async with self._one_at_a_time, self._investigations.steering(id_) as steering:
            record = record_of(steering.stored)
            if record.round >= MAX_ROUNDS:
                raise ConflictError(f"{id_} has been started {MAX_ROUNDS} times", fix="Ask a new question.")
            if steering.in_hand:
                await steering.wish(wish.model_dump_json(ensure_ascii=True))
                return
            await end_run(self._core, id_, f"{wish.by} started the investigation again.")
            await Store(self._core.ledger.database).forget_investigation(record.namespace, id_)
            await steering.start_afresh(wish.run_names)
            await steering.put(Phase.QUEUED, body_of(started_again(record, wish)))

    async def _cancel_investigation(self, id_: str, wish: Cancel) -> None:
        async with self._one_at_a_time, self._investigations.steering(id_) as steering:
            record = record_of(steering.stored)
            if steering.in_hand or (wish.undo and record.standing_changes):
                await steering.wish(wish.model_dump_json(ensure_ascii=True))
            elif record.phase in (Phase.ANSWERED, Phase.DECLINED):
                raise ConflictError(
                    f"{id_} is {record.phase}, so there is nothing to {'undo' if wish.undo else 'cancel'}"
                )
            elif record.phase is not Phase.CANCELLED:
                await end_run(self._core, id_, f"{wish.by} cancelled the investigation.")
                await steering.put(Phase.CANCELLED, body_of(cancelled(record, wish.by)))


def _one(person: Person) -> str:
    if not person.namespace:
        raise InvalidInputError("A question is asked in one namespace", fix="Name it.")
    return person.namespace


def _message(record: Investigation) -> pb.Investigation:
    return pb.Investigation(investigation_json=body_of(record))
