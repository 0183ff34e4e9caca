"""The one pure function: (policy, run state, event) -> (decision, new run state)."""

from dataclasses import dataclass, replace
from functools import cached_property

from agentguard.guard.answer import HALTS, Answer, Objection, objections_of_the_sender
from agentguard.guard.calls import effects_of
from agentguard.guard.drift import detect, reminder
from agentguard.guard.holds import derived_id, settle
from agentguard.guard.policy import Policy
from agentguard.guard.policy.rulebook import Rulebook
from agentguard.guard.policy.ruling import Match, Ruling, rule_on, rule_on_effects
from agentguard.guard.responses import respond, stopped_notice
from agentguard.guard.sealing import UNKEYED, Sealer
from agentguard.guard.state import RunState, remembered, tallied
from agentguard.shell.effects import Effect, Kind
from agentguard.trace.events import (
    AgentEvent,
    Claim,
    Compaction,
    Decision,
    Halt,
    Outcome,
    Snapshot,
    ToolCall,
    ToolResult,
    Unrecognised,
)
from agentguard.trace.terms import Lever, Mode, stricter

MAX_RECORDED_EFFECTS = 64


@dataclass(frozen=True)
class Step:
    decision: Decision
    """The answer for the agent."""
    records: tuple[AgentEvent] | tuple[AgentEvent, Decision]
    """What the ledger keeps, redacted. A decision with nothing to say about a mere report is left out."""
    interim: RunState
    """The new state, but for the detectors' memory. Enough to commit on."""
    mode: Mode
    """The mode that the event was decided in."""

    @cached_property
    def state(self) -> RunState:
        """The new state. It is worked out when asked for, which the gateway does while Postgres commits."""
        return remembered(self.interim, *self.records)


def decide(
    policy: Policy,
    state: RunState,
    event: AgentEvent,
    sealer: Sealer = UNKEYED,
    *,
    ask: bool = True,
    effects: tuple[Effect, ...] | None = None,
) -> Step:
    """With `ask` off, a hold opens no request: offline there is nobody to answer one.

    `effects` are those recorded for a call whose words have been redacted since.
    """
    book = policy.rulebook(state.labels)
    # By a person, so whatever the mode.
    halted = isinstance(event, ToolCall) and state.halt is not None and state.can_be_stopped
    mode = Mode.OBSERVE if event.emergency else mode_of(book, state, event.mode)
    enforced = halted or mode is Mode.ENFORCE
    recorded, secrets = sealer.seal_telling(_completed(event, state, sealer))
    if secrets and (renamed := sealer.renamed(event)) is not event:
        return decide(policy, state, renamed, sealer, ask=ask, effects=effects)
    answer = _rule(book, state, event, enforced, effects) if isinstance(event, ToolCall) else Answer()
    if isinstance(event, Compaction):
        answer.context.append(reminder(state.memory, state.setting))
    inert = isinstance(event, Snapshot | Unrecognised)
    if not (halted or inert or (isinstance(event, ToolCall) and state.stopped_by)):
        effects = answer.effects + answer.suspected
        findings = detect(state.memory, state.setting, recorded, effects, loop_repeats=book.loop_repeats)
        respond(answer, findings, book, state, event)
    objection = answer.strongest()
    if ask and enforced and isinstance(event, ToolCall) and objection and objection.outcome is Outcome.HOLD:
        would_run = (
            event if answer.rewrite is None else event.model_copy(update={"arguments": answer.rewrite})
        )
        settle(answer, state, event, _digest(would_run, state, sealer), book.pending_for)

    decision = _worded(answer, state, event, policy.revision, enforced)
    if not (isinstance(event, ToolCall | Claim) or decision.findings or decision.context):
        return Step(decision, (recorded,), tallied(state, recorded), mode)
    stored = [state.terms.anchors.workspace, recorded.arguments if isinstance(recorded, ToolCall) else ""]
    sealed = sealer.seal_decision(decision, secrets, stored=stored)
    told = sealed if decision.rewrite is None else sealed.model_copy(update={"rewrite": decision.rewrite})
    return Step(told, (recorded, sealed), tallied(state, recorded, sealed), mode)


def mode_of(book: Rulebook, state: RunState, asked: Mode | None = None) -> Mode:
    return stricter(state.mode, book.minimum_mode, asked) if state.can_be_stopped else Mode.OBSERVE


def _completed(event: AgentEvent, state: RunState, sealer: Sealer) -> AgentEvent:
    if isinstance(event, ToolCall):
        return event.model_copy(update={"digest": _digest(event, state, sealer)})
    if isinstance(event, ToolResult) and event.parent is None:
        return event.model_copy(update={"parent": state.calls.get(event.call_id)})
    return event


def _digest(call: ToolCall, state: RunState, sealer: Sealer) -> str:
    tool = [call.tool, call.redefinition] if call.redefinition else call.tool
    return sealer.digest([state.run_id, tool, state.site(call.cwd).cwd, call.arguments])


def _rule(
    book: Rulebook, state: RunState, call: ToolCall, enforced: bool, effects: tuple[Effect, ...] | None
) -> Answer:
    if halt := state.halt:
        return Answer([Objection(Outcome.DENY, halt.rule, HALTS[halt], ends_run=halt is Halt.CANCELLED)])
    if state.stopped_by:
        return Answer([Objection(Outcome.DENY, "run:stopped", stopped_notice(state), ends_run=True)])
    ruling = rule_on(book, state, call) if effects is None else rule_on_effects(book, state, call, effects)
    answer = Answer(objections_of_the_sender(call), effects=ruling.effects, suspected=ruling.suspected)
    for match in ruling.matches:
        if match.outcome in (Outcome.HOLD, Outcome.DENY):
            answer.objections.append(Objection(match.outcome, match.rule.name, _reason(match)))
        if match.rule.spec.context and not match.error:
            answer.context.append(match.rule.spec.context)
    if cited := ruling.rewriter or next((exception for _, exception in ruling.lifted), None):
        answer.rule, answer.reason = cited.rule.name, cited.reason
    if ruling.rewriter:
        _take_rewrite(answer, ruling, state, enforced)
        if not enforced:  # the call runs as it was sent
            answer.effects = effects_of(call.tool, call.arguments, state.site(call.cwd), book.catalog)
    return answer


def _take_rewrite(answer: Answer, ruling: Ruling, state: RunState, enforced: bool) -> None:
    instead = f"these arguments instead: {ruling.rewrite}"
    if Lever.REWRITE not in state.start.adapter.controls:
        reason = f"{answer.reason} This client cannot rewrite a call. Make it with {instead}".lstrip()
        answer.objections.append(Objection(Outcome.DENY, answer.rule, reason))
    elif enforced:
        answer.rewrite = ruling.rewrite
    else:
        answer.reason = f"In enforce mode it would run with {instead}"


def _reason(match: Match) -> str:
    effect = match.effect
    if effect is None or match.error:
        return match.reason
    what = " ".join(filter(None, [effect.program, effect.action]))
    if effect.target and effect.kind is not Kind.EXEC:
        what += f": {effect.kind} {effect.target[:200]}"
    return f"{match.reason.strip()} ({what})" if what else match.reason


def _worded(answer: Answer, state: RunState, event: AgentEvent, revision: str, enforced: bool) -> Decision:
    objection = answer.strongest() or Objection(Outcome.ALLOW, answer.rule, answer.reason)
    return Decision(
        id=derived_id("dec", state.run_id, event.id),
        seq=event.seq and event.seq + 1,
        time=event.time,
        parent=event.id,
        capture=event.capture,
        outcome=objection.outcome if enforced else Outcome.ALLOW,
        would=None if enforced or objection.outcome is Outcome.ALLOW else objection.outcome,
        rule=objection.rule,
        reason=objection.reason,
        context="\n".join(dict.fromkeys(filter(None, answer.context))),
        rewrite=answer.rewrite,
        request=answer.request,
        findings=tuple(answer.findings),
        end_run=enforced and objection.ends_run,
        effects=_worth_recording(answer.effects),
        policy_revision=revision,
    )


def _worth_recording(effects: tuple[Effect, ...]) -> tuple[Effect, ...]:
    """The run's history is folded from these, so a long call keeps every sort of effect that it has."""
    if len(effects) > MAX_RECORDED_EFFECTS:
        last_of_sort = {(each.kind, each.scope, each.tags): index for index, each in enumerate(effects)}
        wanted = list(dict.fromkeys([*last_of_sort.values(), *range(len(effects))]))
        effects = tuple(effects[index] for index in sorted(wanted[:MAX_RECORDED_EFFECTS]))
    return tuple(
        effect if effect.kind is Kind.EXEC or not effect.args else replace(effect, args=())
        for effect in effects
    )
