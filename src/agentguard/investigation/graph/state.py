"""What the nodes pass on. A checkpoint holds it as plain JSON values, so reading one builds no object."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from agentguard.investigation.answer import Answer
from agentguard.investigation.calls import Step, ToolCall
from agentguard.investigation.memory.record import Recalled
from agentguard.investigation.record import Node, Question
from agentguard.knowledge.evidence import Evidence, Quality


class State(BaseModel):
    """It ignores a field that it does not know, so that a paused investigation outlives an upgrade."""

    question: Question
    path: tuple[Node, ...] = ()
    next: Node | None = Node.ROUTE
    intent: str = ""
    skill: str = ""
    memories: tuple[Recalled, ...] = ()
    planned_queries: tuple[str, ...] = ()
    """The skill's, before any rewriting."""
    next_queries: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    rewrites: int = 0
    evidence: Evidence | None = None
    quality: Quality | None = None
    """Of all the evidence: documents, calls and memories."""
    next_steps: tuple[Step, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    observed: int = 0
    """How many of the calls."""
    reflections: int = 0
    steps_left_out: tuple[Step, ...] = ()
    model_consulted: bool = False
    model_requests: int = 0
    answer: Answer | None = None
    degraded: tuple[str, ...] = ()


@dataclass(frozen=True)
class Move:
    """What a node did."""

    says: str
    to: Node | None
    changes: dict[str, Any] = field(default_factory=dict)
    degraded: tuple[str, ...] = ()
