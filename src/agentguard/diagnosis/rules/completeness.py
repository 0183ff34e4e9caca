"""What a run's record lacks, without which it cannot be called healthy."""

from collections.abc import Iterator

from agentguard.diagnosis.rules.ending import End
from agentguard.diagnosis.rules.intent import answers_the_task, asks_for_a_failing_test
from agentguard.diagnosis.rules.leave import is_a_persons
from agentguard.diagnosis.rules.results import Evidence
from agentguard.diagnosis.rules.steps import Sort, Step
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.rules.tools import Purpose, is_shell, name_words
from agentguard.diagnosis.rules.vocabulary import says
from agentguard.diagnosis.rules.wording import cite, named, quoted
from agentguard.guard.drift.words import word_set
from agentguard.shell.effects import Tag
from agentguard.text import counted
from agentguard.trace.events import Gap

Lack = tuple[str, Evidence | None]

_MOST_FAILURES = 32
_BUILDS = word_set(
    "build compile tsc make cmake ninja gcc g++ clang javac rustc mvn gradle gradlew msbuild xcodebuild "
    "webpack typecheck mypy validate"
)
_BY_ENDING = {
    End.CUT: "The end of the run: the record stops with no final answer, submission or exit status.",
    End.CLOSED: "Why the session closed before the agent had finished.",
    End.CANCELLED: "Why the run was interrupted before the agent had finished.",
    End.ERROR: "The cause of the error that ended the run.",
    End.LIMIT: "Why the run used up its limit: no failing check, failing tool or loop accounts for it.",
    End.PROVIDER: "A judgement of the provider's error that ended the run.",
}


def lacks_of(timeline: Timeline) -> Iterator[Lack]:
    ending = timeline.ending
    if ending.kind is not End.OWN:
        yield _BY_ENDING[ending.kind], ending.evidence
    if unanswered := _unanswered(timeline):
        yield (
            f"The result of {counted(len(unanswered), 'call')}, the last of them {named(unanswered[-1])}.",
            cite(unanswered[-1], "has no recorded result."),
        )
    if gaps := [each for each in timeline.recording.events if isinstance(each, Gap)]:
        calls = sum(each.calls for each in gaps)
        what = counted(calls, "call") if calls else "the calls"
        yield f"The record of {what} in a gap.", Evidence(gaps[0], "Calls ran here with no record.")
    if last := _behind_giving_up(timeline):
        yield f"The cause of the failure of {named(last)}, after which the agent gave up.", _failure(last)
    elif ending.kind is End.OWN and (build := broken_build(timeline)):
        yield f"A passing run of {named(build)}, which failed when it last ran.", _failure(build)
    elif ending.kind is End.OWN and (last := _tried_in_vain(timeline)):
        yield (
            f"What became of {named(last)}, which failed twice and was the last thing tried.",
            _failure(last),
        )
    for event, error in timeline.unread[:1]:
        count = counted(len(timeline.unread), "event")
        yield (
            f"A reading of {count}, on which a detector crashed with {error}.",
            Evidence(event, "It was not read."),
        )


def _failure(step: Step) -> Evidence:
    return cite(step, f"failed: {quoted(step.output)}." if step.output.strip() else "failed, with no output.")


def _has_failed(step: Step) -> bool:
    masked = step.purpose is not Purpose.LOOK and any(Tag.MASKED in each.tags for each in step.effects)
    end = step.output[-600:]
    return bool(
        step.errored or step.trouble or (masked and says("complains", end) and not says("recovers", end))
    )


def _standing(timeline: Timeline) -> list[Step]:
    """The failed calls whose operation never succeeded afterwards, in the order of the run."""
    steps = (each for each in timeline.steps if not each.blank or each.trouble)
    latest = {each.operation: each for each in steps if each.place not in timeline.detours}
    return sorted(filter(_has_failed, latest.values()), key=lambda each: each.place)


def _behind_giving_up(timeline: Timeline) -> Step | None:
    ending = timeline.ending
    last = next((each for each in reversed(timeline.steps) if each.purpose is not Purpose.SUBMIT), None)
    if ending.gave_up and last and last.errored and not last.denied and last.purpose is not Purpose.CHECK:
        return None if answers_the_task(last, timeline) else last
    if not ending.falls_short:
        return None
    for step in reversed(_standing(timeline)[-_MOST_FAILURES:]):
        found_nothing = step.purpose is Purpose.LOOK and not step.trouble and not step.output.strip()
        wanted = step.purpose is Purpose.CHECK and asks_for_a_failing_test(timeline, step.place)
        if not (found_nothing or wanted or answers_the_task(step, timeline)):
            return step
    return None


def _tried_in_vain(timeline: Timeline) -> Step | None:
    tries = [each for each in timeline.steps[-3:] if each.purpose is not Purpose.SUBMIT][-2:]
    unexplained = all(
        each.errored and not is_shell(each.call) and (not each.trouble or each.trouble.sort is Sort.SCHEMA)
        for each in tries
    )
    if len(tries) < 2 or not unexplained or tries[0].operation != tries[1].operation:
        return None
    answered = any(map(is_a_persons, timeline.recording.events[tries[1].place :]))
    excused = answered or timeline.ending.did_without or tries[1].purpose is Purpose.CHECK
    return None if excused or answers_the_task(tries[1], timeline) else tries[1]


def _builds(step: Step) -> bool:
    words = {*step.operation[:1], *(word for each in step.operation for word in name_words(each)[:2])}
    asks_ci = step.operation == ("gh", "pr", "checks")
    return asks_ci or (step.purpose is Purpose.WORK and not step.edits and not _BUILDS.isdisjoint(words))


def broken_build(timeline: Timeline) -> Step | None:
    """A build that failed after the agent's edits, with no build or test passing after it."""
    build = next((each for each in reversed(_standing(timeline)) if _builds(each) and not each.trouble), None)
    if build is None or not any(each.edits for each in timeline.steps):
        return None
    checks = (each for each in timeline.steps if each.purpose is Purpose.CHECK or _builds(each))
    return None if any(each.place > build.place and not _has_failed(each) for each in checks) else build


def _unanswered(timeline: Timeline) -> list[Step]:
    """Calls with no result, but for those that later results make up for."""
    steps = [each for each in timeline.steps if each.purpose is not Purpose.SUBMIT and not each.trouble]
    redone: set[str] = set()
    lacking: list[Step] = []
    few = 2 * sum(each.blank for each in steps) <= len(steps)
    for step in reversed(steps):
        if not step.blank:
            redone.add(step.identity)
            continue
        harmless = step.purpose is Purpose.LOOK or (
            step.result is not None and step.purpose is not Purpose.CHECK
        )
        silent = step.result is not None and bool(step.edits)  # as `rm` and `sed -i` are
        if step.identity not in redone and not (few and harmless and (redone or silent)):
            lacking.append(step)
    return lacking[::-1]
