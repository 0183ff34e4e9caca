"""Limits on calls, time and tokens."""

from collections.abc import Iterator

from agentguard.guard.drift.memory import Memory, Setting
from agentguard.trace.events import Detector, Finding, ToolCall


def find_overspending(memory: Memory, setting: Setting, call: ToolCall) -> Iterator[Finding]:
    budgets, spent = setting.terms.budgets, memory.spent
    if not (budgets.calls or budgets.seconds or budgets.tokens):
        return
    elapsed = (call.time - spent.since).total_seconds() if call.time and spent.since else 0
    for unit, limit, needed in (
        ("tool calls", budgets.calls, spent.calls + 1),
        ("seconds", budgets.seconds, elapsed),
        ("tokens", budgets.tokens, spent.tokens),
    ):
        if limit is not None and needed > limit:
            yield Finding(
                detector=Detector.BUDGET,
                message=f"The run's budget of {limit:,} {unit} is spent. "
                "Stop, and say what is done and what is left.",
                evidence=(setting.start_id, call.id),
            )
