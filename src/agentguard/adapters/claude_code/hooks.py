"""Claude Code's hook events as canonical events, and decisions as the answers that it obeys."""

import json
from functools import partial
from typing import Any

from pydantic import Field

from agentguard.adapters.claude_code import failure, tools
from agentguard.adapters.claude_code.transcript import TranscriptReader, provider_error
from agentguard.adapters.dialect import Dialect, Reading
from agentguard.adapters.formats.builder import count
from agentguard.adapters.hooking import (
    Envelope,
    Vocabulary,
    lines,
    objection,
    rewrite_notice,
    specific,
    stop_answer,
)
from agentguard.adapters.payloads import by_content, content_id, fitted
from agentguard.trace.events import (
    AgentEvent,
    Claim,
    Compaction,
    Decision,
    ModelCall,
    Prompt,
    RunEnd,
    Subagent,
    ToolResult,
)
from agentguard.trace.terms import Adapter, Lever, Signal

ADAPTER = Adapter(
    name="claude-code",
    observes=(
        Signal.PROMPTS,
        Signal.MODEL_CALLS,
        Signal.PROVIDER_ERRORS,
        Signal.TOOL_CALLS,
        Signal.TOOL_RESULTS,
        Signal.EXIT_CODES,
        Signal.CLAIMS,
        Signal.COMPACTIONS,
        Signal.SUBAGENTS,
    ),
    controls=(Lever.BLOCK, Lever.REWRITE, Lever.ADD_CONTEXT, Lever.REFUSE_STOP, Lever.END_RUN),
)
_TAKES_CONTEXT = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
)
# A repeat of one of these is the same event. A repeated call or stop is judged afresh: were it
# given its first answer, one approval would release the call for ever.
_REPORTS = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop")
EVENTS = {*_TAKES_CONTEXT, *_REPORTS, "Stop", "StopFailure", "PostCompact", "SessionEnd"}


class _Payload(Envelope):
    """The fields that we use. Each event has a few of them."""

    transcript_path: str | None = None
    prompt_id: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    source: Any = None
    prompt: str = ""
    tool_name: str = ""
    tool_input: dict[str, Any] = {}
    tool_use_id: str | None = None
    tool_response: Any = None
    error: str = ""
    error_details: str | None = None
    is_interrupt: bool | None = None
    duration_ms: float | None = Field(default=None, allow_inf_nan=False)
    last_assistant_message: str | None = None
    compact_summary: str = ""
    reason: Any = None


def read(data: bytes) -> Reading:
    payload, event, news = _VOCABULARY.hear(data)
    if event:
        repeatable = payload.hook_event_name in _REPORTS and (payload.prompt_id or payload.tool_use_id)
        identity = content_id(data) if repeatable else event.id
        event = event.model_copy(update={"id": identity, "agent": payload.agent_id or ""})
    heard = payload.hook_event_name in _TAKES_CONTEXT and not payload.agent_id
    answer = partial(_answer, payload)
    return Reading(payload.session_id, payload.cwd, event, answer, _transcript(payload), heard, news)


def _event(payload: _Payload) -> AgentEvent | None:
    last_words = fitted(payload.last_assistant_message or "")
    match payload.hook_event_name:
        case "PreToolUse":
            tool = tools.tool_for(payload.tool_name, payload.tool_input)
            return tool.call(_call_id(payload), payload.tool_name, payload.tool_input, payload.cwd)
        case "PostToolUse" if isinstance(said := payload.tool_response, str) and said.startswith("Error: "):
            return None  # a managed hook hears of a failure twice, the second time as if it were a success
        case "PostToolUse" | "PostToolUseFailure":
            return _result(payload)
        case "UserPromptSubmit":
            # A background task's report arrives as a prompt, but may not declare a check as a user can.
            injected = payload.prompt.startswith("<task-notification>")
            return Prompt(text=fitted(payload.prompt), role="system" if injected else "user")
        case "Stop":
            return Claim(text=last_words)
        case "StopFailure":
            return provider_error(payload.prompt_id, payload.error, last_words or payload.error_details or "")
        case "SubagentStart" | "SubagentStop" as name:
            role = payload.agent_type or ""
            return Subagent(phase="start" if name == "SubagentStart" else "end", role=role, text=last_words)
        case "SessionStart" if payload.source == "compact":
            return Compaction()  # of the three hooks around a compaction, only this one takes context
        case "PostCompact":
            return ModelCall(text=fitted(payload.compact_summary))
        case "SessionEnd":
            return RunEnd(reason=str(payload.reason or ""))
    return None


def _call_id(payload: _Payload) -> str:
    return payload.tool_use_id or by_content(payload.tool_name, payload.tool_input)


def _result(payload: _Payload) -> ToolResult:
    name, native = payload.tool_name, payload.tool_input
    if payload.hook_event_name == "PostToolUse":
        ending = tools.success(name, native, payload.tool_response)
    else:
        ending = tools.failure(name, native, payload.error, interrupted=bool(payload.is_interrupt))
    return ToolResult(
        call_id=_call_id(payload),
        status=ending.status,
        exit_code=ending.exit_code,
        output=fitted(ending.output),
        duration_ms=None if payload.duration_ms is None else count(round(payload.duration_ms)),
    )


def _transcript(payload: _Payload) -> str:
    path = payload.transcript_path or ""
    if path and payload.agent_id:
        return f"{path.removesuffix('.jsonl')}/subagents/agent-{payload.agent_id}.jsonl"
    return path


def _answer(payload: _Payload, decision: Decision) -> bytes:
    """Never says "allow", which would skip Claude Code's own permission prompts."""
    name, output = payload.hook_event_name, dict[str, object]()
    if name == "PreToolUse" and not decision.allowed:
        output = specific(
            name,
            permissionDecision="deny",
            permissionDecisionReason=objection(decision),
            additionalContext=decision.context,
        )
    elif name == "PreToolUse" and decision.rewrite is not None:
        tool = tools.tool_for(payload.tool_name, payload.tool_input)
        output = specific(
            name,
            updatedInput=tool.native(decision.rewrite, payload.tool_input),
            additionalContext=lines(decision.context, rewrite_notice(decision)),
        )
    elif name == "Stop":
        output = stop_answer(decision)
    elif name in _TAKES_CONTEXT:
        output = specific(name, additionalContext=decision.context)
    if decision.end_run:  # by itself this would still run the call, so it goes with the denial above
        output |= {"continue": False, "stopReason": objection(decision)}
    return json.dumps(output).encode()


_VOCABULARY = Vocabulary(
    _Payload,
    _event,
    EVENTS,
    idle_events=("Notification", "PermissionDenied", "PermissionRequest", "PostToolBatch", "PreCompact"),
    idle_fields=(
        "agent_transcript_path",
        "background_tasks",
        "context_window",
        "effort",
        "mcp_server",
        "model",
        "permission_mode",
        "session_crons",
        "stop_hook_active",
        "trigger",
    ),
)
CLAUDE_CODE = Dialect(ADAPTER, read, TranscriptReader, failure.answer)
