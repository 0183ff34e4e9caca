"""Wakes whoever waits on a change that any replica made. Waiters also poll, so a lost notice only delays."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

import structlog

from agentguard.errors import UnavailableError
from agentguard.ledger.database import CHANNEL, Database, worded_failures

_BEAT_SECONDS = 1.0
log = structlog.get_logger()


class Watch:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._signals: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._last_beat = asyncio.get_running_loop().time()

    @property
    def database_answers(self) -> bool:
        return asyncio.get_running_loop().time() - self._last_beat < 4 * _BEAT_SECONDS

    def signal(self, topic: str) -> asyncio.Event:
        """Set by the next change. Take it before you look, or a change in between goes unnoticed."""
        return self._signals.setdefault(topic, asyncio.Event())

    async def run(self) -> None:
        while True:
            try:
                with worded_failures():
                    await self._listen()
            except UnavailableError as error:
                if self._last_beat:
                    log.warning("lost the database", error=error.problem)
                self._last_beat = 0
            await asyncio.sleep(_BEAT_SECONDS / 4)

    async def _listen(self) -> None:
        async with await self._database.connect() as connection:
            await connection.execute(f"LISTEN {CHANNEL}")
            missed, self._signals = self._signals, WeakValueDictionary()
            for each in missed.values():  # anything may have changed while nobody listened
                each.set()
            while True:
                await self._database.read_clock(connection)
                self._last_beat = asyncio.get_running_loop().time()
                async for notice in connection.notifies(timeout=_BEAT_SECONDS):
                    if signal := self._signals.pop(notice.payload, None):
                        signal.set()


async def wait_for(signal: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(signal.wait(), seconds)
