"""What the knowledge base keeps of a document."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from agentguard.trace.terms import Model

MAX_DOCUMENT_BYTES = 2**20
MAX_DOCUMENTS = 20_000
MAX_CHUNKS = 250_000
MAX_CHARACTERS = 64_000_000
"""Of one namespace, as are the two above. What is removed counts until it is purged."""
MAX_QUERY = 4000
MAX_HITS = 50
INDEX_JOB, SEARCH_JOB = "index_knowledge", "search_knowledge"

Removal = Literal["remove", "gone", "restore", "purge"]


class Kind(StrEnum):
    MARKDOWN = "markdown"
    TEXT = "text"
    LOG = "log"
    DIFF = "diff"
    SOURCE = "source"
    EVALUATION = "evaluation"


class Document(Model):
    id: str
    """`doc_...`, which follows from the namespace, the source and the path."""
    source: str
    """The name of what was added, by default its folder's."""
    path: str
    """Within the source."""
    title: str
    kind: Kind
    revision: int
    """From 1. It grows when the text changes."""
    characters: int
    chunks: int
    added_by: str
    updated: datetime
    removed: bool = False
    removed_by: str = ""
    """Empty if it was removed because its file had gone."""
    by_hand: bool = False
    """Uploaded or edited, so adding a folder leaves it alone."""

    @property
    def name(self) -> str:
        return f"{self.source}/{self.path}"


@dataclass(frozen=True, slots=True)
class Link:
    chunk_id: str
    """The one that holds it."""
    from_document: str
    to_document: str
    anchor: str


@dataclass(frozen=True, slots=True)
class Receipt:
    """What became of a file or a text that was offered."""

    path: str
    outcome: Literal["added", "updated", "unchanged", "wanted", "kept", "skipped", "removed"]
    reason: str = ""
    id: str = ""
    revision: int = 0
    changed_chunks: int = 0
    redactions: int = 0


class Source(Model):
    name: str
    origin: str
    """The folder that its files came from, or that folder's place in a repository. Empty for uploads."""
    documents: int
    removed: int
    chunks: int
    characters: int
    updated: datetime


class Indexing(Model):
    """A chunk is found by its words as soon as it is stored, and by its meaning once it is embedded."""

    state: Literal["ready", "indexing", "stalled", "words_only"]
    """`stalled` lacks a worker. `words_only` lacks an embedding model."""
    chunks: int
    waiting: int
    """Chunks that have no vector yet."""
    model: str = ""
    problem: str = ""
    fix: str = ""

    def __str__(self) -> str:
        progress = f"{self.chunks - self.waiting:,} of {self.chunks:,} chunks are embedded"
        summary = {"ready": "ready", "words_only": "searched by words alone"}
        told = summary.get(self.state, f"not ready, {progress}")
        return f"{told}. {self.problem}" if self.problem else told


class Stats(Model):
    documents: int
    removed: int
    chunks: int
    characters: int
    """With those of removed documents, as the limit counts them."""
    kinds: dict[Kind, int]
    sources: tuple[Source, ...]
    indexing: Indexing
    max_documents: int = MAX_DOCUMENTS
    max_characters: int = MAX_CHARACTERS


def sha256_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def document_id(namespace: str, source: str, path: str) -> str:
    return _id("doc", namespace, source, path)


def chunk_id(document: str, key: str) -> str:
    return _id("chunk", document, key)


def _id(kind: str, *parts: str) -> str:
    whole = "\0".join(parts).encode(errors="replace")
    return f"{kind}_{hashlib.sha256(whole).hexdigest()[:20]}"
