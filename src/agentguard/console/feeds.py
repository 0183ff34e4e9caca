"""One wait on the gateway for each person and namespace, however many tabs they have open."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from agentguard.client.people import BasePeople
from agentguard.console.caller import Visitor
from agentguard.console.problems import own_fault
from agentguard.console.watches import Watch
from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.v1.changes_pb2 import WaitForChangesResponse

STREAMS_A_PERSON = 32
_WAIT_SECONDS = 10

News = WaitForChangesResponse | AgentGuardError
"""An error is the last. An answer comes every few seconds, with changes or without."""


class _Feed:
    def __init__(self, connect: Callable[[], BasePeople]) -> None:
        self.listeners: set[asyncio.Queue[News]] = set()
        self.begun = asyncio.Event()
        self.ended = False
        self._loop = asyncio.get_running_loop()
        # Not one of the pool's threads, which requests need, and which the process would wait for at exit.
        threading.Thread(target=self._follow, args=[connect], daemon=True).start()

    def _follow(self, connect: Callable[[], BasePeople]) -> None:
        cursor = ""
        try:
            while not self.ended:
                with connect() as people:
                    answer = people.changes(cursor, wait_seconds=_WAIT_SECONDS)
                self._hand_over(answer)
                cursor = answer.cursor
        except Exception as error:
            self._hand_over(error if isinstance(error, AgentGuardError) else own_fault(error))

    def _hand_over(self, news: News) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._tell, news)

    def _tell(self, news: News) -> None:
        failed = isinstance(news, AgentGuardError)
        if failed or self.begun.is_set():  # the first answer only sets the cursor
            for listener in self.listeners:
                listener.put_nowait(news)
        self.begun.set()
        self.ended |= failed or not self.listeners  # only now, so that a page that reloads finds it again


class Feeds:
    def __init__(self) -> None:
        self._feeds: dict[tuple[str, str, str | None], _Feed] = {}
        self._watches: list[tuple[str, Watch]] = []

    @asynccontextmanager
    async def listening(self, visitor: Visitor, namespace: str | None) -> AsyncIterator[asyncio.Queue[News]]:
        """Nothing that changes once this is entered goes untold."""
        self._admit(visitor)
        key = (visitor.name, visitor.key, namespace)
        if key not in self._feeds:
            self._feeds[key] = _Feed(partial(visitor.connect, namespace))
        feed, listener = self._feeds[key], asyncio.Queue[News]()
        feed.listeners.add(listener)
        try:
            await feed.begun.wait()
            yield listener
        finally:
            feed.listeners.remove(listener)

    def watch(self, visitor: Visitor, namespace: str | None, investigation: str, after: int) -> Watch:
        self._admit(visitor)
        watch = Watch(partial(visitor.connect, namespace), investigation, after)
        self._watches.append((visitor.name, watch))
        return watch

    def _admit(self, visitor: Visitor) -> None:
        self._feeds = {key: feed for key, feed in self._feeds.items() if not feed.ended}
        self._watches = [(name, watch) for name, watch in self._watches if watch.waiting]
        theirs = [feed for (name, *_), feed in self._feeds.items() if name == visitor.name]
        watching = sum(name == visitor.name for name, _ in self._watches)
        if watching + sum(len(feed.listeners) or 1 for feed in theirs) >= STREAMS_A_PERSON:
            raise UnavailableError(f"{visitor.name} has {STREAMS_A_PERSON} streams open", fix="Close a tab.")
