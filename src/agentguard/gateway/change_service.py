"""Tells people's pages when to look again."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from functools import cached_property

from agentguard.errors import InvalidInputError
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.gateway.core import Core
from agentguard.ledger.changes import Changes, Cursor
from agentguard.v1 import changes_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceServicer

LONGEST_WAIT_SECONDS = 20  # the caller then asks again, and so is checked again
_GLANCE_SECONDS = 0.2
_GLANCES_A_LOOK = 5  # only a request is worth telling at once: runs may change all the time
_LONGEST_REST_SECONDS = 1.0


class Lookout:
    """However many wait, they share each look, and one connection is busy at most half of the time."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._next: dict[str, asyncio.Task[Cursor]] = {}
        self._known = defaultdict[str, set[str | None]](set)
        self._turn = asyncio.Lock()
        self._rested = 0.0

    def next_look(self, namespace: str, since: Cursor | None = None) -> Awaitable[Cursor]:
        """One that begins after this call. It waits a second while the requests are as `since` has them."""
        self._known[namespace].add(since.of_requests if since else None)
        if namespace not in self._next:
            self._next[namespace] = asyncio.create_task(self._look(namespace))
        return asyncio.shield(self._next[namespace])

    async def ids(self, topic: str, namespace: str, since: Cursor) -> list[str]:
        async with self._in_turn():
            return await self._changes.ids(topic, namespace, since)

    async def _look(self, namespace: str) -> Cursor:
        try:
            for _ in range(_GLANCES_A_LOOK):
                await asyncio.sleep(_GLANCE_SECONDS)
                async with self._in_turn():
                    if self._known[namespace] != {await self._changes.of_requests(namespace)}:
                        break
        finally:
            del self._next[namespace], self._known[namespace]
        async with self._in_turn():
            return await self._changes.cursor(namespace)

    @asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await asyncio.sleep(self._rested - time.monotonic())
            began = time.monotonic()
            yield
            self._rested = time.monotonic() + min(time.monotonic() - began, _LONGEST_REST_SECONDS)


class ChangeService(PeopleServiceServicer):
    _core: Core
    _person: PersonOf

    @cached_property
    def _lookout(self) -> Lookout:
        return Lookout(Changes(self._core.ledger.database))

    async def WaitForChanges(
        self, request: pb.WaitForChangesRequest, context: Context
    ) -> pb.WaitForChangesResponse:
        async with self._person(context) as person:
            namespace = (await person.scope("list")).namespace
            if not 0 <= request.wait_seconds <= LONGEST_WAIT_SECONDS:
                raise InvalidInputError(f"should be from 0 to {LONGEST_WAIT_SECONDS}", place="wait_seconds")
            since, began = Cursor.parse(request.cursor), time.monotonic()
            while True:
                cursor = await self._lookout.next_look(namespace, since if request.wait_seconds else None)
                topics = cursor.topics_since(since)
                if topics or time.monotonic() - began >= request.wait_seconds:
                    break
            changes = [
                pb.Change(topic=topic, ids=await self._lookout.ids(topic, namespace, since) if since else [])
                for topic in topics
            ]
            return pb.WaitForChangesResponse(cursor=str(cursor), changes=changes)
