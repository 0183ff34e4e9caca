"""What rules can see of a call, its run and its history."""

from agentguard.guard.drift import Memory
from agentguard.guard.state import RunState
from agentguard.shell.effects import Effect
from agentguard.trace.events import ToolCall
from agentguard.v1 import rules_pb2


def call_facts(call: ToolCall, cwd: str, *, with_arguments: bool) -> rules_pb2.Call:
    command = call.arguments.get("command")
    facts = rules_pb2.Call(
        tool=call.tool, command=command if isinstance(command, str) else "", cwd=cwd, agent=call.agent
    )
    if with_arguments:  # copying them is the dearest step, and most policies never look
        facts.arguments.SetInParent()
        facts.arguments.update(call.arguments)
    return facts


def effect_facts(effect: Effect) -> rules_pb2.Effect:
    return rules_pb2.Effect(
        kind=effect.kind,
        program=effect.program,
        action=effect.action,
        args=effect.args,
        target=effect.target,
        scope=effect.scope,
        tags=effect.tags,
        via=effect.via,
    )


def run_facts(state: RunState) -> rules_pb2.Run:
    anchors = state.terms.anchors
    return rules_pb2.Run(
        goal=state.goal,
        workspace=anchors.workspace,
        writable=anchors.writable,
        constraints=anchors.constraints,
        check=anchors.check,
        home=state.start.home,
        dirty_files=state.start.dirty_files,
        labels=state.labels,
    )


def history_facts(state: RunState, memory: Memory) -> rules_pb2.History:
    return rules_pb2.History(
        check=memory.check,
        edited=memory.edited,
        secrets_read=memory.secrets_read,
        programs=memory.programs,
        allowed=state.tally.allowed,
        denied=state.tally.denied,
        tokens=min(memory.tokens, 2**63 - 1),
    )
