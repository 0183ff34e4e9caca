"""What a client hears when AgentGuard cannot decide. It needs the standard library alone."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

CALL_EVENTS = ("PreToolUse", "BeforeTool")  # of every client
MAX_VALUES = 2_000_000  # parsing more could use up the memory, and a hook that dies blocks nothing
_FIELD = re.compile(rb'"(hook_event_name|session_id)"\s*:\s*"([\w-]+)"')


class Fallback(NamedTuple):
    call_event: str
    denial: Callable[[str], dict[str, object]]
    once_a_turn: tuple[str, ...]
    """The events at which the user is warned."""

    def answer(self, payload: bytes, problem: str, *, enforced: bool) -> bytes | None:
        """Blocks nothing but a tool call. None means that the payload may be one, and cannot be read."""
        event = _glance(payload, "hook_event_name")
        output: dict[str, object] = {}
        if enforced and event == self.call_event:
            output = self.denial(f"Blocked, not run: AgentGuard could not decide. {problem}")
        elif enforced and (not event or event in CALL_EVENTS):  # another client would ignore our denial
            return None
        elif event in self.once_a_turn:
            output["systemMessage"] = f"AgentGuard could not check or record this. {problem}"
        return json.dumps(output).encode()


def permission_denied(reason: str) -> dict[str, object]:
    """As Claude Code and Codex take it."""
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}


def session_id(payload: bytes) -> str:
    return _glance(payload, "session_id")


def _glance(payload: bytes, name: str) -> str:
    try:
        if sum(map(payload.count, b"{[,")) > MAX_VALUES:
            raise ValueError("too many values")
        value = json.loads(payload)[name]
    except (ValueError, RecursionError):
        # Cut off or oversize. What follows `tool_input` is the agent's to write, so it does not count.
        value = dict(_FIELD.findall(payload.partition(b'"tool_input"')[0])).get(name.encode(), b"").decode()
    except (KeyError, TypeError):
        return ""
    return value if isinstance(value, str) else ""
