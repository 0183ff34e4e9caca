"""Bounds what waits in a gateway's memory to be stored."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentguard.errors import UnavailableError

MOST_BYTES = 32 * 2**20


class Uploads:
    """By size, so that an edit still gets in when a large call would not."""

    def __init__(self) -> None:
        self._held = 0

    @contextmanager
    def holding(self, size: int) -> Iterator[None]:
        if self._held + size > MOST_BYTES:
            raise UnavailableError("The gateway is busy with other uploads", fix="Try again in a minute.")
        self._held += size
        try:
            yield
        finally:
            self._held -= size
