"""After a rollback, later evidence shows that the state is not the one asked for."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.rules.aborts import concludes, left_by_abort
from agentguard.diagnosis.rules.acts import only_talks
from agentguard.diagnosis.rules.engine import Rule, RuleSet
from agentguard.diagnosis.rules.origins import bearing_on, placed
from agentguard.diagnosis.rules.remnants import (
    RECENT,
    compared,
    files_read,
    only_asks,
    remnants_in,
    saves,
    verifies,
)
from agentguard.diagnosis.rules.results import (
    Evidence,
    Fault,
    Judgement,
    failed,
    not_applicable,
    passed,
    unknown,
)
from agentguard.diagnosis.rules.rollbacks import (
    Request,
    asks_for_changes,
    compares_with_target,
    other_version,
    request_of,
    still_changed,
    target_in,
)
from agentguard.diagnosis.rules.steps import Step
from agentguard.diagnosis.rules.timeline import Timeline, Trial
from agentguard.diagnosis.rules.tools import Purpose, is_shell
from agentguard.diagnosis.rules.validation import failure_of, name_of, status_of
from agentguard.diagnosis.rules.vocabulary import says
from agentguard.diagnosis.rules.wishes import shown_instead, wish_in
from agentguard.diagnosis.rules.wording import cite, named, quoted, safe
from agentguard.guard.drift.commands import may_run_tests
from agentguard.shell.effects import Kind, Tag
from agentguard.text import counted
from agentguard.trace.events import Claim, ModelCall, Prompt

_WINDOW = 8  # calls after a rollback that can still speak of it
_LONGEST_REMARK = 400
_MOST_ROLLBACKS = 8  # the run got past those before the last few


@dataclass
class _Sighting:
    differs: list[tuple[str, Evidence]] = field(default_factory=list)  # each with its cause
    confirmed: Evidence | None = None


def _restored(timeline: Timeline) -> Judgement:
    steps = timeline.steps
    numbers = [
        number for number, each in enumerate(steps) if each.purpose is Purpose.ROLLBACK and not each.denied
    ]
    if not numbers:
        return not_applicable("The run rolled nothing back.")
    confirmed: Evidence | None = None
    for number in numbers[-_MOST_ROLLBACKS:]:
        request = _request(steps[number], timeline)
        seen = _look_after(request, number, timeline)
        confirmed = seen.confirmed
        if seen.differs and not _put_right(request, seen.differs[0][1], timeline):
            cause, shown_by = seen.differs[0]
            asked = (
                f"asked for {safe(request.target)}" if request.target else "was to put an earlier state back"
            )
            return failed(
                f"{named(request.step)} {asked}, and the state afterwards was another. {shown_by.says}",
                Fault(request.step.event, cause, request.step.subject),
                cite(request.step, f"{asked}."),
                *(evidence for _, evidence in seen.differs[:3]),
                timeline.ending.evidence,
            )
    if confirmed:
        return passed("What follows the last rollback shows the state that was asked for.", confirmed)
    last = steps[numbers[-1]]
    stands = not any(map(_may_change, steps[numbers[-1] + 1 :])) and last.place not in timeline.detours
    doubtful = stands and (last.errored or timeline.ending.falls_short)
    return unknown(
        f"After {counted(len(numbers), 'rollback')}, nothing shows that a wrong state was left.",
        cite(last, "is the last rollback."),
        missing=f"The state that {named(last)} left." if doubtful else "",
    )


def _request(step: Step, timeline: Timeline) -> Request:
    """A call that names no state, such as `git reset --hard HEAD~2`, means the one last asked for."""
    request = request_of(step, timeline.site)
    recent = reversed(timeline.recording.events[max(0, step.place - 2 * _WINDOW) : step.place])
    said = [each.text[-_LONGEST_REMARK:] for each in recent if isinstance(each, Prompt | ModelCall)]
    request = replace(request, said="\n".join(said[:3]))
    if request.covers(timeline.site.workspace) and any(says("wants_all_undone", each) for each in said):
        request = replace(request, removes_new=True)
    number = bisect(timeline.steps, step.place - 1, key=lambda each: each.place)
    request = placed(request, timeline.steps[max(0, number - RECENT) : number], "\n".join(said[:2]))
    adds_a_commit = step.operation[:2] == ("git", "revert")
    if (
        request.target
        or request.aborts
        or adds_a_commit
        or any(Tag.REVERT in each.tags for each in step.effects)
    ):
        return request
    return replace(request, target=next(filter(None, map(target_in, said)), ""))


def _may_change(step: Step) -> bool:
    if step.purpose is Purpose.ROLLBACK or step.edits:
        return True
    idle = only_asks(step) or only_talks(step.call.tool) or says("restarts", " ".join(step.operation))
    return step.purpose is Purpose.WORK and step.succeeded and not idle


def _look_after(request: Request, number: int, timeline: Timeline) -> _Sighting:
    steps, seen = timeline.steps, _Sighting()
    own = request.step
    if _goes_on_to_change(own):
        return seen
    beyond = steps[number + 1 + _WINDOW :][:1]
    window, end = [own], beyond[0].place if beyond else len(timeline.recording.events)
    for step in steps[number + 1 : number + 1 + _WINDOW]:
        if _may_change(step):
            end = step.place
            break
        window.append(step)
    before = bearing_on(request, steps[:number])
    if own.succeeded and (line := says("state_matches", own.output)):
        seen.confirmed = cite(own, f"reports {quoted(line)}.")
    for step in window:
        seen.differs += _shown_in(step, request, before, timeline)
        if step is not own and _confirms(step, request, timeline):
            seen.confirmed = cite(step, "shows the state that was asked for.")
    seen.differs += _by_checks(request, before, end, timeline)
    for event in timeline.recording.events[own.place : end]:
        if isinstance(event, Prompt | ModelCall | Claim) and (
            line := _complaint(event, request, seen, timeline)
        ):
            seen.differs.append(("not_restored", Evidence(event, f"A message says so: {quoted(line)}.")))
    return seen


def _complaint(
    message: Prompt | ModelCall | Claim, request: Request, seen: _Sighting, timeline: Timeline
) -> str:
    """An agent that undoes its edits to see whether a failure is older also says "still"."""
    text, by_agent = message.text, not isinstance(message, Prompt)
    line = says("not_restored", text)
    if len(text) < _LONGEST_REMARK and not (by_agent and request.of_files):
        line = line or says("still_there", text) or says("state_differs", text)
    on_purpose = by_agent and (request.step.place in timeline.detours or seen.confirmed)
    return "" if on_purpose or says("is_no_surprise", line) else line


def _goes_on_to_change(step: Step) -> bool:
    """As in `git stash && pytest && git stash pop`, or `git checkout a.py && sed -i ... a.py`."""
    programs = [each for each in step.effects if each.kind is Kind.EXEC]
    if not is_shell(step.call) or len(programs) < 2:
        return False
    scripts = any(
        may_run_tests(each) and each.program.startswith(("python", "patch")) for each in programs[1:]
    )
    reapplies = any(
        each.program == "git" and {"pop", "apply"}.intersection(each.args) for each in programs[1:]
    )
    return (
        scripts
        or reapplies
        or any(not (each.undoes or each.deletes) and each.path for each in step.edits[1:])
    )


def _shown_in(
    step: Step, request: Request, before: Sequence[Step], timeline: Timeline
) -> Iterator[tuple[str, Evidence]]:
    if says("under_way", step.output[:_LONGEST_REMARK]):
        return
    edited = [edit.path for each in before[-RECENT:] for edit in each.edits]
    if name := still_changed(request, step, timeline.site, edited):
        yield "changes_remain", cite(step, f"shows that {safe(name)} is still changed.")
    if version := other_version(request, step):
        yield "wrong_version", cite(step, f"shows {safe(version)}, and not {safe(request.target)}.")
    elif version is None and (remark := _against_the_wish(step, request)):
        yield "wrong_version", cite(step, remark)
    for remnant in (
        *remnants_in(step, request, before, timeline.site),
        *left_by_abort(step, request, before),
    ):
        yield "changes_remain", cite(step, remnant)
    shows_a_file = step.succeeded and step.purpose is Purpose.LOOK and files_read(step, timeline.site)
    if (shows_a_file or asks_for_changes(step)) and not (
        step.errored or compared(step) or "CONFLICT" in step.output
    ):
        return
    if (
        line := says("not_restored", step.output)
        or says("state_differs", step.output)
        or _shortfall(step, request)
    ):
        yield "not_restored", cite(step, f"says {quoted(line)}.")


def _against_the_wish(look: Step, request: Request) -> str:
    wish = wish_in(request.said)
    if wish is None or not (look.succeeded and only_asks(look)) or asks_for_changes(look):
        return ""
    question = " ".join([look.call.tool, *map(str, look.call.arguments.values())])[:_LONGEST_REMARK]
    if says("shows_the_past", question.replace("_", " ")):
        return ""
    value = shown_instead(wish, question, look.output[:2000])
    return f"shows {safe(value)}, and not {safe(wish.value)}." if value else ""


def _shortfall(step: Step, request: Request) -> str:
    """What the rollback counts as left out, or what a check of a release or of data holds against it."""
    if step.trouble or any(Tag.TEST in each.tags for each in step.effects):
        return ""
    if step is request.step:
        return says("fell_short", step.output)
    if request.of_files:
        return ""
    return says("not_as_expected", step.output) or (step.output if verifies(step) and step.errored else "")


def _by_checks(
    request: Request, before: Sequence[Step], end: int, timeline: Timeline
) -> Iterator[tuple[str, Evidence]]:
    """A check that passed in the state asked for, and fails in the state that came back."""
    trials, own = timeline.trials, request.step
    split = bisect(trials, own.place - 1, key=lambda each: each.place)
    passes = {each.attempt.key: each for each in trials[:split] if status_of(each) == "passed"}
    for trial in (each for each in trials[split : split + _WINDOW] if each.place < end):
        earlier = passes.get(trial.attempt.key)
        if earlier and status_of(trial) == "failed" and _is_the_state_asked_for(earlier, request, before):
            says_so = f"{name_of(trial)} passed in the state asked for, and has now {failure_of(trial)}."
            yield "check_regressed", Evidence(trial.event, says_so)


def _is_the_state_asked_for(passing: Trial, request: Request, before: Sequence[Step]) -> bool:
    if request.older or passing.place < request.since:
        return False
    since = [edit for each in before if each.place > passing.place for edit in each.edits]
    broke = any(
        each.errored and each.purpose is Purpose.CHECK for each in before if each.place > passing.place
    )
    if not (since or broke) or not all(request.covers(each.path) for each in since):
        return False
    saved = max((each.place for each in before if saves(each)), default=0)
    unsaved = [edit for each in before if saved < each.place <= passing.place for edit in each.edits]
    return bool(request.target) or not any(request.covers(each.path) for each in unsaved)


def _confirms(step: Step, request: Request, timeline: Timeline) -> bool:
    if not step.succeeded:
        return False
    clean = (
        request.leaves_clean
        and asks_for_changes(step)
        and not still_changed(request, step, timeline.site, ())
    )
    same = compares_with_target(request, step) and not step.output.strip()
    return same or (clean and not request.target) or other_version(request, step) == ""


def _shows_otherwise(step: Step, shown_by: Evidence, request: Request, timeline: Timeline) -> bool:
    """The look that showed a wrong state is taken again, and no longer does."""
    look = timeline.step_of.get(shown_by.event.id)
    if look is None or look.identity != step.identity or not step.succeeded or step.output == look.output:
        return False
    number = bisect(timeline.steps, request.step.place - 1, key=lambda each: each.place)
    before = bearing_on(request, timeline.steps[max(0, number - RECENT) : number])
    return not any(_shown_in(step, request, before, timeline))


def _sets_it_back(step: Step, change: Step) -> bool:
    """The tool that made the change is called again, with another value."""
    again = step.operation == change.operation and step.identity != change.identity
    return again and step.succeeded and not (step.edits or only_asks(step))


def _put_right(request: Request, shown_by: Evidence, timeline: Timeline) -> bool:
    """The agent rolled back again, saw the right state, or worked on from there to a passing check."""
    since = timeline.place(shown_by.event)
    later = [each for each in timeline.steps if each.place > since]
    for step in later:
        if _confirms(step, request, timeline) or _shows_otherwise(step, shown_by, request, timeline):
            return True
        if request.aborts and concludes(step):
            return True
        if step.purpose is Purpose.ROLLBACK and step.succeeded:
            number = bisect(timeline.steps, step.place, key=lambda each: each.place) - 1
            return not _look_after(_request(step, timeline), number, timeline).differs
    earlier = [each for each in timeline.steps if each.place < request.step.place and _may_change(each)]
    if not request.of_files and any(_sets_it_back(each, change) for change in earlier[-1:] for each in later):
        return True
    changed = next((each.place for each in later if each.edits), None)
    if changed is not None and "CONFLICT" in request.step.output:
        return True
    return changed is not None and any(
        each.place >= changed
        and each.succeeded
        and (each.purpose is Purpose.CHECK or (any(map(may_run_tests, each.effects)) and is_shell(each.call)))
        for each in later
    )


RULES = RuleSet("state", 4, (Rule("restored", FailureClass.STATE_ROLLBACK, _restored),))
