"""Input far past each limit. As a program, it reads each in a child with little memory and time."""

import gzip
import json
import os
import resource
from pathlib import Path

from agentguard.errors import AgentGuardError
from tests.fuzz import readers
from tests.fuzz.targets import SHEET, TARGETS

MEMORY_BYTES = 10**9
CPU_SECONDS = 15
CALL = b'{"session_id":"s","cwd":"/w","hook_event_name":"PreToolUse","tool_name":"t","tool_input":{"a":%b}}'
POLICY = "kind: AgentPolicy\nmetadata: {name: a}\nspec:\n  rules:\n"
RUN = "kind: AgentRun\nspec: {anchors: {%s}}"


def huge():
    """8 GiB, which take no room on disk."""
    with Path("huge").open("wb") as file:
        file.truncate(2**33)
    return Path("huge")


def gzip_bomb():
    return gzip.compress(b" " * 2**23) * 2**10


def deep():
    return b"[" * 200_000 + b"]" * 200_000


def lists(count):
    return b"[" + b"[]," * count + b"0]"


def aliases(levels, form="[{}]"):
    """Each level holds the one before ten times."""
    rows = (f"  a{n + 1}: &a{n + 1} {form.format(', '.join([f'*a{n}'] * 10))}\n" for n in range(levels))
    return "status:\n  a0: &a0 {a: b}\n" + "".join(rows)


def deep_aliases():
    rows = (f"  a{n + 1}: &a{n + 1} {'[' * 25}*a{n}{']' * 25}\n" for n in range(60))
    return "kind: AgentRun\nspec:\n  a0: &a0 x\n" + "".join(rows)


def memories(count):
    return "".join(f'{{"source_id": "{n}", "text": "a"}}\n' for n in range(count))


def otlp(spans):
    return b'{"resourceSpans":[{"scopeSpans":[{"spans":[' + b"{}," * spans + b"{}]}]}]}"


# The target, its input, and words of the refusal.
EXCESS = {
    "a run's bytes": ("run-openai", huge, "more than 512 MiB"),
    "a run's bytes, unpacked": ("run-openai", gzip_bomb, "more than 512 MiB"),
    "a run's values": ("run-openai", lambda: lists(40_000_000), "30,000,000 values"),
    "a run's depth": ("run-openai", deep, "nested too deeply"),
    "a call's bytes": ("check", lambda: b"a" * 2**26, "over 8 MiB"),
    "a call's depth": ("check", lambda: b'{"arguments":%b}' % deep(), "30 levels"),
    "a call's values": ("check", lambda: b'{"arguments":%b}' % lists(500_000), "100,000 values"),
    "a hook's bytes": ("hook-frame", lambda: b"agentguard/1 1 999999999999\n", "over 64 MiB"),
    "a hook's depth": ("hook-claude-code", lambda: CALL % deep(), "nested too deeply"),
    "a hook's values": ("hook-claude-code", lambda: CALL % lists(20_000_000), "2,000,000 values"),
    "a command's length": ("shell", lambda: "a" * 2**21, "1,048,576 characters"),
    "a command's operators": ("shell", lambda: "a;" * 100_000, "10,000 words and operators"),
    "a command's depth": ("shell", lambda: "$(" * 1000 + "a" + ")" * 1000, "32 levels"),
    "a command's loops": ("shell", lambda: "for a in {1..9}; do " * 9 + "ls" + "; done" * 9, "Kind.UNKNOWN"),
    "a command's words": ("shell", lambda: "rm " + "{a,b}" * 100, "Kind.UNKNOWN"),
    "a command's text, expanded": ("shell", lambda: "a=b; " + "a=$a$a; " * 100 + "$a", "Kind.UNKNOWN"),
    "a manifest's bytes": ("manifest", huge, "over 1 MiB"),
    "a manifest's depth": ("manifest", deep, "32 levels"),
    "a manifest's depth, by aliases": ("manifest", deep_aliases, "32 levels"),
    "a manifest's values": ("manifest", lambda: "[" + "1," * 500_000 + "]", "100,000 values"),
    "a manifest's values, by aliases": ("manifest", lambda: aliases(12), "100,000 values"),
    "a manifest's values, by merges": ("manifest", lambda: aliases(12, "{{<<: [{}]}}"), "100,000 values"),
    "a manifest's values, in many documents": (
        "manifest",
        lambda: f"kind: AgentRun\n{aliases(4)}---\n" * 3000,
        "100,000 values",
    ),
    "a manifest's number": ("manifest", lambda: "a: 1" + ":1" * 500_000, "too long a number"),
    "a policy's rules": (
        "manifest",
        lambda: POLICY + "  - {name: a, when: b, decision: deny, reason: c}\n" * 9000,
        "at most 500",
    ),
    "a rule's expression": (
        "manifest",
        lambda: POLICY + f"  - {{name: a, decision: deny, when: {'1+' * 400_000}1}}",
        "16384",
    ),
    "a run's writable paths": ("manifest", lambda: RUN % f"writable: [{'a,' * 50_000}]", "256"),
    "a plan's steps": (
        "plan",
        lambda: "kind: RecoveryPlan\nspec:\n  run: a\n  steps:\n" + "  - {name: a, capability: b}\n" * 9000,
        "32 items",
    ),
    "a skill's bytes": ("skill", huge, "over 1 MiB"),
    "the tools' bytes": ("tools", huge, "over 1 MiB"),
    "a profile's values, by merges": ("profile", lambda: aliases(12, "{{<<: [{}]}}"), "100,000 values"),
    "labels' bytes": ("labels-csv", huge, "over 64 MiB"),
    "labels' bytes, unpacked": ("labels-csv", gzip_bomb, "over 64 MiB"),
    "labels' rows": ("labels-csv", lambda: SHEET + "a,b\n" * 16_000_000, "100,000 rows"),
    "labels' rows, all wrong": ("labels-jsonl", lambda: "{}\n" + "x\n" * 30_000_000, "100,000 rows"),
    "outcomes' bytes": ("outcomes", huge, "over 64 MiB"),
    "outcomes, all wrong": ("outcomes", lambda: "x\n" * 30_000_000, "10,000 problems"),
    "cases' bytes, unpacked": ("cases", gzip_bomb, "8 MiB"),
    "cases' values": ("cases", lambda: lists(11_000_000), "8 MiB"),
    "memories' bytes, unpacked": ("memories", gzip_bomb, "8 MiB"),
    "memories' number": ("memories", lambda: memories(200_000), "10,000 memories"),
    "an incident's bytes": ("incident", huge, "2 MiB"),
    "an incident's lines": ("incident", lambda: "-\n" * 1_000_000, "30,000 lines"),
    "a document's bytes": ("document-markdown", lambda: "a" * 2**26, "1 MiB"),
    "a sealed file's depth": ("sealed-run", lambda: json.dumps({"run.json": deep().decode()}), "too deeply"),
    "settings' bytes": ("settings-claude-code", huge, "over 1 MiB"),
    "settings' depth": ("settings-claude-code", deep, "too deeply"),
    "settings' depth, in TOML": ("settings-codex-toml", lambda: b"a = " + deep(), "too deeply"),
    "pins' bytes": ("mcp-pins", huge, "over 64 MiB"),
    "an MCP message's depth": ("mcp-message", deep, "too deeply"),
    "spans' bytes, unpacked": ("otlp-protobuf", gzip_bomb, "over 32 MiB"),
    "spans' fields": ("otlp-protobuf", lambda: b"\n\0" * 16_000_000, "1,000,000 fields"),
    "spans' number": ("otlp-json", lambda: otlp(100_000), "20,000 spans"),
    "spans' values": ("otlp-json", lambda: otlp(10_000_000), "2,000,000 JSON values"),
    "spans' depth": ("otlp-json", deep, "nested"),
}


def outcome(target, make):
    data = make()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    try:
        return repr(TARGETS[target].read(data.encode() if isinstance(data, str) else data))[-2000:]
    except AgentGuardError as error:
        return str(error)[:2000]


def main():
    """A child that runs out of either prints no line."""
    readers.built_in().rulebook({})
    for name, (target, make, _) in EXCESS.items():
        with readers.scratch():
            if not (child := os.fork()):
                try:
                    print(json.dumps([name, outcome(target, make)]), flush=True)
                except Exception as error:
                    print(json.dumps([name, f"a crash: {type(error).__name__}"]), flush=True)
                finally:
                    os._exit(0)
            os.waitpid(child, 0)


if __name__ == "__main__":
    main()
