"""What cutting gives."""

from dataclasses import dataclass

from agentguard.knowledge.documents import Kind

VERSION = 1
"""It grows when the same text would be cut differently."""


@dataclass(frozen=True, slots=True)
class Chunk:
    key: str
    """Unique in the document, and the same when other parts of it change."""
    heading: str
    first_line: int
    """From 1."""
    last_line: int
    text: str
    searched: str
    """What is embedded. It holds no line number, so a chunk that only moved is not embedded again."""
    links: tuple[str, ...] = ()
    """As written, such as `../node/Disk.md#mitigation`, or `Disk Full#Mitigation` of a wiki link."""


@dataclass(frozen=True, slots=True)
class Cut:
    title: str
    kind: Kind
    chunks: tuple[Chunk, ...]


@dataclass(frozen=True, slots=True)
class Section:
    """The lines from `start`, counted from 0, up to `end`. A long one becomes several chunks."""

    heading: str
    start: int
    end: int
