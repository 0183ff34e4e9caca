"""Orders the documents behind the chunks that a hybrid search found.

Fusion by rank knows only chunks, and forgets by how much one was better. This weighs each document's
signs, then reads the likeliest few token by token.
"""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from agentguard.errors import UnavailableError
from agentguard.knowledge.base import Base
from agentguard.knowledge.candidates import Candidate, Signs
from agentguard.knowledge.chunking.markdown import prose_of
from agentguard.knowledge.chunking.names import spaced
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.evidence import Passage
from agentguard.knowledge.terms import Wording, terms_in, unframed, words_of
from agentguard.retrieval.documents import Hit
from agentguard.retrieval.index import Index
from agentguard.retrieval.likeness import UnknownScriptError

READ_CLOSELY = 8
WEIGHTS = Signs(meaning=6.5, words=3.5, covered=2, named=1.5, titled=1, asked=7, said=4, aside=-4.5)
_MOST = sum(weight for name in Signs.__slots__ if (weight := getattr(WEIGHTS, name)) > 0)
_WEIGHED = 40
_PASSAGES_WEIGHED = 3
_OPENING = 360
_TEST = re.compile(r"(^|/)(tests?|testdata|fixtures|__tests__|spec)/|(^|/)test_|[._](test|spec)\.\w+$")
_ABOUT_CODE = terms_in("function method class module implementation defined code source 函数 代码 源码") - {
    *"函数代码源"
}
_ABOUT_TESTS = frozenset({"test", "测试"})


class Ranking:
    """The reranker of one search. It keeps what it learnt, for the gate and the packer."""

    def __init__(self, base: Base, index: Index, namespace: str, text: str, kinds: Sequence[Kind]) -> None:
        self._base, self._index, self._namespace, self._text, self._kinds = (
            base,
            index,
            namespace,
            text,
            kinds,
        )
        self._terms = terms_in(unframed(text))
        self.candidates: list[Candidate] = []
        self.wording = Wording({})
        self.by_meaning = False
        """Whether a model could read the question."""
        self.shortfalls: list[str] = []

    async def __call__(self, hits: Sequence[Hit]) -> list[float]:
        """Each document's best chunk comes first, so a cross-encoder reads as many documents as it can."""
        self.by_meaning = any(hit.dense for hit in hits) and await self._readable()
        self.wording = self._wording(self._text)
        self.candidates = await self._candidates(hits)
        self._order()
        for candidate in self.candidates[:_WEIGHED]:
            self._weigh_words(candidate)
        self._order()
        await self._read_closely(self.candidates[:READ_CLOSELY])
        self._order()
        places = {each.best.chunk_id: place for place, each in enumerate(self.candidates)}
        return [-places.get(hit.document.id, len(places)) for hit in hits]

    async def _readable(self) -> bool:
        try:
            await self._index.compare(self._text, [])
        except UnknownScriptError as error:
            self.shortfalls.append(str(error))
            return False
        return True

    def _wording(self, text: str) -> Wording:
        words = words_of(text)
        terms = {term for word in words for term in word.terms}
        return Wording.of(words, self._index.rarities(self._base.collection(self._namespace), terms))

    async def _candidates(self, hits: Sequence[Hit]) -> list[Candidate]:
        stored = await self._base.passages(self._namespace, [hit.document.id for hit in hits])
        passages = {passage.chunk_id: passage for passage in stored}
        most = max((hit.bm25.score for hit in hits if hit.bm25), default=0)
        farthest = min((hit.dense.score for hit in hits if hit.dense), default=0)
        documents: dict[str, Candidate] = {}
        for hit in hits:
            if not (passage := passages.get(hit.document.id)):  # it has gone meanwhile
                continue
            words = max(hit.bm25.score / most, 0) if hit.bm25 and most > 0 else 0
            meaning = (hit.dense.score if hit.dense else farthest) if self.by_meaning else 0
            covered = self.wording.share_in(terms_in(hit.document.text))
            score = _score(Signs(meaning=meaning, words=words, covered=covered))
            candidate = documents.setdefault(passage.document_id, Candidate([]))
            candidate.found.append(passage.model_copy(update={"score": score}))
            signs = candidate.signs
            signs.meaning, signs.words = max(signs.meaning, meaning), max(signs.words, words)
        for candidate in documents.values():
            candidate.found.sort(key=lambda passage: -passage.score)
            candidate.signs.aside = self._aside(candidate.best)
        return list(documents.values())

    def _weigh_words(self, candidate: Candidate) -> None:
        best, signs = candidate.best, candidate.signs
        signs.covered = self.wording.share_in(terms_held(candidate.found[:_PASSAGES_WEIGHED]))
        file = PurePosixPath(best.path)
        written = file.stem, best.title.removesuffix(file.suffix), *best.heading.split(" > ")
        names = dict.fromkeys(map(spaced, written))
        shares = [
            (self._wording(name).share_in(self._terms), self.wording.share_in(terms_in(name)))
            for name in names
        ]
        signs.named, signs.titled = max(shares, key=lambda pair: pair[0] * pair[1])

    def _aside(self, passage: Passage) -> float:
        """Code says everything that its manual does, many times over, and its tests say it again."""
        if passage.kind is not Kind.SOURCE or set(self._kinds) == {Kind.SOURCE}:
            return 0
        own = f"{passage.path} {passage.heading}".casefold()
        named = any(word.is_code and word.text.casefold() in own for word in self.wording.weights)
        if _TEST.search(passage.path) and not self._terms & _ABOUT_TESTS:
            return 0.5 if named else 1
        return -0.3 if named else 0 if self._terms & _ABOUT_CODE else 0.7

    async def _read_closely(self, candidates: Sequence[Candidate]) -> None:
        wholes = await self._base.passages_of(self._namespace, [each.best.document_id for each in candidates])
        for candidate in candidates:
            candidate.whole = wholes.get(candidate.best.document_id) or candidate.found
            read = [candidate.whole[0], *candidate.found[:_PASSAGES_WEIGHED]]
            candidate.signs.covered = self.wording.share_in(terms_held(read))
        if not self.by_meaning:
            return
        try:
            for candidate in candidates:
                best = candidate.best
                read = [best] if best.kind is Kind.SOURCE else [candidate.whole[0], best]
                likenesses = await self._index.compare(self._text, [_opening(each) for each in read])
                signs = candidate.signs
                signs.meaning = max(signs.meaning, *(each.whole for each in likenesses))
                signs.asked = sum(each.asked for each in likenesses) / len(likenesses)
                signs.said = sum(each.said for each in likenesses) / len(likenesses)
        except UnavailableError as error:
            self.shortfalls.append(str(error))

    def _order(self) -> None:
        for candidate in self.candidates:
            candidate.score = _score(candidate.signs)
        self.candidates.sort(key=lambda each: (not each.whole, -each.score, each.best.source, each.best.path))


def terms_held(passages: Sequence[Passage]) -> frozenset[str]:
    texts = (text for each in passages for text in (each.title, each.path, each.heading, each.text))
    return frozenset[str]().union(*map(terms_in, texts))


def _score(signs: Signs) -> float:
    total: float = sum(getattr(WEIGHTS, name) * getattr(signs, name) for name in Signs.__slots__)
    return total / _MOST


def _opening(passage: Passage) -> str:
    return f"{spaced(passage.title)}: {spaced(passage.heading)}\n{prose_of(passage.text)[:_OPENING]}"
