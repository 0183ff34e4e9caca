from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query

from agentguard.client.knowledge import KnowledgeClient
from agentguard.console.api.paging import Limit, Offset
from agentguard.console.caller import Caller
from agentguard.console.views.knowledge import (
    DocumentDetail,
    DocumentEdit,
    DocumentList,
    DocumentReceipt,
    DocumentReceipts,
    Upload,
    document_detail,
    receipt,
)
from agentguard.knowledge.documents import MAX_HITS, MAX_QUERY, Document, Kind, Stats
from agentguard.knowledge.evidence import Found
from agentguard.knowledge.fitness import MAX_SOURCE
from agentguard.v1.knowledge_pb2 import ListDocumentsRequest, NewDocument

router = APIRouter(tags=["knowledge"])


def _knowledge(people: Caller) -> KnowledgeClient:
    return KnowledgeClient(people)


Knowledge = Annotated[KnowledgeClient, Depends(_knowledge, scope="function")]
DocumentId = Annotated[str, Path(pattern="^doc_[0-9a-f]{1,20}$", description="Or the start of one.")]


@router.get("/documents")
def list_documents(
    knowledge: Knowledge,
    *,
    q: Annotated[str, Query(max_length=200, description="Somewhere in its source, path or title.")] = "",
    source: Annotated[str, Query(max_length=MAX_SOURCE)] = "",
    kind: Kind | None = None,
    state: Literal["present", "removed", "all"] = "present",
    limit: Limit = 50,
    offset: Offset = 0,
) -> DocumentList:
    """By source and path."""
    wanted = ListDocumentsRequest(
        text=q, source=source, kind=kind or "", state=state, limit=limit + 1, offset=offset
    )
    found = tuple(map(Document.model_validate_json, knowledge.documents(wanted)))
    return DocumentList(items=found[:limit], more=len(found) > limit)


@router.post("/documents")
def upload_documents(knowledge: Knowledge, upload: Upload) -> DocumentReceipts:
    """A file that is unfit is skipped, and the others are taken. Sending it again changes nothing."""
    documents = (NewDocument(path=file.path, text=file.text) for file in upload.files)
    added = knowledge.add(upload.source, documents, force=upload.replace)
    return DocumentReceipts(items=tuple(map(receipt, added)))


@router.get("/documents/{document_id}")
def get_document(knowledge: Knowledge, document_id: DocumentId) -> DocumentDetail:
    """Also one that was removed."""
    return document_detail(knowledge.document(document_id))


@router.put("/documents/{document_id}")
def edit_document(knowledge: Knowledge, document_id: DocumentId, edit: DocumentEdit) -> DocumentReceipt:
    """A conflict if the document has a later revision, or was removed."""
    document = get_document(knowledge, document_id)
    return receipt(knowledge.edit(document.source, document.path, edit.text, edit.revision))


@router.delete("/documents/{document_id}")
def remove_document(knowledge: Knowledge, document_id: DocumentId) -> DocumentDetail:
    """No search finds it any more. It can be restored."""
    knowledge.remove([get_document(knowledge, document_id).id])
    return get_document(knowledge, document_id)


@router.post("/documents/{document_id}/restore")
def restore_document(knowledge: Knowledge, document_id: DocumentId) -> DocumentDetail:
    knowledge.remove([get_document(knowledge, document_id).id], "restore")
    return get_document(knowledge, document_id)


@router.get("/knowledge/search")
def search_knowledge(
    knowledge: Knowledge,
    q: Annotated[str, Query(min_length=1, max_length=MAX_QUERY)],
    kind: Kind | None = None,
    best: Annotated[int, Query(ge=1, le=MAX_HITS, description="How many documents at most.")] = 5,
) -> Found:
    """As `agentguard kb search`. It needs a worker."""
    return Found.model_validate_json(next(knowledge.search([q], limit=best, kinds=[kind] if kind else [])))


@router.get("/knowledge/stats")
def get_knowledge_stats(knowledge: Knowledge) -> Stats:
    """With the progress of indexing."""
    return Stats.model_validate_json(knowledge.stats())
