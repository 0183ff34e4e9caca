"""What a search of the knowledge base gives. Importing this loads no model, and no numpy."""

from typing import Literal

from agentguard.knowledge.documents import Kind
from agentguard.trace.terms import Model


class Passage(Model):
    """One chunk of a document."""

    chunk_id: str
    document_id: str
    source: str
    path: str
    title: str
    kind: Kind
    heading: str
    """Of its section, or the name of what it defines."""
    first_line: int
    last_line: int
    text: str
    score: float
    via: Literal["search", "document", "link"] = "search"
    """Found itself, or brought along as a part of a document that was found, or by a link from one."""


class Quality(Model):
    """Whether the evidence bears on the question."""

    score: float
    """From 0 to 1."""
    sufficient: bool
    why: str
    missing: tuple[str, ...] = ()
    """Words of the question that no passage holds."""


class Found(Model):
    hits: tuple[Passage, ...]
    """The best passage of each document, the best first."""
    reranker: str
    """The one that really ran."""
    shortfalls: tuple[str, ...] = ()
    """Why a stage was left out, or saw only a part of the documents."""


class Evidence(Model):
    """What a question may be answered from, within a budget of tokens."""

    query: str
    passages: tuple[Passage, ...]
    """The best document first, and each one's passages in its own order."""
    quality: Quality
    reranker: str
    tokens: int
    left_out: tuple[str, ...] = ()
    """What was relevant and did not fit, as `path: heading`."""
    shortfalls: tuple[str, ...] = ()
