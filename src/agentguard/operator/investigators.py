"""Announces the investigator's held calls, which belong to no AgentRun."""

import asyncio
from contextlib import suppress

from agentguard.errors import NotFoundError, UnavailableError
from agentguard.ledger.database import Database
from agentguard.ledger.investigations import Investigations
from agentguard.ledger.requests import Requests
from agentguard.operator.notifications import Notice, Notifier
from agentguard.trace.events import RequestState

_POLL_SECONDS = 2


async def keep_announced(database: Database, notifier: Notifier) -> None:
    told: set[str] = set()
    while True:
        with suppress(UnavailableError):
            awaited, holds = set(await Investigations(database).awaited_requests()), []
            for request_id in awaited - told:
                with suppress(NotFoundError):  # its run is past the retention
                    holds.append(await Requests(database).find(request_id))
            await notifier.announce(
                Notice.waiting(hold, run="") for hold in holds if hold["state"] == RequestState.PENDING
            )
            told = awaited
        await asyncio.sleep(_POLL_SECONDS)
