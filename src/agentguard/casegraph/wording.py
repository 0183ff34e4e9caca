"""What each kind of event is as a node."""

import json
from typing import NamedTuple

from agentguard.casegraph.graph import NodeType, Voice
from agentguard.trace import events as ev

_BOOKKEEPING = {*ev.BaseEvent.model_fields, "kind"}


class Said(NamedTuple):
    type: NodeType
    title: str
    text: str = ""
    status: str = ""
    voice: Voice = Voice.GUARD
    author: str = ""
    facts: dict[str, object] | None = None


def said_by(event: ev.Event) -> Said:
    return _in_the_work(event) or _about_the_work(event) or _anything_else(event)


def _in_the_work(event: ev.Event) -> Said | None:
    match event:
        case ev.Prompt():
            return Said(NodeType.OBSERVATION, f"{event.role} prompt: {event.text}", event.text)
        case ev.ModelCall():
            return Said(NodeType.OBSERVATION, f"model: {event.text}", event.text, voice=Voice.AGENT)
        case ev.ToolCall():
            title, arguments = f"{event.tool}: {event.subject}", json.dumps(event.arguments, sort_keys=True)
            if not any(isinstance(event.arguments.get(key), str) for key in ("command", "path", "url")):
                title = f"{event.tool}: {arguments}"  # a store need not keep the order of keys
            facts: dict[str, object] = {"tool": event.tool, "call_id": event.call_id}
            return Said(NodeType.STEP, title, arguments, voice=Voice.AGENT, facts=facts)
        case ev.ToolResult():
            ending = event.status if event.exit_code is None else f"exit {event.exit_code}"
            title = ": ".join(filter(None, [ending, event.output.strip().rpartition("\n")[2]]))
            facts = {"exit_code": event.exit_code}
            return Said(NodeType.EVIDENCE, title, event.output, event.status, facts=facts)
        case ev.FileChange():
            return Said(NodeType.EVIDENCE, f"{event.change} {event.path}")
        case ev.Check():
            return Said(NodeType.EVIDENCE, f"{event.status}: {event.command}", event.output, event.status)
        case ev.Claim():
            return Said(NodeType.CLAIM, event.text or "The agent is done.", "", "open", Voice.AGENT)
        case ev.Snapshot(tree=""):
            return Said(NodeType.OBSERVATION, f"no snapshot: {event.missing}", status="missing")
        case ev.Snapshot():
            facts = {"tree": event.tree, "cause": event.cause}
            return Said(NodeType.CHECKPOINT, f"snapshot {event.tree[:12]}", facts=facts)
    return None


def _about_the_work(event: ev.Event) -> Said | None:
    match event:
        case ev.RunStart():
            return Said(NodeType.OBSERVATION, f"start: {event.adapter.name} {event.terms.anchors.workspace}")
        case ev.Decision():
            title = f"{f'would {event.would}' if event.would else event.outcome} {event.rule}".strip()
            facts: dict[str, object] = {"rule": event.rule, "would": event.would}
            return Said(NodeType.DECISION, title, event.reason, event.outcome, facts=facts)
        case ev.Verdict():
            word = "approved" if event.approved else "denied"
            return Said(
                NodeType.DECISION, f"{word} by {event.by}", event.reason, word, Voice.PERSON, event.by
            )
        case ev.Continuation():
            return Said(NodeType.DECISION, "The run may go on.", event.reason, "", Voice.PERSON, event.by)
        case ev.Quarantine():
            return Said(NodeType.DECISION, f"quarantine: {event.reason}")
        case ev.PlanTransition():
            title = f"{event.step or 'plan'} {event.state}"
            return Said(NodeType.OBSERVATION, title, event.detail, event.state, facts={"plan": event.plan})
        case ev.Bisection():
            return Said(NodeType.EVIDENCE, f"bisect: {event.summary}", status=event.finding)
    return None


def _anything_else(event: ev.Event) -> Said:
    fields = event.model_dump(mode="json", exclude=_BOOKKEEPING, exclude_defaults=True)
    words = (v if isinstance(v, str) else f"{k}={json.dumps(v, sort_keys=True)}" for k, v in fields.items())
    voice = Voice.AGENT if isinstance(event, ev.Compaction | ev.Subagent) else Voice.GUARD
    return Said(
        NodeType.OBSERVATION, f"{event.kind.replace('_', ' ')} {' '.join(words)}".strip(), voice=voice
    )
