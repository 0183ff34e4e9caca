"""Follows a session's transcripts for what no hook reports, such as the tokens that it spends."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy

from agentguard.adapters.dialect import Reader
from agentguard.trace.events import AgentEvent

# A hook call meets an answer or two. These bound the backlog after a restart, most of it recorded already.
MAX_READ_BYTES = 4 * 2**20
MAX_EVENTS = 100
MAX_TRANSCRIPTS = 64


class Transcripts:
    def __init__(self, reader: Callable[[], Reader]) -> None:
        self._reader = reader
        self._places: dict[str, tuple[int, Reader]] = {}

    @contextmanager
    def new_events(self, path: str) -> Iterator[list[AgentEvent]]:
        """The place advances only if the block ends well, so that events outlive a gateway's absence."""
        offset, reader = self._places.get(path) or (0, self._reader())
        lines, offset = _whole_lines(path, offset)
        reader = copy(reader)
        yield reader.read(lines)[-MAX_EVENTS:]
        self._places.pop(path, None)
        self._places[path] = (offset, reader)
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
