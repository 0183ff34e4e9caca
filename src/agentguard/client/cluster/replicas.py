"""Finds a gateway replica that works, behind a Service that picks one at random for each connection."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import grpc
import structlog
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from agentguard.errors import UnavailableError

SEE_THE_GUARD = "In enforce, calls are blocked until it is back. An administrator should look at its pods."
# Of two replicas, one dead or frozen, a search misses the other once in a million.
_TRIES, _TRIES_WHILE_AWAY, _STAGGER_SECONDS = 20, 4, 0.2
_CHECK_SECONDS = 3
_KEPT_SECONDS = 600  # and then the trust bundle is read again, so that a retired authority is dropped
_OPTIONS = [
    ("grpc.use_local_subchannel_pool", 1),  # or every channel would share one connection
    ("grpc.enable_http_proxy", 0),
    ("grpc.service_config_disable_resolution", 1),
    ("grpc.max_receive_message_length", -1),
    # Pings, sent only while a call is out, show a frozen replica or a lost node.
    ("grpc.keepalive_time_ms", 1000),
    ("grpc.keepalive_timeout_ms", 2000),
    ("grpc.http2.ping_timeout_ms", 2000),
    ("grpc.http2.max_pings_without_data", 0),
]
log = structlog.get_logger()


@dataclass
class _Connection:
    channel: grpc.aio.Channel
    made: float = field(default_factory=time.monotonic)
    calls: int = 0


class Replicas:
    def __init__(self, address: str, trusted: Callable[[], Awaitable[bytes]]) -> None:
        self.address, self._trusted = address, trusted
        self._current: _Connection | None = None
        self._search: asyncio.Task[None] | None = None
        self._tries = _TRIES
        self._still_trusted = b""  # through an outage, in which every pod would ask the API server again

    @asynccontextmanager
    async def channel(self) -> AsyncIterator[grpc.aio.Channel]:
        """An UnavailableError in the block gives up this replica. Other calls on it may still finish."""
        connection = await self._connected()
        connection.calls += 1
        try:
            yield connection.channel
        except UnavailableError:
            self._leave(connection)
            raise
        finally:
            connection.calls -= 1
            if time.monotonic() - connection.made > _KEPT_SECONDS:
                self._leave(connection)
            if connection is not self._current and not connection.calls:
                await connection.channel.close()

    async def close(self) -> None:
        if self._search:
            self._search.cancel()
        if self._current:
            await self._current.channel.close()

    def _leave(self, connection: _Connection) -> None:
        if connection is self._current:
            self._current = None

    async def _connected(self) -> _Connection:
        while self._current is None:
            if self._search is None or self._search.done():
                self._search = asyncio.create_task(self._find())
                self._search.add_done_callback(lambda done: done.cancelled() or done.exception())
            await asyncio.shield(self._search)  # every caller shares it
        return self._current

    async def _find(self) -> None:
        """Tries overlap, since a frozen replica takes a connection and says nothing."""
        bundle, self._still_trusted = self._still_trusted or await self._trusted(), b""
        credentials, doubted = grpc.ssl_channel_credentials(bundle), False
        tries = [
            asyncio.create_task(self._try(credentials, after=number * _STAGGER_SECONDS))
            for number in range(self._tries)
        ]
        try:
            for each in asyncio.as_completed(tries):
                problem = await each
                if self._current:
                    self._tries = _TRIES
                    return
                doubted = doubted or "certificate" in problem.lower()
        finally:
            for each in tries:
                each.cancel()
        self._tries, self._still_trusted = _TRIES_WHILE_AWAY, b"" if doubted else bundle
        log.warning("no gateway is ready", address=self.address, error=problem)
        raise UnavailableError(
            f"No AgentGuard gateway is ready at {self.address}: they are down, or their database is "
            f"({problem[:200]})",
            fix=SEE_THE_GUARD,
        )

    async def _try(self, credentials: grpc.ChannelCredentials, *, after: float) -> str:
        """Keeps the connection if it is the first that works. Gives the problem if it does not."""
        await asyncio.sleep(after)
        channel = grpc.aio.secure_channel(self.address, credentials, _OPTIONS)
        try:
            check = HealthStub(channel).Check  # type: ignore[attr-defined]
            health = await check(HealthCheckRequest(), timeout=_CHECK_SECONDS)
            if health.status != HealthCheckResponse.SERVING:
                return "a replica answers that it cannot serve"
            self._current = self._current or _Connection(channel)
            return ""
        except grpc.RpcError as error:
            return (error.details() or "").rpartition("last error: ")[2]
        finally:
            if not (self._current and self._current.channel is channel):
                await channel.close()
