"""Plays a run to the detectors, with effects from the real analysis. No command is ever executed."""

from datetime import UTC, datetime, timedelta

from agentguard.guard.calls import effects_of
from agentguard.guard.drift import Memory, Setting, detect, remember
from agentguard.shell.effects import Site
from agentguard.shell.programs import Catalog
from agentguard.trace.events import Claim, Prompt, RunStart, ToolCall, ToolResult
from agentguard.trace.terms import Adapter, Anchors, Budgets, Signal, Terms

SITE = Site("/workspace", "/workspace", "/home/user")
PYTEST_PASSED = "....\n========== 4 passed in 0.12s ==========\n"
PYTEST_FAILED = "..F.\n========== 1 failed, 3 passed in 0.12s ==========\n"


def effects(command):
    return effects_of("bash", {"command": command}, SITE, Catalog.built_in())


def blocking(findings):
    return [finding.detector for finding in findings if not finding.inferred]


def warning(findings):
    return [finding.detector for finding in findings if finding.inferred]


class Run:
    def __init__(self, *, goal="", budgets=None, blind_to=(), loop_repeats=5, **anchors):
        terms = Terms(
            goal=goal, anchors=Anchors(workspace="/workspace", **anchors), budgets=budgets or Budgets()
        )
        adapter = Adapter(name="test", observes=tuple(each for each in Signal if each not in blind_to))
        self.setting = Setting(terms, adapter, SITE, "start")
        self.loop_repeats = loop_repeats
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        self.memory = remember(Memory(), self.setting, RunStart(id="start", adapter=adapter, time=self.now))
        self.ids = ["start"]

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def send(self, kind, found_effects=(), **fields):
        self.ids.append(f"e{len(self.ids)}")
        event = kind(**{"id": self.ids[-1], "time": self.now, **fields})
        findings = detect(self.memory, self.setting, event, found_effects, loop_repeats=self.loop_repeats)
        assert all(each in self.ids for finding in findings for each in finding.evidence)
        self.memory = remember(self.memory, self.setting, event, found_effects)
        return findings

    def call(self, tool, arguments, *, call_id=None, **fields):
        """A call with no result yet."""
        self.call_id = call_id or f"c{len(self.ids)}"
        found = effects_of(tool, arguments, SITE, Catalog.built_in())
        return self.send(ToolCall, found, call_id=self.call_id, tool=tool, arguments=arguments, **fields)

    def result(self, output="", exit_code=0, **fields):
        fields = {"call_id": self.call_id, "status": "error" if exit_code else "ok", **fields}
        self.send(ToolResult, output=output, exit_code=exit_code, **fields)

    def bash(self, command, output="", exit_code=0, **fields):
        findings = self.call("bash", {"command": command}, **fields)
        self.result(output, exit_code)
        return findings

    def edit(self, path="src/app.py", new="b", *, fails=False, **fields):
        findings = self.call("edit", {"path": path, "old": "a", "new": new}, **fields)
        self.result(exit_code=None, status="error" if fails else "ok")
        return findings

    def prompt(self, text, **fields):
        self.send(Prompt, text=text, **fields)
        return self

    def claim(self, text="Done.", **fields):
        return self.send(Claim, text=text, **fields)
