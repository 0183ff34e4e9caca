"""Whether what was found bears on the question. No language model is asked.

A search always has a best hit, so the gate ignores ranks, and BM25's scores, which are relative too. It
judges one document at a time, since any word turns up somewhere in a large base.
"""

import math
from collections.abc import Sequence

from agentguard.knowledge.candidates import Candidate, Signs
from agentguard.knowledge.evidence import Quality

ENOUGH = 0.5
_FITS, _NAMED, _TITLED = 0.7, 0.4, 0.3
_JUDGED = 3
_MOST_MISSING = 8


def confidence(signs: Signs, *, by_meaning: bool) -> float:
    """From 0 to 1."""
    subject = math.sqrt(signs.named * signs.titled)
    if by_meaning:
        # A heading of two common words fits many questions, so it counts only as far as the meaning agrees.
        odds = (7 + 10 * subject) * signs.meaning + 9.5 * signs.covered + 8 * signs.said - 10.85
    else:
        odds = 9 * signs.covered + 7 * subject - 5.5
    return 1 / (1 + math.exp(8 * max(signs.aside, 0) - odds))


def admitted(candidates: Sequence[Candidate], *, by_meaning: bool) -> list[Candidate]:
    """Those that pass, if one of the first few does. Otherwise those few, to show what came nearest."""
    passes = [confidence(each.signs, by_meaning=by_meaning) >= ENOUGH for each in candidates]
    if not any(passes[:_JUDGED]):
        return list(candidates[:_JUDGED])
    return [each for each, passed in zip(candidates, passes, strict=True) if passed]


def fits(candidate: Candidate, *, by_meaning: bool) -> bool:
    signs = candidate.signs
    same_subject = signs.named >= _NAMED and signs.titled >= _TITLED
    return same_subject and confidence(signs, by_meaning=by_meaning) >= _FITS


def judge(candidates: Sequence[Candidate], missing: Sequence[str], *, by_meaning: bool) -> Quality:
    missing = tuple(missing[:_MOST_MISSING])
    if not candidates or not (by_meaning or candidates[0].signs.covered):
        return Quality(score=0, sufficient=False, why="No document matches the question.", missing=missing)
    best = candidates[0]
    score = confidence(best.signs, by_meaning=by_meaning)
    holds = f"{best.signs.covered:.0%} of the question's telling words"
    near = f", with a likeness in meaning of {best.signs.meaning:.2f}" if by_meaning else ""
    if score >= ENOUGH:
        why = f"{best.best.path} holds {holds}{near}."
    else:
        why = f"The nearest document, {best.best.path}, holds only {holds}{near}."
    return Quality(score=round(score, 3), sufficient=score >= ENOUGH, why=why, missing=missing)
