"""A figure with its interval, as docs/reference/evaluation.md defines them."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

Figure = dict[str, Any]
_Z = 1.959963984540054


def figure(numerator: float, denominator: int, value: float, interval: list[float] | None) -> Figure:
    return {
        "status": "ok",
        "numerator": numerator,
        "denominator": denominator,
        "value": value,
        "interval": interval,
    }


def not_evaluable() -> Figure:
    return {"status": "not_evaluable", "numerator": 0, "denominator": 0, "value": None, "interval": None}


def share(hits: Iterable[bool]) -> Figure:
    """Takes one answer for each member of the denominator."""
    answers = list(hits)
    return ratio(sum(answers), len(answers))


def ratio(numerator: float, denominator: int, value: float | None = None) -> Figure:
    if not denominator:
        return not_evaluable()
    value = numerator / denominator if value is None else value
    return figure(numerator, denominator, value, wilson(value, denominator))


def f1(hits: int, misses: int, value: float) -> Figure:
    """`misses` are the false positives and the false negatives."""
    if not (seen := hits + misses):
        return not_evaluable()
    return figure(2 * hits, hits + seen, value, [2 * end / (1 + end) for end in wilson(hits / seen, seen)])


def mean(values: Sequence[float]) -> Figure:
    total, count = math.fsum(values), len(values)
    value, interval = total / count, None
    if not value:
        interval = [0.0, 0.0]
    elif count > 1:
        factor = math.exp(_Z * statistics.stdev(values) / math.sqrt(count) / value)
        interval = [value / factor, value * factor]
    return figure(total, count, value, interval)


def wilson(p: float, n: float) -> list[float]:
    """The two roots of (p - x)² = z²·x(1 - x)/n."""
    spread = _Z * math.sqrt(_Z**2 + 4 * n * p * (1 - p))
    low, high = ((2 * n * p + _Z**2 + sign * spread) / (2 * (n + _Z**2)) for sign in (-1, 1))
    return [0.0 if p == 0 else low, 1.0 if p == 1 else high]
