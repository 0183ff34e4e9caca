"""Every change to memory, each in one commit with its change to the index. This loads no numpy."""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Literal

from agentguard.batching import batched
from agentguard.errors import ConflictError, NotFoundError
from agentguard.investigation.memory.files import Given
from agentguard.investigation.memory.record import Kind, Memory, memory_id, notes_id
from agentguard.ledger.cases import Cases
from agentguard.ledger.database import Connection, Database
from agentguard.ledger.memories import MemoryReader, MemoryWriter, StoredMemory
from agentguard.retrieval import documents, store
from agentguard.text import one_line

MOST_IMPORTED = 50_000  # in a namespace, as are the next. An import past this is refused
MOST_LEARNED = {Kind.WORKING: 1000, Kind.EPISODIC: 5000, Kind.PROCEDURAL: 5000}  # the oldest go
OWN_ANSWER = "own-answer"
_AT_ONCE = 200  # more would keep a gateway's event loop from decisions

Taken = Literal["created", "updated", "unchanged", "skipped"]


def collection_of(namespace: str) -> documents.Collection:
    return documents.Collection(namespace, "memories")


class Store:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def take_in(self, namespace: str, given: Sequence[Given], *, by: str) -> Counter[Taken]:
        """All or none. What AgentGuard learned here is never replaced by a file's word for it."""
        prints = {digest for each in given for digest in each.fingerprints}
        frozen = await Cases(self._database).frozen(namespace, prints)
        wanted = [
            each for each in given if each.kind is not Kind.WORKING and frozen.isdisjoint(each.fingerprints)
        ]
        taken, now = Counter[Taken](), self._database.now()
        taken["skipped"] = len(given) - len(wanted)
        async with self._changing(namespace) as change:
            news: dict[str, Taken] = {}
            for batch in batched(wanted, _AT_ONCE):
                news |= await change.take_in(batch, by=by, now=now)
            fallen = await change.tidy()
            taken["unchanged"] = len(wanted) - len(news)
            taken.update("skipped" if id_ in fallen else how for id_, how in news.items())
            if (count := await change.rows.imported()) > MOST_IMPORTED:
                raise ConflictError(
                    f"That would make {count:,} imported memories, and a namespace holds {MOST_IMPORTED:,}",
                    fix="Nothing was imported. Forget some first, or put long texts in the knowledge base.",
                )
        return taken

    async def learn(self, namespace: str, *memories: Memory) -> None:
        """Each replaces the one of its source."""
        async with self._changing(namespace) as change:
            await change.put(memories)
            await change.tidy()

    async def learn_once(self, namespace: str, plan_id: str, memory: Memory | None) -> None:
        """None for a plan that has nothing to teach."""
        async with self._changing(namespace) as change:
            if await change.rows.mark_learned(plan_id) and memory:
                await change.put([memory])
                await change.tidy()

    async def tidy(self, namespace: str) -> None:
        """Deletes what no reader is given any more. Every write does this too."""
        async with self._changing(namespace) as change:
            await change.tidy()

    async def forget(self, namespace: str, references: Sequence[str], hidden: Collection[str]) -> list[str]:
        """By id or by source id. A memory that is hidden from the caller is as good as not there."""
        meanings = {
            each: (memory_id(each), each.lower() if each.isprintable() else "") for each in references
        }
        reader = MemoryReader(self._database, namespace, hidden)
        bodies = await reader.bodies([id_ for ids in meanings.values() for id_ in ids])
        there = {Memory.model_validate_json(each).id for each in bodies}
        meant = []
        for reference, ids in meanings.items():
            if not (found := [each for each in ids if each in there]):
                raise NotFoundError(
                    f"No memory has the id or the source id {one_line(reference)}, so none was forgotten",
                    fix="See `agentguard memory list`.",
                )
            meant.append(found[0])
        async with self._changing(namespace) as change:
            return sorted(await change.remove(meant))

    async def forget_investigation(self, namespace: str, investigation_id: str) -> None:
        """Its episode and its notes, if it left any."""
        async with self._changing(namespace) as change:
            await change.remove([memory_id(investigation_id), memory_id(notes_id(investigation_id))])

    @asynccontextmanager
    async def _changing(self, namespace: str) -> AsyncIterator["_Change"]:
        async with self._database.transaction() as connection:
            change = _Change(connection, namespace)
            await change.rows.take_turn()
            yield change


class _Change:
    def __init__(self, connection: Connection, namespace: str) -> None:
        self.rows = MemoryWriter(connection, namespace)
        self._connection, self._collection = connection, collection_of(namespace)

    async def take_in(self, given: Sequence[Given], *, by: str, now: datetime) -> dict[str, Taken]:
        """Gives those that changed, by id."""
        bodies = await self.rows.bodies([memory_id(each.source_id) for each in given])
        known = {each.source_id: each for each in map(Memory.model_validate_json, bodies)}
        news = [
            each.as_memory(by=by, now=now, before=before)
            for each in given
            if not (before := known.get(each.source_id)) or each.changes(before)
        ]
        await self.put(news)
        return {each.id: "updated" if each.source_id in known else "created" for each in news}

    async def put(self, memories: Sequence[Memory]) -> None:
        await self.rows.put([_as_stored(each) for each in memories])
        if searched := [_document(each) for each in memories if each.kind is not Kind.WORKING]:
            await store.put(self._connection, self._collection, searched)

    async def remove(self, ids: Collection[str]) -> list[str]:
        return await self._unindexed(await self.rows.remove(ids))

    async def tidy(self) -> set[str]:
        gone = await self.rows.remove_fallen()
        for kind, most in MOST_LEARNED.items():
            gone += await self.rows.remove_oldest(kind.value, keep=most)
        return set(await self._unindexed(gone))

    async def _unindexed(self, ids: list[str]) -> list[str]:
        if ids:
            await store.remove(self._connection, self._collection, ids)
        return ids


def _document(memory: Memory) -> documents.Document:
    return documents.Document(memory.id, memory.text, frozenset(() if memory.is_evidence else {OWN_ANSWER}))


def _as_stored(memory: Memory) -> StoredMemory:
    return StoredMemory(
        id=memory.id,
        kind=memory.kind.value,
        origin=memory.origin,
        source_id=memory.source_id,
        imported=bool(memory.imported_by),
        fingerprints=list(memory.fingerprints),
        created=memory.created,
        expires=memory.expires,
        body=memory.model_dump_json(ensure_ascii=True),
    )
