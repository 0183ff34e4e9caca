"""Follows a session's transcripts for the tokens that it spends."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy

from agentguard.adapters.dialect import Meter
from agentguard.trace.events import ModelCall

# A hook call meets an answer or two. These bound the backlog after a restart, most of it recorded already.
MAX_READ_BYTES = 4 * 2**20
MAX_CALLS = 100
MAX_TRANSCRIPTS = 64


class Transcripts:
    def __init__(self, meter: Callable[[], Meter]) -> None:
        self._meter = meter
        self._places: dict[str, tuple[int, Meter]] = {}

    @contextmanager
    def new_usage(self, path: str) -> Iterator[list[ModelCall]]:
        """The place advances only if the block ends well, so that usage outlives a gateway's absence."""
        offset, meter = self._places.get(path) or (0, self._meter())
        lines, offset = _whole_lines(path, offset)
        meter = copy(meter)
        yield meter.read(lines)[-MAX_CALLS:]
        self._places.pop(path, None)
        self._places[path] = (offset, meter)
        if len(self._places) > MAX_TRANSCRIPTS:
            del self._places[next(iter(self._places))]


def _whole_lines(path: str, offset: int) -> tuple[list[bytes], int]:
    if not os.path.isfile(path):  # not written yet, or a pipe that would hang us
        return [], offset
    try:
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            start = file.seek(max(offset if offset <= size else 0, size - MAX_READ_BYTES))
            data = file.read(MAX_READ_BYTES)
    except OSError:
        return [], offset
    *lines, unfinished = data.split(b"\n")
    return lines, start + len(data) - len(unfinished)
