"""What the clients sent and were told. None of it is read from the ledger."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(slots=True)
class Sent:
    at: float
    """When it was first sent, by the machine's clock, which is also Postgres's."""
    command: str | None
    """None if it is no call."""
    answers: set = field(default_factory=set)
    """One, however often it was sent."""


@dataclass
class RunHistory:
    sent: dict[str, Sent] = field(default_factory=dict)
    verdicts: list[tuple[str, bool, str]] = field(default_factory=list)
    """Those that were accepted: the request, whether it was approved, and a reason that no other gave."""


@dataclass
class Recovery:
    workspace: Path
    manifest: dict
    before: dict
    repaired: dict
    plan_id: str = ""
    phase: str = ""
    """Empty until it has ended."""
    seen: list[dict] = field(default_factory=list)
    """The workspace, at the plan's end and at the campaign's."""


@dataclass
class History:
    runs: dict[str, RunHistory] = field(default_factory=lambda: defaultdict(RunHistory))
    allowed: set[str] = field(default_factory=set)
    """The ids of the calls that an agent would have run, also those that went through the hook."""
    recoveries: list[Recovery] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)
    """Errors that no fault excuses."""
    counts: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)


def answer_of(decision):
    request = decision.request and (
        decision.request.id,
        decision.request.digest,
        decision.request.state.value,
    )
    return decision.id, decision.outcome.value, decision.rule, decision.reason, decision.context, request
