"""A document that a search found, and the signs that it is the right one."""

from dataclasses import dataclass, field

from agentguard.knowledge.evidence import Passage


@dataclass(slots=True)
class Signs:
    """Each is at most 1."""

    meaning: float = 0.0
    """The cosine of its nearest passage."""
    words: float = 0.0
    """Its best BM25 score, as a share of the best of all."""
    covered: float = 0.0
    """The share of the question's words that it holds."""
    named: float = 0.0
    """The share of its title, or of a found passage's heading, that the question holds."""
    titled: float = 0.0
    """The share of the question's words that this title or heading holds."""
    asked: float = 0.0
    """How well its tokens answer to the question's, where it says what it is about."""
    said: float = 0.0
    """And the question's to those."""
    aside: float = 0.0
    """How unlikely it is that a file of its sort is meant."""


@dataclass(slots=True)
class Candidate:
    found: list[Passage]
    """The best first."""
    signs: Signs = field(default_factory=Signs)
    whole: list[Passage] = field(default_factory=list)
    """All its passages, in order. Only the likeliest documents are read."""
    score: float = 0.0

    @property
    def best(self) -> Passage:
        return self.found[0]
