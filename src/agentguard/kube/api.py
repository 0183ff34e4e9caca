"""The API server: our kinds, and its failures in our own words."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import httpx2
from lightkube import ApiError, AsyncClient, ConfigError, KubeConfig
from lightkube.config import client_adapter
from lightkube.config.kubeconfig import SingleConfig
from lightkube.generic_resource import create_namespaced_resource
from lightkube.resources.core_v1 import ConfigMap

from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    NotPermittedError,
    UnavailableError,
)
from agentguard.kube.names import GROUP, TRUST_CONFIG_MAP, VERSION

AgentRuns = create_namespaced_resource(GROUP, VERSION, "AgentRun", "agentruns")
AgentPolicies = create_namespaced_resource(GROUP, VERSION, "AgentPolicy", "agentpolicies")
Approvals = create_namespaced_resource(GROUP, VERSION, "Approval", "approvals")

SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
_ERRORS: dict[int | None, type[AgentGuardError]] = {
    HTTPStatus.BAD_REQUEST: InvalidInputError,
    HTTPStatus.UNPROCESSABLE_ENTITY: InvalidInputError,
    HTTPStatus.FORBIDDEN: NotPermittedError,
    HTTPStatus.NOT_FOUND: NotFoundError,
    HTTPStatus.CONFLICT: ConflictError,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: InvalidInputError,
}

_TIMEOUT_SECONDS = 10


class BusyError(UnavailableError):
    """The API server did nothing, and asks to be tried again."""


class _Patient(httpx2.AsyncHTTPTransport):
    """Sits out a 429 for up to half of the time-out. client-go does so too, and lightkube does not."""

    def __init__(self, config: SingleConfig, timeout: float) -> None:
        assert config.user
        super().__init__(verify=client_adapter.verify_cluster(config.cluster, config.user, config.abs_file))
        self._patience = timeout / 2

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        left = self._patience
        while True:
            response = await super().handle_async_request(request)
            if response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                return response
            asked = response.headers.get("Retry-After", "")
            if (pause := max(int(asked) if asked.isdecimal() else 0, 1)) > left:
                return response
            await response.aclose()
            await asyncio.sleep(pause)
            left -= pause


def connect(service_account: str = SERVICE_ACCOUNT, *, timeout: float = _TIMEOUT_SECONDS) -> AsyncClient:
    """As the pod's service account, and never through a kubeconfig or a proxy that happens to be set."""
    try:
        config = KubeConfig.from_service_account(service_account).get()
    except ConfigError:
        raise InvalidInputError(
            "holds no service account", place=service_account, fix="Run this in a pod."
        ) from None
    assert config
    return AsyncClient(
        config,
        timeout=httpx2.Timeout(timeout),
        transport=_Patient(config, timeout),
        trust_env=False,
        field_manager="agentguard",
    )


def plain_client(api: AsyncClient) -> httpx2.AsyncClient:
    """With the same credentials, for documents that no typed model should touch."""
    transport: Any = _Patient(api.config, _TIMEOUT_SECONDS)  # lightkube declares only the blocking kind
    settings = client_adapter.ConnectionParams(
        timeout=httpx2.Timeout(_TIMEOUT_SECONDS), transport=transport, trust_env=False
    )
    return client_adapter.AsyncClient(api.config, settings)


async def trust_bundle(api: AsyncClient, guard_namespace: str) -> bytes:
    """The certificate authorities that vouch for the gateway."""
    with worded_failures():
        found = await api.get(ConfigMap, TRUST_CONFIG_MAP, namespace=guard_namespace)
    if bundle := (found.data or {}).get("ca.crt"):
        return str(bundle).encode()
    raise UnavailableError("holds no ca.crt", place=f"ConfigMap {TRUST_CONFIG_MAP}")


@contextmanager
def worded_failures() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        kind = BusyError if _is_busy(error) else _ERRORS.get(error.status.code, UnavailableError)
        raise kind(str(error.status.message)) from error
    except httpx2.HTTPError as error:
        raise UnavailableError(f"The API server does not answer ({error!r})") from error


def _is_busy(error: ApiError) -> bool:
    """Two requests that are charged to one quota at once can conflict. That 409 is not about our object."""
    status = error.status
    if status.code == HTTPStatus.CONFLICT and status.details:
        return (status.details.kind or "").endswith("resourcequotas")
    return status.code == HTTPStatus.TOO_MANY_REQUESTS
