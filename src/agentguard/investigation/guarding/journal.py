"""What the investigator's run says of each call. The ledger is the journal: it outlives any crash."""

from collections import defaultdict
from dataclasses import dataclass

from agentguard.ledger.runs import Runs
from agentguard.trace.events import Decision, Event, RunEnd, ToolCall, ToolResult


@dataclass
class Past:
    asked: Decision | None = None
    """The latest that names a request."""
    released: Decision | None = None
    """What let a change through, which may therefore have been made. A read may be repeated, and has none."""
    result: ToolResult | None = None

    def start_afresh(self) -> None:
        """Only what may have had an effect still counts."""
        self.asked = None
        if self.result and self.result.status == "error":
            self.released = self.result = None


class Journal:
    def __init__(self, runs: Runs, run_id: str) -> None:
        self._runs, self._run_id, self._after = runs, run_id, 0
        self._pasts = defaultdict[str, Past](Past)
        self._calls: dict[str | None, ToolCall] = {}
        self.ended = False

    async def of(self, key: str) -> Past:
        await self.catch_up()
        return self._pasts[key]

    async def catch_up(self) -> None:
        while page := await self._runs.page(self._run_id, after=self._after):
            for stored in page:
                self._take(stored.event())
            self._after = page[-1].seq

    def _take(self, event: Event) -> None:
        match event:
            case ToolCall():
                self._calls[event.id], self.ended = event, False
            case Decision() if call := self._calls.pop(event.parent, None):
                past = self._pasts[call.call_id]
                if event.allowed and call.changes:
                    past.released = event
                elif event.request:
                    past.asked = event
            case ToolResult() if (past := self._pasts[event.call_id]).released:
                if past.result is None or past.result.status == "unknown":  # a slow worker may yet tell
                    past.result = event
            case RunEnd():
                self.ended = True
                for past in self._pasts.values():
                    past.start_afresh()
