"""An answer: statements, each with its sources."""

from typing import Literal

from agentguard.trace.terms import Model


class Citation(Model):
    number: int
    """From 1."""
    kind: Literal["document", "tool", "memory"]
    id: str
    """The chunk's or the memory's, or the tool's name."""
    reference: str
    """Where a person can check it, such as `runbooks/etcd/etcdNoLeader.md:12-30`."""
    document_id: str = ""
    excerpt: str


class Statement(Model):
    text: str
    code: bool = False
    """A command or a piece of a file, whose lines and spaces matter."""
    depth: int = 0
    """Above 0, it belongs under the nearest earlier statement of a lesser depth."""
    citations: tuple[int, ...]


class Section(Model):
    name: str
    """Its key in the skill's output."""
    title: str
    statements: tuple[Statement, ...]


class Answer(Model):
    sections: tuple[Section, ...] = ()
    citations: tuple[Citation, ...] = ()
    gaps: tuple[str, ...] = ()
    """What the evidence does not say. With no sections, why the question was declined."""
    written_by: Literal["extraction", "model"] = "extraction"
    model_requests: int = 0
