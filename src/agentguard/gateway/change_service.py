"""Tells people's pages when to look again."""

import asyncio
import time
from collections.abc import Awaitable
from functools import cached_property

from agentguard.errors import InvalidInputError
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.gateway.core import Core
from agentguard.ledger.changes import Changes, Cursor
from agentguard.v1 import changes_pb2 as pb
from agentguard.v1.people_pb2_grpc import PeopleServiceServicer

LONGEST_WAIT_SECONDS = 20  # the caller then asks again, and so is checked again
_LOOK_SECONDS = 0.2
_GATHER_SECONDS = 1.0  # only a request is worth telling at once: runs may change all the time


class Lookout:
    """However many wait, they share each look, and one connection is busy at most half of the time."""

    def __init__(self, changes: Changes) -> None:
        self._changes = changes
        self._next: dict[str, asyncio.Task[Cursor]] = {}
        self._turn = asyncio.Lock()
        self._rested = 0.0

    def next_look(self, namespace: str) -> Awaitable[Cursor]:
        """One that begins after this call."""
        if namespace not in self._next:
            self._next[namespace] = asyncio.create_task(self._look(namespace))
        return asyncio.shield(self._next[namespace])

    async def ids(self, topic: str, namespace: str, since: Cursor) -> list[str]:
        async with self._turn:
            return await self._changes.ids(topic, namespace, since)

    async def _look(self, namespace: str) -> Cursor:
        await asyncio.sleep(_LOOK_SECONDS)
        async with self._turn:
            await asyncio.sleep(self._rested - time.monotonic())
            del self._next[namespace]
            began = time.monotonic()
            cursor = await self._changes.cursor(namespace)
            self._rested = time.monotonic() + min(time.monotonic() - began, _GATHER_SECONDS)
            return cursor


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
                cursor = await self._lookout.next_look(namespace)
                topics, waited = cursor.topics_since(since), time.monotonic() - began
                gathered = bool(topics) and waited >= _GATHER_SECONDS
                if "requests" in topics or gathered or waited >= request.wait_seconds:
                    break
            changes = [
                pb.Change(topic=topic, ids=await self._lookout.ids(topic, namespace, since) if since else [])
                for topic in topics
            ]
            return pb.WaitForChangesResponse(cursor=str(cursor), changes=changes)
