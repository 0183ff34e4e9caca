"""Calls the gateway as this pod, and again on another replica if one fails."""

import time
from pathlib import Path
from typing import Any

import grpc
import structlog
from google.protobuf.message import Message

from agentguard.client.asynchronous import BaseAsyncClient
from agentguard.client.channel import TIMEOUT_SECONDS, worded_errors
from agentguard.client.cluster.replicas import SEE_THE_GUARD, Replicas
from agentguard.errors import UnavailableError
from agentguard.kube.names import RUN_HEADER
from agentguard.v1.agent_pb2 import WaitForVerdictRequest
from agentguard.v1.agent_pb2_grpc import AgentServiceStub
from agentguard.v1.orders_pb2 import WaitForOrdersRequest
from agentguard.wire import WORDED

_ATTEMPTS, _PATIENCE_SECONDS = 3, 12
_LONGEST_WAIT_SECONDS = 15  # a replica whose loop hangs still answers pings
log = structlog.get_logger()


class PodClient(BaseAsyncClient):
    def __init__(self, replicas: Replicas, *, run: str, token: Path) -> None:
        self._replicas, self._run, self._token = replicas, run, token

    async def close(self) -> None:
        await self._replicas.close()

    async def _call(self, method: str, request: Message, *, seconds: float | None = None) -> Any:
        """Sending again is safe: an event has an id, and gets its first answer."""
        attempts, seconds, deadline = _ATTEMPTS, TIMEOUT_SECONDS, time.monotonic() + _PATIENCE_SECONDS
        if isinstance(request, WaitForVerdictRequest):  # its caller asks again
            request.wait_seconds = min(request.wait_seconds, _LONGEST_WAIT_SECONDS)
            attempts, seconds = 1, request.wait_seconds + TIMEOUT_SECONDS / 2
        elif isinstance(request, WaitForOrdersRequest):
            attempts, seconds = 1, request.wait_seconds + TIMEOUT_SECONDS
        while True:
            sent = False
            try:
                async with self._replicas.channel() as channel:
                    sent, attempts = True, attempts - 1
                    return await self._send(channel, method, request, seconds)
            except UnavailableError as error:
                if not (sent and attempts and time.monotonic() < deadline):
                    raise
                log.warning("leaving a gateway replica", error=error.problem)

    async def _send(self, channel: grpc.aio.Channel, method: str, request: Message, seconds: float) -> Any:
        token = self._token.read_text()  # the kubelet renews it
        metadata = (("authorization", f"Bearer {token}"), (RUN_HEADER, self._run))
        with worded_errors(self._replicas.address):
            try:
                call = getattr(AgentServiceStub(channel), method)
                return await call(request, timeout=seconds, metadata=metadata)
            except grpc.RpcError as error:
                worded = WORDED in tuple[object, ...](error.trailing_metadata() or ())
                if worded or error.code() is grpc.StatusCode.RESOURCE_EXHAUSTED:
                    raise
                raise UnavailableError(
                    f"The AgentGuard gateway failed to answer ({error.code().name}: {error.details()})",
                    fix=SEE_THE_GUARD,
                ) from None
