"""Every reader, with sound samples for it. To fuzz a new reader, add a row."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agentguard import wire
from agentguard.adapters.reading import read_path
from agentguard.diagnosis.cases.case import Act, State
from agentguard.evaluation.runner.profile_files import profile_text
from agentguard.sidecar import framing
from agentguard.sidecar.otlp import requests
from agentguard.snapshots import objects
from agentguard.trace.events import AgentEvent
from tests.adapters import test_codex as codex
from tests.adapters import test_gemini_cli as gemini
from tests.adapters.support import payload
from tests.casegraph.test_incident import REPORT
from tests.cases.support import blocked, case_of
from tests.evaluation.adjudication.support import PROFILE
from tests.fuzz import readers
from tests.reading import support as runs
from tests.reading import test_atif as atif
from tests.reading import test_spans as spans
from tests.reading.support import jsonl

ROOT = Path(__file__).parents[2]
CAPTURES = "tests/adapters/captures"


class Target(NamedTuple):
    read: Callable[[bytes], object]
    form: str
    """How it is mutated: json, yaml, shell, text or bytes."""
    samples: Callable[[], list]
    """Bytes, text, or a value for JSON."""

    def seeds(self):
        texts = (
            each if isinstance(each, str | bytes) else json.dumps(each) + "\n" for each in self.samples()
        )
        return [each.encode() if isinstance(each, str) else each for each in texts]


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def lines(*patterns):
    return [line for data in files(*patterns) for line in data.splitlines() if line.strip()]


def commands():
    return [line for line in lines("tests/builtin_policy/cases/*.txt") if not line.startswith((b"[", b"#"))]


def calls():
    arguments = {
        "bash": {"command": "git reset --hard", "workdir": "src"},
        "write": {"path": "~/.bashrc", "content": "é"},
        "read": {"path": "../.env"},
        "fetch": {"url": "https://user@example.com:8443/a?b=c"},
        "patch": {"patch": codex.PATCH},
    }
    return [{"tool": tool, "arguments": each, "cwd": "/workspace"} for tool, each in arguments.items()]


def trajectory():
    call = atif.step(
        "Look.", {"source_call_id": "c", "content": "a"}, calls=[("c", "bash", {"command": "ls"})]
    )
    metrics = {"prompt_tokens": 5, "completion_tokens": 2}
    last = atif.step("Done.", metrics=metrics, timestamp="2026-01-01T12:00:00Z")
    return atif.trajectory(atif.step("Mend it.", source="user"), call, last)


def traces():
    tool = spans.span(4, spans.execution(key="c1"), 1, error="It timed out")
    conventions = (spans.structured, spans.in_details, spans.in_events, spans.in_content_events)
    conventions += (spans.numbered, spans.as_values)
    told = [
        *map(spans.turns, spans.DIALECTS.values()),
        *(spans.turns(convention=each) for each in conventions),
    ]
    return [[spans.span(1, spans.AGENT, lasts=9), *each, tool] for each in told]


def events():
    return [
        event for path in ROOT.glob(f"{CAPTURES}/gemini-cli/*") for event in read_path(str(path))[0].events
    ]


def claude_code_sessions():
    hooks, logged = lines(f"{CAPTURES}/claude-code/hooks*"), lines(f"{CAPTURES}/claude-code/transcript.jsonl")
    answers = [line for line in logged if b'"usage"' in line]
    return [b"\n".join([answers[at % len(answers)], *hooks[at : at + 3]]) for at in range(0, len(hooks), 3)]


def codex_sessions():
    logged, patch = lines(f"{CAPTURES}/codex/*"), codex.call(codex.PATCH, tool="apply_patch")
    ran = [codex.call(), json.dumps(codex.exited(1)).encode(), codex.result("1 failed")]
    ended = payload("Stop", last_assistant_message="All tests pass.")
    rows = [[line, ended] for line in logged if len(line) < 1500]
    return [
        b"\n".join(each) for each in (ran, [payload("UserPromptSubmit", prompt="Go."), patch], *rows[::3])
    ]


def gemini_cli_sessions():
    response = {"llmContent": "Output: no\nExit Code: 2", "returnDisplay": "no", "error": {"message": "no"}}
    ran = [gemini.before(command="make", dir_path="a"), gemini.after(command="make", response=response)]
    wrote = [gemini.before("write_file", file_path="a", content="b"), gemini.stop("Done.")]
    rows = [[line, gemini.stop("Done.")] for line in lines(f"{CAPTURES}/gemini-cli/*") if b"tokens" in line]
    return [b"\n".join(each) for each in (ran, wrote, *rows[:3])]


def proxied():
    call = {"kind": "tool_call", "id": "1", "call_id": "c", "tool": "mcp__a__b", "arguments": {"path": "x"}}
    result = {"kind": "tool_result", "id": "2", "call_id": "c", "status": "ok", "output": "y"}
    return [jsonl({"session": "s", "cwd": "/w", "tools": ["b"], "event": each} for each in (call, result))]


def mcp_messages():
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "progressToken": 1}
    call = {"id": 1, "method": "tools/call", "params": {"name": "a", "arguments": {"b": "é"}, "_meta": meta}}
    others = [{"id": "a", "result": {"content": []}}, {"id": None, "error": {"code": 1, "message": ""}}]
    return [{"jsonrpc": "2.0", **each} for each in (call, *others)]


def handler(client, event):
    ours = {"type": "command", "command": f"agentguard-hook {client} --mode enforce --wait 30", "timeout": 60}
    theirs = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint é"}]}
    whole = {"model": "m", "disableAllHooks": False, "hooks": {event: [theirs, {"hooks": [ours]}]}}
    return [json.dumps(whole, indent=2, ensure_ascii=False) + "\n"]


def folder_object():
    entries = {"a é": objects.blob(b"a")[0], "link": objects.blob(b"a", kind=objects.Kind.LINK)[0]}
    return objects.folder(entries | {"b": objects.folder({})[0], ".git": objects.skipped(objects.Skip.GIT)})[
        1
    ]


def each_file_of(folder):
    return [{str(each.relative_to(folder)): each.read_text()} for each in sorted(folder.rglob("*.json*"))]


def confirmed_case():
    act = Act(by="Zoë", at=datetime(2026, 1, 1, tzinfo=UTC))
    return (
        case_of(blocked()).model_copy(update={"state": State.CONFIRMED, "confirmed": act}).model_dump_json()
    )


LABELS = [
    {"asset": "a.json", "verdict": "failed", "failure_class": "loop_progress", "root": 3, "window": [3, 5]},
    {
        "asset": "b.json",
        "verdict": "healthy",
        "recoverable": True,
        "hidden_checks": ["true"],
        "split": "test",
    },
]
LABELLED = {"family": "disk", "provenance": "real", "labeller": "Zoë"}
SHEET = """\
asset,verdict,failure_class,root,family,provenance,labeller,recoverable,hidden_checks
a.json,failed,loop_progress_failure,3,disk,real,Zoë,true,"[""true""]"
b.json,healthy,,,disk,injected,Zoë,false,test -f a
"""
MEMORIES = [
    {"source_id": "wiki-1", "kind": "semantic", "text": "Zoë owns it.", "created": "2026-01-31T14:00:00Z"},
    {"source_id": "wiki-2", "text": "Restart it.", "task": "runbook", "importance": 0.9, "origin": "person"},
]
OUTCOMES = [
    {"run": f"run_{'a' * 20}", "succeeded": True, "task": "Mend Zoë's"},
    {"run": f"run_{'b' * 20}", "resolved": False, "provenance": "real"},
]
PINS = {
    "format": "agentguard.pins.v1",
    "tools": {"a": {"description": "é", "inputSchema": {"type": "object"}}},
}
TOOLS = """\
version: agentguard.tools.v1
repositories:
  - {name: shop, namespaces: [payments], path: /mnt/shop}
servers:
  - name: tickets
    namespaces: [payments]
    url: https://tickets.example.com/mcp
    timeoutSeconds: 30
    headers:
      Authorization: {env: TICKETS_TOKEN, prefix: "Bearer "}
    tools:
      search: {effect: read}
"""
CODEX_CONFIG = """\
model = "é"

[features]
hooks = true

[projects."/w"]
trust_level = "trusted"

[hooks.state."a:pre_tool_use:0:0"]
trusted_hash = "sha256:0"
enabled = false
"""
RUNBOOK = f"""\
---
title: "Pool full"
tags: [db]
---
{REPORT}
See [Zoë's page](../db.md#pool), [[Pools]] and [this][r]. Set `password=hunter2hunter2`.

[r]: https://example.com/a
"""
DIFF = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@ def f\n one\n-two\n+2\n"
EXAMPLES = ("examples/*.yaml", "examples/mcp/[ap]*.yaml", "operator/examples/agent*.yaml")


def _runs(samples, form="json"):
    return Target(readers.run, form, samples)


def _session(client, samples):
    return Target(partial(readers.session, client), "json", samples)


def _settings(client, name, event):
    return Target(partial(readers.settings, client, name), "json", partial(handler, client, event))


def _document(suffix, text):
    return Target(partial(readers.document, suffix), "text", lambda: [text])


TARGETS = {
    "shell": Target(readers.shell, "shell", commands),
    "check": Target(readers.calls, "json", calls),
    **{f"run-{name}": _runs(lambda sample=sample: [sample()]) for name, sample in runs.SAMPLES.items()},
    "run-atif": _runs(lambda: [trajectory()]),
    "run-claude-code": _runs(partial(files, f"{CAPTURES}/claude-code/transcript.jsonl")),
    "run-codex": _runs(partial(files, f"{CAPTURES}/codex/*")),
    "run-gemini-cli": _runs(partial(files, f"{CAPTURES}/gemini-cli/*")),
    "run-otlp-json": _runs(lambda: [*map(spans.otlp, traces()), spans.tempo(traces()[0])]),
    "run-otlp-protobuf": _runs(partial(files, f"{CAPTURES}/otlp/*.pb*"), "bytes"),
    "run-jaeger": _runs(lambda: [*map(spans.jaeger, traces()[:3])]),
    "run-sdk-console": _runs(lambda: [*map(spans.console, traces()[:3])]),
    "run-langfuse": _runs(lambda: [spans.observations(), spans.observations(snake=True)]),
    "run-canonical": Target(readers.rechained, "json", lambda: [runs.exported(events())]),
    "hook-claude-code": _session("claude-code", claude_code_sessions),
    "hook-codex": _session("codex", codex_sessions),
    "hook-gemini-cli": _session("gemini-cli", gemini_cli_sessions),
    "hook-mcp": _session("mcp", proxied),
    "hook-frame": Target(
        readers.frame, "bytes", lambda: [framing.request(b"client=codex\0mode=enforce\0wait=1.5", b"{}")]
    ),
    "wire-event": Target(
        readers.event,
        "bytes",
        lambda: [
            wire.event_to_wire(each).SerializeToString()
            for each in events()[1:]
            if isinstance(each, AgentEvent)
        ],
    ),
    "otlp-json": Target(
        partial(readers.spans, requests.from_json), "json", lambda: [*map(spans.otlp, traces())]
    ),
    "otlp-protobuf": Target(
        partial(readers.spans, requests.from_protobuf), "bytes", partial(files, f"{CAPTURES}/otlp/*.pb*")
    ),
    "mcp-message": Target(readers.mcp, "json", mcp_messages),
    "mcp-pins": Target(readers.pins, "json", lambda: [PINS]),
    "manifest": Target(readers.manifests, "yaml", partial(files, *EXAMPLES)),
    "plan": Target(readers.manifests, "yaml", partial(files, "operator/examples/recoveryplan.yaml")),
    "skill": Target(readers.skill, "yaml", partial(files, "src/agentguard/investigation/skills/builtin/*")),
    "tools": Target(readers.tools, "yaml", lambda: [TOOLS]),
    "profile": Target(readers.profile, "yaml", lambda: [profile_text(PROFILE)]),
    "labels-jsonl": Target(readers.labels, "json", lambda: [jsonl(each | LABELLED for each in LABELS)]),
    "labels-csv": Target(readers.labels, "text", lambda: [SHEET]),
    "outcomes": Target(readers.outcomes, "json", lambda: [jsonl(OUTCOMES)]),
    "frozen-set": Target(
        readers.frozen_set, "json", lambda: each_file_of(readers.sealed_run().with_name("frozen"))
    ),
    "sealed-run": Target(readers.adjudication, "json", lambda: each_file_of(readers.sealed_run())),
    "metrics": Target(
        readers.figures, "json", lambda: [(readers.sealed_run() / "metrics.json").read_bytes()]
    ),
    "cases": Target(readers.cases, "json", lambda: [confirmed_case()]),
    "memories": Target(readers.memories, "json", lambda: [jsonl(MEMORIES)]),
    "incident": Target(readers.incident, "text", lambda: [REPORT + "\nSee [the pool](#evidence), Zoë.\n"]),
    "document-markdown": _document(".md", RUNBOOK),
    "document-source": _document(".py", "import os\n\n\nclass Zoë:\n    def f(self):\n        return 1\n"),
    "document-yaml": _document(".yaml", TOOLS),
    "document-diff": _document(".diff", DIFF),
    "patch": Target(readers.patch, "text", lambda: [DIFF, codex.PATCH]),
    "gitignore": Target(
        readers.gitignore, "text", lambda: ["# é\n/build/\n**/*.log\n!keep.log\n[a-c[:digit:]]?\n"]
    ),
    "snapshot-folder": Target(readers.snapshot_folder, "bytes", lambda: [folder_object()]),
    "settings-claude-code": _settings("claude-code", ".claude/settings.json", "PreToolUse"),
    "settings-codex": _settings("codex", ".codex/hooks.json", "PreToolUse"),
    "settings-gemini-cli": _settings("gemini-cli", ".gemini/settings.json", "BeforeTool"),
    "settings-codex-toml": Target(
        partial(readers.settings, "codex", ".codex/config.toml"), "text", lambda: [CODEX_CONFIG]
    ),
}
