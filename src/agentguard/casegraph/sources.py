"""All that a graph is made from. Whoever gathers it has redacted it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

from agentguard.casegraph.entries import Entry, NodeEntry
from agentguard.plans.record import Plan
from agentguard.trace.chain import canonical
from agentguard.trace.events import Event, RequestState


@dataclass(frozen=True, kw_only=True)
class Diagnosed:
    """As much of a diagnosis as the graph shows."""

    verdict: str
    summary: str
    failure_class: str = ""
    root: str = ""
    """An event's id."""
    citations: tuple[tuple[str, str], ...] = ()
    """An event's id, and what it shows."""
    missing: tuple[str, ...] = ()

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> Self:
        """From an `agentguard.diagnosis.v1` document."""
        return cls(
            verdict=body["verdict"],
            summary=body["summary"],
            failure_class=body["failure_class"] or "",
            root=body["root"]["event_id"] if body["root"] else "",
            citations=tuple((each["event_id"], each["says"]) for each in body["evidence"]),
            missing=tuple(body["missing"]),
        )


@dataclass(frozen=True, kw_only=True)
class RunSource:
    id: str
    events: Sequence[Event]
    diagnosis: Diagnosed | None = None
    plans: Sequence[Plan] = ()


@dataclass(frozen=True, kw_only=True)
class StepApproval:
    """A request to approve a step of the case, and its verdict. No entry can stand in for one."""

    request_id: str
    step: str
    digest: str
    """The `step_digest` that was asked about."""
    state: RequestState
    """Only `approved` lets the step start. It is `used` from then on."""
    by: str = ""
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Sources:
    id: str
    """The case's. A run that is looked at alone has no entries, and gives its own."""
    entries: Sequence[Entry] = ()
    runs: Sequence[RunSource] = ()
    approvals: Sequence[StepApproval] = ()


def step_digest(case_id: str, step: NodeEntry) -> str:
    """What a verdict on a step names: all that its approver reads."""
    covered = [case_id, step.node, step.title, step.text, step.targets]
    return sha256(canonical(covered).encode()).hexdigest()
