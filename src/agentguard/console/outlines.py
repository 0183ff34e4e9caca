"""Keeps the outlines of the runs that people have open, so that a live one costs only its new events."""

from collections import OrderedDict
from dataclasses import dataclass, field
from threading import Lock

from agentguard.client.people import BasePeople
from agentguard.console.views.outline import Outliner, RunOutline
from agentguard.trace.events import EVENT
from agentguard.v1.people_pb2 import Run

_RUNS_KEPT = 16


@dataclass
class _Kept:
    outliner: Outliner | None = None
    events: int = 0
    turn: Lock = field(default_factory=Lock)


class Outlines:
    """People share it. So a run is never named by its id, but by what the ledger has just let them read."""

    def __init__(self) -> None:
        self._kept = OrderedDict[tuple[str, int], _Kept]()
        self._lock = Lock()

    def of(self, people: BasePeople, run: Run) -> RunOutline:
        kept = self._place_of(run)
        with kept.turn:
            # Taken out meanwhile: one that a failure left halfway must not be used again.
            outliner, after = (kept.outliner, kept.events) if kept.outliner else (Outliner(run.id), 0)
            kept.outliner = None
            unread = people.stretch(run.id, after=after, until=run.events)
            outliner.take(EVENT.validate_json(stored.body) for stored in unread)
            outline = outliner.outline()
            kept.outliner, kept.events = outliner, outline.events
            return outline

    def _place_of(self, run: Run) -> _Kept:
        key = (run.id, run.started.ToNanoseconds())  # an id can come again, once its run was removed
        with self._lock:
            kept = self._kept[key] = self._kept.pop(key, _Kept())
            if len(self._kept) > _RUNS_KEPT:
                self._kept.popitem(last=False)
            return kept
