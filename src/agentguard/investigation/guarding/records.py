"""What the ledger is told of a call. Every viewer of the namespace reads that, and not only askers."""

from pydantic import ValidationError

from agentguard.investigation.calls import Observation, ToolCall
from agentguard.investigation.record import Investigation
from agentguard.investigation.tools.registry import Registry
from agentguard.ledger.requests import HoldRow
from agentguard.text import one_line
from agentguard.trace import events
from agentguard.trace.events import RequestState
from agentguard.trace.terms import LONGEST_LINE

_STATUSES = {"done": "ok", "failed": "error", "unknown": "unknown"}
_OUTCOMES = {status: outcome for outcome, status in _STATUSES.items()}


def asking(
    call: ToolCall, registry: Registry, investigation: Investigation, *, undoes: str
) -> events.ToolCall:
    """Its id is new each time. With the same one, two workers could both be told of one approval."""
    return events.ToolCall(
        call_id=call.idempotency_key,
        tool=call.tool[:256] or "?",
        arguments=call.arguments,
        misfit=registry.misfit(call)[:LONGEST_LINE],
        changes="" if call.effect == "read" else _consequence(call, registry, investigation, undoes),
    )


def result(call: ToolCall) -> events.ToolResult:
    """What a read showed stays out. What a change answered is kept, since its compensation needs it."""
    if call.effect == "read":
        output = f"Findings: {len(call.observation.findings)}. They are kept with the investigation."
        output = output if call.outcome == "done" else "It failed. The investigation says why."
    else:
        output = call.observation.model_dump_json() if call.outcome == "done" else call.problem
    fields = {"call_id": call.idempotency_key, "status": _STATUSES[call.outcome], "output": output}
    return events.ToolResult.model_validate(fields | {"duration_ms": round(call.seconds * 1000)})


def restored(call: ToolCall, told: events.ToolResult) -> ToolCall:
    """A change as `result` recorded it."""
    fields: dict[str, object] = {"outcome": _OUTCOMES[told.status], "seconds": (told.duration_ms or 0) / 1000}
    if told.status != "ok":
        return call.model_copy(update=fields | {"problem": told.output})
    try:
        fields["observation"] = Observation.model_validate_json(told.output)
    except ValidationError:
        fields["problem"] = "It was made earlier, and the ledger does not have the whole of its answer."
    return call.model_copy(update=fields)


def refusal(hold: HoldRow) -> str:
    if hold["state"] == RequestState.DENIED:
        said = f' They said: "{hold["verdict_reason"]}"' if hold["verdict_reason"] else ""
        return f"Denied, not run: {hold['decided_by']} refused this call.{said}"
    why = "its approval lapsed unused" if hold["decided_by"] else "nobody answered in time"
    return f"Expired, not run: {why}."


def _consequence(call: ToolCall, registry: Registry, investigation: Investigation, undoes: str) -> str:
    tool = registry.get(call.tool)
    what = "destroys something" if call.effect == "destructive" else "changes something"
    if undoes:
        after = f"It takes back a call of {undoes}."
    elif tool and tool.compensation:
        after = f"{tool.compensation.tool} can take it back."
    else:
        after = "Nothing is declared that takes it back."
    who = f"{one_line(investigation.asked_by, 200)} asked {investigation.id}"
    return f"{who}, and the investigator wants a tool that {what}. {after}"[:LONGEST_LINE]
