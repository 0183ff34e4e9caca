"""What a run's row says of it, so that a listing reads no events."""

from typing import Any

from agentguard.guard.decide import mode_of
from agentguard.guard.policy.rulebook import Rulebook
from agentguard.guard.state import RunState
from agentguard.trace.events import Halt


def summary_of(state: RunState, book: Rulebook) -> dict[str, Any]:
    start, tally = state.start, state.tally
    return {
        "name": state.origin.name if state.origin else "",
        "phase": _phase(state),
        "mode": mode_of(book, state),
        "capture": start.capture,
        "enforcement": start.enforcement,
        "adapter": start.adapter.name,
        "goal": state.headline,
        "workspace": state.terms.anchors.workspace,
        "allowed": tally.allowed,
        "denied": tally.denied,
        "held": tally.held,
        "drift": tally.drift,
    }


def _phase(state: RunState) -> str:
    if state.halt is Halt.CANCELLED:
        return "ended"
    return "stopped" if state.stopped_by else "ended" if state.ended else "running"
