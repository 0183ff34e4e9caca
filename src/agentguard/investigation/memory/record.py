"""A memory, and why it was recalled."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from agentguard.trace.terms import Model


class Kind(StrEnum):
    WORKING = "working"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


class Memory(Model):
    id: str
    kind: Kind
    source_id: str
    origin: Literal["person", "recovery", "investigation"]
    """What came of an investigation is never evidence."""
    text: str
    task: str = ""
    """The skill that it is of most use to."""
    importance: float = 0.5
    created: datetime


class Recalled(Model):
    memory: Memory
    score: float
    relevance: float
    recency: float
    task: float
    importance: float
    is_evidence: bool
    """It may be cited."""
