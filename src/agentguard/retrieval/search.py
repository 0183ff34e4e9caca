"""The stages of a search, the same wherever the vectors are kept."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence

from agentguard.errors import UnavailableError
from agentguard.retrieval.bm25 import best_by_words
from agentguard.retrieval.breaker import REST, TRIPS_AFTER
from agentguard.retrieval.documents import Hit, Query, Reranker, Results, Shortfall
from agentguard.retrieval.models import RERANKING_SETTING, Models
from agentguard.retrieval.onnx import Embedder
from agentguard.retrieval.postings import Mask, Postings
from agentguard.retrieval.ranking import Match, fuse, reorder
from agentguard.text import one_line

CANDIDATES = 50
"""From each of BM25 and the vectors."""
CROSS_ENCODED = 20
CROSS_ENCODER_SECONDS = 3.0

Nearest = Callable[[Embedder, str, Mapping[Postings, Mask], int], Awaitable[tuple[list[Match], int]]]
"""The documents nearest to a text, and how many eligible ones have no vector yet."""


async def search(
    query: Query, corpus: Sequence[Postings], nearest: Nearest, models: Models, reranker: Reranker | None
) -> Results:
    eligible = {part: part.eligible(query) for part in corpus}
    if not (query.text.strip() and any(mask.any() for mask in eligible.values())):
        return Results(())
    count = max(CANDIDATES, query.limit)
    groups = _groups(eligible, query.apart)
    by_words = [
        match
        for group in (groups if query.bm25 else ())
        for match in best_by_words(query.text, group, count, query.terms)
    ]
    by_meaning: list[Match] = []
    shortfalls: list[Shortfall] = []
    if models.embedder:
        try:
            embedder = await models.embedder.get()
            found = [await nearest(embedder, query.text, group, count) for group in groups]
            by_meaning = [match for matches, _ in found for match in matches]
            if waiting := sum(unembedded for _, unembedded in found):
                problem = f"Indexing with {embedder.source} has {waiting:,} to go, which only BM25 can find"
                shortfalls.append(Shortfall("dense", problem, "It goes on in the background."))
        except UnavailableError as error:
            shortfalls.append(Shortfall("dense", f"{error.problem}, so only BM25 searched", error.fix))
    hits = fuse(by_words, by_meaning)
    if reranker and hits:
        hits = reorder(hits, await reranker(hits), "reranked")
    try:
        hits = await _cross_encode(query.text, hits, models)
    except UnavailableError as error:
        shortfalls.append(Shortfall("cross_encoded", f"{error.problem}, so it did not rerank", error.fix))
    return Results(tuple(hits[: query.limit]), tuple(shortfalls))


def _groups(eligible: Mapping[Postings, Mask], apart: str) -> list[Mapping[Postings, Mask]]:
    if not apart:
        return [eligible]
    others = {part: mask & ~part.tagged(apart) for part, mask in eligible.items()}
    tagged = {part: mask & ~others[part] for part, mask in eligible.items()}
    return [group for group in (others, tagged) if any(mask.any() for mask in group.values())]


async def _cross_encode(text: str, hits: list[Hit], models: Models) -> list[Hit]:
    if not (models.cross_encoder and hits):
        return hits
    model, breaker = await models.cross_encoder.get(), models.breaker
    if not breaker.admits():
        raise UnavailableError(
            f"The cross-encoder is resting after {TRIPS_AFTER} failures in a row ({breaker.last_failure})",
            fix=f"It is tried again within {REST:.0f} s.",
        )
    first, rest = hits[:CROSS_ENCODED], hits[CROSS_ENCODED:]
    try:
        async with asyncio.timeout(CROSS_ENCODER_SECONDS):
            # A thread cannot be stopped, so each takes one pair, and a time-out wastes no more.
            scores = [await asyncio.to_thread(model.score, text, hit.document.text) for hit in first]
    except Exception as error:  # onnxruntime's errors share no base class
        slow = isinstance(error, TimeoutError)
        breaker.failed(f"it took over {CROSS_ENCODER_SECONDS:g} s" if slow else one_line(str(error)))
        raise UnavailableError(
            f"The cross-encoder failed ({breaker.last_failure})",
            fix=f"{'Give it more CPU, or name' if slow else 'Name'} another in {RERANKING_SETTING}.",
        ) from error
    breaker.succeeded()
    return [*reorder(first, scores, "cross_encoded"), *rest]
