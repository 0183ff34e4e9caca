"""Keeps a document, its chunks and the search index alike, within one transaction."""

from collections.abc import Iterable, Mapping, Sequence

from agentguard.knowledge.chunking import VERSION, Cut
from agentguard.knowledge.documents import chunk_id
from agentguard.knowledge.targets import names_of
from agentguard.ledger.embedding import COLLECTION
from agentguard.ledger.knowledge import Row, Writing
from agentguard.retrieval import store
from agentguard.retrieval.documents import Collection, Document


def collection_of(namespace: str) -> Collection:
    return Collection(namespace, COLLECTION)


async def put(writing: Writing, documents: Sequence[tuple[Row, Cut]]) -> dict[str, int]:
    """Gives how many chunks of each are new or differ. The index embeds no others."""
    rows = {row["id"]: _with_cut(row, cut) for row, cut in documents}
    chunks = [chunk for row, cut in documents for chunk in _chunks(row["id"], cut)]
    before = await writing.documents(rows)
    indexed = {
        _searched(chunk, before[chunk["document_id"]])
        for chunk in await writing.chunks(key for key, row in before.items() if not row["removed"])
    }
    earlier = await writing.put(list(rows.values()), chunks)
    changed, fresh = dict.fromkeys(rows, 0), []
    for chunk in chunks:
        if (searched := _searched(chunk, rows[chunk["document_id"]])) not in indexed:
            changed[chunk["document_id"]] += 1
            fresh.append(searched)
    collection = collection_of(writing.namespace)
    await store.put(writing.connection, collection, fresh)
    await store.remove(writing.connection, collection, set(earlier) - {chunk["id"] for chunk in chunks})
    return changed


async def show(writing: Writing, documents: Mapping[str, Row]) -> None:
    searched = (_searched(each, documents[each["document_id"]]) for each in await writing.chunks(documents))
    await store.put(writing.connection, collection_of(writing.namespace), searched)


async def hide(writing: Writing, ids: Iterable[str]) -> None:
    chunks = [chunk["id"] for chunk in await writing.chunks(ids)]
    await store.remove(writing.connection, collection_of(writing.namespace), chunks)


def _with_cut(row: Row, cut: Cut) -> Row:
    return row | {
        "title": cut.title,
        "kind": cut.kind.value,
        "names": names_of(row["path"], cut.title),
        "characters": len(row["text"]),
        "chunks": len(cut.chunks),
        "cut_version": VERSION,
        "removed": False,
        "removed_by": "",
    }


def _chunks(document: str, cut: Cut) -> list[Row]:
    return [
        {
            "id": chunk_id(document, chunk.key),
            "document_id": document,
            "position": position,
            "heading": chunk.heading,
            "first_line": chunk.first_line,
            "last_line": chunk.last_line,
            "text": chunk.text,
            "searched": chunk.searched,
            "links": [link.replace("\0", "") for link in chunk.links],
        }
        for position, chunk in enumerate(cut.chunks)
    ]


def _searched(chunk: Row, document: Row) -> Document:
    tags = {f"kind:{document['kind']}", f"doc:{document['id']}", f"source:{document['source']}"}
    return Document(chunk["id"], chunk["searched"], frozenset(tags))
