"""A person's call as it passes through the API server's Service proxy, which carries no gRPC.

A Call is posted as JSON, and the answer is a Reply a line. Its status is always 200, since kubectl rewords
any other.
"""

from shlex import quote
from typing import Annotated, Any

from pydantic import BaseModel, Field

from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    NotPermittedError,
    UnavailableError,
)
from agentguard.v1 import evaluations_pb2, people_pb2

EVALUATION_METHODS = evaluations_pb2.DESCRIPTOR.services_by_name["EvaluationService"].methods_by_name
METHODS = {**people_pb2.DESCRIPTOR.services_by_name["PeopleService"].methods_by_name, **EVALUATION_METHODS}
PATH = "/v1/people"
IMPORT_PATH = f"{PATH}/import"  # takes a larger call
PUSH_PATH = f"{PATH}/push"  # likewise
LARGE_CALLS = {"ImportCases": IMPORT_PATH, "OpenCasework": IMPORT_PATH} | dict.fromkeys(
    ("PushSet", "PushSetFiles", "PushCorpus"), PUSH_PATH
)
WAIT = "WaitForChanges"  # an open console always has one under way, so these are counted apart
NAMESPACE_PATTERN = r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
Namespace = Annotated[str, Field(pattern=NAMESPACE_PATTERN)]


class BadTicketError(NotPermittedError):
    """Nothing was done. A new ticket may do."""


_ERRORS: dict[str, type[AgentGuardError]] = {
    "BadTicket": BadTicketError,
    "Invalid": InvalidInputError,
    "NotFound": NotFoundError,
    "Conflict": ConflictError,
    "Forbidden": NotPermittedError,
    "Unavailable": UnavailableError,
}


class Ticket(BaseModel):
    namespace: Namespace
    secret: str = Field(min_length=32, max_length=128, repr=False)


class Caller(BaseModel):
    """A call opens with these, so that they are checked before a large one is read."""

    ticket: Ticket
    namespace: Namespace | None
    """None means all of them."""
    method: str = ""


class Call(Caller):
    method: str = Field(max_length=64)
    request: dict[str, Any]


class Failure(BaseModel):
    reason: str
    message: str

    @classmethod
    def of(cls, error: AgentGuardError) -> "Failure":
        reason = next(reason for reason, kind in _ERRORS.items() if isinstance(error, kind))
        return cls(reason=reason, message=str(error))

    def as_error(self) -> AgentGuardError:
        return _ERRORS.get(self.reason, UnavailableError)(self.message)


class Reply(BaseModel):
    """The last one has no message. An answer that lacks such a one was cut off."""

    message: dict[str, Any] | None = None
    failure: Failure | None = None


def how_to_grant(role: str, user: str, namespace: str) -> str:
    binding = f"rolebinding NAME -n {namespace}" if namespace else "clusterrolebinding NAME"
    command = f"kubectl create {binding} --clusterrole=agentguard-{role} --user={quote(user)}"
    return f"An administrator grants that with `{command}`."
