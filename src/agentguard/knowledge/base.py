"""Reads the knowledge base, and takes documents out of it. `intake` puts them in."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.knowledge import shelving
from agentguard.knowledge.chunking import VERSION, cut
from agentguard.knowledge.documents import INDEX_JOB, Document, Indexing, Kind, Link, Removal, Source, Stats
from agentguard.knowledge.evidence import Passage
from agentguard.knowledge.targets import Page, Target
from agentguard.ledger.database import Database
from agentguard.ledger.embedding import Embedding
from agentguard.ledger.knowledge import Filter, Knowledge, Row
from agentguard.retrieval.documents import Collection

_SUMMED = ("documents", "removed", "chunks", "characters")


class Base:
    """No passage or link is ever of a removed document, or of another namespace."""

    def __init__(self, database: Database) -> None:
        self.database, self._stored, self._embedding = database, Knowledge(database), Embedding(database)
        self.writing = self._stored.writing

    def collection(self, namespace: str) -> Collection:
        return shelving.collection_of(namespace)

    async def passages(self, namespace: str, chunk_ids: Iterable[str]) -> list[Passage]:
        """In the order asked, without those that have gone. Their score is 0."""
        ids = list(chunk_ids)
        rows = {row["chunk_id"]: row for row in await self._stored.passages(namespace, ids)}
        return [Passage(**rows[each], score=0) for each in ids if each in rows]

    async def passages_of(self, namespace: str, document_ids: Iterable[str]) -> dict[str, list[Passage]]:
        found: dict[str, list[Passage]] = {each: [] for each in document_ids}
        for row in await self._stored.passages_of(namespace, found):
            found[row["document_id"]].append(Passage(**row, score=0))
        return {each: passages for each, passages in found.items() if passages}

    async def linked(self, namespace: str, document_ids: Iterable[str]) -> list[Link]:
        """The links from these documents to others that are there now."""
        targets = [
            (row["chunk_id"], Target.of(link, Page(row["document_id"], row["source"], row["path"])))
            for row in await self._stored.links(namespace, document_ids)
            for link in row["links"]
        ]
        if not (names := {target.name for _, target in targets} - {""}):
            return []
        pages = [Page(**row) for row in await self._stored.called(namespace, names)]
        links = (
            Link(chunk, target.written_in.id, page.id, target.anchor)
            for chunk, target in targets
            if (page := target.among(pages)) and page.id != target.written_in.id
        )
        return list(dict.fromkeys(links))

    async def documents(
        self, namespace: str, wanted: Filter, *, reference: str = "", limit: int = 0, offset: int = 0
    ) -> AsyncIterator[Document]:
        if reference:
            wanted = replace(wanted, **await self._meaning(namespace, reference))  # type: ignore[arg-type]
        async for row in self._stored.matching(namespace, wanted, limit, offset):
            yield Document(**row)

    async def document(self, namespace: str, reference: str) -> tuple[Document, str]:
        """With its text, even if it is removed."""
        every = Filter(removed=(False, True))
        found = [each async for each in self.documents(namespace, every, reference=reference, limit=2)]
        if len(found) > 1 or not reference:
            raise InvalidInputError(
                f"{reference!r} names more than one document", fix="Give its id, or SOURCE/PATH."
            )
        for row in await self._stored.with_text(namespace, found[0].id) if found else ():
            text = row.pop("text")
            return Document(**row), text
        raise NotFoundError(f"There is no document {reference}", fix="See `agentguard kb list`.")

    async def remove(self, namespace: str, ids: Sequence[str], how: Removal, by: str) -> list[str]:
        """Gives those that changed."""
        async with self.writing(namespace) as writing:
            rows = {key: row for key, row in (await writing.documents(ids)).items() if _changes(row, how)}
            if not rows:
                return []
            if how == "restore":
                await shelving.show(writing, rows)
            else:
                await shelving.hide(writing, rows)
            if how == "purge":
                await writing.erase(rows)
            else:
                await writing.mark(rows, removed=how != "restore", by=by if how == "remove" else "")
        await self._embedding.queue(INDEX_JOB)
        return [each for each in dict.fromkeys(ids) if each in rows]

    async def cut_again(self) -> bool:
        """One document that an earlier release cut, if there is one."""
        for stale in await self._stored.cut_before(VERSION, 1):
            async with self.writing(stale["namespace"]) as writing:
                rows = (await writing.documents([stale["id"]], with_text=True)).values()
                cuts = [(row, cut(row["path"], row["text"])) for row in rows if not row["removed"]]
                await shelving.put(writing, cuts)
            return True
        return False

    async def stats(self, namespace: str, indexing_of: Sequence[str] = ()) -> Stats:
        rows, sources, kinds = await self._stored.totals(namespace), [], Counter[Kind]()
        for (name, origin), group in groupby(rows, lambda row: (row["source"], row["origin"])):
            parts = list(group)
            updated = max(row["updated"] for row in parts)
            sources.append(Source(name=name, origin=origin, updated=updated, **_sums(parts)))
            kinds += {Kind(row["kind"]): row["documents"] for row in parts}
        indexing = await self.indexing(namespace, indexing_of)
        return Stats.model_validate({**_sums(rows), "kinds": kinds, "sources": sources, "indexing": indexing})

    async def indexing(self, namespace: str, of: Sequence[str] = ()) -> Indexing:
        """`of` holds the names of sources and the ids of documents, unless all are meant."""
        row = await self._embedding.progress(namespace, of)
        told = {name: row[name] for name in ("chunks", "waiting", "model", "problem", "fix") if row[name]}
        if row["chunks"] and not row["attended"]:
            state = "stalled"
            told["problem"] = "No worker is running, so nothing is embedded or searched"
            told["fix"] = "See `agentguard status`, or on a cluster the Deployment agentguard-worker."
        elif row["chunks"] and row["state"] in ("failed", "off"):
            state = "words_only"
        elif row["chunks"] and row["state"] != "working":
            state = "indexing"
            told.setdefault("problem", "The embedding model is being loaded")
        elif row["waiting"]:
            state = "indexing"
        else:
            state, told = "ready", told | {"problem": "", "fix": ""}
        return Indexing.model_validate({"state": state, "chunks": 0, "waiting": 0, **told})

    async def _meaning(self, namespace: str, reference: str) -> dict[str, str]:
        """The first way to read it that fits a document, so that a source is never taken for a path."""
        text = reference.removeprefix("./").rstrip("/") or reference
        ways = [{"name": text}, *([{"id": text.lower()}] if _is_id(text) else []), {"path": text}]
        for way in ways:
            async for _ in self._stored.matching(namespace, Filter((False, True), **way), limit=1):
                return way
        return ways[-1]


def _is_id(text: str) -> bool:
    return text.lower().startswith("doc_") and len(text) >= len("doc_1234")


def _changes(row: Row, how: Removal) -> bool:
    match how:
        case "restore":
            return bool(row["removed"])
        case "remove":
            return not row["removed_by"]  # also one whose file had gone, which then stays away
        case "gone":
            return not (row["removed"] or row["by_hand"])
    return True


def _sums(rows: Sequence[Row]) -> dict[str, int]:
    return {name: sum(row[name] for row in rows) for name in _SUMMED}
