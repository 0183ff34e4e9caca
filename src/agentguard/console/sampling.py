"""Bounds the work that reads whole runs, so that it never keeps the inbox waiting."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from agentguard.client.chains import verified_events
from agentguard.client.people import BasePeople
from agentguard.console.views.coverage import Coverage
from agentguard.console.whole_runs import MAX_EVENTS
from agentguard.errors import NotFoundError, UnavailableError
from agentguard.trace.jsonl import BrokenChainError
from agentguard.trace.recording import Recording

SECONDS = 20
_WAIT_SECONDS = 10
_turns = threading.BoundedSemaphore(2)


@contextmanager
def heavy_work() -> Iterator[None]:
    if not _turns.acquire(timeout=_WAIT_SECONDS):
        raise UnavailableError("The console is busy with other backtests and checks", fix="Try again.")
    try:
        yield
    finally:
        _turns.release()


class LatestRuns:
    """As many as there is time for. `coverage` says which were read."""

    def __init__(self, people: BasePeople, most: int) -> None:
        listed = list(people.runs(most + 1))
        self._people, self._runs, self._more = people, listed[:most], len(listed) > most
        self._read, self._skipped = 0, list[str]()

    def __iter__(self) -> Iterator[Recording]:
        deadline = time.monotonic() + SECONDS
        for run in self._runs:
            if time.monotonic() > deadline:
                return
            try:
                events = verified_events(self._people, run) if run.events <= MAX_EVENTS else None
            except (BrokenChainError, NotFoundError):
                events = None
            if events:
                self._read += 1
                yield Recording(source=run.id, format="ledger", events=events, name=run.name)
            else:
                self._skipped.append(run.id)

    @property
    def coverage(self) -> Coverage:
        late = self._read + len(self._skipped) < len(self._runs)
        return Coverage(
            runs=self._read, more=self._more or late, out_of_time=late, skipped=tuple(self._skipped)
        )
