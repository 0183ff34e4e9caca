"""Each run's state in memory. It is only a cache: the ledger refuses what was decided on a stale one."""

import asyncio
from collections import OrderedDict, defaultdict
from dataclasses import dataclass
from weakref import WeakValueDictionary

from agentguard.errors import NotFoundError
from agentguard.guard.checkpoint import load_state
from agentguard.guard.state import RunState, fold
from agentguard.ledger.runs import Runs
from agentguard.trace.chain import Head
from agentguard.trace.events import Decision, RunStart

_CACHED_RUNS = 2048


@dataclass(frozen=True, slots=True)
class Position:
    head: Head
    state: RunState


class States:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._cache: dict[str, Position] = {}
        self._by_age = defaultdict[str, OrderedDict[str, None]](OrderedDict)  # each namespace's runs
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def lock(self, run_id: str) -> asyncio.Lock:
        """Spares a run's parallel calls from racing each other to the ledger."""
        return self._locks.setdefault(run_id, asyncio.Lock())

    def keep(self, position: Position) -> Position:
        run_id, own = position.state.run_id, self._by_age[position.state.namespace]
        self._cache[run_id], own[run_id] = position, None
        own.move_to_end(run_id)
        if len(self._cache) > _CACHED_RUNS:  # the namespace with the most gives way
            self._forget(next(iter(max(self._by_age.values(), key=len))))
        return position

    async def get(self, run_id: str) -> Position:
        return self._cache.get(run_id) or await self.refresh(run_id)

    async def refresh(self, run_id: str) -> Position:
        position = await self._starting_point(run_id)
        while page := await self._runs.page(run_id, after=position.head.seq):
            events = [stored.event() for stored in page]
            if len(page) == Runs.PAGE and not isinstance(events[-1], Decision):
                del page[-1], events[-1]  # its decision may open the next page
            position = Position(page[-1].head, fold(position.state, events))
            if len(page) < Runs.PAGE - 1:
                break
        return self.keep(position)

    def _forget(self, run_id: str) -> Position | None:
        if cached := self._cache.pop(run_id, None):
            del self._by_age[cached.state.namespace][run_id]
        return cached

    async def _starting_point(self, run_id: str) -> Position:
        cached = self._forget(run_id)
        # A restored backup can lack what this replica has seen.
        if cached and await self._runs.hash_at(run_id, cached.head.seq) == cached.head.hash:
            return cached
        if (checkpoint := await self._runs.checkpoint(run_id)) and (state := load_state(checkpoint[1])):
            return Position(checkpoint[0], state)
        for first in await self._runs.page(run_id, after=0, limit=1):
            start = first.event()
            assert isinstance(start, RunStart)
            return Position(first.head, RunState.opened(run_id, start))
        raise NotFoundError(f"Run {run_id} has been removed", fix="Open it again.")
