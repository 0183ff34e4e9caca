"""Runs the detectors that an event calls for."""

from agentguard.guard.drift.budgets import find_overspending
from agentguard.guard.drift.completion import judge_claim
from agentguard.guard.drift.constraints import find_broken
from agentguard.guard.drift.edits import unforeseen
from agentguard.guard.drift.loops import find_loop
from agentguard.guard.drift.memory import Memory, Setting
from agentguard.guard.drift.scope import find_out_of_scope
from agentguard.shell.effects import Effect
from agentguard.trace.events import Claim, Event, FileChange, Finding, ToolCall


def detect(
    memory: Memory, setting: Setting, event: Event, effects: tuple[Effect, ...] = (), *, loop_repeats: int = 5
) -> tuple[Finding, ...]:
    """Judges an event against the memory of all that came before it."""
    match event:
        case ToolCall():
            return (
                *find_broken(memory, setting, event.id, effects),
                *find_out_of_scope(setting, event.id, effects),
                *find_loop(memory, setting, event, loop_repeats),
                *find_overspending(memory, setting, event),
            )
        case FileChange():
            effects = unforeseen(memory, event, setting.site)
            return (
                *find_broken(memory, setting, event.id, effects),
                *find_out_of_scope(setting, event.id, effects),
            )
        case Claim():
            return tuple(judge_claim(memory, setting, event))
    return ()
