"""Puts a run's own words into a sentence of evidence: redacted, short and printable."""

import json

from agentguard.diagnosis.rules.results import Evidence
from agentguard.diagnosis.rules.steps import Step
from agentguard.diagnosis.rules.tools import Purpose, is_known, is_shell
from agentguard.guard.sealing import UNKEYED
from agentguard.text import one_line
from agentguard.trace.events import (
    Claim,
    Compaction,
    Event,
    ModelCall,
    Prompt,
    ProviderError,
    RunEnd,
    ToolResult,
)

_REDACTED_SPAN = 16_000  # far past what is shown, so that no secret is cut before it is found


def safe(text: str, width: int = 160) -> str:
    return one_line(UNKEYED.redact_text(text[:_REDACTED_SPAN]), width)


def quoted(text: str) -> str:
    return f'"{safe(text)}"'


def named(step: Step) -> str:
    call = step.call
    if step.trouble and step.trouble.cause == "malformed_action" and not is_shell(call):
        return "The agent's action"
    if is_shell(call):
        command = call.arguments["command"]
        return f"`{safe(' '.join(map(str, command)) if isinstance(command, list) else str(command), 100)}`"
    tool = safe(call.native_tool or call.tool, 60)
    if target := call.arguments.get("path") or call.arguments.get("file_path") or call.arguments.get("url"):
        return f"`{tool}` on {safe(str(target), 80)}"
    if is_known(call) or not call.arguments or "raw" in call.arguments or step.purpose is Purpose.ROLLBACK:
        return f"`{tool}`"
    return f"`{tool} {safe(json.dumps(UNKEYED.redact_whole(call.arguments), ensure_ascii=False), 80)}`"


def cite(step: Step, what: str) -> Evidence:
    return Evidence(step.event, f"{named(step)} {what}")


def text_of(event: Event) -> str:
    match event:
        case Prompt() | ModelCall() | Claim():
            return event.text
        case ToolResult():
            return event.output
        case ProviderError():
            return f"HTTP {event.status}: {event.message}".rstrip(": ") if event.status else event.message
        case RunEnd():
            return event.reason
        case Compaction():
            return event.summary
    return ""
