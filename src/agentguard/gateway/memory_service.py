"""The calls about the investigator's memory."""

import asyncio
import json
from collections import Counter
from collections.abc import AsyncIterator
from functools import cached_property

from pydantic import TypeAdapter, ValidationError

from agentguard.errors import InvalidInputError, NotPermittedError
from agentguard.gateway.callers import Person, Verb
from agentguard.gateway.case_service import Context, PersonOf, TakeFrozen
from agentguard.gateway.uploads import Uploads
from agentguard.investigation.memory.files import (
    MAX_IMPORT_BYTES,
    MAX_IMPORTED_AT_ONCE,
    read_memories,
    too_large,
)
from agentguard.investigation.memory.record import RECALL_JOB, RECALLED, Cue, Kind, KindStats, Stats
from agentguard.investigation.memory.store import MOST_IMPORTED, Store
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.memories import MemoryReader
from agentguard.trace.validation import invalid
from agentguard.v1 import memories_pb2 as pb

_KINDS = TypeAdapter(set[Kind])
_MOST_FORGOTTEN = 1000


class MemoryService:
    """A part of the service that people call."""

    _ledger: Ledger
    _person: PersonOf
    _take_frozen: TakeFrozen | None

    @cached_property
    def _memories_in_hand(self) -> Uploads:
        return Uploads()

    @cached_property
    def _importing_memories(self) -> asyncio.Lock:
        """Imports wait here, and not with connections that decisions need."""
        return asyncio.Lock()

    async def ImportMemories(
        self, request: pb.ImportMemoriesRequest, context: Context
    ) -> pb.ImportMemoriesResponse:
        async with self._person(context) as person:
            namespace = await self._memories_of(person, "teach")
            if (size := request.ByteSize()) > MAX_IMPORT_BYTES or len(
                request.memories
            ) > MAX_IMPORTED_AT_ONCE:
                raise too_large("memories")
            lines = ((f"memories[{number}]", line) for number, line in enumerate(request.memories))
            with self._memories_in_hand.holding(size):
                async with self._importing_memories:
                    given = await asyncio.to_thread(read_memories, lines)  # agents are answered meanwhile
                    taken = await Store(self._ledger.database).take_in(namespace, given, by=person.name)
            return pb.ImportMemoriesResponse(**{str(how): count for how, count in taken.items()})

    async def ListMemories(
        self, request: pb.ListMemoriesRequest, context: Context
    ) -> AsyncIterator[pb.Memory]:
        async with self._person(context) as person:
            namespace = await self._memories_of(person, "list")
            try:
                kinds = _KINDS.validate_python(list(request.kinds or Kind))
            except ValidationError as error:
                raise invalid(error, place="kinds") from None
            reader = MemoryReader(self._ledger.database, namespace, await _hidden_from(person))
            async for body in reader.latest([each.value for each in kinds], request.limit):
                yield pb.Memory(memory_json=body)

    async def RecallMemories(
        self, request: pb.RecallMemoriesRequest, context: Context
    ) -> pb.RecallMemoriesResponse:
        async with self._person(context) as person:
            namespace = await self._memories_of(person, "list")
            if request.follows:
                await person.scope("ask")
            try:
                cue = Cue(
                    text=request.text,
                    task=request.task,
                    follows=request.follows,
                    limit=request.limit or RECALLED,
                    own_answers=not await _hidden_from(person),
                )
            except ValidationError as error:
                raise invalid(error) from None
            found = await self._ledger.jobs.ask(RECALL_JOB, namespace, cue.redacted().model_dump())
            return pb.RecallMemoriesResponse(recollection_json=json.dumps(found))

    async def ForgetMemories(
        self, request: pb.ForgetMemoriesRequest, context: Context
    ) -> pb.ForgetMemoriesResponse:
        async with self._person(context) as person:
            namespace = await self._memories_of(person, "teach")
            if len(request.references) > _MOST_FORGOTTEN:
                raise InvalidInputError(f"One call forgets {_MOST_FORGOTTEN:,} memories", fix="Name fewer.")
            store, hidden = Store(self._ledger.database), await _hidden_from(person)
            return pb.ForgetMemoriesResponse(ids=await store.forget(namespace, request.references, hidden))

    async def GetMemoryStats(self, request: pb.GetMemoryStatsRequest, context: Context) -> pb.MemoryStats:
        async with self._person(context) as person:
            namespace, hidden = await self._memories_of(person, "list"), await _hidden_from(person)
            counts = await MemoryReader(self._ledger.database, namespace, hidden).counts()
            kinds = []
            for kind in Kind:
                rows, origins = [row for row in counts if row["kind"] == kind], Counter[str]()
                for row in rows:
                    origins[row["origin"]] += row["count"]
                newest = max((row["newest"] for row in rows), default=None)
                kinds.append(KindStats(kind=kind, count=origins.total(), origins=origins, newest=newest))
            stats = Stats(
                kinds=tuple(kinds),
                total=sum(each.count for each in kinds),
                imported=sum(row["count"] for row in counts if row["imported"]),
                most_imported=MOST_IMPORTED,
                without_investigations=bool(hidden),
            )
            return pb.MemoryStats(stats_json=stats.model_dump_json())

    async def _memories_of(self, person: Person, verb: Verb) -> str:
        """The namespace in which they may do that."""
        await person.scope(verb)
        if not person.namespace:
            raise InvalidInputError("Memories stay in their namespace", fix="Name one.")
        if self._take_frozen:
            await self._take_frozen()
        return person.namespace


async def _hidden_from(person: Person) -> tuple[str, ...]:
    """Origins. What an investigation leaves holds its question, which only those who may ask can read."""
    try:
        await person.scope("ask")
    except NotPermittedError:
        return ("investigation",)
    return ()
