"""The calls about the knowledge base. Bodies stay JSON here: `knowledge.documents` has their models."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from agentguard.batching import batched, batched_by_size
from agentguard.client.people import BasePeople
from agentguard.v1 import knowledge_pb2 as pb

DOCUMENTS_A_CALL = 1000
QUERIES_A_CALL = 16
_IDS_A_CALL = 250
_TEXT_BYTES_A_CALL = 2 * 2**20
_QUERY_BYTES_A_CALL = 48_000


class KnowledgeClient:
    """It splits what is too much for one call."""

    def __init__(self, people: BasePeople) -> None:
        self._people = people

    def add(
        self, source: str, documents: Iterable[pb.NewDocument], *, origin: str = "", force: bool = False
    ) -> Iterator[pb.AddedDocument]:
        """Sends as it is iterated."""
        for batch in batched_by_size(documents, _size, room=_TEXT_BYTES_A_CALL, most=DOCUMENTS_A_CALL):
            request = pb.AddDocumentsRequest(source=source, origin=origin, documents=batch, force=force)
            yield from self._people._one("AddDocuments", request).documents

    def upload(self, source: str, path: str, text: str, *, replace: bool = False) -> pb.AddedDocument:
        """See its outcome: an unfit text is `skipped`, and a document that is there is `kept`."""
        return next(self.add(source, [pb.NewDocument(path=path, text=text)], force=replace))

    def edit(self, source: str, path: str, text: str, revision: int) -> pb.AddedDocument:
        """Raises ConflictError unless the document is still at that revision."""
        return next(self.add(source, [pb.NewDocument(path=path, text=text, revision=revision)]))

    def documents(self, request: pb.ListDocumentsRequest) -> Iterator[str]:
        """Each a `Document`."""
        return (each.document_json for each in self._people._many("ListDocuments", request))

    def document(self, reference: str) -> pb.StoredDocument:
        request = pb.GetDocumentRequest(reference=reference)
        return cast(pb.StoredDocument, self._people._one("GetDocument", request))

    def remove(self, ids: Sequence[str], action: str = "remove") -> list[str]:
        """Also to `restore` and to `purge`. Gives those that changed."""
        changed: list[str] = []
        for batch in batched(ids, _IDS_A_CALL):
            request = pb.RemoveDocumentsRequest(ids=batch, action=action)
            changed += self._people._one("RemoveDocuments", request).ids
        return changed

    def stats(self, indexing_of: Iterable[str] = ()) -> str:
        """A `Stats`."""
        request = pb.GetKnowledgeStatsRequest(indexing_of=indexing_of)
        return str(self._people._one("GetKnowledgeStats", request).stats_json)

    def search(self, queries: Sequence[str], *, limit: int = 5, kinds: Sequence[str] = ()) -> Iterator[str]:
        """A `Found` for each query."""
        while queries:
            batch = list(queries[:QUERIES_A_CALL])
            while len(batch) > 1 and len(json.dumps(batch)) > _QUERY_BYTES_A_CALL:
                batch.pop()
            request = pb.SearchKnowledgeRequest(queries=batch, limit=limit, kinds=kinds)
            found = self._people._one("SearchKnowledge", request).found_json
            yield from found
            queries = queries[len(found) :]


def _size(document: pb.NewDocument) -> int:
    return len(json.dumps([document.path, document.text]))  # as it travels to a cluster
