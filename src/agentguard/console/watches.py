"""Follows one investigation for one stream."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress

from agentguard.client.investigations import InvestigationsClient
from agentguard.client.people import BasePeople
from agentguard.console.problems import own_fault
from agentguard.errors import AgentGuardError
from agentguard.investigation.record import News

_WAIT_SECONDS = 10


class Watch:
    """Its news ends with an error, or with None once the investigation has ended."""

    def __init__(self, connect: Callable[[], BasePeople], reference: str, after: int) -> None:
        self.news = asyncio.Queue[News | AgentGuardError | None]()
        self._closed = False
        self._loop = asyncio.get_running_loop()
        # Not one of the pool's threads, for a feed's reasons.
        self._thread = threading.Thread(target=self._follow, args=[connect, reference, after], daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> bool:
        """On the gateway, which goes on for a few seconds after it is closed."""
        return self._thread.is_alive()

    def close(self) -> None:
        self._closed = True

    def _follow(self, connect: Callable[[], BasePeople], reference: str, after: int) -> None:
        phase, wait = "", 0
        try:
            while not self._closed:
                with connect() as people:
                    told = InvestigationsClient(people).watch(
                        reference, after=after, phase=phase, wait_seconds=wait
                    )
                news = News.model_validate_json(told)
                self._hand_over(news)
                reference, phase = news.investigation.id, news.investigation.phase
                if phase.ended:
                    break
                after, wait = news.events[-1].seq if news.events else after, _WAIT_SECONDS
            self._hand_over(None)
        except Exception as error:
            self._hand_over(error if isinstance(error, AgentGuardError) else own_fault(error))

    def _hand_over(self, news: News | AgentGuardError | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self.news.put_nowait, news)
