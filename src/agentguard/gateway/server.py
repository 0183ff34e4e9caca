"""Puts a gateway together, and keeps it serving."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

import grpc
import structlog
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.gateway.admission import Admission
from agentguard.gateway.agent_service import AgentService
from agentguard.gateway.applied import Applied
from agentguard.gateway.opening import Opener
from agentguard.gateway.people_service import PeopleService
from agentguard.gateway.settings import Settings
from agentguard.gateway.states import States
from agentguard.guard.sealing import Sealer
from agentguard.ledger.database import Database
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.migrate import migrate
from agentguard.v1.agent_pb2_grpc import add_AgentServiceServicer_to_server
from agentguard.v1.people_pb2_grpc import add_PeopleServiceServicer_to_server
from agentguard.wire import MAX_MESSAGE_BYTES

AGENT_SERVICE, PEOPLE_SERVICE = "agentguard.v1.AgentService", "agentguard.v1.PeopleService"
_GRACE_SECONDS = 1
_RETENTION_EVERY_SECONDS = 3600
log = structlog.get_logger()


@asynccontextmanager
async def gateway(settings: Settings) -> AsyncIterator[None]:
    """Serves while the block runs. If a background task dies, the gateway stops with it."""
    database = Database(settings.database_url)
    await migrate(database)
    async with database:
        ledger = Ledger(database)
        applied, states, sealer = Applied(ledger), States(ledger.runs), Sealer(settings.digest_key)
        await applied.reload()
        admission = Admission(ledger, applied, states, sealer)
        opener = Opener(ledger, applied, states, sealer, settings.guard_home)
        status = health.aio.HealthServicer()

        agents = _server(settings.agent_address, AGENT_SERVICE, status)
        add_AgentServiceServicer_to_server(AgentService(ledger, opener, admission), agents)
        people = _server(settings.people_address, PEOPLE_SERVICE, status)
        add_PeopleServiceServicer_to_server(
            PeopleService(settings, ledger, applied, admission, sealer), people
        )

        chores = [
            ledger.writer.run(),
            ledger.watch.run(),
            applied.keep_fresh(),
            _report_health(ledger, status),
        ]
        if settings.retention:
            chores.append(_remove_idle_runs(ledger, settings.retention))
        async with asyncio.TaskGroup() as tasks, AsyncExitStack() as stopping:
            for chore in chores:
                stopping.callback(tasks.create_task(chore).cancel)
            for server in (people, agents):
                await server.start()
                stopping.push_async_callback(server.stop, _GRACE_SECONDS)
            log.info("serving", agents=settings.agent_address, people=settings.people_address)
            yield


def _server(address: str, service: str, status: health_pb2_grpc.HealthServicer) -> grpc.aio.Server:
    server = grpc.aio.server(options=[("grpc.max_receive_message_length", MAX_MESSAGE_BYTES)])
    health_pb2_grpc.add_HealthServicer_to_server(status, server)
    reflection.enable_server_reflection([service, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise InvalidInputError(
            "cannot be listened on", place=address, fix="Run `agentguard doctor`."
        ) from None
    return server


async def _report_health(ledger: Ledger, status: health.aio.HealthServicer) -> None:
    response, reported = health_pb2.HealthCheckResponse, None
    while True:
        current = response.SERVING if ledger.watch.database_answers else response.NOT_SERVING
        if current != reported:
            for service in ("", AGENT_SERVICE, PEOPLE_SERVICE):
                await status.set(service, current)
        reported = current
        await asyncio.sleep(0.25)


async def _remove_idle_runs(ledger: Ledger, idle: timedelta) -> None:
    while True:
        try:
            if removed := await ledger.runs.remove_idle(idle):
                log.info("removed idle runs", runs=removed, idle_days=idle.days)
        except UnavailableError as error:
            log.warning("cannot remove idle runs", error=error.problem)
        await asyncio.sleep(_RETENTION_EVERY_SECONDS)
