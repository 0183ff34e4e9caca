"""Hands the task back to an agent whose context was compacted."""

from agentguard.guard.drift.checks import declared_check
from agentguard.guard.drift.memory import Memory, Prohibition, Setting

_CHECK_STATE = {"passed": "It has passed", "failed": "It has failed", "unknown": "It has not passed"}


def reminder(memory: Memory, setting: Setting) -> str:
    """Empty when the run has no goal and no anchors."""
    anchors = setting.terms.anchors
    lines = []
    if goal := setting.terms.goal or memory.goal:
        lines.append(f"Goal: {goal}")
    if constraints := dict.fromkeys([*anchors.constraints, *map(_as_it_stands, memory.prohibitions)]):
        lines += ["Constraints:", *(f"- {each}" for each in constraints)]
    if anchors.writable:
        lines.append(f"Change only: {', '.join(anchors.writable)}")
    if check := declared_check(memory, setting):
        state = _CHECK_STATE[memory.check]
        lines.append(f"The work is done when `{check.said.text}` passes. {state} since the last edit.")
    return "\n".join(["Your context was compacted. These still hold.", *lines]) if lines else ""


def _as_it_stands(prohibition: Prohibition) -> str:
    since = f" (The user has since allowed {', '.join(prohibition.spared)}.)" if prohibition.spared else ""
    return prohibition.said.text + since
