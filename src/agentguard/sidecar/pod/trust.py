"""The certificate authorities that vouch for the gateway."""

import time
from pathlib import Path

import structlog
from lightkube import AsyncClient

from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.files import write_whole
from agentguard.kube.api import trust_bundle

_FRESH_SECONDS = 3
log = structlog.get_logger()


class Trust:
    """Read through the API, since a pod cannot mount a ConfigMap of another namespace."""

    def __init__(self, api: AsyncClient, namespace: str, copy: Path) -> None:
        self._api, self._namespace, self._copy = api, namespace, copy
        self._fresh_until = 0.0

    async def bundle(self) -> bytes:
        """While the API server is away, the last one that was read."""
        if time.monotonic() > self._fresh_until:
            try:
                write_whole(self._copy, await trust_bundle(self._api, self._namespace))
            except AgentGuardError as error:
                if not self._copy.exists():
                    raise UnavailableError(f"The sidecar cannot tell whom to trust ({error})") from None
                log.warning("the last trust bundle stands", error=str(error))
            self._fresh_until = time.monotonic() + _FRESH_SECONDS
        return self._copy.read_bytes()
