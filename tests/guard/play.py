"""Plays a run through the pure decision function, with a clock of its own."""

import textwrap
from datetime import UTC, datetime, timedelta

from agentguard.guard.decide import decide
from agentguard.guard.policy import Policy
from agentguard.guard.sealing import Sealer
from agentguard.guard.state import RunState, advance
from agentguard.resources.manifests import read_manifests
from agentguard.trace.events import RunStart, ToolCall, ToolResult, Verdict
from agentguard.trace.terms import Adapter, Lever, Mode, Signal, Terms

HOLD_DEPLOYS = """
rules:
- {name: ask-first, when: 'effect.program == "deploy"', decision: hold, reason: Deploys need a person.}
"""


def manifest(spec, name="team"):
    return f"kind: AgentPolicy\nmetadata: {{name: {name}}}\nspec:\n" + textwrap.indent(
        textwrap.dedent(spec), "  "
    )


def resource(spec, name="team"):
    return read_manifests(manifest(spec, name).encode(), source="policy.yaml")[0].resource


def policy_of(*specs):
    return Policy.of(resource(spec, name) for name, spec in zip(["team", "other"], specs, strict=False))


class Play:
    def __init__(
        self, *specs, mode=Mode.ENFORCE, controls=tuple(Lever), labels=None, dirty_files=(), **terms
    ):
        self.policy = policy_of(*specs)
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        start = RunStart(
            time=self.now,
            terms=Terms(**terms).settled(folder="/workspace", mode=mode),
            adapter=Adapter(name="test", observes=tuple(Signal), controls=controls),
            labels=labels or {},
            home="/home/user",
            dirty_files=dirty_files,
        )
        self.state = RunState.opened("run_test", start)
        self.records = [start]

    def send(self, event):
        step = decide(self.policy, self.state, event.model_copy(update={"time": self.now}), Sealer(b"key"))
        self.state = step.state
        self.records += step.records
        return step.decision

    def bash(self, command, *, exit_code=0, output="", **fields):
        call = ToolCall(tool="bash", arguments={"command": command}, **fields)
        decision = self.send(call)
        if decision.allowed:
            status = "error" if exit_code else "ok"
            self.send(ToolResult(call_id=call.call_id, status=status, exit_code=exit_code, output=output))
        return decision

    def record(self, event):
        event = event.model_copy(update={"time": self.now})
        self.state = advance(self.state, event)
        self.records.append(event)

    def answer(self, held, *, approved=True, **fields):
        request = held.request
        named = {"request_id": request.id, "digest": request.digest, **fields}
        self.record(Verdict(approved=approved, by="oncall", expires=self.now + timedelta(hours=1), **named))

    def wait(self, **span):
        self.now += timedelta(**span)
