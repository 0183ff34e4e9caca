"""Group commit: one writer takes whatever is queued. A timer would only add to a lone call's latency."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

import psycopg

from agentguard.errors import UnavailableError
from agentguard.ledger.database import Cursor, Database, worded_failures
from agentguard.ledger.entry import Entry, append

MAX_QUEUED = 4096
_BATCH_ENTRIES = 256
_BATCH_BYTES = 8 * 2**20


@dataclass(slots=True)
class _Waiting:
    entry: Entry
    taken: asyncio.Future[bool]


class Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._queue: asyncio.Queue[_Waiting] = asyncio.Queue(MAX_QUEUED)
        self._cursor: Cursor | None = None  # kept, since a new one costs a tenth of a commit

    async def commit(self, entry: Entry, *, meanwhile: Callable[[], object] | None = None) -> bool:
        """True once the entry is on disk. False if it was refused, and must be decided afresh."""
        waiting = _Waiting(entry, asyncio.get_running_loop().create_future())
        try:
            self._queue.put_nowait(waiting)
        except asyncio.QueueFull:
            raise UnavailableError(f"{MAX_QUEUED} events wait for the ledger", fix="Try again.") from None
        if meanwhile:  # scheduled behind the writer's wake-up, so it runs while Postgres works
            asyncio.get_running_loop().call_soon(meanwhile)
        return await waiting.taken

    async def run(self) -> None:
        try:
            while True:
                if batch := await self._next_batch():
                    await self._settle(batch)
        finally:
            if self._cursor:
                await self._cursor.connection.close()

    async def _next_batch(self) -> list[_Waiting]:
        batch = [await self._queue.get()]
        size = batch[0].entry.size
        while not self._queue.empty() and len(batch) < _BATCH_ENTRIES and size < _BATCH_BYTES:
            batch.append(self._queue.get_nowait())
            size += batch[-1].entry.size
        # Every replica locks runs in the same order, so none can deadlock another.
        return sorted((each for each in batch if not each.taken.done()), key=lambda each: each.entry.run_id)

    async def _settle(self, batch: list[_Waiting]) -> None:
        try:
            with worded_failures():
                results = await self._append([each.entry for each in batch])
        except UnavailableError as error:
            if len(batch) > 1 and self._cursor and not self._cursor.connection.closed:
                for each in batch:  # the database is there, so one entry may be at fault
                    await self._settle([each])
                return
            for each in batch:
                if not each.taken.done():
                    each.taken.set_exception(error)
            return
        for each, taken in zip(batch, results, strict=True):
            if not each.taken.done():
                each.taken.set_result(taken)

    async def _append(self, entries: list[Entry]) -> list[bool]:
        if self._cursor and not self._cursor.connection.closed:
            try:
                return await append(self._cursor, entries)
            except psycopg.OperationalError:
                if not self._cursor.connection.closed:
                    raise
        # Sending again is safe: what the lost connection did commit is now refused as a repeat.
        self._cursor = (await self._database.connect()).cursor()
        return await append(self._cursor, entries)
