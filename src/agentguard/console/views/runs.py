"""Runs, as a list shows them and as their own page heads them."""

from collections import deque
from collections.abc import Sequence
from typing import Literal

from pydantic import AwareDatetime

from agentguard.diagnosis.classes import FailureClass, Verdict
from agentguard.diagnosis.result import Diagnosis
from agentguard.guard.state import walk
from agentguard.trace.events import Event
from agentguard.trace.terms import Capture, Enforcement, Mode, Model
from agentguard.v1.people_pb2 import Run
from agentguard.wire import to_fields

Phase = Literal["running", "stopped", "ended"]


class RunSummary(Model):
    id: str
    name: str
    """Of its AgentRun, if one was applied."""
    namespace: str
    pod: str
    phase: Phase
    """`stopped`: by policy, until a person lets it continue."""
    mode: Mode
    capture: Capture
    enforcement: Enforcement
    adapter: str
    goal: str
    """Its first 200 characters."""
    workspace: str
    started: AwareDatetime | None
    """Null for a file with no clock, as is `updated`."""
    updated: AwareDatetime | None
    events: int
    allowed: int
    held: int
    """In observe mode this and `denied` count what would have been."""
    denied: int
    drift: dict[str, int]
    """Findings, by detector."""
    verdict: Verdict | None
    """Null while it runs, or has no diagnosis."""
    failure_class: FailureClass | None


class RunList(Model):
    items: tuple[RunSummary, ...]
    more: bool


def run_summary(run: Run) -> RunSummary:
    fields = to_fields(run, defaults=True)
    fields |= {"verdict": run.verdict or None, "failure_class": run.failure_class or None}
    return RunSummary.model_validate({name: fields[name] for name in RunSummary.model_fields})


def recorded_run(run_id: str, events: Sequence[Event], diagnosis: Diagnosis | None = None) -> RunSummary:
    """Of a run that is in no ledger."""
    [(_, _, state)] = deque(walk(run_id, events), maxlen=1)
    start, tally, times = state.start, state.tally, [each.time for each in events if each.time]
    return RunSummary(
        id=run_id,
        name=state.origin.name if state.origin else "",
        namespace=state.namespace,
        pod=start.pod.name if start.pod else "",
        phase="ended",
        mode=state.mode,
        capture=start.capture,
        enforcement=start.enforcement,
        adapter=start.adapter.name,
        goal=state.headline,
        workspace=state.terms.anchors.workspace,
        started=min(times, default=None),
        updated=max(times, default=None),
        events=len(events),
        allowed=tally.allowed,
        held=tally.held,
        denied=tally.denied,
        drift=tally.drift,
        verdict=diagnosis.verdict if diagnosis else None,
        failure_class=diagnosis.failure_class if diagnosis else None,
    )
