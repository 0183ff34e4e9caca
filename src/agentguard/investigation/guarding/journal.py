"""What the investigator's run says of one change. The ledger is the journal, since it outlives any crash."""

from dataclasses import dataclass

from agentguard.ledger.runs import Runs
from agentguard.trace.events import Decision, RunEnd, ToolCall, ToolResult


@dataclass
class Past:
    released: Decision | None = None
    """It was let through, so it may have been made."""
    result: ToolResult | None = None
    asked: Decision | None = None
    """The latest that names a request. The end of the run takes it back."""


class Journal:
    def __init__(self, runs: Runs, run_id: str) -> None:
        self._runs, self._run_id = runs, run_id
        self._after = 0
        self._pasts: dict[str, Past] = {}
        self._call_ids: dict[str, str] = {}  # by the call's event
        self.ended = False

    async def of(self, key: str) -> Past:
        await self.catch_up()
        return self._pasts.get(key, Past())

    async def catch_up(self) -> None:
        while page := await self._runs.page(self._run_id, after=self._after):
            for stored in page:
                self._take(stored.event())
            self._after = page[-1].seq

    def _take(self, event: object) -> None:
        match event:
            case ToolCall():
                self._call_ids[event.id], self.ended = event.call_id, False
            case Decision(parent=str(parent)) if parent in self._call_ids:
                past = self._pasts.setdefault(self._call_ids[parent], Past())
                if event.allowed:
                    past.released = past.released or event
                elif event.request:
                    past.asked = event
            case ToolResult() if (known := self._pasts.get(event.call_id)) and (
                known.result is None or known.result.status == "unknown"  # a slow worker may yet tell
            ):
                known.result = event
            case RunEnd():
                self.ended = True
                for past in self._pasts.values():
                    past.asked = None
