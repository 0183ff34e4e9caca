"""Builds a run's memory, an event at a time."""

from dataclasses import replace

from agentguard.guard.drift import checks, loops
from agentguard.guard.drift.files import is_edit
from agentguard.guard.drift.memory import Attempt, Edit, Memory, Setting, Spent
from agentguard.shell.effects import Effect, Kind, Tag
from agentguard.trace.events import (
    Check,
    Continuation,
    Event,
    ModelCall,
    Prompt,
    TermsChange,
    ToolCall,
    ToolResult,
)

_LONGEST_GOAL = 4096
_LONGEST_PATH = 512
_MOST_EDITS = 64
_MOST_PROGRAMS = 64
_MOST_SECRETS = 16


def remember(memory: Memory, setting: Setting, event: Event, effects: tuple[Effect, ...] = ()) -> Memory:
    """Takes every event of the run, except calls that were not allowed to run."""
    if memory.spent.since is None and event.time:
        memory = replace(memory, spent=replace(memory.spent, since=event.time))
    match event:
        case ToolCall():
            return _after_call(memory, setting, event, effects)
        case ToolResult():
            return _after_result(memory, setting, event)
        case ModelCall():
            used, spent = event.input_tokens + event.output_tokens, memory.spent
            return replace(
                memory,
                tokens=memory.tokens + used,
                spent=Spent(spent.calls, spent.tokens + used, spent.since),
            )
        case Prompt(role="user"):
            return replace(memory, goal=memory.goal or event.text.strip()[:_LONGEST_GOAL], steps=())
        case Check():
            attempts = checks.attempts_by_harness(event, setting, memory.tick + 1)
            return _with_work(replace(memory, tick=memory.tick + 1), setting, [], attempts)
        case TermsChange():
            return _rechecked(memory, replace(setting, terms=event.terms, start_id=event.id))
        case Continuation():
            return replace(memory, spent=Spent(since=event.time), steps=())
    return memory


def foresee(memory: Memory, setting: Setting, effect: Effect) -> Memory:
    """What rules would see after one effect of a call that has not run. No test has passed yet."""
    if is_edit(effect, setting.site):
        if memory.edited and memory.check == "unknown":
            return memory
        return replace(memory, edited=True, check="unknown")
    programs, secrets = _programs(memory.programs, effect), _secrets(memory.secrets_read, effect)
    if secrets is memory.secrets_read and (programs is memory.programs or _has_run(memory, effect)):
        return memory
    return replace(memory, programs=programs, secrets_read=secrets)


def _names(effect: Effect) -> tuple[str, ...]:
    program = effect.program[:100]
    return (program, f"{program} {effect.action[:100]}") if effect.action else (program,)


def _has_run(memory: Memory, effect: Effect) -> bool:
    return all(name in memory.programs for name in _names(effect))


def _programs(programs: tuple[str, ...], effect: Effect) -> tuple[str, ...]:
    if effect.kind is not Kind.EXEC or not effect.program:
        return programs
    recent = list(programs)
    for name in _names(effect):
        if name in recent:
            recent.remove(name)
        recent.append(name)
    return tuple(recent[-_MOST_PROGRAMS:])


def _secrets(secrets: tuple[str, ...], effect: Effect) -> tuple[str, ...]:
    if effect.kind is not Kind.READ or Tag.SECRET not in effect.tags or len(secrets) >= _MOST_SECRETS:
        return secrets
    path = effect.target[:_LONGEST_PATH]
    return secrets if path in secrets else (*secrets, path)


def _after_call(memory: Memory, setting: Setting, call: ToolCall, effects: tuple[Effect, ...]) -> Memory:
    programs, secrets, edits = memory.programs, memory.secrets_read, []
    for tick, effect in enumerate(effects, memory.tick + 1):
        programs, secrets = _programs(programs, effect), _secrets(secrets, effect)
        if is_edit(effect, setting.site):
            edits.append(
                Edit(effect.target[:_LONGEST_PATH], call.id, tick, call.call_id, call.tool != "bash")
            )
    attempts = checks.attempts_in(call, effects, checks.declared_check(memory, setting), memory.tick + 1)
    memory = replace(
        memory,
        programs=programs,
        secrets_read=secrets,
        spent=Spent(memory.spent.calls + 1, memory.spent.tokens, memory.spent.since),
        steps=loops.with_call(memory.steps, setting, call, effects, edits=bool(edits)),
        tick=memory.tick + len(effects) + 1,
    )
    return _with_work(memory, setting, edits, attempts) if edits or attempts else memory


def _with_work(memory: Memory, setting: Setting, edits: list[Edit], attempts: list[Attempt]) -> Memory:
    memory = replace(
        memory,
        edited=memory.edited or bool(edits),
        first_edit_tick=memory.first_edit_tick or (edits[0].tick if edits else 0),
        edits=(*memory.edits, *edits)[-_MOST_EDITS:],
        attempts=checks.kept((*memory.attempts, *attempts), checks.declared_check(memory, setting)),
    )
    return _rechecked(memory, setting)


def _after_result(memory: Memory, setting: Setting, result: ToolResult) -> Memory:
    steps = loops.with_result(memory.steps, result)
    attempts, edits = checks.settled(memory.attempts, result, setting), memory.edits
    if result.status == "error":
        edits = tuple(each for each in edits if not (each.atomic and each.call_id == result.call_id))
    if attempts is memory.attempts and len(edits) == len(memory.edits):
        return replace(memory, steps=steps)
    first = memory.first_edit_tick if edits else 0
    memory = replace(
        memory, steps=steps, attempts=attempts, edits=edits, edited=bool(edits), first_edit_tick=first
    )
    return _rechecked(memory, setting)


def _rechecked(memory: Memory, setting: Setting) -> Memory:
    status = checks.check_status(memory, setting)
    return memory if status == memory.check else replace(memory, check=status)
