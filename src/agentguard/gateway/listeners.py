"""gRPC servers, each with health and reflection."""

import asyncio
from collections.abc import Callable, Sequence

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from agentguard.errors import InvalidInputError
from agentguard.ledger.writer import MAX_QUEUED
from agentguard.wire import MAX_MESSAGE_BYTES

AGENT_SERVICE, PEOPLE_SERVICE = "agentguard.v1.AgentService", "agentguard.v1.PeopleService"
# gRPC begins to cancel calls at random once 1,000 wait for the loop, which is below our own limit.
_BACKLOG = [
    ("grpc.server.max_pending_requests", MAX_QUEUED),
    ("grpc.server.max_pending_requests_hard_limit", 2 * MAX_QUEUED),
]


class Listeners:
    def __init__(self, healthy: Callable[[], bool]) -> None:
        self._healthy, self._health = healthy, health.aio.HealthServicer()
        self._services = [""]

    def server(
        self,
        service: str,
        address: str,
        tls: grpc.ServerCredentials | None = None,
        options: Sequence[tuple[str, int]] = (),
        longest: int = MAX_MESSAGE_BYTES,
    ) -> grpc.aio.Server:
        server = grpc.aio.server(options=[("grpc.max_receive_message_length", longest), *_BACKLOG, *options])
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        reflection.enable_server_reflection([service, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
        try:
            server.add_secure_port(address, tls) if tls else server.add_insecure_port(address)
        except RuntimeError:
            raise InvalidInputError(
                "cannot be listened on", place=address, fix="Run `agentguard doctor`."
            ) from None
        self._services.append(service)
        return server

    async def report_health(self) -> None:
        response, reported = health_pb2.HealthCheckResponse, None
        while True:
            current = response.SERVING if self._healthy() else response.NOT_SERVING
            if current != reported:
                for service in self._services:
                    await self._health.set(service, current)
            reported = current
            await asyncio.sleep(0.25)
