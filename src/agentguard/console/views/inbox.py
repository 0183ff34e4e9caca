"""Requests that wait for a person, or did: held calls, recovery plans and cases' steps."""

from collections.abc import Sequence
from datetime import UTC
from typing import Literal

from pydantic import AwareDatetime, Field

from agentguard.console.views.plans import Argument, arguments_of
from agentguard.guard.decide import MAX_RECORDED_EFFECTS
from agentguard.shell.effects import Effect
from agentguard.text import one_line
from agentguard.trace.events import (
    Arguments,
    Check,
    Claim,
    Compaction,
    Decision,
    Event,
    Finding,
    Outcome,
    Prompt,
    ProviderError,
    RequestState,
    ToolCall,
    ToolResult,
)
from agentguard.trace.terms import Capture, Line, Model
from agentguard.v1.people_pb2 import Hold, Run
from agentguard.wire import to_fields

Ending = Literal["ok", "error", "unknown", "held", "denied"]

_LONGEST_TITLE = 240
_EARLIER_SHOWN = 8
_STOPPED: dict[Outcome, Ending] = {Outcome.HOLD: "held", Outcome.DENY: "denied"}
_CHECKED: dict[str, Ending] = {"passed": "ok", "failed": "error", "unknown": "unknown"}


class RequestSummary(Model):
    id: str
    kind: Literal["call", "plan", "step"]
    state: RequestState
    title: str
    """On one line, and cut. Never approve on this alone."""
    tool: str
    rules: tuple[str, ...]
    namespace: str
    run_id: str
    run_name: str
    created: AwareDatetime
    expires: AwareDatetime
    """When the request, or once approved the approval, lapses."""
    decided_by: str


class RequestList(Model):
    items: tuple[RequestSummary, ...]
    more: bool


class AskingRun(Model):
    goal: str
    adapter: str
    phase: str
    capture: Capture


class HeldCall(Model):
    event_id: str
    description: str
    """The agent's own words, which nothing has checked."""
    sent: tuple[Argument, ...] | None
    """What the agent sent, if a rule has rewritten it."""
    redefinition: str
    """How the tool has changed since it was pinned."""
    effects: tuple[Effect, ...]
    more_effects: bool
    """There may be more than the ledger keeps of one call."""
    findings: tuple[Finding, ...]


class EarlierEvent(Model):
    """A call stands for its decision and its result too."""

    event_id: str
    seq: int
    time: AwareDatetime | None
    kind: Literal["prompt", "tool_call", "check", "claim", "compaction", "provider_error"]
    tool: str
    text: str
    """On one line, and cut."""
    ending: Ending | None
    exit_code: int | None


class RequestDetail(RequestSummary):
    digest: str
    """What a verdict names."""
    arguments: tuple[Argument, ...]
    """What would run: after any rewrite, with secrets redacted."""
    cwd: str
    reason: str
    verdict_reason: str
    verdict_seconds: float
    """How long an approval lasts."""
    plan_id: str
    case_id: str
    investigation_id: str
    """Of the investigation whose tool call this is."""
    run: AskingRun
    call: HeldCall | None
    earlier: tuple[EarlierEvent, ...]
    """The last few things that happened in the run before it asked, the oldest first."""


class RequestDiff(Model):
    basis: Literal["call", "arguments", "run", "none"]
    """`call`: what this call would do to the last snapshot. `arguments`: an edit's own old and new text.

    `run`: what the run had changed when it asked, since nobody can tell what this would change.
    """
    diff: str
    """Redacted."""
    why: str
    """Why there is no better basis, where there might have been."""


class Answer(Model):
    digest: str = Field(min_length=1, max_length=256)
    """The one that the person was shown."""
    approve: bool = Field(strict=True)
    reason: Line = ""
    """Recorded, and told to the agent."""


def request_summary(hold: Hold) -> RequestSummary:
    fields = to_fields(hold)
    return RequestSummary(
        id=hold.id,
        kind="plan" if hold.plan_id else "step" if hold.case_id else "call",
        state=fields["state"],
        title=one_line(_title(hold, fields["arguments"]), _LONGEST_TITLE),
        tool=hold.tool,
        rules=tuple(hold.rules),
        namespace=hold.namespace,
        run_id=hold.run_id,
        run_name=hold.run_name,
        created=hold.created.ToDatetime(UTC),
        expires=hold.expires.ToDatetime(UTC),
        decided_by=hold.decided_by,
    )


def request_detail(hold: Hold, run: Run, call: HeldCall | None, before: Sequence[Event]) -> RequestDetail:
    return RequestDetail(
        **dict(request_summary(hold)),
        digest=hold.digest,
        arguments=arguments_of(to_fields(hold)["arguments"]),
        cwd=hold.cwd,
        reason=hold.reason,
        verdict_reason=hold.verdict_reason,
        verdict_seconds=hold.verdict_seconds,
        plan_id=hold.plan_id,
        case_id=hold.case_id,
        investigation_id=hold.investigation_id,
        run=AskingRun(
            goal=run.goal,
            adapter=run.adapter,
            phase=run.phase,
            capture=Capture(run.capture),
        ),
        call=call,
        earlier=_earlier(before)[-_EARLIER_SHOWN:],
    )


def held_call(call: ToolCall, decision: Decision) -> HeldCall:
    return HeldCall(
        event_id=call.id,
        description=call.description,
        sent=None if decision.rewrite is None else arguments_of(call.arguments),
        redefinition=call.redefinition,
        effects=decision.effects,
        more_effects=len(decision.effects) >= MAX_RECORDED_EFFECTS,
        findings=decision.findings,
    )


def _title(hold: Hold, arguments: Arguments) -> str:
    if hold.plan_id:
        return hold.reason
    if hold.case_id:
        return str(arguments.get("title") or arguments["step"])
    return ToolCall(tool=hold.tool, arguments=arguments).subject


def _earlier(events: Sequence[Event]) -> tuple[EarlierEvent, ...]:
    stopped = {each.parent: _STOPPED.get(each.outcome) for each in events if isinstance(each, Decision)}
    results = {each.call_id: each for each in events if isinstance(each, ToolResult)}
    found = []
    for event in events:
        ending: Ending | None = None
        tool, exit_code = "", None
        match event:
            case ToolCall(tool=tool, subject=text):
                # A held call that is sent again keeps its id, and the result is the later one's.
                result = None if stopped.get(event.id) else results.get(event.call_id)
                ending, exit_code = (result.status, result.exit_code) if result else ("unknown", None)
            case Check(command=text):
                ending = _CHECKED[event.status]
            case (
                Prompt(text=text) | Claim(text=text) | Compaction(summary=text) | ProviderError(message=text)
            ):
                pass
            case _:
                continue
        found.append(
            EarlierEvent(
                event_id=event.id,
                seq=event.seq,
                time=event.time,
                kind=event.kind,
                tool=tool,
                text=one_line(text, _LONGEST_TITLE),
                ending=stopped.get(event.id) or ending,
                exit_code=exit_code,
            )
        )
    return tuple(found)
