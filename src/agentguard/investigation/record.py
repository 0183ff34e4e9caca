"""An investigation, as it is stored and as `ask --json` prints it. Docstrings become its JSON Schema."""

from datetime import datetime
from enum import StrEnum
from typing import Final, Literal

from pydantic import ConfigDict, Field, JsonValue

from agentguard.investigation.answer import Answer
from agentguard.investigation.calls import ToolCall
from agentguard.investigation.memory.record import Recalled
from agentguard.knowledge.evidence import Quality
from agentguard.trace.terms import Model

SCHEMA: Final = "agentguard.investigation.v1"
MAX_QUESTION = 8000
MAX_ROUNDS = 20

StopReason = Literal[
    "",
    "answered",
    "insufficient_evidence",
    "step_limit",
    "breakpoint",
    "approval",
    "cancelled",
    "bad_input",
    "error",
]


class Node(StrEnum):
    ROUTE = "route"
    RECALL = "recall"
    PLAN = "plan"
    RETRIEVE = "retrieve"
    VERIFY = "verify"
    REWRITE = "rewrite"
    ACT = "act"
    OBSERVE = "observe"
    REFLECT = "reflect"
    ANSWER = "answer"


class Phase(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"
    AWAITING_APPROVAL = "awaiting_approval"
    ANSWERED = "answered"
    DECLINED = "declined"
    CANCELLED = "cancelled"
    FAILED = "failed"

    @property
    def busy(self) -> bool:
        """It goes on with no word from a person."""
        return self in (Phase.QUEUED, Phase.RUNNING)

    @property
    def ended(self) -> bool:
        return self in (Phase.ANSWERED, Phase.DECLINED, Phase.CANCELLED, Phase.FAILED)


class Question(Model):
    text: str = Field(min_length=1, max_length=MAX_QUESTION)
    skill: str = ""
    """Chosen by the asker, and otherwise by the question's intent."""
    run: str = ""
    repository: str = ""
    """A folder on a laptop, and the name of a configured repository on a cluster."""
    revision: str = ""
    """A commit or a range."""
    inputs: dict[str, JsonValue] = {}
    """For a skill that takes more."""
    follows: str = ""
    """An earlier investigation, whose working memory this one takes up."""


class NodeEvent(Model):
    seq: int
    round: int = 1
    at: datetime
    node: Node
    happened: Literal["started", "finished", "paused", "waiting", "failed"]
    says: str = ""
    seconds: float = 0


class Investigation(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.investigation.v1"] = Field(default=SCHEMA, alias="schema")
    id: str
    namespace: str
    asked_by: str
    asked: datetime
    question: Question
    """With the run and the revision that its text names, once it is routed."""
    as_asked: Question | None = None
    """If routing added to it."""
    phase: Phase
    round: int = 1
    """It grows each time that the investigation is started again."""
    breakpoints: tuple[Node, ...] = ()
    paused_before: Node | None = None
    intent: str = ""
    skill: str = ""
    path: tuple[Node, ...] = ()
    queries: tuple[str, ...] = ()
    memories: tuple[Recalled, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    earlier_changes: tuple[ToolCall, ...] = ()
    """The writing calls of earlier rounds, which are not made again."""
    compensations: tuple[ToolCall, ...] = ()
    """The calls that took changes back, or tried to."""
    undoable: tuple[str, ...] = ()
    """The tools whose changes `cancel --undo` would take back."""
    guarded_run: str = ""
    """The investigator's own run in the ledger, once it has called a tool."""
    evidence_quality: Quality | None = None
    reranker: str = ""
    answer: Answer | None = None
    degraded: tuple[str, ...] = ()
    """Each model, tool or stage that failed, and what the answer lacks for it."""
    stop_reason: StopReason = ""
    """`step_limit`: it answered with calls still to be made."""
    detail: str = ""
    """The same, for a person."""

    @property
    def standing_changes(self) -> list[ToolCall]:
        """What it changed, or may have, and has not taken back."""
        calls = (*self.earlier_changes, *self.tool_calls)
        return [call for call in calls if call.effect != "read" and call.outcome in ("done", "unknown")]

    @property
    def waiting_call(self) -> ToolCall | None:
        return next((c for c in (*self.compensations, *self.tool_calls) if c.outcome == "waiting"), None)


class News(Model):
    investigation: Investigation
    events: tuple[NodeEvent, ...]
    attended: bool
    """A worker is running."""
