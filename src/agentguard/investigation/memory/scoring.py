"""How much a memory is worth to a question.

Relevance admits it, and the other parts only order what was admitted. Were the sum to decide, a recent and
important memory would answer every question.
"""

from datetime import datetime, timedelta

from agentguard.investigation.memory.record import Kind, Memory, Recalled

WEIGHTS = {"relevance": 0.6, "recency": 0.15, "task": 0.1, "importance": 0.15}
RELEVANT = 0.5
HALF_LIVES = {
    Kind.WORKING: timedelta(hours=6),
    Kind.EPISODIC: timedelta(days=14),
    Kind.PROCEDURAL: timedelta(days=90),
    Kind.SEMANTIC: timedelta(days=180),
}
_UNRELATED, _SAME = 0.15, 0.65  # cosines, of the default model
_OF_MEANING = 0.6


def relevance_of(words: float, cosine: float | None) -> float:
    """`words` is the share of the question's that the memory holds. No rank will do: one is always first."""
    if cosine is None:
        return words**2 / (words**2 + 1.5 * (1 - words) ** 2)  # alone, over half of them must be there
    meaning = max((cosine - _UNRELATED) / (_SAME - _UNRELATED), 0)
    return min(_OF_MEANING * meaning + (1 - _OF_MEANING) * words, 1)


def weigh(memory: Memory, relevance: float, *, task: str, now: datetime) -> Recalled:
    age = max(now - memory.created, timedelta())
    parts = {
        "relevance": relevance,
        "recency": 0.5 ** (age / HALF_LIVES[memory.kind]),
        "task": float(_plain(task) == _plain(memory.task)) if task and memory.task else 0.5,
        "importance": memory.importance,
    }
    parts = {name: round(value, 3) for name, value in parts.items()}
    score = round(sum(WEIGHTS[name] * value for name, value in parts.items()), 3)
    return Recalled(memory=memory, score=score, is_evidence=memory.is_evidence, **parts)


def _plain(task: str) -> str:
    return "".join(filter(str.isalnum, task.casefold()))
