"""The worker's way to a gateway: a laptop's socket, or a cluster's Service with the pod's own token."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from agentguard.client.asynchronous import AsyncClient, AsyncRun, BaseAsyncClient
from agentguard.client.cluster.pod import PodClient
from agentguard.client.cluster.replicas import Replicas
from agentguard.errors import UnavailableError
from agentguard.guard.sealing import Sealer
from agentguard.home import Home
from agentguard.kube.api import connect, trust_bundle
from agentguard.kube.names import AGENT_PORT, gateway_host
from agentguard.kube.pod import Layout
from agentguard.v1.agent_pb2 import Inquiry
from agentguard.wire import INVESTIGATOR_KEY


@asynccontextmanager
async def guarded_run(namespace: str, investigation_id: str) -> AsyncIterator[AsyncRun]:
    """The same run each time. Leaving the block closes the connection, and does not end the run."""
    inquiry = Inquiry(id=investigation_id, namespace=namespace)
    async with AsyncExitStack() as stack:
        client: BaseAsyncClient
        if guard_namespace := os.environ.get("AGENTGUARD_NAMESPACE"):
            api = await stack.enter_async_context(connect())
            trusted = partial(trust_bundle, api, guard_namespace)
            replicas = Replicas(f"{gateway_host(guard_namespace)}:{AGENT_PORT}", trusted)
            client = PodClient(replicas, run="", token=_present(Layout().gateway_token))
        else:
            home = Home.from_environment()
            inquiry.key = Sealer(_present(home.digest_key).read_bytes().strip()).digest(INVESTIGATOR_KEY)
            client = AsyncClient(home.agent_address)
        await stack.enter_async_context(client)
        yield await client.open_investigation(inquiry)


def _present(credential: Path) -> Path:
    if not os.access(credential, os.R_OK):
        raise UnavailableError(f"The worker cannot read {credential}, so no gateway would know it")
    return credential
