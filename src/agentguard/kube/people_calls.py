"""A person's call as it passes through the API server's Service proxy, which carries no gRPC.

A Call is posted as JSON, and the answer is a Reply a line. Its status is always 200, since kubectl rewords
any other.
"""

from shlex import quote
from typing import Annotated, Any, Literal, NamedTuple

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
IMPORT_PATH, PUSH_PATH, TEACH_PATH = (f"{PATH}/{each}" for each in ("import", "push", "teach"))
NAMESPACE_PATTERN = r"^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
Namespace = Annotated[str, Field(pattern=NAMESPACE_PATTERN)]


class Offer(NamedTuple):
    path: str = PATH
    """The others take a larger call."""
    waits_for: Literal["", "worker", "news"] = ""
    """A call that waits leaves the database to others. An open console always waits for news."""


_PLAIN, _ON_A_WORKER, _FOR_NEWS = Offer(), Offer(waits_for="worker"), Offer(waits_for="news")
_IMPORT, _PUSH, _TEACH = Offer(IMPORT_PATH), Offer(PUSH_PATH), Offer(TEACH_PATH)

# Each of these keeps to its caller's scope. Verdicts and resources go through the API server instead.
OFFERED = {
    "WaitForChanges": _FOR_NEWS,
    # Runs
    "ListRuns": _PLAIN,
    "GetRun": _PLAIN,
    "ReadEvents": _PLAIN,
    "FindEvents": _PLAIN,
    "ReadObjects": _PLAIN,
    "ContinueRun": _PLAIN,
    "GetDiagnosis": _PLAIN,
    "StartReplay": _PLAIN,
    "PollReplay": _PLAIN,
    # Decisions and policies
    "ListHolds": _PLAIN,
    "ListSettledHolds": _PLAIN,
    "GetHold": _PLAIN,
    "GetDecision": _PLAIN,
    "WriteException": _PLAIN,
    "GetPolicies": _PLAIN,
    "CountHits": _PLAIN,
    "ListHits": _PLAIN,
    # Plans
    "ListPlans": _PLAIN,
    "GetPlan": _PLAIN,
    "GetFrontier": _ON_A_WORKER,
    "ProposePlan": _PLAIN,
    "CancelPlan": _PLAIN,
    "UndoPlan": _PLAIN,
    # Cases
    "ListCases": _PLAIN,
    "GetCase": _PLAIN,
    "ConfirmCase": _PLAIN,
    "RetireCases": _PLAIN,
    "SearchCases": _ON_A_WORKER,
    "ImportCases": _IMPORT,
    "FindFrozen": _PLAIN,
    "OpenCasework": _IMPORT,
    "AppendToCasework": _PLAIN,
    "ListCasework": _PLAIN,
    "ReadCasework": _PLAIN,
    "AskAboutStep": _PLAIN,
    # Evaluations
    "PushSet": _PUSH,
    "PushSetFiles": _PUSH,
    "PushCorpus": _PUSH,
    "ListEvaluationData": _PLAIN,
    "ReadSealedRun": _PLAIN,
    "RemovePushed": _PLAIN,
    # Knowledge
    "AddDocuments": _TEACH,
    "ListDocuments": _PLAIN,
    "GetDocument": _PLAIN,
    "RemoveDocuments": _PLAIN,
    "GetKnowledgeStats": _PLAIN,
    "SearchKnowledge": _ON_A_WORKER,
    # Investigations
    "Ask": _PLAIN,
    "ListInvestigations": _PLAIN,
    "WatchInvestigation": _FOR_NEWS,
    "InspectInvestigation": _PLAIN,
    "SteerInvestigation": _PLAIN,
    "DeleteInvestigation": _PLAIN,
    "DescribeInvestigator": _ON_A_WORKER,
    # Memories
    "ImportMemories": _TEACH,
    "ListMemories": _PLAIN,
    "RecallMemories": _ON_A_WORKER,
    "ForgetMemories": _PLAIN,
    "GetMemoryStats": _PLAIN,
}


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
