"""Keeps the serving certificate issued, and its authority published."""

import asyncio
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import structlog
from lightkube import AsyncClient
from lightkube.models.meta_v1 import ObjectMeta
from lightkube.resources.admissionregistration_v1 import MutatingWebhookConfiguration
from lightkube.resources.core_v1 import ConfigMap, Secret
from prometheus_client import Gauge

from agentguard.errors import AgentGuardError, NotFoundError
from agentguard.kube.api import worded_failures
from agentguard.kube.names import GROUP, OPERATOR, TLS_SECRET, TRUST_CONFIG_MAP
from agentguard.operator.certificates.issuing import Files, as_pem, new_authority, new_serving
from agentguard.operator.certificates.plan import (
    Found,
    IssueAuthority,
    IssueServing,
    PublishTrust,
    SetCaBundles,
    Step,
    Trust,
    expiry,
    next_step,
)

AUTHORITY_SECRET, WEBHOOKS = "agentguard-ca", "agentguard"
NEEDED, SINCE = f"{GROUP}/authorities", f"{GROUP}/published"
_POLL_SECONDS = 2
_STEPS_A_ROUND = 5  # a first install's, and a bound on a fight with another writer

EXPIRY = Gauge(
    "agentguard_certificate_expiry_timestamp_seconds",
    "When the serving certificate or its authority ends, whichever is first. 0 until one is read.",
)
log = structlog.get_logger()


async def keep_issued(api: AsyncClient, namespace: str, *, own: bool) -> None:
    """Runs forever. Unless `own`, someone else writes the serving Secret, and this only publishes its CA."""
    objects, told = _Objects(api, namespace), ""
    while True:
        trouble = ""
        try:
            with worded_failures():
                await _mend(objects, own=own)
        except AgentGuardError as error:
            trouble = str(error)
        if trouble and trouble != told:
            log.error("cannot keep the certificates", error=trouble)
        told = trouble
        await asyncio.sleep(_POLL_SECONDS)


async def _mend(objects: "_Objects", *, own: bool) -> None:
    for _ in range(_STEPS_A_ROUND):
        found, now = await objects.read(own=own), datetime.now(UTC)
        if ends := expiry(found.serving):
            EXPIRY.set(ends.timestamp())
        if not (step := next_step(now, found, objects.namespace, own=own)):
            return
        await objects.write(step, found, now)
        log.info("certificates changed", step=type(step).__name__)


class _Objects:
    """Writes by server-side apply, since RBAC can hold that way of creating to given names."""

    def __init__(self, api: AsyncClient, namespace: str) -> None:
        self._api, self.namespace = api, namespace

    async def read(self, *, own: bool) -> Found:
        webhooks = (await self._get(MutatingWebhookConfiguration, WEBHOOKS)).get("webhooks", [])
        return Found(
            authority=await self._files(AUTHORITY_SECRET) if own else {},
            serving=await self._files(TLS_SECRET),
            trust=_trust(await self._get(ConfigMap, TRUST_CONFIG_MAP, self.namespace)),
            ca_bundles={
                hook["name"]: b64decode(hook["clientConfig"].get("caBundle", "")) for hook in webhooks
            },
        )

    async def write(self, step: Step, found: Found, now: datetime) -> None:
        match step:
            case IssueAuthority():
                await self._keep(AUTHORITY_SECRET, new_authority(now).files())
            case IssueServing(authority):
                files = new_serving(authority, self.namespace, now).files()
                await self._keep(TLS_SECRET, files | {"ca.crt": as_pem(authority.certificate)})
            case SetCaBundles(bundle):
                client = {"caBundle": b64encode(bundle).decode()}
                webhooks = [{"name": name, "clientConfig": client} for name in found.ca_bundles]
                await self._api.patch(MutatingWebhookConfiguration, WEBHOOKS, {"webhooks": webhooks})
            case PublishTrust(trust):
                metadata = self._metadata(TRUST_CONFIG_MAP)
                metadata.annotations = {NEEDED: trust.needed, SINCE: (trust.since or now).isoformat()}
                published = ConfigMap(metadata=metadata, data={"ca.crt": trust.bundle.decode()})
                await self._api.apply(published, force=True)

    async def _get(self, kind: Any, name: str, namespace: str | None = None) -> dict[str, Any]:
        with suppress(NotFoundError), worded_failures():
            return dict((await self._api.get(kind, name, namespace=namespace)).to_dict())
        return {}

    async def _files(self, name: str) -> Files:
        data = (await self._get(Secret, name, self.namespace)).get("data", {})
        return {file: b64decode(content or "") for file, content in data.items()}

    async def _keep(self, name: str, files: Files) -> None:
        data = {file: b64encode(content).decode() for file, content in files.items()}
        await self._api.apply(Secret(metadata=self._metadata(name), data=data), force=True)

    def _metadata(self, name: str) -> ObjectMeta:
        labels = {"app.kubernetes.io/name": "agentguard", "app.kubernetes.io/managed-by": OPERATOR}
        return ObjectMeta(name=name, namespace=self.namespace, labels=labels)


def _trust(config_map: dict[str, Any]) -> Trust:
    notes, since = config_map.get("metadata", {}).get("annotations", {}), None
    with suppress(ValueError, OverflowError):
        since = datetime.fromisoformat(notes.get(SINCE, "")).astimezone(UTC)
    return Trust(config_map.get("data", {}).get("ca.crt", "").encode(), notes.get(NEEDED, ""), since)
