"""An event in a few words. Text is redacted before it is cut, or half of a secret could slip through."""

import json
import re
from itertools import islice

from agentguard.guard.sealing import UNKEYED
from agentguard.text import one_line, printable
from agentguard.trace.events import (
    Check,
    Decision,
    Event,
    ProviderError,
    RunStart,
    TermsChange,
    ToolCall,
    ToolResult,
)

_PROSE = ("text", "summary", "reason", "target", "path")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TROUBLE = re.compile(
    r"error|exception|fatal|fail|denied|refused|not found|no such|timed? ?out"
    r"|cannot|could not|unable|invalid",
    re.IGNORECASE,
)


def redacted(text: str, width: int = 600) -> str:
    return one_line(UNKEYED.redact_text(text), width)


def heading_and_text(event: Event) -> tuple[str, str]:
    event = UNKEYED.seal(event)
    match event:
        case ToolCall():
            command = event.arguments.get("command")
            text = command if isinstance(command, str) else json.dumps(event.arguments, ensure_ascii=False)
            return event.native_tool or event.tool, text
        case ToolResult():
            return event.status if event.exit_code is None else f"exit {event.exit_code}", event.output
        case ProviderError():
            return f"HTTP {event.status}" if event.status else "provider error", event.message
        case RunStart() | TermsChange():
            return "terms", "\n".join([event.terms.goal, *event.terms.anchors.constraints])
        case Decision():
            return f"{event.would or event.outcome} {event.rule}".strip(), event.reason
        case Check():
            return f"check {event.status}", f"{event.command}\n{event.output}"
    return event.kind.replace("_", " "), next(filter(None, (getattr(event, name, "") for name in _PROSE)), "")


def excerpt(event: Event, width: int = 200) -> str:
    heading, text = heading_and_text(event)
    if isinstance(event, ToolResult | Check):
        text = "".join(telling_lines(text, 1))
    return one_line(f"{heading}: {text}" if text.strip() else heading, width)


def telling_lines(output: str, most: int) -> list[str]:
    """The last first: programs tend to end on what went wrong."""
    lines = [line.strip() for line in _COLOUR.sub("", output).splitlines() if line.strip()]
    return list(islice(filter(_TROUBLE.search, reversed(lines)), most)) or lines[-1:]


def both_ends(text: str, width: int) -> str:
    text = " ".join(_COLOUR.sub("", text).split())
    if len(text) > width:
        text = f"{text[: width // 2]} […] {text[-width // 2 :]}"
    return printable(text)
