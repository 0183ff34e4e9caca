"""A person's clients outlast a request, or each request would make a LedgerTicket."""

from collections.abc import Callable
from functools import lru_cache, partial

from agentguard.client.cluster.api_server import ApiServer
from agentguard.client.cluster.people import ClusterPeople

_NAMESPACES_KEPT = 16


def connections(api: ApiServer, own_namespace: str) -> Callable[[str | None], ClusterPeople]:
    within = lru_cache(_NAMESPACES_KEPT)(partial(ClusterPeople, api))
    return lambda namespace: within(own_namespace if namespace is None else namespace)
