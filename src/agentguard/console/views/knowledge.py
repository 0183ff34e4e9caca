"""The knowledge base's documents, and what became of those that were sent."""

from typing import Literal

from pydantic import Field

from agentguard.client.knowledge import DOCUMENTS_A_CALL
from agentguard.console.views.bodies import Body
from agentguard.knowledge.documents import Document
from agentguard.trace.terms import Model
from agentguard.v1.knowledge_pb2 import AddedDocument, StoredDocument


class DocumentList(Model):
    items: tuple[Document, ...]
    more: bool


class DocumentDetail(Document):
    text: str
    """Redacted. Its lines end in a line feed, and are those that citations count."""


class UploadedFile(Model):
    path: str
    """Within the source, with `/` between its parts."""
    text: str


class Upload(Body):
    source: str = "uploads"
    files: tuple[UploadedFile, ...] = Field(min_length=1, max_length=DOCUMENTS_A_CALL)
    replace: bool = False
    """Otherwise a document that has another text is kept."""


class DocumentEdit(Body):
    text: str
    revision: int = Field(ge=1, lt=2**31)
    """That the edit started from."""


class DocumentReceipt(Model):
    path: str
    outcome: Literal["added", "updated", "unchanged", "kept", "skipped"]
    reason: str
    """Why it was kept or skipped."""
    id: str
    """Empty if it was skipped."""
    revision: int
    changed_chunks: int
    """Those that are new or differ. No others are embedded."""
    redactions: int


class DocumentReceipts(Model):
    items: tuple[DocumentReceipt, ...]
    """In the order of the files."""


def document_detail(stored: StoredDocument) -> DocumentDetail:
    return DocumentDetail(**dict(Document.model_validate_json(stored.document_json)), text=stored.text)


def receipt(added: AddedDocument) -> DocumentReceipt:
    return DocumentReceipt.model_validate(added, from_attributes=True)
