"""A decision in the making: rules, detectors and verdicts each add to it."""

from dataclasses import dataclass, field

from agentguard.shell.effects import Effect
from agentguard.trace.events import Arguments, Finding, Halt, Outcome, Request, ToolCall

SCHEMA_RULE, CHANGED_RULE, WRITES_RULE = "tool:schema", "tool:changed", "tool:writes"
HALTS = {
    Halt.SUSPENDED: "Suspended, not run: a person has paused this run. Wait, then make the same call again.",
    Halt.CANCELLED: "Cancelled, not run: a person has ended this run. Stop working on it.",
}


@dataclass(frozen=True, slots=True)
class Objection:
    outcome: Outcome
    rule: str
    reason: str
    ends_run: bool = False


def objections_of_the_sender(call: ToolCall) -> list[Objection]:
    """Only whoever stands before a tool knows its definition. What it says can tighten, never loosen."""
    objections = []
    if call.misfit:
        objections.append(Objection(Outcome.DENY, SCHEMA_RULE, f"Invalid call, not run: {call.misfit}"))
    if call.redefinition:
        reason = (
            f"The tool's definition has changed, and an approval accepts the new one. {call.redefinition}"
        )
        objections.append(Objection(Outcome.HOLD, CHANGED_RULE, reason))
    if call.changes:
        objections.append(Objection(Outcome.HOLD, WRITES_RULE, call.changes))
    return objections


@dataclass(slots=True)
class Answer:
    objections: list[Objection] = field(default_factory=list)
    context: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    effects: tuple[Effect, ...] = ()
    suspected: tuple[Effect, ...] = ()  # count as drift, and stay out of history
    rewrite: Arguments | None = None
    request: Request | None = None
    rule: str = ""  # with no objection: the exception, rewrite or approval that let the call through
    reason: str = ""

    def strongest(self) -> Objection | None:
        return max(
            self.objections, key=lambda each: (each.ends_run, each.outcome is Outcome.DENY), default=None
        )
