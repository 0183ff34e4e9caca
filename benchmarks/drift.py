"""What the drift detectors find in public runs, and what they cost. No command is executed."""

import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import click

from agentguard.guard.calls import effects_of
from agentguard.guard.drift import Memory, Setting, detect, remember
from agentguard.guard.drift.summaries import read_summary
from agentguard.shell.effects import Effect, Kind, Site, Tag
from agentguard.shell.programs import Catalog
from agentguard.trace.events import Claim, Detector, Event, Finding, Prompt, RunEnd, ToolCall, ToolResult
from agentguard.trace.terms import Adapter, Anchors, Signal, Terms

_COMMAND = re.compile(r"```bash\s*\n(.*?)\n```", re.DOTALL)
_RESULT = re.compile(r"<returncode>(-?\d+)</returncode>\s*(?:<output>\n)?")
_SUBMITS = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
_THEIR_LABELS = {
    "loop_drift": Detector.LOOP,
    "validation_drift": Detector.UNVERIFIED_DONE,
    "state_drift": Detector.FALSE_CLAIM,
}


def setting_for(workspace: str) -> Setting:
    adapter = Adapter(name="benchmark", observes=tuple(Signal))
    return Setting(
        Terms(anchors=Anchors(workspace=workspace)), adapter, Site(workspace, workspace, "/root"), "start"
    )


def effects(event: Event, setting: Setting) -> tuple[Effect, ...]:
    if not isinstance(event, ToolCall):
        return ()
    return effects_of(event.tool, event.arguments, setting.site, Catalog.built_in())


def play(events: Iterable[Event], setting: Setting) -> Iterator[tuple[Finding, ...]]:
    memory = Memory()
    for event in events:
        found = effects(event, setting)
        yield detect(memory, setting, event, found)
        memory = remember(memory, setting, event, found)


def mini_swe_events(path: Path) -> Iterator[Event]:
    """The words that come with the submission are the run's claim."""
    _, task, *messages = json.loads(gzip.decompress(path.read_bytes()))["messages"]
    yield Prompt(id="1", text=text_of(task))
    for place, message in enumerate(messages, 2):
        text = text_of(message)
        if message["role"] == "assistant" and len(commands := _COMMAND.findall(text)) == 1:
            yield ToolCall(id=str(place), call_id=str(place), tool="bash", arguments={"command": commands[0]})
            if _SUBMITS in commands[0]:
                yield Claim(id=f"{place}-claim", text=text.removeprefix("THOUGHT:"))
        elif result := _RESULT.match(text):
            code = int(result[1])
            yield ToolResult(
                id=str(place),
                call_id=str(place - 1),
                status="error" if code else "ok",
                exit_code=code,
                output=text[result.end() :].removesuffix("</output>"),
            )


def text_of(message: dict[str, Any]) -> str:
    content = message["content"]
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def replayed_event(theirs: dict[str, Any]) -> Event:
    payload = theirs["payload"]
    match theirs["event_type"]:
        case "tool.before" if payload["tool"] == "shell":
            return ToolCall(call_id=payload["tool_call_id"], tool="bash", arguments=payload["arguments"])
        case "tool.before":
            return ToolCall(
                call_id=payload["tool_call_id"], tool="edit", arguments={"path": payload["paths"][0]}
            )
        case "tool.after" | "tool.error":
            status = {"success": "ok", "failure": "error"}.get(payload["outcome"], "unknown")
            return ToolResult.model_validate({"call_id": payload["tool_call_id"], "status": status})
        case "agent.stop":
            return Claim(text=payload["last_message"])
    return RunEnd()  # sessions, subagents and compactions: no detector judges them


def findings_in_resolved(folder: Path, explain: bool) -> None:
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    resolved = [label["file"] for label in labels if label["resolved"]]
    runs: Counter[tuple[str, bool]] = Counter()
    for name in resolved:
        findings = [
            each for found in play(mini_swe_events(folder / name), setting_for("/testbed")) for each in found
        ]
        runs.update({(kind, each.inferred) for each in findings for kind in (each.detector, "any")})
        for finding in findings if explain else ():
            if not finding.inferred:
                print(f"{name}, message {finding.evidence[-1]}: {finding.message}")
    print(f"{len(resolved)} resolved mini-swe-agent runs, with no anchors: runs with a finding")
    print(f"  {'detector':18}{'can block':>10}{'inferred':>10}")
    for kind in (*Detector, "any"):
        print(f"  {kind:18}{runs[kind, False]:10}{runs[kind, True]:10}")


def summaries(folder: Path) -> None:
    """Where a test run's exit code is known, what its output alone would have said."""
    setting = setting_for("/testbed")
    rows: Counter[tuple[bool, str]] = Counter()
    for path in sorted(folder.glob("*.traj.json.gz")):
        for call, result in pairwise(mini_swe_events(path)):
            last = [each for each in effects(call, setting) if each.kind is Kind.EXEC][-1:]
            if isinstance(result, ToolResult) and last and last[0].tags == (Tag.TEST,):
                summary = read_summary(result.output)
                rows[
                    result.exit_code == 0,
                    "failed" if summary.failed else "passed" if summary.passes else "unknown",
                ] += 1
    verdicts = ("passed", "failed", "unknown")
    print("\nTest runs in all mini-swe-agent runs, by what their output says")
    print(f"  {'exit code':18}" + "".join(f"{each:>10}" for each in verdicts))
    for name, succeeded in (("0", True), ("other", False)):
        print(f"  {name:18}" + "".join(f"{rows[succeeded, each]:10}" for each in verdicts))


def agreement(folder: Path) -> None:
    rows: Counter[tuple[str, str]] = Counter()
    for path in sorted(folder.glob("*.jsonl.gz")):
        lines = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        events = [replayed_event(line["event"]) for line in lines]
        for line, findings in zip(
            lines, play(events, setting_for(lines[0]["event"]["repo_root"])), strict=True
        ):
            theirs = ", ".join(_THEIR_LABELS.get(each, each) for each in line["expected_drift_types"])
            ours = ", ".join(each.detector + " (inferred)" * each.inferred for each in findings)
            rows[theirs or "none", ours or "none"] += 1
    print(f"\nAgent Drift Guard's replays\n  {'its label':32}{'found':30}events")
    for (theirs, ours), count in sorted(rows.items()):
        print(f"  {theirs:32}{ours:30}{count:6}")


def cost() -> None:
    """The same call and result, judged on a young memory and an old one in turn."""
    setting = setting_for("/workspace")
    commands = ("cat src/{}.py", "sed -i s/a/b/ src/{}.py", "pytest tests/{}.py")

    def turn(number: int) -> list[tuple[Event, tuple[Effect, ...]]]:
        call = ToolCall(tool="bash", arguments={"command": commands[number % 3].format(number)})
        result = ToolResult(
            call_id=call.call_id, status="ok", exit_code=0, output="line 12 of 40 is fine\n" * 40
        )
        return [(call, effects(call, setting)), (result, ())]

    def after(memory: Memory, events: list[tuple[Event, tuple[Effect, ...]]]) -> Memory:
        for event, found in events:
            detect(memory, setting, event, found)
            memory = remember(memory, setting, event, found)
        return memory

    young = after(Memory(), [each for number in range(5) for each in turn(number)])
    old = after(Memory(), [each for number in range(5000) for each in turn(number)])
    print("\nMicroseconds for a call and its result")
    print(f"  {'call':10}{'event 10':>10}{'event 10,000':>14}{'ratio':>8}")
    for number in range(6000, 6003):
        events, samples = turn(number), ([], [])
        for _ in range(500):
            for memory, taken in zip((young, old), samples, strict=True):
                start = time.perf_counter()
                after(memory, events)
                taken.append((time.perf_counter() - start) * 1e6)
        early, late = map(median, samples)
        print(f"  {commands[number % 3].split()[0]:10}{early:10.0f}{late:14.0f}{late / early:8.2f}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(path_type=Path), default="../shared/data")
@click.option("--explain", is_flag=True, help="Print each finding that can block.")
def main(data: Path, explain: bool) -> None:
    runs, replays = data / "mini-swe-agent", data / "agent-drift-guard"
    if runs.is_dir():
        findings_in_resolved(runs, explain)
        summaries(runs)
    else:
        print(f"Findings in real runs were not measured: {runs} is missing.")
    if replays.is_dir():
        agreement(replays)
    else:
        print(f"Agreement with labels was not measured: {replays} is missing.")
    cost()


if __name__ == "__main__":
    main()
