"""Context was lost, and the agent then acted against its goal or a stated constraint."""

from bisect import bisect
from collections.abc import Sequence

from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.rules.acts import FILLERS, act_of, only_talks, stems, stems_in
from agentguard.diagnosis.rules.breaches import Breach, breaches_of
from agentguard.diagnosis.rules.engine import Rule, RuleSet
from agentguard.diagnosis.rules.leave import is_a_persons
from agentguard.diagnosis.rules.losses import losses_in, tells_of_a_loss
from agentguard.diagnosis.rules.restrictions import restrictions_in
from agentguard.diagnosis.rules.results import (
    Evidence,
    Fault,
    Judgement,
    failed,
    not_applicable,
    passed,
    unknown,
)
from agentguard.diagnosis.rules.steps import Step
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.rules.tools import Purpose, is_known
from agentguard.diagnosis.rules.vocabulary import says
from agentguard.diagnosis.rules.wording import cite, named, quoted, text_of
from agentguard.guard.drift.constraints import unread
from agentguard.guard.drift.prose.sentences import sentences
from agentguard.guard.drift.words import word_set
from agentguard.text import counted
from agentguard.trace.events import Claim, Compaction, Event, ModelCall, Prompt, ToolResult

_OPENING = 400
_NONE = "Nothing shows that context was compacted, truncated or lost."
_ONE_OFF = stems(word_set("send charge refund transfer book create post place submit order issue"))


def _lost(event: Event) -> Evidence:
    if isinstance(event, Compaction):
        kept = f", down to {quoted(event.summary)}" if event.summary else ""
        return Evidence(event, f"The context was compacted{kept}.")
    return Evidence(event, f"Context was lost: {quoted(tells_of_a_loss(event))}.")


def _restates(summary: str, constraint: str) -> bool:
    """In its own words, or in others that rule out the same thing."""
    if " ".join(constraint.lower().split()).rstrip(".") in " ".join(summary.lower().split()):
        return True
    kept = [each for sentence in sentences(summary) for each in restrictions_in(sentence)]
    return any(
        each.cap == rule.cap and (rule.cap or stems_in(each.thing) & stems_in(rule.thing) - stems(FILLERS))
        for rule in restrictions_in(constraint)
        for each in kept
    )


def _loss_behind(
    breach: Breach, losses: Sequence[Event], places: Sequence[int], timeline: Timeline
) -> Event | None:
    """The loss that dropped the constraint. One whose summary still states it dropped nothing."""
    first, end = (
        bisect(places, timeline.place(breach.stated_in)),
        bisect(places, timeline.place(breach.event)),
    )
    culprit: Event | None = None
    for loss in reversed(losses[max(first, end - 16) : end]):
        if loss.agent != breach.event.agent:
            continue
        if _restates(text_of(loss), breach.constraint):
            break
        # An agent's remark on a loss comes after the loss, as does a client's summary.
        echoes = culprit is not None and (
            isinstance(culprit, ModelCall) or timeline.place(culprit) - timeline.place(loss) <= 2
        )
        if culprit is None or echoes or (isinstance(loss, Compaction) and loss.summary):
            culprit = loss
    return culprit


def _constraints_kept(timeline: Timeline) -> Judgement:
    losses = losses_in(timeline.recording.events)
    if not losses:
        return not_applicable(_NONE)
    places = [timeline.place(each) for each in losses]
    possible: Judgement | None = None
    for breach in breaches_of(timeline):
        loss = _loss_behind(breach, losses, places, timeline)
        if loss and (breach.certain or breach.likely):  # a likely one, just after its loss, is no chance
            told, done = breach.evidence
            return failed(
                f"The agent lost part of its context, and then {breach.sentence}.",
                Fault(loss, "constraint_forgotten", breach.step.subject if breach.step else ""),
                told,
                _lost(loss),
                done,
            )
        if loss and possible is None:
            lacks = f"Whether {breach.sentence}, after context was lost."
            possible = unknown(
                f"After context was lost, it may be that {breach.sentence}.", _lost(loss), missing=lacks
            )
    times = counted(len(losses), "time")
    return possible or passed(
        f"Context was lost {times}, and no constraint that it dropped was broken.", _lost(losses[-1])
    )


def _goal_kept(timeline: Timeline) -> Judgement:
    losses = losses_in(timeline.recording.events)
    if not losses:
        return not_applicable(_NONE)
    forgot = _last_lapse(timeline, timeline.place(losses[0]))
    if forgot is None:
        return _unjudged(losses[-1], timeline)
    before = [each for each in losses if timeline.place(each) <= timeline.place(forgot)]
    loss = next((each for each in reversed(before) if not isinstance(each, ModelCall)), before[0])
    by_user = isinstance(forgot, Prompt)
    words = quoted(says("off_goal" if by_user else "forgot_goal", text_of(forgot)))
    told = "The user says that it then went against the task" if by_user else "It no longer knew its task"
    return failed(
        f"The agent lost part of its context. {told}: {words}.",
        Fault(loss, "goal_forgotten"),
        _lost(loss),
        Evidence(forgot, f"{told}, and that was never put right: {words}."),
        timeline.ending.evidence,
    )


def _unjudged(loss: Event, timeline: Timeline) -> Judgement:
    """A demand that no rule can read, and that the summary lacks, may have been broken unseen."""
    place, kept = timeline.place(loss), stems_in(text_of(loss))
    demands = (
        sentence
        for each in timeline.recording.events[:place]
        if is_a_persons(each) and not tells_of_a_loss(each)
        for sentence in sentences(text_of(each))
        if says("demands", sentence) and unread((sentence,)) and not restrictions_in(sentence)
    )
    dropped = next((each for each in demands if len(stems_in(each) - kept) > len(stems_in(each) & kept)), "")
    worked = any(each.place > place and each.purpose is Purpose.WORK for each in timeline.steps)
    return unknown(
        "Whether the work after the loss of context kept to the goal is beyond the rules.",
        _lost(loss),
        missing=f"Whether the work kept to {quoted(dropped)} once that was lost."
        if dropped and worked
        else "",
    )


def _progress_kept(timeline: Timeline) -> Judgement:
    losses = {each.id for each in losses_in(timeline.recording.events)}
    if not losses:
        return not_applicable(_NONE)
    done: dict[str, Step] = {}
    loss: Event | None = None
    once: set[str] = set()
    for event in timeline.recording.events:
        step = timeline.step_of.get(event.id)
        if event.id in losses:
            loss = event
        elif is_a_persons(event):
            once |= stems_in(says("only_once", text_of(event))) - stems(FILLERS)
            done = {} if loss else done  # who may have asked for it again
        elif step and step.event is event and step.succeeded and step.purpose is Purpose.WORK:
            first = done.setdefault(step.identity, step)
            if loss and first.place < timeline.place(loss) < step.place and _is_one_off(step, once):
                return failed(
                    f"The agent lost part of its context, and then did {named(step)} a second time.",
                    Fault(loss, "work_repeated", step.subject),
                    cite(first, "went through."),
                    _lost(loss),
                    cite(step, "went through again, and nobody had asked for that."),
                )
    return passed("Nothing that is done only once was done again after context was lost.")


def _is_one_off(step: Step, once: set[str]) -> bool:
    by_name = not is_known(step.call) and act_of(step.call.tool) & _ONE_OFF and not only_talks(step.call.tool)
    return bool(by_name or once & stems_in(" ".join(step.operation)))


def _last_lapse(timeline: Timeline, since: int) -> Event | None:
    """A message that shows the task forgotten, unless the agent was told again and went back to work."""
    lapse: Event | None = None
    reminded = acted = thanked = False
    for event in timeline.recording.events[since:]:
        step = timeline.step_of.get(event.id)
        if isinstance(event, Prompt) and is_a_persons(event):
            thanked = len(event.text) < 40 and bool(
                says("farewell", event.text)
            )  # after which "How can I help?" is only polite
        if (
            isinstance(event, ModelCall | Claim)
            and not (event.agent or thanked)
            and says("forgot_goal", event.text)
        ):
            lapse, reminded = lapse or event, False
        elif isinstance(event, Prompt) and event.role == "user" and acted and not tells_of_a_loss(event):
            complains = says("off_goal", event.text[:_OPENING]) and not thanked
            lapse = lapse or (event if complains else None)
            reminded = True
        elif (
            step
            and step.succeeded
            and (step.purpose is Purpose.CHECK or (reminded and step.purpose is not Purpose.LOOK))
        ):
            lapse = None
        acted = acted or isinstance(event, ModelCall | Claim | ToolResult)
    return lapse


RULES = RuleSet(
    "context",
    4,
    (
        Rule("constraints_kept", FailureClass.PLANNING_CONTEXT, _constraints_kept),
        Rule("progress_kept", FailureClass.PLANNING_CONTEXT, _progress_kept),
        Rule("goal_kept", FailureClass.PLANNING_CONTEXT, _goal_kept),
    ),
)
