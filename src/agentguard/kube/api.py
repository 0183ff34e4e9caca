"""The API server: our kinds, and its failures in our own words."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import httpx2
from lightkube import ApiError, AsyncClient, ConfigError, KubeConfig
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
}


def connect(service_account: str = SERVICE_ACCOUNT, *, timeout: float = 10) -> AsyncClient:
    """As the pod's service account, and never through a kubeconfig or a proxy that happens to be set."""
    try:
        config = KubeConfig.from_service_account(service_account)
    except ConfigError:
        raise InvalidInputError(
            "holds no service account", place=service_account, fix="Run this in a pod."
        ) from None
    return AsyncClient(config, timeout=httpx2.Timeout(timeout), trust_env=False, field_manager="agentguard")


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
        raise _ERRORS.get(error.status.code, UnavailableError)(str(error.status.message)) from error
    except httpx2.HTTPError as error:
        raise UnavailableError(f"The API server does not answer ({error!r})") from error
