"""What does each kind of job. A handler is named, not imported: only the process that runs it loads it."""

import time
from collections.abc import Awaitable, Callable

from agentguard.ledger.claims import Claims, Job
from agentguard.ledger.database import Database
from agentguard.ledger.jobs import Fields
from agentguard.llm.client import Chat
from agentguard.llm.settings import Settings
from agentguard.telemetry.records import Record

_CHAT_REST_SECONDS = 600


class Tools:
    """One for the life of a process, so a handler may cache what it loads by it."""

    def __init__(self, database: Database) -> None:
        self.database, self.claims = database, Claims(database)
        self._chat: Chat | None = None
        self.to_export: list[Record] = []
        """Of the job at hand. The worker exports them, since this process may be killed at any time."""

    @property
    def chat(self) -> Chat | None:
        """A chat stops asking an endpoint that keeps failing. After a rest, a new one tries again."""
        failed = self._chat.last_failed if self._chat else 0
        if self._chat is None or (failed and time.monotonic() - failed > _CHAT_REST_SECONDS):
            settings = Settings.from_environment()
            self._chat = Chat(settings, patient=False) if settings else None
        return self._chat


Handler = Callable[[Job, Tools], Awaitable[Fields]]
"""Gives the answer, or raises an AgentGuardError for whoever waits. It may be run again after a crash.

It has its process to itself, so it may block. `tools.claims.report` tells of its progress, and
`tools.claims.holding` is the transaction for effects that a worker which has lost the job must not have.
"""

HANDLERS = {
    "search_cases": "agentguard.worker.cases:search_cases",
    "diagnose": "agentguard.worker.diagnosing:diagnose_run",
    "bisect": "agentguard.worker.replaying:bisect_run",
    "replay": "agentguard.worker.replaying:replay_decisions",
    "replay_calls": "agentguard.worker.replaying:replay_calls",
    "rehearse": "agentguard.worker.replaying:rehearse_run",
    "recover": "agentguard.worker.recovering:recover",
    "frontier": "agentguard.worker.recovering:show_frontier",
    "index_knowledge": "agentguard.worker.knowledge:index_knowledge",
    "search_knowledge": "agentguard.worker.knowledge:search_knowledge",
    "investigate": "agentguard.worker.investigating:investigate",
    "describe_investigator": "agentguard.worker.describing:describe_investigator",
    "recall": "agentguard.worker.remembering:recall",
}
