"""Builds a run's memory, an event at a time."""

from collections.abc import Sequence
from dataclasses import replace

from agentguard.guard.drift import checks, constraints, edits, loops
from agentguard.guard.drift.commands import may_run_tests
from agentguard.guard.drift.files import is_edit
from agentguard.guard.drift.memory import Attempt, Edit, Memory, Setting, Spent, Stated
from agentguard.guard.drift.prose.checks import read_check
from agentguard.shell.effects import Effect, Kind, Tag
from agentguard.trace.events import (
    Check,
    Continuation,
    Event,
    FileChange,
    ModelCall,
    Prompt,
    Rollback,
    TermsChange,
    ToolCall,
    ToolResult,
)

_LONGEST_GOAL = 4096
_LONGEST_NAME = 100
_LONGEST_PATH = 512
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
            used = event.input_tokens + event.output_tokens
            spent = replace(memory.spent, tokens=memory.spent.tokens + used)
            return replace(memory, tokens=memory.tokens + used, spent=spent)
        case Prompt(role="user", agent=""):  # a subagent's prompt is the main agent's words
            return _after_prompt(memory, setting, event)
        case Check():
            return _after_work(memory, setting, attempts=checks.by_harness(event, setting, memory.tick + 1))
        case FileChange() if changed := edits.reported_edits(memory, event, setting.site):
            return _after_work(memory, setting, changed)
        case Rollback():
            undone = Edit(setting.site.workspace, event.id, memory.tick + 1, undoes=True)
            return _after_work(memory, setting, [undone])
        case TermsChange():
            return _rechecked(memory, replace(setting, terms=event.terms, start_id=event.id))
        case Continuation():
            return replace(memory, spent=Spent(since=event.time), steps=())
    return memory


def foresee(memory: Memory, setting: Setting, effect: Effect) -> Memory:
    """What rules would see after one effect of a call that has not run. Its tests have not passed yet."""
    if is_edit(effect, setting.site):
        if memory.edited and memory.check == "unknown":
            return memory
        return replace(memory, edited=True, check="unknown")
    if effect.kind is Kind.EXEC and not all(name in memory.programs for name in _names(effect)):
        return replace(memory, programs=_with_program(memory.programs, effect))
    secrets = _with_secret(memory.secrets_read, effect)
    return memory if secrets is memory.secrets_read else replace(memory, secrets_read=secrets)


def _names(effect: Effect) -> tuple[str, ...]:
    program = effect.program[:_LONGEST_NAME]
    if not program:
        return ()
    return (program, f"{program} {effect.action[:_LONGEST_NAME]}") if effect.action else (program,)


def _with_program(programs: tuple[str, ...], effect: Effect) -> tuple[str, ...]:
    recent = list(programs)
    for name in _names(effect):
        if name in recent:
            recent.remove(name)
        recent.append(name)
    return tuple(recent[-_MOST_PROGRAMS:])


def _with_secret(secrets: tuple[str, ...], effect: Effect) -> tuple[str, ...]:
    if effect.kind is not Kind.READ or Tag.SECRET not in effect.tags or len(secrets) >= _MOST_SECRETS:
        return secrets
    path = effect.target[:_LONGEST_PATH]
    return secrets if path in secrets else (*secrets, path)


def _after_prompt(memory: Memory, setting: Setting, prompt: Prompt) -> Memory:
    check = read_check(prompt.text)
    if check is not None:
        memory = replace(memory, stated_check=Stated(check, prompt.id) if check else None)
    memory = replace(
        memory,
        goal=memory.goal or prompt.text.strip()[:_LONGEST_GOAL],
        steps=(),  # a user may well ask for the same thing again
        prompt_tick=memory.tick,
        prohibitions=constraints.after_prompt(memory.prohibitions, prompt, setting.site),
    )
    return _rechecked(memory, setting)


def _after_call(memory: Memory, setting: Setting, call: ToolCall, effects: tuple[Effect, ...]) -> Memory:
    programs, secrets, opaque_tick = memory.programs, memory.secrets_read, memory.opaque_tick
    first_tick = memory.tick + 1
    for tick, effect in enumerate(effects, first_tick):
        secrets = _with_secret(secrets, effect)
        if effect.kind is Kind.EXEC:
            programs = _with_program(programs, effect)
        if may_run_tests(effect):
            opaque_tick = tick
    changed = edits.edits_in(call, effects, setting.site, first_tick)
    attempts = checks.attempts_in(call, effects, checks.declared_check(memory, setting), first_tick)
    memory = replace(
        memory,
        programs=programs,
        secrets_read=secrets,
        spent=Spent(memory.spent.calls + 1, memory.spent.tokens, memory.spent.since),
        steps=loops.with_call(memory.steps, setting, call, effects, edits=bool(changed)),
        tick=first_tick + len(effects),
        opaque_tick=opaque_tick,
    )
    return _after_work(memory, setting, changed, attempts) if changed or attempts else memory


def _after_work(
    memory: Memory, setting: Setting, changed: Sequence[Edit] = (), attempts: Sequence[Attempt] = ()
) -> Memory:
    memory = replace(
        memory,
        tick=memory.tick + 1,
        edited=memory.edited or bool(changed),
        first_edit_tick=memory.first_edit_tick or (changed[0].tick if changed else 0),
        edits=edits.with_edits(memory.edits, changed),
        attempts=checks.with_attempts(memory.attempts, attempts, checks.declared_check(memory, setting)),
    )
    return _rechecked(memory, setting)


def _after_result(memory: Memory, setting: Setting, result: ToolResult) -> Memory:
    steps = loops.with_result(memory.steps, result)
    attempts = checks.settled(memory.attempts, result, setting)
    left = edits.after_failure(memory.edits, result) if result.status == "error" else memory.edits
    if attempts is memory.attempts and left is memory.edits:
        return replace(memory, steps=steps)
    first = memory.first_edit_tick if left else 0
    memory = replace(
        memory, steps=steps, attempts=attempts, edits=left, edited=bool(left), first_edit_tick=first
    )
    return _rechecked(memory, setting)


def _rechecked(memory: Memory, setting: Setting) -> Memory:
    status = checks.check_status(memory, setting)
    return memory if status == memory.check else replace(memory, check=status)
