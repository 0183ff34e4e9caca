"""What is left to reconcile. kopf drops an event whose handler fails, so retries are ours."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from enum import IntEnum

import structlog

from agentguard.errors import AgentGuardError, ConflictError
from agentguard.operator.metrics import ERRORS, LAG
from agentguard.operator.objects import Key

Reconcile = Callable[[Key], Awaitable[float | None]]
"""Gives the seconds after which it wants to be called again, if it does."""

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.25, 30
log = structlog.get_logger()


class Lane(IntEnum):
    """So that a held call or a cancellation never waits behind thousands of new or unchanged runs."""

    CHANGED = 0
    NEW = 1
    ROUTINE = 2


class Queue:
    """A key waits once, however often it is added, and is never reconciled twice at a time.

    Namespaces take turns, so one that never stops changing holds up no other's new run.
    """

    def __init__(self, kind: str) -> None:
        self._kind, self._lag, self._errors = kind, LAG.labels(kind), ERRORS.labels(kind)
        self._namespaces: dict[str, list[dict[Key, float]]] = {}  # the lanes of each, in their turn
        self._busy: set[Key] = set()
        self._timers: dict[Key, asyncio.TimerHandle] = {}
        self._failures = Counter[Key]()
        self._added = asyncio.Event()

    def add(self, key: Key, lane: Lane = Lane.CHANGED) -> None:
        lanes = self._namespaces.setdefault(key.namespace, [{} for _ in Lane])
        if any(key in sooner for sooner in lanes[: lane + 1]):
            return
        for later in lanes[lane + 1 :]:
            later.pop(key, None)
        lanes[lane][key] = time.monotonic()
        self._added.set()

    async def work(self, reconcile: Reconcile, *, at_once: int) -> None:
        await asyncio.gather(*(self._work(reconcile) for _ in range(at_once)))

    async def _work(self, reconcile: Reconcile) -> None:
        while True:
            key, lane, added = await self._take()
            if timer := self._timers.pop(key, None):
                timer.cancel()
            again = await self._attempt(reconcile, key)
            self._busy.remove(key)
            if lane is not Lane.ROUTINE:
                self._lag.observe(time.monotonic() - added)
            if again is not None:
                retried = Lane.NEW if key in self._failures else Lane.CHANGED
                self._timers[key] = asyncio.get_running_loop().call_later(again, self.add, key, retried)

    async def _take(self) -> tuple[Key, Lane, float]:
        while not (found := self._next(Lane.CHANGED, Lane.NEW) or self._next(Lane.ROUTINE)):
            self._added.clear()
            await self._added.wait()
        key, lane = found
        self._busy.add(key)
        lanes = self._namespaces.pop(key.namespace)
        added = lanes[lane].pop(key)
        if any(lanes):
            self._namespaces[key.namespace] = lanes
        return key, lane, added

    def _next(self, *wanted: Lane) -> tuple[Key, Lane] | None:
        turns = self._namespaces.values()
        waiting = ((key, lane) for lanes in turns for lane in wanted for key in lanes[lane])
        return next((each for each in waiting if each[0] not in self._busy), None)

    async def _attempt(self, reconcile: Reconcile, key: Key) -> float | None:
        try:
            again = await reconcile(key)
        except ConflictError:  # it was read from the cache, and has changed since
            pass
        except AgentGuardError as error:
            self._errors.inc()
            log.warning("cannot reconcile", kind=self._kind, **key._asdict(), error=str(error))
        except Exception:  # one odd resource must not stop the others
            self._errors.inc()
            log.exception("cannot reconcile", kind=self._kind, **key._asdict())
        else:
            del self._failures[key]
            return again
        self._failures[key] += 1
        return min(_FIRST_RETRY_SECONDS * 2.0 ** min(self._failures[key] - 1, 16), _LONGEST_RETRY_SECONDS)
