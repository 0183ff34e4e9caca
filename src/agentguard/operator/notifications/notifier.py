"""The outgoing webhook. Announcing only queues, so no receiver can delay the one who announces."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta

import aiohttp
import structlog
from prometheus_client import Counter

from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.ledger.database import Database
from agentguard.ledger.notices import MAX_WAITING, DueNotice, NewNotice, Notices
from agentguard.operator.notifications.notice import Notice
from agentguard.operator.notifications.receiver import Misconfigured, Receiver

NEWS_FOR = timedelta(days=1)  # what is older is not queued, and what has waited longer is given up
REMEMBERED_FOR = timedelta(days=7)
_LONGEST_BACK_OFF_SECONDS = 300
_POLL_SECONDS, _SWEEP_SECONDS = 1, 3600

NOTIFICATIONS = Counter(
    "agentguard_notifications", "Notifications `sent`, `retried` and `dropped`.", ["result"]
)
SENT, RETRIED, DROPPED = (NOTIFICATIONS.labels(result) for result in ("sent", "retried", "dropped"))
log = structlog.get_logger()


class Notifier:
    def __init__(self, database: Database, receiver: Receiver | Misconfigured | None) -> None:
        self._database, self._queue, self._receiver = database, Notices(database), receiver
        self._announced = asyncio.Event()

    @classmethod
    def from_environment(cls, database: Database, environment: Mapping[str, str] = os.environ) -> "Notifier":
        """Never refuses: a typo in a chat's address must not stop approvals and new pods."""
        url, secret, shape = (
            environment.get(f"AGENTGUARD_NOTIFY_{name}", "").strip() for name in ("URL", "SECRET", "FORMAT")
        )
        try:
            return cls(database, Receiver(url, secret=secret, shape=shape or "json") if url else None)
        except InvalidInputError as error:
            log.error("cannot send notifications", error=str(error))
            return cls(database, Misconfigured(str(error)))

    async def announce(self, notices: Iterable[Notice]) -> None:
        """Once for each key, however often it is given. Raises UnavailableError while Postgres is away."""
        if self._receiver is None:
            return
        oldest = self._database.now() - NEWS_FOR
        news = [
            NewNotice(notice.key, notice.data["namespace"], notice.data.get("session", ""), notice.body())
            for notice in notices
            if notice.time > oldest
        ]
        if news:
            for key in await self._queue.add(news):
                _dropped(key, f"{MAX_WAITING} of its namespace's notifications are waiting already")
            self._announced.set()

    async def run(self) -> None:
        """Sends one at a time, forever."""
        if self._receiver is None:
            return await asyncio.Future()
        async with (
            aiohttp.ClientSession(trust_env=True, cookie_jar=aiohttp.DummyCookieJar()) as session,
            asyncio.TaskGroup() as tasks,
        ):
            tasks.create_task(self._keep_swept())
            while True:
                self._announced.clear()
                with suppress(UnavailableError):  # the ledger's absence has its own log line and alert
                    while notice := await self._queue.next_due():
                        await self._deliver(self._receiver, session, notice)
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await self._announced.wait()

    async def _deliver(
        self, receiver: Receiver | Misconfigured, session: aiohttp.ClientSession, notice: DueNotice
    ) -> None:
        failure = await receiver.send(session, notice.key, notice.body)
        if failure is None:
            await self._queue.settle(notice.key)
            SENT.inc()
            log.info("notification sent", notice=notice.key)
        elif failure.final or notice.age >= NEWS_FOR:
            await self._queue.settle(notice.key)
            _dropped(notice.key, failure.why)
        else:
            back_off = timedelta(seconds=min(2**notice.attempts, _LONGEST_BACK_OFF_SECONDS))
            await self._queue.retry(notice.key, max(back_off, failure.retry_after))
            RETRIED.inc()
            log.warning("notification will be retried", notice=notice.key, error=failure.why)
        # Retry-After speaks for the receiver, and so holds back the other notices too.
        await asyncio.sleep(
            max(receiver.pause_seconds, failure.retry_after.total_seconds() if failure else 0)
        )

    async def _keep_swept(self) -> None:
        while True:
            with suppress(UnavailableError):
                await self._queue.sweep(REMEMBERED_FOR)
            await asyncio.sleep(_SWEEP_SECONDS)


def _dropped(key: str, why: str) -> None:
    DROPPED.inc()
    log.error("notification dropped", notice=key, error=why)
