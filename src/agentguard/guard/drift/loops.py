"""The same call, or a short cycle of calls, that keeps giving the same results."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from agentguard.guard.drift.commands import fingerprint
from agentguard.guard.drift.memory import Memory, Setting, Step
from agentguard.guard.sealing import shows_marks
from agentguard.shell.effects import Effect, Tag
from agentguard.trace.events import Detector, Finding, ToolCall, ToolResult

LONGEST_CYCLE = 5
_MOST_STEPS = 64  # holds the longest cycle at the most repeats that a policy can ask for
_DESCRIPTIVE = frozenset({"explanation", "justification", "reason", "thought"})
_DESCRIPTIVE_OF_A_COMMAND = _DESCRIPTIVE | {
    "description",
    "timeout",
}  # to another tool, these can be the point
_WAITING_TOOL = re.compile(r"wait|poll|sleep|status|(?:bash|task|shell)_?output|write_stdin", re.IGNORECASE)
_ENCODE = json.JSONEncoder(sort_keys=True, check_circular=False).encode

# A match starts only at the first digit of a number and never backtracks, so the scan is linear.
_VOLATILE_NUMBER = re.compile(
    r"""[0-9](?<![0-9]{2})[0-9]*+
    (?: x[0-9a-fA-F]{6,16}                                           # an address
      | (?:-\d\d-\d\d[T ]\d\d)?:\d\d:\d\d(?:[.,]\d{1,9})?            # a time of day
      | (?:m\ ?\d{1,2})?(?:\.\d{1,9})?\ ?(?:[mnµu]?s|secs?|seconds?)\b  # a duration
    )""",
    re.VERBOSE,
)
_TEMPORARY_NAME = re.compile(r"/(?:tmp[\w.]{6,12}|pytest-\d{1,9}|go-build\d{1,12})")


def identity_of(call: ToolCall, setting: Setting) -> str:
    aside = _DESCRIPTIVE_OF_A_COMMAND if "command" in call.arguments else _DESCRIPTIVE
    arguments = {name: value for name, value in call.arguments.items() if name not in aside}
    # For a tool that takes nothing else, such as a note to self, the words are the call.
    words = _ENCODE(arguments or call.arguments)
    unseen = call.digest if shows_marks(words) else ""  # they may differ in that part
    return fingerprint(f"{call.tool}\0{call.cwd or setting.site.cwd}\0{words}{unseen}")


def waits(call: ToolCall, effects: tuple[Effect, ...]) -> bool:
    return any(Tag.WAIT in effect.tags for effect in effects) or bool(_WAITING_TOOL.search(call.tool))


def with_call(
    steps: tuple[Step, ...], setting: Setting, call: ToolCall, effects: tuple[Effect, ...], *, edits: bool
) -> tuple[Step, ...]:
    step = Step(call.id, call.call_id, call.agent, identity_of(call, setting), waits(call, effects), edits)
    return (*steps[1 - _MOST_STEPS :], step)


def gist_of(result: ToolResult) -> str:
    """Equal for two results that say the same."""
    output = _TEMPORARY_NAME.sub("", _VOLATILE_NUMBER.sub("", result.output))
    return fingerprint(f"{result.status}\0{result.exit_code}\0{output}")


def with_result(steps: tuple[Step, ...], result: ToolResult) -> tuple[Step, ...]:
    for place in reversed(range(len(steps))):
        step = steps[place]
        if step.call_id == result.call_id:
            seen = gist_of(result)
            done = Step(step.event_id, step.call_id, step.agent, step.identity, step.waits, step.edits, seen)
            return (*steps[:place], done, *steps[place + 1 :])
    return steps


def find_loop(memory: Memory, setting: Setting, call: ToolCall, repeats: int) -> Iterator[Finding]:
    recent = list(islice(_own_steps(memory, call.agent), LONGEST_CYCLE + 1))
    if repeats > 2 and len({step.identity for step in recent}) == len(recent):
        return  # no call has come round yet
    identity = identity_of(call, setting)
    for length, step in enumerate(recent[:LONGEST_CYCLE], 1):
        if step.waits:
            return
        if step.identity == identity and (rounds := _rounds(memory, call.agent, length, repeats - 1)):
            what = "this same call" if length == 1 else f"this same cycle of {length} calls"
            outcome = ", with the same result" if all(each.result for each in rounds) else ""
            yield Finding(
                detector=Detector.LOOP,
                message=f"You have already made {what} {repeats - 1} times in a row{outcome}. "
                "Try another approach, or say what blocks you. If you are waiting, sleep between tries.",
                evidence=(*(each.event_id for each in reversed(rounds)), call.id),
            )
            return


def _own_steps(memory: Memory, agent: str) -> Iterator[Step]:
    """Newest first, back to the last edit by another agent: after that, trying again makes sense."""
    for step in reversed(memory.steps):
        if step.agent == agent:
            yield step
        elif step.edits:
            return


def _rounds(memory: Memory, agent: str, length: int, count: int) -> list[Step]:
    """The last `count` rounds of `length` steps, if they are all alike. A missing result is like any."""
    steps: list[Step] = []
    results: dict[int, str] = {}
    for place, step in zip(range(length * count), _own_steps(memory, agent), strict=False):
        steps.append(step)
        if step.identity != steps[place % length].identity:
            return []
        if step.result and results.setdefault(place % length, step.result) != step.result:
            return []
    return steps if len(steps) == length * count else []
