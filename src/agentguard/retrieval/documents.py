"""What is searched, what is asked and what comes back. Importing this loads no model, and no numpy."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from agentguard.errors import InvalidInputError

MAX_TEXT = 32_000
MAX_NAME = 500
MAX_TAGS = 100
MAX_HITS = 100

Stage = Literal["bm25", "dense", "fused", "reranked", "cross_encoded"]


@dataclass(frozen=True, slots=True, order=True)
class Collection:
    namespace: str
    """Empty for one that every namespace may search."""
    name: str


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    tags: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for name in (self.id, *self.tags):
            if not (0 < len(name) <= MAX_NAME and name.isprintable()):
                raise InvalidInputError(
                    f"An id or a tag has 1 to {MAX_NAME} printable characters, and {name[:60]!r} does not"
                )
        if len(self.text) > MAX_TEXT or len(self.tags) > MAX_TAGS:
            raise InvalidInputError(
                f"is past the limit of {MAX_TEXT:,} characters and {MAX_TAGS} tags", place=self.id
            )
        object.__setattr__(self, "text", _storable(self.text))


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    limit: int = 5
    require: frozenset[str] = frozenset()
    """A hit has all of these tags."""
    exclude: frozenset[str] = frozenset()
    """A hit has none of these. What is left out takes no rank at any stage."""
    bm25: bool = True
    """Off only to measure the vectors alone."""
    terms: tuple[str, ...] = ()
    """What BM25 looks for, if not all the text's terms."""
    apart: str = ""
    """Documents with this tag are further candidates, ranked after the others, so none is crowded out."""

    def __post_init__(self) -> None:
        if len(self.text) > MAX_TEXT:
            raise InvalidInputError(f"A query has at most {MAX_TEXT:,} characters", fix="Shorten it.")
        if not 1 <= self.limit <= MAX_HITS:
            raise InvalidInputError(f"A search gives 1 to {MAX_HITS} hits, not {self.limit}")
        object.__setattr__(self, "text", _storable(self.text))


@dataclass(frozen=True, slots=True)
class Place:
    rank: int
    """From 1."""
    score: float


@dataclass(frozen=True, slots=True)
class Hit:
    """A stage is None where it did not run, or did not have this document among its best."""

    collection: Collection
    document: Document
    bm25: Place | None
    dense: Place | None
    fused: Place
    reranked: Place | None = None
    cross_encoded: Place | None = None


@dataclass(frozen=True, slots=True)
class Shortfall:
    """Why a stage was left out, or saw only a part of the documents."""

    stage: Stage
    problem: str
    fix: str = ""

    def __str__(self) -> str:
        return f"{self.problem}. {self.fix}".rstrip()


@dataclass(frozen=True, slots=True)
class Results:
    hits: tuple[Hit, ...]
    shortfalls: tuple[Shortfall, ...] = ()


Reranker = Callable[[Sequence[Hit]], Awaitable[Sequence[float]]]
"""Gives each fused candidate a score, the higher the better. Equal scores keep the fused order."""


def _storable(text: str) -> str:
    """Postgres refuses NUL, and both it and the models' tokenizers refuse a lone surrogate."""
    return text.encode(errors="replace").decode().replace("\0", " ")
