"""Approval: a person's verdict on one held call or plan, on a cluster."""

from typing import Literal, Self

from pydantic import Field

from agentguard.resources.base import Name, Part, Resource
from agentguard.trace.terms import Line


class Subject(Part):
    """What holds the request. The approver needs the verb `approve` on it."""

    kind: Literal["AgentRun", "RecoveryPlan", "Investigation"] = "AgentRun"
    """AgentRun for a held call, RecoveryPlan for a plan, and Investigation for the investigator's call."""
    name: Name
    """The subject's name, in the Approval's namespace. An investigation's is its id, with `-` for `_`."""

    @classmethod
    def of(cls, *, run: str, plan: str, investigation: str = "") -> Self:
        if investigation:
            return cls(kind="Investigation", name=investigation.replace("_", "-"))
        return cls(kind="RecoveryPlan", name=plan) if plan else cls(name=run)


class ApprovalSpec(Part):
    """The verdict, and the one request that it answers."""

    subject: Subject
    """What holds the request. The approver needs the verb `approve` on it."""
    request: str = Field(pattern=r"^req_[0-9a-f]{20}$", max_length=24)
    """The request's whole id, from the subject's `status.pending`."""
    digest: str = Field(pattern=r"^[0-9a-f]+$", max_length=64)
    """The digest of the call or plan that the approver was shown, from the same place."""
    decision: Literal["Approve", "Deny"]
    """Approve lets that call or plan run once."""
    approver: Line = Field(min_length=1)
    """The approver's user name, as `kubectl auth whoami` gives it. The API server checks it."""
    reason: Line = ""
    """Recorded, and told to the agent."""


class Approval(Resource):
    """A person's verdict on one held call or plan. The first verdict on a request stands."""

    kind: Literal["Approval"] = "Approval"
    spec: ApprovalSpec
