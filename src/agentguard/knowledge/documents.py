"""What the knowledge base keeps of a document."""

from datetime import datetime
from enum import StrEnum

from agentguard.trace.terms import Model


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
