"""Splits what is too much for one call or one query."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], most: int) -> Iterator[list[T]]:
    """As `itertools.batched`, which Python 3.11 lacks, but in lists, which psycopg sends as arrays."""
    rest = iter(items)
    while batch := list(islice(rest, most)):
        yield batch


def batched_by_size(
    items: Iterable[T], size_of: Callable[[T], int], *, room: int, most: int
) -> Iterator[list[T]]:
    """An item that is larger than the room makes a batch of its own."""
    batch: list[T] = []
    taken = 0
    for item in items:
        size = size_of(item)
        if batch and (taken + size > room or len(batch) == most):
            yield batch
            batch, taken = [], 0
        batch.append(item)
        taken += size
    if batch:
        yield batch
