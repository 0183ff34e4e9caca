"""LangGraph's Postgres checkpoints, each written in a transaction that holds the job.

On a pool of its own, a worker that was frozen could wake and write over its successor's place.
"""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata, CheckpointTuple
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.postgres.base import BasePostgresSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from agentguard.ledger.investigation_leases import Lease

_PLAIN = "plain-json"


class _Serializer(JsonPlusSerializer):
    """msgpack refuses an integer past 64 bits, which a tool may give. So it is left only the interrupts."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        with suppress(TypeError):
            return _PLAIN, json.dumps(obj).encode()
        return super().dumps_typed(obj)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        return json.loads(data[1]) if data[0] == _PLAIN else super().loads_typed(data)


class LeasedSaver(BasePostgresSaver):
    def __init__(self, lease: Lease) -> None:
        super().__init__(serde=_Serializer(allowed_msgpack_modules=None))
        self._lease = lease

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        async with self._saver() as saver:
            return await saver.aget_tuple(config)

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        async with self._saver() as saver:
            return await saver.aput(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self, config: RunnableConfig, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        # An error is in the record, in our own words. Its message may quote a document.
        if kept := [each for each in writes if not isinstance(each[1], BaseException)]:
            async with self._saver() as saver:
                await saver.aput_writes(config, kept, task_id, task_path)

    @asynccontextmanager
    async def _saver(self) -> AsyncIterator[AsyncPostgresSaver]:
        async with self._lease.holding() as connection:
            yield AsyncPostgresSaver(connection, serde=self.serde)
