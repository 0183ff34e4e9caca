"""Each run's state in memory. It is only a cache: the ledger refuses what was decided on a stale one."""

import asyncio
from collections import OrderedDict, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

import structlog

from agentguard.errors import NotFoundError, UnavailableError
from agentguard.guard.checkpoint import dump_state, load_state
from agentguard.guard.state import RunState, fold
from agentguard.ledger.runs import Runs
from agentguard.trace.chain import Head
from agentguard.trace.events import Decision, RunStart

CHECKPOINT_EVERY = 128  # events
_CHECKPOINT_REST_SECONDS = 1
_CACHED_RUNS = 2048
log = structlog.get_logger()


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
        self._due: set[str] = set()  # runs that want a checkpoint

    def lock(self, run_id: str) -> asyncio.Lock:
        """Spares a run's parallel calls from racing each other to the ledger."""
        return self._locks.setdefault(run_id, asyncio.Lock())

    def keep(self, position: Position) -> Position:
        run_id, own = position.state.run_id, self._by_age[position.state.namespace]
        self._cache[run_id], own[run_id] = position, None
        own.move_to_end(run_id)
        if len(self._cache) > _CACHED_RUNS:  # the namespace with the most gives way
            largest = max(self._by_age.values(), key=len)
            self._forget(next(iter(largest)))
        return position

    def note_growth(self, run_id: str, before: Head, after: Head) -> None:
        if before.seq // CHECKPOINT_EVERY < after.seq // CHECKPOINT_EVERY:
            self._due.add(run_id)

    async def save_checkpoints(self) -> None:
        """Apart from the decisions: in a call's own commit, a checkpoint doubled that call's time."""
        while True:
            await asyncio.sleep(_CHECKPOINT_REST_SECONDS)
            due, self._due = self._due, set()
            with suppress(UnavailableError):  # a run without one is only slower to read
                for position in filter(None, map(self._cache.get, due)):
                    await self._save_checkpoint(position)

    async def _save_checkpoint(self, position: Position) -> None:
        try:
            text = dump_state(position.state)
        except ValueError as error:  # one run's state must not stop the gateway
            log.error("cannot save a checkpoint", run=position.state.run_id, error=type(error).__name__)
        else:
            await self._runs.save_checkpoint(position.state.run_id, position.head, text)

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
