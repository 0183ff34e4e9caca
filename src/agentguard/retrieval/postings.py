"""One collection in memory, arranged by term and by tag."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import KeysView

import numpy as np
from numpy.typing import NDArray

from agentguard.retrieval.documents import Collection, Document, Query
from agentguard.retrieval.terms import terms_of

Mask = NDArray[np.bool_]
"""Of a collection's documents, by revision."""


class Postings:
    """Each change to a collection has the next revision, and a document is known by its latest.

    So every list here is sorted, and a vector of an earlier revision is plainly out of date.
    """

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.revision = 0
        self.documents: dict[int, Document] = {}
        self.total_length = 0
        self._spread: Counter[int] | None = None
        self._revisions: dict[str, int] = {}
        self._lengths = array("i", [-1])  # -1 where a revision is no document's latest
        self._by_term: dict[str, array[int]] = {}  # a revision, the term's count there, the next revision...
        self._by_tag: dict[str, array[int]] = {}

    def put(self, revision: int, document: Document) -> None:
        self.remove(revision, document.id)
        terms = terms_of(document.text)
        self.documents[revision], self._revisions[document.id] = document, revision
        self._lengths[revision] = len(terms)
        self.total_length += len(terms)
        for term, count in Counter(terms).items():
            if (entries := self._by_term.get(term)) is None:
                entries = self._by_term[term] = array("i")
            entries.fromlist([revision, count])
        for tag in document.tags:
            self._by_tag.setdefault(tag, array("i")).append(revision)

    def remove(self, revision: int, document_id: str) -> None:
        self._lengths.extend([-1] * (revision - self.revision))
        self.revision, self._spread = revision, None
        if (old := self._revisions.pop(document_id, None)) is None:
            return
        document = self.documents.pop(old)
        self.total_length -= self._lengths[old]
        self._lengths[old] = -1
        for term in set(terms_of(document.text)):
            _strike(self._by_term, term, old, width=2)
        for tag in document.tags:
            _strike(self._by_tag, tag, old, width=1)

    def spread(self) -> Counter[int]:
        """How many terms are in one document, how many in two, and so on."""
        if self._spread is None:
            self._spread = Counter(len(entries) // 2 for entries in self._by_term.values())
        return self._spread.copy()

    def terms(self) -> KeysView[str]:
        return self._by_term.keys()

    def frequency(self, term: str) -> int:
        """How many documents hold it."""
        return len(self._by_term.get(term, ())) // 2

    def occurrences(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The revisions that hold it, and how often each does."""
        entries = np.frombuffer(self._by_term.get(term, b""), dtype=np.intc)
        return entries[::2].astype(np.intp), entries[1::2].astype(np.float64)

    def lengths(self) -> NDArray[np.intc]:
        return np.array(self._lengths)

    def tagged(self, tag: str) -> Mask:
        mask = np.zeros(len(self._lengths), dtype=np.bool_)
        mask[self._by_tag.get(tag, [])] = True
        return mask

    def eligible(self, query: Query) -> Mask:
        mask = self.lengths() >= 0
        for tag in query.require:
            mask &= self.tagged(tag)
        for tag in self._by_tag.keys() & query.exclude:
            mask[self._by_tag[tag]] = False
        return mask


def _strike(lists: "dict[str, array[int]]", key: str, revision: int, *, width: int) -> None:
    entries = lists[key]
    start = width * bisect_left(range(0, len(entries), width), revision, key=entries.__getitem__)
    del entries[start : start + width]
    if not entries:
        del lists[key]
