"""A graph while it is being put together, and the ids of what is projected into it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Final
from urllib.parse import quote

from agentguard.casegraph.entries import LONGEST_TITLE
from agentguard.casegraph.graph import (
    Edge,
    Node,
    NodeType,
    Observed,
    Record,
    Relation,
    Standing,
    Voice,
)
from agentguard.plans.tasks import Gate, Position, State
from agentguard.text import one_line, shortened
from agentguard.trace.terms import Capture

CASE: Final = "case"


def node_id(kind: str, *parts: str) -> str:
    return ":".join([kind, *(quote(each, safe="", errors="backslashreplace") for each in parts)])


def state_id(step: str) -> str:
    return f"state:{step}"


def least_live(captures: Iterable[Capture]) -> Capture:
    return max(captures, key=list(Capture).index, default=Capture.LIVE)


@dataclass(frozen=True, slots=True)
class Origin:
    """What every node and edge says of where it came from."""

    record: Record
    capture: Capture
    voice: Voice = Voice.GUARD
    author: str = ""


@dataclass
class Draft:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[tuple[str, Relation, str], Edge] = field(default_factory=dict)
    frontier: list[Standing] = field(default_factory=list)
    observed: list[Observed] = field(default_factory=list)
    begun: dict[str, State] = field(default_factory=dict)
    """By id: the steps, dependencies and gates that are running or over."""
    undone: dict[str, State] = field(default_factory=dict)
    """A plan's steps that were taken back. Nothing new may build on one."""

    def node(
        self,
        id_: str,
        type_: NodeType,
        title: str,
        origin: Origin,
        *,
        text: str = "",
        status: str = "",
        changes: bool = False,
        targets: tuple[str, ...] = (),
        facts: Mapping[str, object] | None = None,
    ) -> None:
        line = one_line(title, LONGEST_TITLE if origin.record.kind == "entry" else 200)
        text = text or title
        self.nodes[id_] = Node(
            id=id_,
            type=type_,
            layer=type_.layer,
            title=line or type_,
            text="" if text == line else shortened(text, 2000) if origin.record.kind == "event" else text,
            status=str(status),
            capture=origin.capture,
            voice=origin.voice,
            author=origin.author,
            record=origin.record,
            changes=changes,
            targets=targets,
            facts={name: str(value) for name, value in (facts or {}).items() if value not in (None, "")},
        )

    def edge(
        self, source: str, relation: Relation, target: str, origin: Origin, basis: str, note: str = ""
    ) -> None:
        """The first to say it stands, but a person's word replaces an agent's."""
        known = self.edges.get((source, relation, target))
        if not known or (known.voice, origin.voice) == (Voice.AGENT, Voice.PERSON):
            self.edges[source, relation, target] = Edge(
                id=f"edge:{sha256(f'{source} {relation} {target}'.encode()).hexdigest()[:20]}",
                source=source,
                relation=relation,
                target=target,
                basis=basis,
                note=note,
                capture=origin.capture,
                voice=origin.voice,
                author=origin.author,
                record=origin.record,
            )

    def state(self, step: str, state: NodeType, origin: Origin, why: str = "") -> None:
        """Each step has one node in the execution layer. Its type changes, and its id does not."""
        self.node(state_id(step), state, f"{state}: {self.nodes[step].title}", origin, text=why, status=state)
        self.edge(step, Relation.CONTAINS, state_id(step), origin, "state")
        self.nodes[step] = self.nodes[step].model_copy(update={"status": str(state)})

    def place(self, position: Position, origin: Origin, why: str = "", *, unknown: bool = False) -> None:
        """Puts a planned step on the frontier, with a node for each gate that stops it."""
        step = position.name
        self.frontier.append(Standing(node=step, state=position.state, blocked_by=position.blocked_by))
        why = why or " ".join(each.why for each in position.blocked_by)
        self.state(step, NodeType.UNKNOWN if unknown else NodeType(position.state), origin, why)
        guard = Origin(origin.record, origin.capture)
        for each in position.blocked_by:
            if each.gate is not Gate.DEPENDENCY:  # which has an edge already
                gate = f"gate:{each.gate}:{step}"
                self.node(gate, NodeType.GATE, each.why, guard, status="blocked", facts={"gate": each.gate})
                self.edge(step, Relation.BLOCKED_BY, gate, guard, "frontier")
