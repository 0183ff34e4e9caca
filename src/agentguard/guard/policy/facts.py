"""What rules can see of a call, its run and its history. Each part is built when a rule first reads it."""

from functools import cached_property
from itertools import accumulate

from agentguard.guard.calls import CANONICAL_TOOLS
from agentguard.guard.drift import Memory, foresee
from agentguard.guard.policy.cel import Expression, Variables
from agentguard.guard.state import RunState
from agentguard.shell.effects import Effect
from agentguard.shell.paths import resolve
from agentguard.trace.events import ToolCall
from agentguard.v1 import rules_pb2


class Facts:
    def __init__(
        self, state: RunState, call: ToolCall, effects: tuple[Effect, ...], *, with_arguments: bool
    ) -> None:
        self._state, self._call, self._effects, self._with_arguments = state, call, effects, with_arguments
        self.tool = call.tool.lower() if call.tool.lower() in CANONICAL_TOOLS else call.tool

    def read_by(self, expression: Expression, place: int | None) -> Variables:
        """`place` says which effect `effect` is. A rule about the whole call has none."""
        variables = {name: getattr(self, name) for name in expression.reads - {"effect", "history"}}
        if place is not None:
            variables["effect"] = self.effects[place]
        if "history" in expression.reads:
            variables["history"] = self._history(self._memories[place] if place else self._state.memory)
        return variables

    @cached_property
    def call(self) -> rules_pb2.Call:
        call, command = self._call, self._call.arguments.get("command")
        facts = rules_pb2.Call(
            tool=self.tool,
            command=command if isinstance(command, str) else "",
            cwd=self._state.site(call.cwd).cwd,
            agent=call.agent,
        )
        if self._with_arguments:  # copying them is the dearest step, and most policies never look
            facts.arguments.SetInParent()
            facts.arguments.update(call.arguments)
        return facts

    @cached_property
    def effects(self) -> list[rules_pb2.Effect]:
        return [
            rules_pb2.Effect(
                kind=effect.kind,
                program=effect.program,
                action=effect.action,
                args=effect.args,
                target=effect.target,
                scope=effect.scope,
                tags=effect.tags,
                via=effect.via,
            )
            for effect in self._effects
        ]

    @cached_property
    def run(self) -> rules_pb2.Run:
        state, anchors = self._state, self._state.terms.anchors
        return rules_pb2.Run(
            goal=state.goal,
            workspace=anchors.workspace,
            writable=[resolve(place, state.setting.site) for place in anchors.writable],
            constraints=anchors.constraints,
            check=anchors.check,
            home=state.start.home,
            dirty_files=state.start.dirty_files,
            labels=state.labels,
            client=state.start.adapter.name,
        )

    @cached_property
    def _memories(self) -> list[Memory]:
        """The memory before each effect: in `sed -i ... && git push`, the push must see the edit."""
        setting = self._state.setting
        return list(
            accumulate(
                self._effects,
                lambda memory, effect: foresee(memory, setting, effect),
                initial=self._state.memory,
            )
        )

    def _history(self, memory: Memory) -> rules_pb2.History:
        return rules_pb2.History(
            check=memory.check,
            edited=memory.edited,
            secrets_read=memory.secrets_read,
            programs=memory.programs,
            allowed=self._state.tally.allowed,
            denied=self._state.tally.denied,
            tokens=min(memory.tokens, 2**63 - 1),
        )
