"""Search over collections in Postgres, which any number of workers may share."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

import numpy as np
import structlog

from agentguard.errors import UnavailableError
from agentguard.ledger.database import Database
from agentguard.retrieval import store
from agentguard.retrieval.documents import Collection, Document, Query, Reranker, Results
from agentguard.retrieval.likeness import Likeness, compare
from agentguard.retrieval.models import Models
from agentguard.retrieval.onnx import Embedder
from agentguard.retrieval.postings import Mask, Postings
from agentguard.retrieval.ranking import Match, best
from agentguard.retrieval.search import search
from agentguard.retrieval.vectors import Vectors

READ_AT_ONCE = 500
EMBEDDED_AT_ONCE = 16
WORTH_THE_WAIT = 64
"""So few changes are embedded by the search that meets them."""
OUT_OF_TURN = 1000
"""So many of the latest changes go first, so that an edit does not wait behind a large import."""
SWEEP_SECONDS = 5.0
IN_USE_SECONDS = 600.0
log = structlog.get_logger()


class _Copy(Postings):
    """Of a stored collection."""

    def __init__(self, collection: Collection, key: int) -> None:
        super().__init__(collection)
        self.key = key


class Index:
    """BM25 finds a document as soon as it is committed. Its vector follows, by `keep_embedding`."""

    def __init__(self, database: Database, models: Models) -> None:
        self._database, self._models = database, models
        self._copies: dict[Collection, _Copy] = {}
        self._reading: defaultdict[Collection, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._embedding = asyncio.Lock()
        self._changed = asyncio.Event()
        self._vectors: Vectors | None = None
        self._vectors_until = 0.0

    async def put(self, collection: Collection, documents: Iterable[Document]) -> int:
        """`store.put`, in a transaction of its own."""
        async with self._database.transaction() as connection:
            changes = await store.put(connection, collection, documents)
        self._changed.set()
        return changes

    async def remove(self, collection: Collection, ids: Iterable[str]) -> int:
        """`store.remove`, in a transaction of its own."""
        async with self._database.transaction() as connection:
            return await store.remove(connection, collection, ids)

    async def search(
        self, collections: Sequence[Collection], query: Query, *, reranker: Reranker | None = None
    ) -> Results:
        """Sees every change that was committed before it began, by any process."""
        corpus = [copy for each in dict.fromkeys(collections) if (copy := await self._read(each))]
        return await search(query, corpus, self._nearest, self._models, reranker)

    def rarities(self, collection: Collection, terms: Iterable[str]) -> dict[str, float]:
        """As the last search saw them. Above 0, and 1 for a term that no document holds."""
        copy = self._copies.get(collection) or Postings(collection)
        size = len(copy.documents) + 1
        return {term: math.log(size / (copy.frequency(term) + 0.5), 2 * size) for term in terms}

    async def compare(self, text: str, others: Sequence[str]) -> list[Likeness]:
        """Token by token. Raises `UnavailableError` without a model that can read the text."""
        if not self._models.embedder:
            raise UnavailableError("No embedding model is set")
        return await asyncio.to_thread(compare, await self._models.embedder.get(), text, others)

    async def keep_embedding(self) -> NoReturn:
        """Run it as a task. After a change of model it works through every collection."""
        told = ""
        while True:
            self._changed.clear()
            try:
                await self.embed_pending()
                told = ""
            except UnavailableError as error:
                if error.problem != told:
                    log.warning("documents are not being embedded", error=str(error))
                told = error.problem
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), SWEEP_SECONDS)

    async def embed_pending(self) -> None:
        """Returns when nothing is left but what other workers have in hand. Collections take turns."""
        if not (self._models.embedder and await self._database.rows("SELECT 1 FROM collections LIMIT 1")):
            return
        embedder = await self._models.embedder.get()
        busy = True
        while busy:
            vectors, busy = await self._vectors_of(embedder), False
            for key in await vectors.progress():
                busy |= await self._embed_next(embedder, vectors, key)

    async def _read(self, collection: Collection) -> _Copy | None:
        async with self._reading[collection]:
            if not (head := await store.head(self._database, collection)):
                return None
            key, latest = head
            copy = self._copies.get(collection)
            if not copy or copy.key != key or copy.revision > latest:  # as when a backup was restored
                copy = self._copies[collection] = _Copy(collection, key)
            more = copy.revision < latest
            while more:
                changes = await store.changes(self._database, key, after=copy.revision, limit=READ_AT_ONCE)
                for change in changes:
                    if change.document:
                        copy.put(change.revision, change.document)
                    else:
                        copy.remove(change.revision, change.id)
                more = len(changes) == READ_AT_ONCE
            return copy

    async def _vectors_of(self, embedder: Embedder) -> Vectors:
        if not self._vectors or time.monotonic() > self._vectors_until:
            self._vectors = await Vectors.of(self._database, embedder)
            self._vectors_until = time.monotonic() + IN_USE_SECONDS
        return self._vectors

    async def _embed_next(self, embedder: Embedder, vectors: Vectors, key: int) -> bool:
        async with self._embedding:
            if (after := await vectors.claim(key)) is None:
                return False
            try:
                newest = await vectors.newest_lacking(
                    key, after=after + WORTH_THE_WAIT, among=OUT_OF_TURN, limit=EMBEDDED_AT_ONCE
                )
                changes = newest or await store.changes(
                    self._database, key, after=after, limit=EMBEDDED_AT_ONCE
                )
                done = await vectors.beyond(key, after)
                embedded = {
                    change.revision: await asyncio.to_thread(embedder.embed, change.document.text)
                    for change in changes
                    if change.document and change.revision not in done
                }
            except asyncio.CancelledError:
                with suppress(UnavailableError):
                    await vectors.advance(key, after, [], {})  # gives up the claim
                raise
            await vectors.advance(key, after, changes, embedded, in_turn=not newest)
            return bool(changes)

    async def _nearest(
        self, embedder: Embedder, text: str, eligible: Mapping[Postings, Mask], count: int
    ) -> tuple[list[Match], int]:
        vectors = await self._vectors_of(embedder)
        wanted = await asyncio.to_thread(embedder.embed, text)
        behind = await vectors.progress()
        matches, waiting = [], 0
        for copy, mask in eligible.items():
            key = self._copies[copy.collection].key
            while key in behind and 0 < len(mask) - 1 - behind[key] <= WORTH_THE_WAIT:
                advanced = await self._embed_next(embedder, vectors, key)
                behind = await vectors.progress()
                if not advanced:
                    break
            embedded = mask
            if key in behind:
                revisions, early = np.arange(len(mask)), await vectors.beyond(key, behind[key])
                embedded = mask & ((revisions <= behind[key]) | np.isin(revisions, list(early)))
            waiting += int(mask.sum() - embedded.sum())
            matches += [
                Match(copy.collection, document, score)
                for revision, score in (await vectors.nearest(key, wanted, embedded, count)).items()
                if (document := copy.documents.get(revision))  # unless it has gone meanwhile
            ]
        return best(matches, count), waiting
