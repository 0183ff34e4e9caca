"""Puts a pod's sidecar together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import structlog
from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler
from pydantic import ValidationError

from agentguard.client.cluster.pod import PodClient
from agentguard.client.cluster.replicas import Replicas
from agentguard.client.orders import OrderDesk
from agentguard.client.spans import Place, SpanDesk
from agentguard.environment import required
from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.kube.api import connect
from agentguard.kube.emergency import EmergencySwitch
from agentguard.kube.pod import (
    OTLP_GRPC_PORT,
    OTLP_HTTP_PORT,
    SETTINGS_VARIABLE,
    SIDECAR_PORT,
    Layout,
    PodSettings,
)
from agentguard.kube.serving import serving
from agentguard.sidecar.orders import Orders
from agentguard.sidecar.otlp.receiver import Receiver
from agentguard.sidecar.pod.gaps import Gaps
from agentguard.sidecar.pod.host import PodHost
from agentguard.sidecar.pod.relay import PodRelay
from agentguard.sidecar.pod.trust import Trust
from agentguard.sidecar.server import listening
from agentguard.sidecar.sessions import Sessions
from agentguard.trace.validation import invalid

_API_SECONDS = 3
_LAST_WORDS_SECONDS = 3
log = structlog.get_logger()


@asynccontextmanager
async def sidecar() -> AsyncIterator[None]:
    """It starts with no gateway and no API server, since a pod must be able to start in an emergency."""
    settings, layout = pod_settings(), Layout()
    host = PodHost(settings, layout)
    try:
        host.install()
    except OSError as error:
        raise InvalidInputError(f"The hook cannot be installed ({error})") from None
    async with AsyncExitStack() as stack:
        api = await stack.enter_async_context(connect(timeout=_API_SECONDS))
        trust = Trust(api, settings.guard_namespace, layout.private / "ca.crt")
        client = PodClient(
            Replicas(settings.gateway, trust.bundle), run=settings.run, token=layout.gateway_token
        )
        sessions = Sessions(await stack.enter_async_context(client), host)
        gaps = Gaps(sessions, layout.private / "gaps.json")
        switch = EmergencySwitch(api, settings.guard_namespace)
        orders = Orders(OrderDesk(client), host)
        relay = PodRelay(sessions, orders, host, switch, gaps, wait_seconds=settings.wait_seconds)
        await stack.enter_async_context(orders.carried_out())
        # Only the agent's containers mount the socket's volume, under any user.
        await stack.enter_async_context(listening(layout.socket, relay, permissions=0o666))
        # Only this pod reaches its loopback, and the gateway knows the pod by the sidecar's token.
        receiver = Receiver(SpanDesk(client), lambda _: Place(settings.shared_folder or "/"))
        await stack.enter_async_context(
            receiver.listening(grpc_port=OTLP_GRPC_PORT, http_port=OTLP_HTTP_PORT)
        )
        # Last, since the kubelet starts the agent once this answers.
        await stack.enter_async_context(serving([web.get("/metrics", make_aiohttp_handler())], SIDECAR_PORT))
        async with asyncio.TaskGroup() as group:
            recording = group.create_task(relay.keep_recording_gaps())
            log.info("sidecar ready", agent_run=settings.run)
            yield
            recording.cancel()
        with suppress(TimeoutError, UnavailableError):
            async with asyncio.timeout(_LAST_WORDS_SECONDS):
                await relay.finish_reports()
                await gaps.record()
        for owed in gaps.owed:
            log.error("a gap is not recorded", session=owed.session_id, calls=owed.calls, reason=owed.reason)
    log.info("sidecar stopped")


def pod_settings() -> PodSettings:
    try:
        return PodSettings.model_validate_json(required(SETTINGS_VARIABLE, fix="The webhook sets it."))
    except ValidationError as error:
        raise invalid(error, place=SETTINGS_VARIABLE) from None
