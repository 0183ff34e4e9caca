"""What Claude Code hears when AgentGuard cannot decide. It needs the standard library alone."""

import json
import re

_FIELD = re.compile(rb'"(hook_event_name|session_id)"\s*:\s*"([\w-]+)"')
_ONCE_A_TURN = ("SessionStart", "UserPromptSubmit", "Stop")


def denial(reason: str) -> dict[str, object]:
    return {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}


def session_id(payload: bytes) -> str:
    return _glance(payload, "session_id")


def answer(payload: bytes, problem: str, *, enforced: bool) -> bytes | None:
    """Blocks nothing but a tool call. None means that the payload may be one, and cannot be read."""
    event = _glance(payload, "hook_event_name")
    if enforced and not event:
        return None
    output: dict[str, object] = {}
    if enforced and event == "PreToolUse":
        output["hookSpecificOutput"] = denial(f"Blocked, not run: AgentGuard could not decide. {problem}")
    elif event in _ONCE_A_TURN:
        output["systemMessage"] = f"AgentGuard could not check or record this. {problem}"
    return json.dumps(output).encode()


def _glance(payload: bytes, name: str) -> str:
    try:
        value = json.loads(payload)[name]
    except (ValueError, RecursionError):
        # Cut off or oversize. What follows `tool_input` is the agent's to write, so it does not count.
        value = dict(_FIELD.findall(payload.partition(b'"tool_input"')[0])).get(name.encode(), b"").decode()
    except (KeyError, TypeError):
        return ""
    return value if isinstance(value, str) else ""
