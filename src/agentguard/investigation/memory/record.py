"""A memory, and why it was recalled."""

from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from typing import Final, Literal, Self

from pydantic import ConfigDict, Field

from agentguard.guard.sealing import UNKEYED
from agentguard.trace.terms import Model

SCHEMA: Final = "agentguard.memory.v1"
RECALL_JOB: Final = "recall"
RECALLED, MOST_RECALLED = 5, 50
MAX_QUERY = 8000
MOST_PRINTS = 64
OWN_WORDS: Final = "AgentGuard was asked:"
"""Opens all that an investigation leaves, so that a copy is known without its other fields."""
_LONGEST_NAME = 63

Origin = Literal["person", "recovery", "investigation"]


class Kind(StrEnum):
    WORKING = "working"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


class Memory(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.memory.v1"] = Field(default=SCHEMA, alias="schema")
    id: str
    kind: Kind
    source_id: str
    """Unique in its namespace. A recovery's is its plan's id, and an episode's its investigation's."""
    origin: Origin
    """What came of an investigation is never evidence."""
    text: str
    task: str = ""
    """The skill that it is of most use to."""
    importance: float = 0.5
    created: datetime
    expires: datetime | None = None
    imported_by: str = ""
    run_id: str = ""
    """The run that it tells of, which may be gone."""
    fingerprints: tuple[str, ...] = ()
    """By which the runs that it tells of are known, should they be frozen as test data."""

    @property
    def is_evidence(self) -> bool:
        return self.origin != "investigation"


class Cue(Model):
    """What a recall starts from."""

    text: str = Field(min_length=1, max_length=MAX_QUERY)
    task: str = Field(default="", max_length=_LONGEST_NAME)
    follows: str = Field(default="", max_length=_LONGEST_NAME)
    limit: int = Field(default=RECALLED, ge=1, le=MOST_RECALLED)
    own_answers: bool = True
    """False leaves out all that came of investigations."""

    def redacted(self) -> Self:
        names = {"task": kept(self.task)[:_LONGEST_NAME], "follows": kept(self.follows)[:_LONGEST_NAME]}
        return self.model_copy(update={"text": kept(self.text)[:MAX_QUERY], **names})


class Recalled(Model):
    memory: Memory
    score: float
    """The weighted sum of the four parts, each from 0 to 1."""
    relevance: float
    recency: float
    task: float
    importance: float
    is_evidence: bool
    """It may be cited."""


class Recollection(Model):
    recalled: tuple[Recalled, ...]
    """The working memory that was asked for, and then the best first."""
    weights: dict[str, float]
    """Of each part in a score."""
    shortfalls: tuple[str, ...] = ()
    """What was not searched, and why."""


class KindStats(Model):
    kind: Kind
    count: int
    origins: dict[str, int]
    newest: datetime | None


class Stats(Model):
    kinds: tuple[KindStats, ...]
    """All four."""
    total: int
    imported: int
    most_imported: int
    without_investigations: bool = False
    """The caller may not ask, so what came of investigations is not counted."""


def memory_id(source_id: str) -> str:
    return f"mem_{sha256(source_id.encode(errors='replace')).hexdigest()[:20]}"


def notes_id(investigation_id: str) -> str:
    """The source id of its working memory."""
    return f"{investigation_id}/notes"


def kept(text: str) -> str:
    """Redacted, and fit for Postgres."""
    return UNKEYED.redact_text(text.replace("\0", " ").encode(errors="replace").decode())
