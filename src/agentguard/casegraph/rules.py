"""What an entry may say, whatever else its case holds."""

from collections.abc import Iterator
from typing import Final

from agentguard.casegraph.entries import Entry, NodeEntry, Opening, Status
from agentguard.casegraph.graph import Layer, NodeType, Relation, Voice
from agentguard.casegraph.problems import Code
from agentguard.trace.terms import Capture

Breach = tuple[Code, str, str]
"""With its message and its fix."""

_WORK: Final = (NodeType.STEP, NodeType.DEPENDENCY, NodeType.GATE)
_KNOWLEDGE: Final = (NodeType.OBSERVATION, NodeType.EVIDENCE, NodeType.CLAIM, NodeType.DECISION)
_ANY: Final = tuple(NodeType)
WRITABLE: Final = (*_KNOWLEDGE, NodeType.GOAL, *_WORK, NodeType.CHECKPOINT)

ENDS: Final[dict[Relation, tuple[tuple[NodeType, ...], tuple[NodeType, ...]]]] = {
    Relation.SUPPORTS: ((*_KNOWLEDGE, NodeType.STEP, NodeType.CHECKPOINT), WRITABLE),
    Relation.EXPLAINS: (_ANY, _ANY),
    Relation.CHECKS: ((*_KNOWLEDGE, NodeType.STEP, NodeType.CHECKPOINT), _ANY),
    Relation.IMPLEMENTED_BY: (
        (NodeType.GOAL, NodeType.DECISION, NodeType.STEP),
        (NodeType.GOAL, NodeType.RUN, NodeType.STEP),
    ),
    Relation.PRECEDES: (_ANY, _ANY),
    Relation.BLOCKED_BY: ((NodeType.STEP,), _WORK),
    Relation.TARGETS: (_ANY, _ANY),
    Relation.CONTAINS: (_ANY, WRITABLE),
}
"""What may stand at an edge's two ends. `approved_by` is missing, since only a verdict makes one."""

_ENDINGS: Final = (Status.COMPLETED, Status.FAILED)
MOVES: Final[dict[NodeType, dict[str, tuple[Status, ...]]]] = {
    NodeType.CASE: {"open": (Status.CLOSED,), "closed": (Status.OPEN,)},
    NodeType.CLAIM: {
        "open": (Status.CONFIRMED, Status.REFUTED),
        "confirmed": (Status.REFUTED, Status.OPEN),
        "refuted": (Status.CONFIRMED, Status.OPEN),
    },
    NodeType.GOAL: {"open": _ENDINGS},
    NodeType.STEP: {"waiting": (Status.RUNNING, *_ENDINGS), "running": _ENDINGS},
    NodeType.DEPENDENCY: {"waiting": _ENDINGS},
    NodeType.GATE: {"waiting": _ENDINGS},
}
"""Where a node may go from each status. It starts at the first."""


def can_be_waited_for(type_: NodeType) -> bool:
    return type_ in _WORK


def is_backwards(source: NodeType, relation: Relation, target: NodeType) -> bool:
    """An edge stays for ever, and this one would make a cycle of the one that was meant."""
    is_fact = target in (NodeType.EVIDENCE, NodeType.OBSERVATION)
    return source is NodeType.CLAIM and relation is Relation.SUPPORTS and is_fact


def first_status(type_: NodeType) -> str:
    return next(iter(MOVES.get(type_, [""])))


def type_of(entry: NodeEntry) -> NodeType:
    """What an agent says that it saw, found, saved or decided is a claim."""
    is_hearsay = entry.voice is Voice.AGENT and entry.type.layer is not Layer.CONTROL
    return NodeType.CLAIM if is_hearsay else entry.type


def is_change(entry: NodeEntry) -> bool:
    return entry.changes or bool(entry.targets)


def breaches_in(entry: Entry) -> Iterator[Breach]:
    if entry.voice is Voice.GUARD:
        yield Code.NOT_PERMITTED, "Only a person or an agent writes an entry.", ""
    if entry.source and entry.capture is Capture.LIVE:
        yield Code.POSING_AS_LIVE, f"It comes from {entry.source}, and says that it is live.", "Import it."
    if isinstance(entry, Opening | NodeEntry) and not entry.title.strip():
        yield Code.INVALID_ENTRY, "The title is blank.", "Say in a line what it is."
    if not isinstance(entry, NodeEntry):
        return
    if entry.type is NodeType.APPROVAL:
        yield Code.NOT_PERMITTED, "An approval cannot be written down.", "Ask for a person's verdict."
    elif entry.type not in WRITABLE:
        yield Code.INVALID_ENTRY, f"A `{entry.type}` node is never added.", f"Use {either(WRITABLE)}."
    if is_change(entry) and entry.type is not NodeType.STEP:
        yield Code.INVALID_ENTRY, "Only a step changes something or has targets.", "Make it a step."
    if not all(each.strip() and each.isprintable() for each in entry.targets):
        yield Code.INVALID_ENTRY, "A target is blank, or cannot be shown.", "Name it in plain text."


def either(words: tuple[str, ...]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
