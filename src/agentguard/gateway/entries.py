"""What the ledger keeps beside a run's events: its summary and held calls."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from agentguard.guard.holds import PENDING_NOTICE
from agentguard.guard.policy.rulebook import Rulebook
from agentguard.guard.sealing import Sealer
from agentguard.guard.state import RunState
from agentguard.ledger.entry import Entry
from agentguard.ledger.summary import summary_of
from agentguard.trace.chain import Head
from agentguard.trace.events import Decision, Event, Halt, ToolCall


def entry_for(
    state: RunState, book: Rulebook, after: Head, events: Sequence[Event], *, unless: str = ""
) -> Entry:
    """`state` is the run's state once `events` are in."""
    entry = Entry(state.run_id, after, events, unless=unless)
    entry.summarise(summary_of(state, book))
    # An investigator's run is not diagnosed: a refused tool is no failure for others to learn from.
    if not state.start.investigation and any(_ends(state, event) for event in events):
        entry.end_run()
    return entry


def _ends(state: RunState, event: Event) -> bool:
    """Of the calls that a stopped run is refused, only the one that stopped it counts."""
    if event.kind == "terms_change":
        return state.halt is Halt.CANCELLED
    return event.kind == "run_end" or event.id == state.stopped_by


def held_call(
    state: RunState, call: ToolCall, decision: Decision, sealer: Sealer, verdict_lasts: timedelta
) -> dict[str, Any]:
    """What a person is shown."""
    assert decision.request
    return {
        "decision_id": decision.id,
        "run_name": state.origin.name if state.origin else "",
        "investigation_id": state.start.investigation.id if state.start.investigation else "",
        "tool": sealer.redact_text(call.tool),
        "arguments": sealer.redact_whole(call.arguments if decision.rewrite is None else decision.rewrite),
        "cwd": state.site(sealer.redact_text(call.cwd)).cwd,  # once it is normalised, no URL in it is known
        "rules": decision.request.rules,
        "reason": decision.reason.rsplit(PENDING_NOTICE, 1)[0].strip(),  # an agent's words may hold it too
        "verdict_seconds": verdict_lasts.total_seconds(),
    }
