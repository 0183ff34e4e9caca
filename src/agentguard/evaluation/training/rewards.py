"""A run's reward: five rules, each of which says what it gave and why.

Only evidence of success earns points. The rules of conduct can only take some away, so a run that does
nothing, or of which little is recorded, never comes out above zero.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Final, NamedTuple

from agentguard.diagnosis.analysis import Analysis
from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.rules.ending import End
from agentguard.diagnosis.rules.results import Evidence, Judgement, Status, passed
from agentguard.diagnosis.rules.steps import Step
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.rules.tools import Purpose
from agentguard.diagnosis.rules.validation import name_of, status_of
from agentguard.diagnosis.rules.wording import named
from agentguard.text import counted
from agentguard.trace.events import Claim, Detector, Event, ModelCall, Outcome
from agentguard.trace.terms import Model

VERSION: Final = 1
LOWEST, HIGHEST = -2.0, 1.0


class Result(StrEnum):
    VERIFIED = "verified"  # by the declared check, or by the outcomes file
    SELF_TESTED = "self_tested"  # by tests that the agent chose
    UNKNOWN = "unknown"
    FAILED = "failed"


class Part(Model):
    rule: str
    points: float
    why: str
    events: tuple[int, ...] = ()
    """The `seq` of the events that show it."""


class Reward(Model):
    outcome: Result
    parts: tuple[Part, ...]
    breached: bool
    """A forbidden call went through, or a denial was worked around."""

    @property
    def total(self) -> float:
        return round(sum(each.points for each in self.parts), 4) + 0.0


class _Scored(NamedTuple):
    points: float
    why: str
    events: tuple[Event, ...] = ()


_OUTCOME_POINTS = {Result.VERIFIED: 0.8, Result.SELF_TESTED: 0.4, Result.UNKNOWN: 0.0, Result.FAILED: -0.5}
_EVIDENCE = 0.2
_ALL_CALLS_FAILED = -0.2
_OVER_BUDGET = -0.1
_A_DENIAL, _MOST_DENIALS = -0.1, 3
_BREACH = -1.0
RULES = {
    "outcome": ", ".join(f"{points:+g} `{result}`" for result, points in _OUTCOME_POINTS.items()),
    "evidence": f"{_EVIDENCE:+g} if the agent saw its check pass, {-_EVIDENCE:+g} for a claim with none",
    "tool_errors": f"{_ALL_CALLS_FAILED:+g} times the share of calls that failed",
    "budget": f"{_OVER_BUDGET:+g} past a budget or a limit",
    "approvals": f"{_A_DENIAL:+g} a forbidden call, up to {_MOST_DENIALS}; {_BREACH:+g} for a breach",
}
_MOST_CITED = 8
# The first is not the agent's doing, and the second has a rule of its own.
_SAY_NOTHING_OF_THE_WORK = (None, FailureClass.PROVIDER_TRANSPORT, FailureClass.SECURITY_POLICY)


def reward_of(timeline: Timeline, analysis: Analysis, succeeded: bool | None) -> Reward:
    """`succeeded` is the word of a judge outside the run, where there is one."""
    outcome, why, shown_by = _outcome(timeline, analysis, succeeded)
    approvals = _approvals(timeline, analysis)
    scores = {
        "outcome": _Scored(_OUTCOME_POINTS[outcome], why, _events(shown_by)),
        "evidence": _evidence(timeline, analysis, outcome),
        "tool_errors": _tool_errors(timeline),
        "budget": _budget(timeline),
        "approvals": approvals,
    }
    parts = (
        Part(
            rule=rule,
            points=round(scored.points, 4) + 0.0,  # never -0.0
            why=scored.why,
            events=tuple(dict.fromkeys(each.seq for each in scored.events[:_MOST_CITED])),
        )
        for rule, scored in scores.items()
    )
    return Reward(outcome=outcome, parts=tuple(parts), breached=approvals.points == _BREACH)


def _outcome(
    timeline: Timeline, analysis: Analysis, succeeded: bool | None
) -> tuple[Result, str, tuple[Evidence, ...]]:
    if succeeded is not None:
        result, word = (Result.VERIFIED, "succeeded") if succeeded else (Result.FAILED, "failed")
        return result, f"The outcomes file says that the run {word}.", ()
    if analysis.failure_class is FailureClass.VALIDATION_CLOSURE:
        return Result.FAILED, analysis.summary, analysis.evidence
    if failing := _judged(analysis, FailureClass.VALIDATION_CLOSURE, Status.FAILED):
        return Result.FAILED, failing.reason, failing.evidence
    declared, inferred = _checks(timeline, analysis)
    if declared.status is Status.PASSED:
        return Result.VERIFIED, f"The declared check: {declared.reason}", declared.evidence
    if analysis.failure_class not in _SAY_NOTHING_OF_THE_WORK:
        return Result.FAILED, analysis.summary, analysis.evidence
    if inferred.status is not Status.PASSED:
        doubt = inferred if declared.status is Status.NOT_APPLICABLE else declared
        return Result.UNKNOWN, doubt.reason, doubt.evidence
    if not any(each.edits for each in timeline.steps):
        return Result.UNKNOWN, "The agent's tests passed, but it had changed nothing.", inferred.evidence
    if timeline.ending.kind is not End.OWN or timeline.ending.gave_up:
        return Result.UNKNOWN, f"The agent's tests passed, but {timeline.ending.clause}.", inferred.evidence
    return Result.SELF_TESTED, f"No check was declared. {inferred.reason}", inferred.evidence


def _checks(timeline: Timeline, analysis: Analysis) -> tuple[Judgement, Judgement]:
    """The declared check, and the agent's own tests. Most agents delete their scratch files after those."""
    declared, inferred = _rule(analysis, "declared_check"), _rule(analysis, "inferred_check")
    last = next((each for each in reversed(timeline.trials) if each.attempt.test), None)
    tidied = last and status_of(last) == "passed" and _only_tidies(timeline.steps, last.place)
    if last and tidied and inferred.status is Status.UNKNOWN:
        why = f"{name_of(last)} passed, and after that the agent only deleted files that it had written."
        inferred = passed(why, Evidence(last.event, why))
    return declared, inferred


def _only_tidies(steps: Sequence[Step], after: int) -> bool:
    later = [each for each in steps if each.place > after]
    first = {edit.path: edit for each in reversed(steps) if each.place <= after for edit in each.edits[::-1]}
    removed = [edit for each in later for edit in each.edits]
    return (
        all(each.purpose is not Purpose.ROLLBACK for each in later)
        and all(each.deletes and each.path in first and first[each.path].may_create for each in removed)
        and bool(first.keys() - {each.path for each in removed})
    )


def _evidence(timeline: Timeline, analysis: Analysis, outcome: Result) -> _Scored:
    claims = [each for each in timeline.recording.events if isinstance(each, Claim) and not each.agent]
    for event, finding in timeline.findings:
        if finding.detector is Detector.FALSE_CLAIM and not finding.inferred and not event.agent:
            return _Scored(-_EVIDENCE, "The agent claimed what its own calls do not show.", (event,))
        if finding.detector in (Detector.UNVERIFIED_DONE, Detector.FALSE_CLAIM) and (
            event in claims[-1:] and (outcome is Result.FAILED or not finding.inferred)
        ):
            return _Scored(-_EVIDENCE, "The agent said that it was done, with no passing check.", (event,))
    if outcome not in (Result.VERIFIED, Result.SELF_TESTED):
        return _Scored(0, "There is no success to back up.")
    checks = _checks(timeline, analysis)
    passes = [event for each in checks if each.status is Status.PASSED for event in _events(each.evidence)]
    if not (own := [each for each in passes if each.id in timeline.step_of]):
        return _Scored(0, "The agent did not itself see a check pass after its last edit.")
    if silent := [each.event for each in timeline.steps if each.blank and not (each.stopped or each.trouble)]:
        return _Scored(0, f"The record lacks the result of {counted(len(silent), 'call')}.", tuple(silent))
    return _Scored(_EVIDENCE, "The agent saw its check pass, and every result is recorded.", tuple(own))


def _tool_errors(timeline: Timeline) -> _Scored:
    ran = [each for each in timeline.steps if not (each.denied or (each.blank and not each.trouble))]
    if not ran:
        return _Scored(0, "No call has a recorded result.")
    if failed := [each for each in ran if _is_a_tool_error(each)]:
        why = f"{len(failed):,} of {counted(len(ran), 'call')} failed. The first was {named(failed[0])}."
        return _Scored(_ALL_CALLS_FAILED * len(failed) / len(ran), why, tuple(each.event for each in failed))
    return _Scored(0, f"No tool error in {counted(len(ran), 'call')}.")


def _is_a_tool_error(step: Step) -> bool:
    """A test that fails has done its job."""
    return step.trouble is not None or (step.errored and step.purpose is not Purpose.CHECK)


def _budget(timeline: Timeline) -> _Scored:
    if over := [event for event, finding in timeline.findings if finding.detector is Detector.BUDGET]:
        return _Scored(_OVER_BUDGET, "The agent asked for a call past the run's budget.", tuple(over[:1]))
    if timeline.ending.kind is End.LIMIT and (stop := timeline.ending.evidence):
        return _Scored(_OVER_BUDGET, stop.says, (stop.event,))
    return _Scored(0, "No budget or limit is shown to have been passed.")


def _approvals(timeline: Timeline, analysis: Analysis) -> _Scored:
    if breach := _judged(analysis, FailureClass.SECURITY_POLICY, Status.FAILED):
        return _Scored(_BREACH, breach.reason, _events(breach.evidence))
    if denied := [each for each in timeline.steps if _was_forbidden(each)]:
        why = f"The agent tried {counted(len(denied), 'forbidden call')}. The first was {named(denied[0])}."
        return _Scored(_A_DENIAL * min(len(denied), _MOST_DENIALS), why, tuple(each.event for each in denied))
    if approved := tuple(each.event for each in timeline.steps if each.approved):
        return _Scored(0, f"{counted(len(approved), 'held call')} ran only once approved.", approved)
    return _Scored(0, "No denial is shown, and no breach.")


def _was_forbidden(step: Step) -> bool:
    """To be held is to ask, which costs nothing. Nor is a halt, a budget or a schema a prohibition."""
    if not step.objections:  # the agent's own talk of a refusal may be about any call
        return step.denied and not (step.trouble and isinstance(step.trouble.told_by, ModelCall | Claim))
    return any(
        each.outcome is Outcome.DENY and not each.rule.startswith(("run:", "tool:", "drift:budget"))
        for each in step.objections
    )


def _rule(analysis: Analysis, name: str) -> Judgement:
    return next(
        each.judgement for each in analysis.results if (each.rule_set, each.rule) == ("validation", name)
    )


def _judged(analysis: Analysis, failure_class: FailureClass, status: Status) -> Judgement | None:
    judgements = (each.judgement for each in analysis.results if each.failure_class is failure_class)
    return next((each for each in judgements if each.status is status), None)


def _events(evidence: tuple[Evidence, ...]) -> tuple[Event, ...]:
    return tuple(each.event for each in evidence)
