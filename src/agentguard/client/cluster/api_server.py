"""What a person's client needs of the API server, however it gets there."""

import json
from abc import ABC, abstractmethod

from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    NotPermittedError,
    UnavailableError,
)
from agentguard.kube.names import GROUP, VERSION
from agentguard.trace.chain import Document

SECONDS = 90  # longer than the gateway lets a call take
CHECK = "Check the context and the connection with `kubectl cluster-info`."
_REASONS: dict[str | None, type[AgentGuardError]] = {
    "AlreadyExists": ConflictError,
    "BadRequest": InvalidInputError,
    "Conflict": ConflictError,
    "Forbidden": NotPermittedError,
    "Invalid": InvalidInputError,
    "NotFound": NotFoundError,
}


class NoClusterError(UnavailableError):
    """The API server itself does not answer."""


class ApiServer(ABC):
    """As one person reaches it."""

    @abstractmethod
    def whoami(self) -> Document:
        """Their `userInfo`."""

    @abstractmethod
    def get(self, path: str) -> Document: ...

    @abstractmethod
    def post(self, path: str, body: str) -> str: ...

    def create(self, path: str, manifest: Document) -> Document:
        return parsed(self.post(path, json.dumps(manifest)))


def path_of(plural: str, namespace: str) -> str:
    return f"/apis/{GROUP}/{VERSION}/namespaces/{namespace}/{plural}"


def parsed(text: str) -> Document:
    try:
        document: Document = json.loads(text)
    except ValueError:
        raise NoClusterError("What was reached does not answer as an API server", fix=CHECK) from None
    return document


def not_logged_in() -> AgentGuardError:
    return NotPermittedError("The cluster does not accept your credentials", fix="Log in to it again.")


def refusal(reason: str | None, message: str) -> AgentGuardError:
    """`reason` is that of the API server's Status."""
    return _REASONS.get(reason, UnavailableError)(message)
