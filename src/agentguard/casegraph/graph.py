"""The graph of `agentguard.case-graph.v1`. Docstrings here become the published JSON Schema."""

from enum import StrEnum
from functools import cached_property
from typing import Final, Literal

from pydantic import AwareDatetime, ConfigDict, Field

from agentguard.plans.tasks import Blocker, State
from agentguard.trace.terms import Capture, Model

SCHEMA: Final = "agentguard.case-graph.v1"


class Layer(StrEnum):
    KNOWLEDGE = "knowledge"
    CONTROL = "control"
    EXECUTION = "execution"


class NodeType(StrEnum):
    CASE = "case"
    OBSERVATION = "observation"
    EVIDENCE = "evidence"
    CLAIM = "claim"
    DECISION = "decision"

    GOAL = "goal"
    RUN = "run"
    STEP = "step"
    APPROVAL = "approval"
    DEPENDENCY = "dependency"
    GATE = "gate"

    READY = "ready"
    RUNNING = "running"
    BLOCKED = "blocked"
    COMPLETED = "completed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    CHECKPOINT = "checkpoint"

    @property
    def layer(self) -> Layer:
        return _LAYERS[self]


_LAYERS: Final = {
    NodeType(name): layer
    for layer, names in {
        Layer.KNOWLEDGE: "case observation evidence claim decision",
        Layer.CONTROL: "goal run step approval dependency gate",
        Layer.EXECUTION: "ready running blocked completed failed unknown checkpoint",
    }.items()
    for name in names.split()
}


class Relation(StrEnum):
    """Each reads from left to right: source, relation, target."""

    SUPPORTS = "supports"
    EXPLAINS = "explains"
    CHECKS = "checks"
    IMPLEMENTED_BY = "implemented_by"
    PRECEDES = "precedes"
    BLOCKED_BY = "blocked_by"
    APPROVED_BY = "approved_by"
    TARGETS = "targets"
    CONTAINS = "contains"


class Voice(StrEnum):
    """Whose word it is."""

    PERSON = "person"
    AGENT = "agent"
    GUARD = "guard"


class Record(Model):
    """What a node or an edge was read from."""

    kind: Literal["entry", "event", "diagnosis", "plan", "request"]
    of: str
    """The id of the case, run, plan or request."""
    seq: int = 0
    """An entry's place in its case, or an event's in its run. It is an order of recording, and no cause."""
    event_id: str = ""
    time: AwareDatetime | None = None
    source: str = ""
    """Where it was imported from."""


class Node(Model):
    id: str
    """The same however much is recorded later."""
    type: NodeType
    layer: Layer
    title: str
    text: str = ""
    """The two ends of a long text. `record` says where all of it is."""
    status: str = ""
    """Its own word for how it stands, such as `passed`, `denied` or `open`."""
    capture: Capture
    voice: Voice
    author: str = ""
    record: Record
    changes: bool = False
    """It is a step that changes something."""
    targets: tuple[str, ...] = ()
    """What a step may change, or what an approval covers."""
    facts: dict[str, str] = {}
    """Short particulars, such as a rule or an exit code."""


class Edge(Model):
    id: str
    source: str
    relation: Relation
    target: str
    basis: str
    """The recorded field that says so, such as `tool_result.call_id`."""
    note: str = ""
    capture: Capture
    voice: Voice
    author: str = ""
    record: Record


class Standing(Model):
    """Where a planned step stands on the frontier."""

    node: str
    state: State
    blocked_by: tuple[Blocker, ...] = ()


class Conclusion(Model):
    """A claim, and whether anything bears on it. Evidence may still speak against it."""

    node: str
    has_evidence: bool
    """Some path of `supports` and `checks` leads to it from more than another claim or an agent's word."""
    checked: bool


class Observed(Model):
    """When a step ran, by the clock of whoever recorded it."""

    node: str
    started: AwareDatetime | None = None
    ended: AwareDatetime | None = None
    duration_ms: int | None = None


class Tracks(Model):
    """Four orders that are easily taken for one another."""

    ledger: dict[str, tuple[str, ...]] = {}
    """By the id of the case's or a run's node: its nodes as they were recorded."""
    planned: tuple[str, ...] = ()
    """The ids of the edges that make one step wait for something."""
    schedule: tuple[tuple[str, ...], ...] = ()
    """Waves of planned steps: one order that the dependencies allow, not the best. A cycle is left out."""
    observed: tuple[Observed, ...] = ()
    """Only what was timed live. With none, execution was not observed."""


class Graph(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.case-graph.v1"] = Field(default=SCHEMA, alias="schema")
    id: str
    title: str
    capture: Capture
    """`live` only if every node is."""
    nodes: tuple[Node, ...]
    """By id."""
    edges: tuple[Edge, ...]
    """By source, relation and target. One whose end is missing is kept, for lint to find."""
    frontier: tuple[Standing, ...]
    """The steps of people and of recovery plans. An agent's own calls were never planned."""
    conclusions: tuple[Conclusion, ...]
    tracks: Tracks

    @cached_property
    def by_id(self) -> dict[str, Node]:
        return {each.id: each for each in self.nodes}
