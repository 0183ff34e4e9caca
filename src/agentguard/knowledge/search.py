"""Searches a namespace's knowledge base, and gathers evidence from it. See docs/concepts/search.md."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentguard.errors import InvalidInputError
from agentguard.knowledge import gate
from agentguard.knowledge.base import Base
from agentguard.knowledge.candidates import Candidate
from agentguard.knowledge.diversity import diverse
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.evidence import Evidence, Found, Passage
from agentguard.knowledge.following import followed
from agentguard.knowledge.packing import may_be_runbook, pack, wanted_from
from agentguard.knowledge.ranking import Ranking, terms_held
from agentguard.knowledge.rewriting import rewritten
from agentguard.knowledge.terms import telling_terms
from agentguard.retrieval.documents import MAX_HITS, MAX_TEXT, Query
from agentguard.retrieval.index import Index

BUDGET = 3500
LEAST_BUDGET = 100
REWRITES = 2


@dataclass(frozen=True, slots=True)
class _Ranked:
    ranking: Ranking
    candidates: list[Candidate]
    reranker: str
    shortfalls: tuple[str, ...]


class Searcher:
    def __init__(self, base: Base, index: Index) -> None:
        self._base, self._index = base, index

    async def find(self, namespace: str, text: str, *, limit: int = 5, kinds: Sequence[Kind] = ()) -> Found:
        """The best documents, however poor. Only `gather` judges them."""
        if not 1 <= limit <= MAX_HITS:
            raise InvalidInputError(f"A search gives 1 to {MAX_HITS} documents, not {limit}")
        ranked = await self._rank(namespace, text, kinds)
        hits = tuple(_scored(each) for each in ranked.candidates[:limit])
        return Found(hits=hits, reranker=ranked.reranker, shortfalls=ranked.shortfalls)

    async def gather(
        self,
        namespace: str,
        text: str,
        *,
        budget: int = BUDGET,
        kinds: Sequence[Kind] = (),
        prefer: Sequence[str] = (),
    ) -> Evidence:
        """Sections with a word of `prefer` in their heading are packed early.

        Evidence that is not sufficient still has passages: they are the nearest, and no answer.
        """
        if budget < LEAST_BUDGET:
            raise InvalidInputError(f"A budget is at least {LEAST_BUDGET} tokens, not {budget}")
        ranked = await self._rank(namespace, text, kinds)
        by_meaning = ranked.ranking.by_meaning
        documents = diverse(gate.admitted(ranked.candidates, by_meaning=by_meaning))
        wanted = list(wanted_from(documents, prefer))
        packed = pack([*wanted, *await followed(self._base, namespace, wanted)], budget)
        missing = ranked.ranking.wording.missing_from(terms_held(packed.passages))
        return Evidence(
            query=text,
            passages=packed.passages,
            quality=gate.judge(documents, missing, by_meaning=by_meaning),
            reranker=ranked.reranker,
            tokens=packed.tokens,
            left_out=packed.left_out,
            shortfalls=ranked.shortfalls,
        )

    def rewrite(self, text: str, evidence: Evidence, attempt: int) -> str | None:
        """Another query for the question, or None when nothing is left to try. Attempts count from 1."""
        return rewritten(text, evidence) if attempt <= REWRITES else None

    async def runbook_for(self, namespace: str, text: str) -> Passage | None:
        """Nobody asked for it, so the bar is above the gate's, and its title or heading must fit too."""
        ranked = await self._rank(namespace, text, (Kind.MARKDOWN, Kind.TEXT))
        first = filter(may_be_runbook, ranked.candidates[:1])
        fitting = (each for each in first if gate.fits(each, by_meaning=ranked.ranking.by_meaning))
        return next(map(_scored, fitting), None)

    async def _rank(self, namespace: str, text: str, kinds: Sequence[Kind]) -> _Ranked:
        unwanted = frozenset(f"kind:{kind}" for kind in Kind if kinds and kind not in kinds)
        query = Query(
            text,
            MAX_HITS,
            exclude=unwanted,
            terms=telling_terms(text[:MAX_TEXT]),
            apart=f"kind:{Kind.SOURCE}",
        )
        ranking = Ranking(self._base, self._index, namespace, query.text, kinds)
        results = await self._index.search([self._base.collection(namespace)], query, reranker=ranking)
        candidates, reranker = ranking.candidates, "late interaction" if ranking.by_meaning else "words"
        if crossed := {hit.document.id: hit.cross_encoded.rank for hit in results.hits if hit.cross_encoded}:
            read = [each for each in candidates if each.whole]
            read.sort(key=lambda each: crossed.get(each.best.chunk_id, MAX_HITS))
            candidates, reranker = [*read, *candidates[len(read) :]], "cross-encoder"
        shortfalls = (*map(str, results.shortfalls), *ranking.shortfalls)
        return _Ranked(ranking, candidates, reranker if candidates else "none", shortfalls)


def _scored(candidate: Candidate) -> Passage:
    return candidate.best.model_copy(update={"score": round(candidate.score, 4)})
