"""The calls about snapshots' objects: an agent's sidecar stores them, and a person reads them."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence

from agentguard.errors import ConflictError, InvalidInputError, UnavailableError
from agentguard.gateway.case_service import PersonOf
from agentguard.gateway.failures import Context, as_status
from agentguard.gateway.opening import Opener
from agentguard.gateway.shares import Turns
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.snapshots import LedgerStore, Snapshots
from agentguard.snapshots.limits import BATCH_BYTES, BATCH_OBJECTS, MAX_FOLDER_BYTES
from agentguard.snapshots.objects import BLOB, DIGEST
from agentguard.trace.events import Snapshot
from agentguard.v1 import snapshots_pb2 as pb

_UPLOAD_SECONDS = 10


class AgentSnapshots:
    """A part of the service that agents call."""

    def __init__(self, snapshots: Snapshots, opener: Opener) -> None:
        self._snapshots, self._opener = snapshots, opener
        self._uploads, self._queries = Turns(), Turns()  # one bounds memory, and the other connections

    async def FindMissingObjects(
        self, request: pb.FindMissingObjectsRequest, context: Context
    ) -> pb.FindMissingObjectsResponse:
        async with as_status(context):
            await self._opener.admit(request.run_id, request.run_token, context)
            async with self._queries.taken_by(await self._opener.sharer(request.run_id, context)):
                store = await self._store(request.run_id)
                return pb.FindMissingObjectsResponse(digests=await store.missing(_checked(request.digests)))

    async def PutObjects(
        self, request_iterator: AsyncIterator[pb.PutObjectsRequest], context: Context
    ) -> pb.PutObjectsResponse:
        async with as_status(context):
            first = await anext(request_iterator, pb.PutObjectsRequest())
            await self._opener.admit(first.run_id, first.run_token, context)
            sharer = await self._opener.sharer(first.run_id, context)
            async with self._uploads.taken_by(sharer):
                objects = await self._gather(first, request_iterator)
                async with self._queries.taken_by(sharer):
                    await (await self._store(first.run_id)).put(objects)
        return pb.PutObjectsResponse()

    async def _keep(self, run_id: str, snapshot: Snapshot, context: Context) -> None:
        """Before its event is recorded, so that no event names a tree that is not there."""
        if bool(snapshot.tree) == bool(snapshot.missing):
            raise InvalidInputError("should have either a tree or a reason to be missing", place="snapshot")
        if snapshot.tree:
            async with self._queries.taken_by(await self._opener.sharer(run_id, context)):
                await self._snapshots.pin(run_id, snapshot.tree)

    async def _store(self, run_id: str) -> LedgerStore:
        if not self._snapshots.quota.enabled:
            raise ConflictError("Snapshots are switched off")
        return self._snapshots.store(await self._snapshots.namespace_of(run_id))

    async def _gather(
        self, first: pb.PutObjectsRequest, rest: AsyncIterator[pb.PutObjectsRequest]
    ) -> list[bytes]:
        largest = max(self._snapshots.quota.file_bytes + len(BLOB), MAX_FOLDER_BYTES)
        parts: list[list[bytes]] = []
        size, message = 0, first
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while True:
                    for index, data in enumerate(message.objects):
                        if index or not (message.continues and parts):
                            parts.append([])
                        parts[-1].append(data)
                        size += len(data)
                        if len(parts) > BATCH_OBJECTS or size > (BATCH_BYTES if parts[1:2] else largest):
                            raise InvalidInputError("The upload is too large", fix="Send less at a time.")
                    message = await anext(rest)
        except StopAsyncIteration:
            return [b"".join(each) for each in parts]
        except TimeoutError:
            raise UnavailableError(f"The upload took over {_UPLOAD_SECONDS} seconds") from None


class PeopleSnapshots:
    """A part of the service that people call."""

    _ledger: Ledger
    _person: PersonOf

    async def ReadObjects(self, request: pb.ReadObjectsRequest, context: Context) -> pb.ReadObjectsResponse:
        async with self._person(context) as person:
            run = await self._ledger.runs.find(
                request.run_id, await person.scope("snapshots", request.run_id)
            )
            snapshots = self._ledger.snapshots
            store, trees = snapshots.store(run["namespace"]), await snapshots.pinned(run["id"])
            return await read_objects(store, trees, request.digests)


async def read_objects(
    store: LedgerStore, trees: Collection[str], digests: Sequence[str]
) -> pb.ReadObjectsResponse:
    """As many as fit in one answer, for a caller who may read only these trees."""
    await store.require_within(trees, _checked(digests))
    objects, size = [], 0
    async for data in store.get(digests):
        objects.append(data)
        if (size := size + len(data)) >= BATCH_BYTES:
            break
    return pb.ReadObjectsResponse(objects=objects)


def _checked(digests: Sequence[str]) -> Sequence[str]:
    if len(digests) > BATCH_OBJECTS or not all(map(DIGEST.fullmatch, digests)):
        raise InvalidInputError(f"should be at most {BATCH_OBJECTS:,} SHA-256 digests", place="digests")
    return digests
