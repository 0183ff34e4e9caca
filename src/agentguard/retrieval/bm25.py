"""The scores of rank-bm25's BM25Okapi, with the searched collections as its corpus.

The library reads every document for each term of a query, and is built anew for each change.
Postgres's own text search has no measure of how rare a term is.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from agentguard.retrieval.postings import Mask, Postings
from agentguard.retrieval.ranking import Match, highest
from agentguard.retrieval.terms import terms_of

K1, B, EPSILON = 1.5, 0.75, 0.25
_SLIGHT = 1e-9


def best_by_words(
    text: str, eligible: Mapping[Postings, Mask], count: int, terms: Sequence[str] = ()
) -> list[Match]:
    corpus = list(eligible)
    if not (weights := _weights(Counter(terms or terms_of(text)), corpus)):
        return []
    mean_length = sum(part.total_length for part in corpus) / sum(len(part.documents) for part in corpus)
    # In a tiny corpus Okapi's weights are zero or negative, so that a better match scores lower.
    # The score is reported as it is, but for the order such a term counts slightly in favour.
    favourable = {term: max(weight, _SLIGHT) for term, weight in weights.items()}
    found: list[tuple[float, Match]] = []
    for part, mask in eligible.items():
        scores = _scores(part, weights, mean_length)
        merits = scores if favourable == weights else _scores(part, favourable, mean_length)
        found += [
            (merits[revision], Match(part.collection, part.documents[revision], float(scores[revision])))
            for revision in highest(merits, mask & (merits > 0), count)
        ]
    return [match for _, match in sorted(found, key=lambda pair: -pair[0])[:count]]


def _scores(part: Postings, weights: Mapping[str, float], mean_length: float) -> NDArray[np.float64]:
    damping = K1 * (1 - B + B * part.lengths() / mean_length)
    scores = np.zeros(len(damping))
    for term, weight in weights.items():
        revisions, counts = part.occurrences(term)
        np.add.at(scores, revisions, weight * (K1 + 1) * counts / (counts + damping[revisions]))
    return scores


def _weights(asked: Counter[str], corpus: Sequence[Postings]) -> dict[str, float]:
    """Of the terms that some document holds."""
    size = sum(len(part.documents) for part in corpus)
    rarities = {
        term: _rarity(frequency, size)
        for term in asked
        if (frequency := sum(part.frequency(term) for part in corpus))
    }
    floor = EPSILON * _mean_rarity(corpus, size) if min(rarities.values(), default=0) < 0 else 0
    return {term: asked[term] * (floor if rarity < 0 else rarity) for term, rarity in rarities.items()}


def _rarity(frequency: int, size: int) -> float:
    return math.log(size - frequency + 0.5) - math.log(frequency + 0.5)


def _mean_rarity(corpus: Sequence[Postings], size: int) -> float:
    """Over every term, though only those of the smaller collections are visited."""
    *smaller, largest = sorted(corpus, key=lambda part: len(part.terms()))
    elsewhere = Counter[str]()
    for part in smaller:
        elsewhere.update({term: part.frequency(term) for term in part.terms()})
    spread = largest.spread()
    for term, frequency in elsewhere.items():
        own = largest.frequency(term)
        spread[own] -= 1
        spread[own + frequency] += 1
    del spread[0]
    total = sum(terms * _rarity(frequency, size) for frequency, terms in spread.items() if terms)
    return total / spread.total()
