"""Runs that one answer holds in memory, within a limit: a shared console's memory is everyone's."""

from agentguard.client.chains import verified_events
from agentguard.client.people import BasePeople
from agentguard.errors import InvalidInputError
from agentguard.trace.events import Event

MAX_EVENTS = 50_000


class WholeRuns:
    def __init__(self, people: BasePeople, *, command: str) -> None:
        """`command` gives the same answer, with no limit."""
        self._people, self._command, self._events = people, command, 0

    def read(self, run_id: str) -> list[Event]:
        run = self._people.run(run_id)
        self._events += run.events
        if self._events > MAX_EVENTS:
            raise InvalidInputError(
                f"This takes over {MAX_EVENTS:,} events, which is more than the console reads at once",
                fix=f"Use `{self._people.spelled(self._command)}`.",
            )
        return verified_events(self._people, run)
