"""A run's events, a page at a time. A page needs nothing but its own events, so any costs the same."""

import difflib
import json
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Literal

from pydantic import AwareDatetime, JsonValue

from agentguard.guard.decide import MAX_RECORDED_EFFECTS
from agentguard.guard.drift.constraints import unread_constraints
from agentguard.replay.file_tools import UnrepeatableError, edits_in
from agentguard.shell.effects import Effect
from agentguard.text import clipped
from agentguard.trace.events import (
    BaseEvent,
    Decision,
    Event,
    Finding,
    Outcome,
    RunStart,
    TermsChange,
    ToolCall,
)
from agentguard.trace.terms import Capture, Model

PAGE = 100
"""Events. The front end asks for whole pages only, so a report can hold every answer."""

_LONGEST_LINE = 240
_BOOKKEEPING = {*BaseEvent.model_fields, "kind"} - {"emergency"}
# The field that says most about an event, and the one that says how it stands.
_TEXTS = ("text", "output", "message", "summary", "detail", "reason", "missing", "target")
_STATES = ("status", "state", "finding", "change", "phase", "cause", "role")

EventKind = Literal[
    "run_start", "terms_change", "run_end", "prompt", "model_call", "provider_error", "tool_call",
    "tool_result", "file_change", "check", "claim", "compaction", "rollback", "subagent", "gap",
    "unrecognised", "snapshot", "verdict", "continuation", "plan_transition", "quarantine", "bisection",
]  # fmt: skip


class EntryDecision(Model):
    id: str
    seq: int
    outcome: Outcome
    would: Outcome | None
    """In observe mode, what enforce would have answered."""
    rule: str
    reason: str
    context: str
    """What the agent was told."""
    rewrite: str
    """The arguments that it was to run with instead, as JSON."""
    request_id: str
    findings: tuple[Finding, ...]
    ends_run: bool
    effects: tuple[Effect, ...]
    more_effects: bool
    """There may be more than the ledger keeps of one call."""
    policy_revision: str


class Entry(Model):
    """An event, with the decision on it."""

    id: str
    seq: int
    kind: EventKind
    time: AwareDatetime | None
    agent: str
    """The subagent. Empty for the main one."""
    capture: Capture
    parent: str | None
    source_index: int | None
    """The 0-based message, step or line of the file that it was read from."""
    tool: str
    state: str
    """A word that depends on the kind, such as a result's `error` or a prompt's `system`."""
    exit_code: int | None
    line: str
    """The gist, on one line, and cut."""
    text: str
    """The command, output or message, whole."""
    patch: str
    """The edit that a call asked for, as a diff. Snapshots tell what really changed."""
    fields: dict[str, str]
    """All else that the event holds, under its names in agentguard.canonical-trace.v1."""
    warnings: tuple[str, ...]
    decision: EntryDecision | None


class TimelinePage(Model):
    items: tuple[Entry, ...]
    more: bool


class Matches(Model):
    items: tuple[int, ...]
    """Seqs, in order, and at most 10,000. That of a decision is one past its entry's."""


def timeline_page(events: Sequence[Event], limit: int = PAGE) -> TimelinePage:
    """Of the first `limit` events. Give one more if there is one: it may be the decision on the last."""
    items = [
        _entry(event, following if isinstance(following, Decision) else None)
        for event, following in pairwise(chain(events[: limit + 1], [None]))
        if event and not isinstance(event, Decision) and event.seq < events[0].seq + limit
    ]
    return TimelinePage(items=tuple(items), more=len(events) > limit)


def timeline_pages(events: Sequence[Event]) -> Iterator[tuple[int, TimelinePage]]:
    """Each page of a whole run, with the seq that it comes after."""
    for after in range(0, len(events), PAGE):
        yield after, timeline_page(events[after : after + PAGE + 1])


def _entry(event: Event, decision: Decision | None) -> Entry:
    fields = event.model_dump(mode="json", exclude=_BOOKKEEPING, exclude_none=True)
    state = next((str(fields.pop(name)) for name in _STATES if name in fields), "")
    text = next((fields.pop(name) for name in _TEXTS if fields.get(name)), "")
    patch = ""
    if isinstance(event, ToolCall):
        text, patch = _subject(event), _asked_patch(event)
        fields["arguments"] = {name: value for name, value in event.arguments.items() if value != text}
    elif event.kind == "verdict":
        state = "approved" if fields.pop("approved") else "denied"
    return Entry.model_validate(
        {
            **event.model_dump(include={"id", "seq", "kind", "time", "agent", "capture", "parent"}),
            "source_index": event.source.index if event.source else None,
            "tool": fields.pop("tool", ""),
            "state": state,
            "exit_code": fields.pop("exit_code", None),
            "line": _cut(_gist(event, text)),
            "text": text,
            "patch": patch,
            "fields": dict(_flattened("", fields)),
            "warnings": unread_constraints(event.terms) if isinstance(event, RunStart | TermsChange) else (),
            "decision": decision and _decision(decision),
        }
    )


def _subject(call: ToolCall) -> str:
    names = ("patch",) if call.tool == "patch" else ("command", "pattern", "path", "url")
    texts = (value for value in map(call.arguments.get, names) if value and isinstance(value, str))
    return next(texts, "") or json.dumps(call.arguments, ensure_ascii=False)


def _gist(event: Event, text: str) -> str:
    match event.kind:
        case "run_start":
            return " ".join([event.adapter.name, event.terms.anchors.workspace])
        case "terms_change":
            return " ".join([event.origin.name, f"#{event.origin.generation}", event.origin.halt or ""])
        case "tool_call":
            return text.strip().replace("\n", " ↵ ")  # or two commands would read as one
        case "tool_result":
            return text.strip().rpartition("\n")[2]
        case "check":
            return event.command
        case "snapshot":
            return event.missing or event.tree[:12]
        case "file_change":
            return event.path
        case "verdict" | "continuation":
            return ": ".join(filter(None, [event.by, text]))
        case "plan_transition":
            return ": ".join(filter(None, [event.step, text])) or event.plan
        case "model_call":
            return text or event.model
        case "unrecognised":
            return event.name
    return text


def _cut(text: str) -> str:
    return clipped(" ".join(text[: _LONGEST_LINE * 4].split()), _LONGEST_LINE)


def _flattened(name: str, value: JsonValue) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and name.count(".") < 2 and name != "tools":
        for inner, each in value.items():
            yield from _flattened(f"{name}.{inner}" if name else inner, each)
    elif value or name.startswith("arguments."):  # an empty argument still says something
        yield name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _asked_patch(call: ToolCall) -> str:
    content = call.arguments.get("content")
    try:
        if call.tool == "edit":
            pairs = [(old, new) for old, new, _ in edits_in(call.arguments)]
        else:
            pairs = [("", content)] if call.tool == "write" and isinstance(content, str) else []
    except UnrepeatableError:  # an edit of another shape: its arguments are shown as they are
        return ""
    hunks = [
        line
        for old, new in pairs
        for line in list(difflib.unified_diff(_lines(old), _lines(new), lineterm="", n=20))[2:]
    ]
    name = _cut(call.subject)
    return "\n".join([f"--- {name}", f"+++ {name}", *hunks, ""]) if hunks else ""


def _lines(text: str) -> list[str]:
    """Not `splitlines`, which would swallow a carriage return that a reader should see."""
    return text.removesuffix("\n").split("\n") if text else []


def _decision(decision: Decision) -> EntryDecision:
    rewrite = decision.rewrite
    return EntryDecision(
        id=decision.id,
        seq=decision.seq,
        outcome=decision.outcome,
        would=decision.would,
        rule=decision.rule,
        reason=decision.reason,
        context=decision.context,
        rewrite="" if rewrite is None else json.dumps(rewrite, ensure_ascii=False, indent=2),
        request_id=decision.request.id if decision.request else "",
        findings=decision.findings,
        ends_run=decision.end_run,
        effects=decision.effects,
        more_effects=len(decision.effects) >= MAX_RECORDED_EFFECTS,
        policy_revision=decision.policy_revision,
    )
