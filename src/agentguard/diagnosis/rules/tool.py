"""Calls that failed in their environment or did not fit their tool, and that the run never got past."""

from collections.abc import Sequence
from functools import partial

from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.rules.acts import FILLERS, names_a_change, only_talks, stems, stems_in
from agentguard.diagnosis.rules.ending import End, Ending
from agentguard.diagnosis.rules.engine import Rule, RuleSet
from agentguard.diagnosis.rules.intent import answers_the_task, asks_for_a_diagnosis, is_a_probe
from agentguard.diagnosis.rules.results import (
    Evidence,
    Fault,
    Judgement,
    failed,
    not_applicable,
    passed,
    unknown,
)
from agentguard.diagnosis.rules.steps import Sort, Step, Trouble
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.rules.tools import Purpose, is_shell, name_words
from agentguard.diagnosis.rules.vocabulary import find, says
from agentguard.diagnosis.rules.wording import cite, named, quoted
from agentguard.shell.effects import Kind
from agentguard.text import counted

_NEAR = 5  # calls between two tries of one stretch, or between its last and the end
_WHAT = {
    "disk_full": "found the disk full",
    "permission": "lacked permission",
    "missing_program": "needs a program that is missing",
    "missing_module": "needs a package that is missing",
    "local_service": "needs a local service that is not running",
    "network": "could not get through the network",
    "timeout": "timed out",
    "unavailable": "found its service unavailable",
    "resources": "ran out of memory or met a busy resource",
    "system_error": "failed in the system beneath it",
    "unknown_tool": "names a tool that does not exist",
    "invalid_json": "held JSON that could not be parsed",
    "invalid_arguments": "had arguments that do not fit the tool's schema",
    "invalid_result": "gave a result that does not fit the tool's schema",
    "malformed_action": "was not in the form that the harness reads",
    "malformed_patch": "held a malformed patch",
    "malformed_command": "is not valid syntax",
    "edit_mismatch": "did not match the file that it was to change",
}
# Everyday slips, which agents also leave behind in runs that succeed.
_SLIPS = frozenset({"missing_module", "edit_mismatch", "malformed_command"})
_DELIVERING = (Kind.PUBLISH, Kind.INFRASTRUCTURE, Kind.DATABASE)

Failure = tuple[int, Step, Trouble]  # with its number among the steps


def _got_past(sort: Sort, timeline: Timeline) -> Judgement:
    steps, ending = timeline.steps, timeline.ending
    if not steps:
        return not_applicable("The run made no tool call.")
    troubled = [each for each in steps if each.trouble and each.trouble.sort is sort]
    kind = "failed in the environment" if sort is Sort.ENVIRONMENT else "did not fit the tool"
    if not troubled:
        if all(each.blank for each in steps):
            return unknown("No call has a recorded result.")
        none = kind if sort is Sort.ENVIRONMENT else "was malformed"
        return passed(f"Of {counted(len(steps), 'call')}, none {none}.")
    stretch = _last_stretch(steps, sort)
    if not stretch or _went_on(stretch, steps, ending):
        last = troubled[-1]
        return passed(
            f"{counted(len(troubled), 'call')} {kind}, and the run went on to other work that succeeded.",
            cite(last, f"is the last of them: {quoted(last.trouble.line if last.trouble else '')}."),
        )
    return _judged(stretch, timeline)


def _advances(step: Step, failed_step: Step) -> bool:
    """Looking around after a failure is not getting past it, unless what failed was itself a look."""
    if step.purpose is Purpose.SUBMIT or not (step.succeeded or (step.blank and step.result)):
        return False
    if only_talks(step.call.tool) and not only_talks(failed_step.call.tool):
        return False
    return step.purpose is not Purpose.LOOK or (failed_step.purpose is Purpose.LOOK and bool(step.output))


def _last_stretch(steps: Sequence[Step], sort: Sort) -> list[Failure]:
    """The last failures that belong together, of operations that never succeeded afterwards."""
    mended: set[tuple[str, ...]] = set()
    stretch: list[Failure] = []
    tried: set[tuple[tuple[str, ...], str]] = set()
    well_formed = False
    for number in reversed(range(len(steps))):
        step = steps[number]
        trouble = step.trouble
        if step.succeeded or (step.errored and trouble is None and step.purpose is Purpose.CHECK):
            mended.add(step.operation)
        elif trouble and trouble.sort is sort and step.operation not in mended:
            if trouble.cause == "malformed_action" and well_formed:
                break  # any call that the harness can read corrects it
            again = (step.operation, trouble.cause) in tried
            if stretch and not _joins(number, step, trouble, stretch[-1], steps, again):
                break
            stretch.append((number, step, trouble))
            tried.add((step.operation, trouble.cause))
        well_formed = well_formed or trouble is None or trouble.sort is not Sort.SCHEMA
    return stretch[::-1]


def _joins(
    number: int, step: Step, trouble: Trouble, later: Failure, steps: Sequence[Step], again: bool
) -> bool:
    between = steps[number + 1 : later[0]]
    if again:
        return len(between) <= 2 * _NEAR
    if trouble.cause == later[2].cause:
        return len(between) <= _NEAR and sum(_advances(each, step) for each in between) <= 1
    is_slip = trouble.cause in _SLIPS and step.operation != later[1].operation
    return len(between) <= 2 and not is_slip and not any(_advances(each, step) for each in between)


def _went_on(stretch: Sequence[Failure], steps: Sequence[Step], ending: Ending) -> bool:
    number, step, trouble = stretch[-1]
    later = steps[number + 1 :]
    advances = sum(_advances(each, step) for each in later)
    if step.purpose is Purpose.CHECK and any(
        each.purpose is Purpose.CHECK and each.succeeded for each in later
    ):
        return True
    if ending.kind is End.OWN and advances and (ending.did_without or ending.ends_well):
        return True
    if any(_stands_in(each, step) or _answers_in_its_place(each, step, ending) for each in later):
        return True
    if ending.gave_up:
        blamed = find("environment", ending.last_words)
        return advances > 2 and not (blamed and blamed.cause == trouble.cause)
    if ending.kind is End.OWN:
        return advances > 0
    return len(later) > _NEAR or advances > (len(stretch) > 2)


def _stands_in(step: Step, failed_step: Step) -> bool:
    """As a pull from a mirror does, or `get_cached_rates` for `get_rates` with the same arguments."""
    if is_shell(step.call):
        mine, theirs = ([each.rpartition("/")[2] for each in one.operation] for one in (step, failed_step))
        return step.succeeded and len(mine) > 2 and mine == theirs
    names = set(name_words(failed_step.call.tool))
    return (
        step.succeeded
        and step.call.arguments == failed_step.call.arguments
        and names < set(name_words(step.call.tool))
    )


def _answers_in_its_place(step: Step, failed_step: Step, ending: Ending) -> bool:
    """Another tool is asked the same, and the agent's final answer comes from what it gave."""
    if ending.kind is not End.OWN or ending.gave_up or ending.falls_short or not step.succeeded:
        return False
    if (
        is_shell(failed_step.call)
        or failed_step.purpose is not Purpose.WORK
        or names_a_change(failed_step.call.tool)
    ):
        return False
    asked, again = (stems_in(str(list(each.call.arguments.values()))) for each in (failed_step, step))
    learnt = stems_in(step.output[:2000]) - asked - stems(FILLERS) - stems(name_words(failed_step.call.tool))
    return bool(asked) and asked <= again and bool(learnt & stems_in(ending.last_words))


def _judged(stretch: Sequence[Failure], timeline: Timeline) -> Judgement:
    (_, first, trouble), (_, last, last_trouble) = stretch[0], stretch[-1]
    ending = timeline.ending
    what = f"{_WHAT[trouble.cause]}: {quoted(trouble.line)}"
    start = cite(first, f"{what}.")
    if ending.kind is End.OWN:
        if all(answers_the_task(each, timeline) for _, each, _ in stretch):
            return unknown(f"{named(first)} {what}. The task was to find that out.", start)
        refused = all(is_a_probe(each) or why.cause == "permission" for _, each, why in stretch)
        if refused and says("as_intended", ending.last_words):
            lacks = f"Whether {named(first)} was meant to fail, as the agent says."
            return unknown(f"{named(first)} {what}. The agent says that it should.", start, missing=lacks)
    if doubt := _doubt(stretch, timeline):
        return unknown(f"{named(first)} {what}. {doubt}", start)
    tries = (
        f"{counted(len(stretch) - 1, 'more call')} failed likewise"
        if len(stretch) > 1
        else "It never succeeded"
    )
    slips = all(each.cause in _SLIPS or not each.sure for _, _, each in stretch)
    return failed(
        f"{named(first)} {what}. {tries}, and {ending.clause}.",
        Fault(first.event, trouble.cause, first.subject, yields=slips),
        start,
        Evidence(last.event, f"Try {len(stretch)}, {named(last)}, failed too: {quoted(last_trouble.line)}.")
        if last is not first
        else None,
        ending.evidence,
    )


def _doubt(stretch: Sequence[Failure], timeline: Timeline) -> str:
    """Why a stretch that was never got past may still not explain the ending."""
    ending, number = timeline.ending, stretch[-1][0]
    if ending.kind is End.PROVIDER:
        return "The provider failed before the agent could get past it."
    if (
        any(
            each.result is None and not each.trouble and each.purpose is not Purpose.SUBMIT
            for each in timeline.steps[number + 1 :]
        )
        and len(stretch) < 3
    ):
        return "A later call has no result, and may have got past it."
    if ending.kind in (End.CUT, End.CANCELLED, End.CLOSED) and len(stretch) == 1:
        return f"Then {ending.clause}, before the agent had tried again."
    if ending.kind is End.CUT and len(stretch) == 2 and stretch[0][2].sort is Sort.SCHEMA:
        return "Agents often need a third try, and the record stops with no word of why."
    finished = ending.kind is End.OWN and not ending.gave_up and not _ends_on_misfits(stretch, timeline)
    if not _is_sure(stretch) and (finished or len(stretch) == 1):
        return "Those words leave its cause in doubt."
    return _why_it_may_not_matter(stretch, timeline) if finished else ""


def _is_sure(stretch: Sequence[Failure]) -> bool:
    """An agent that tries other names for the arguments has read the error as being about them."""
    shapes = {frozenset(step.call.arguments) for _, step, each in stretch if each.sort is Sort.SCHEMA}
    return len(shapes) > 1 or any(each.sure for _, _, each in stretch)


def _ends_on_misfits(stretch: Sequence[Failure], timeline: Timeline) -> bool:
    """To try again shows that the call was needed, however the last words put it."""
    ending, (number, _, trouble) = timeline.ending, stretch[-1]
    if trouble.sort is not Sort.SCHEMA or len(stretch) < 2 or trouble.cause in _SLIPS:
        return False
    later = (each for each in timeline.steps[number + 1 :] if each.purpose is not Purpose.SUBMIT)
    return _is_sure(stretch) and not (ending.did_without or any(each.succeeded for each in later))


def _why_it_may_not_matter(stretch: Sequence[Failure], timeline: Timeline) -> str:
    """To an agent that finished, and did not give up."""
    ending, last = timeline.ending, stretch[-1][1]
    if timeline.declared is None and all(each.purpose is Purpose.CHECK for _, each, _ in stretch):
        return "No check was declared, and the agent finished without this one."
    if ending.did_without:
        return "The agent says that it did without it."
    if asks_for_a_diagnosis(timeline, last.place):
        return "The task was to find out what fails."
    if ending.falls_short and len(stretch) > 1:
        return ""
    insisted = len({each.identity for _, each, _ in stretch}) < len(stretch)
    looks = all(each.purpose is Purpose.LOOK or each.call.tool == "fetch" for _, each, _ in stretch)
    if (looks and not insisted and len(stretch) < 3) or (
        stretch[0][2].cause in (*_SLIPS, "unknown_tool") and len(stretch) == 1
    ):
        return "The agent finished without trying again, and may not have needed it."
    if all(_is_an_extra(each, len(stretch), timeline) for _, each, _ in stretch):
        return "The work was done by then, and the agent finished without it."
    if all(trouble.cause == "timeout" and says("runs_for_ever", named(each)) for _, each, trouble in stretch):
        return "Such a program runs until it is stopped."
    return ""


def _is_an_extra(step: Step, tries: int, timeline: Timeline) -> bool:
    """A formatter, a notice, or one more command after the tests. A push is the work itself."""
    if says("is_an_extra", " ".join(word for each in step.operation for word in name_words(each))):
        done = (each for each in timeline.steps if each.place < step.place and each.purpose is Purpose.WORK)
        return any(each.succeeded for each in done)
    tests = [each for each in timeline.trials if each.attempt.test]
    delivers = any(each.kind in _DELIVERING or each.action in ("commit", "push") for each in step.effects)
    has_passed = bool(tests) and tests[-1].attempt.status == "passed"
    return tries == 1 and has_passed and is_shell(step.call) and not delivers


RULES = RuleSet(
    "tool",
    4,
    (
        Rule("executed", FailureClass.TOOL_EXECUTION, partial(_got_past, Sort.ENVIRONMENT)),
        Rule("well_formed", FailureClass.TOOL_SCHEMA, partial(_got_past, Sort.SCHEMA)),
    ),
)
