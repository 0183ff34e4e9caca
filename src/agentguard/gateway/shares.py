"""Keeps one run or namespace from taking all of what a gateway has.

Every queue here is first come, first served. It is fair because each may hold only a few places in the next:
a limit on rates would need a figure that fits every cluster, and would refuse ordinary bursts.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from time import monotonic
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from agentguard.guard.state import RunState

T = TypeVar("T")

AT_ONCE, AT_ONCE_A_NAMESPACE = 4, 2  # the database's other connections are left to decisions
SLOW_SECONDS = 0.05
_REST_RATIO = 100  # so slow decisions of one namespace hold the event loop for a hundredth of the time


class Sharer(NamedTuple):
    namespace: str
    name: str
    """A pod, which may open any number of runs. On a laptop, a run."""


class Turns:
    """For one kind of work beside deciding. A sharer has one turn at a time."""

    def __init__(self) -> None:
        self._sharers: WeakValueDictionary[Sharer, asyncio.Lock] = WeakValueDictionary()
        self._namespaces = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(AT_ONCE_A_NAMESPACE))
        self._all = asyncio.Semaphore(AT_ONCE)

    @asynccontextmanager
    async def taken_by(self, sharer: Sharer) -> AsyncIterator[None]:
        own = self._sharers.setdefault(sharer, asyncio.Lock())
        async with own, self._namespaces[sharer.namespace], self._all:
            yield


class Sidings:
    """A thread for each namespace, where its slow decisions wait only for each other.

    In a shared pool, work that has timed out would go on holding threads that others need.
    """

    def __init__(self) -> None:
        self._threads = defaultdict[str, ThreadPoolExecutor](lambda: ThreadPoolExecutor(1, "siding"))
        self._slow_until: dict[str, float] = {}

    async def run(self, state: RunState, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads[state.namespace], work)

    def was_slow(self, state: RunState) -> bool:
        return bool(self._slow_until) and self._slow_until.get(_whose(state), 0) > monotonic()

    def note(self, state: RunState, seconds: float) -> None:
        """The processor time of a decision that was made on the event loop."""
        if seconds > SLOW_SECONDS:
            now = monotonic()
            self._slow_until = {whose: until for whose, until in self._slow_until.items() if until > now}
            self._slow_until[_whose(state)] = now + seconds * _REST_RATIO


def _whose(state: RunState) -> str:
    return state.namespace or state.run_id
