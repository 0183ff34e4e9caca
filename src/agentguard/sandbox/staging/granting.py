"""Gives a container that is about to be made its way to the snapshot port."""

from lightkube import AsyncClient

from agentguard.kube.api import trust_bundle
from agentguard.kube.names import gateway_host
from agentguard.sandbox.staging.access import Access


async def access_with(token: str, api: AsyncClient, guard_namespace: str) -> Access:
    authority = await trust_bundle(api, guard_namespace)
    return Access(host=gateway_host(guard_namespace), authority=authority.decode(), token=token)
