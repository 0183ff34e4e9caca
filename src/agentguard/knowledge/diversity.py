"""Chooses the documents of an answer, so that each adds something."""

from collections.abc import Sequence

from agentguard.knowledge.candidates import Candidate
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.terms import terms_in

MOST_DOCUMENTS = 4
_CLOSE = 0.75
"""Of the best score. A document below it is left out, however much room there is."""
_COPY = 0.9
_FOR_LIKENESS, _FOR_SAME_SOURCE, _FOR_SAME_KIND = 0.1, 0.03, 0.03


def diverse(candidates: Sequence[Candidate]) -> list[Candidate]:
    """By maximal marginal relevance. The best stays first, and a copy of a chosen one is dropped."""
    chosen = list(candidates[:1])
    rest = [each for each in candidates[1:] if each.whole and each.score >= _CLOSE * chosen[0].score]
    while len(chosen) < MOST_DOCUMENTS:
        rest = [each for each in rest if all(_likeness(each, other) < _COPY for other in chosen)]
        if not rest:
            break
        chosen.append(max(rest, key=lambda each: each.score - max(_overlap(each, other) for other in chosen)))
    if all(each.best.kind is Kind.SOURCE for each in chosen):  # code says how, and a page says what for
        prose = [each for each in candidates if each.whole and each.best.kind is not Kind.SOURCE]
        chosen[MOST_DOCUMENTS - 1 :] = prose[:1] or chosen[MOST_DOCUMENTS - 1 :]
    return chosen


def _overlap(one: Candidate, other: Candidate) -> float:
    return (
        _FOR_LIKENESS * _likeness(one, other)
        + _FOR_SAME_SOURCE * (one.best.source == other.best.source)
        + _FOR_SAME_KIND * (one.best.kind is other.best.kind)
    )


def _likeness(one: Candidate, other: Candidate) -> float:
    ours, theirs = (terms_in(f"{each.best.title} {each.best.text}") for each in (one, other))
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1
