"""Jobs, as those who ask for them see them. `claims` is the worker's side."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import Any

from agentguard import errors
from agentguard.errors import AgentGuardError, InvalidInputError, UnavailableError
from agentguard.ledger.database import CHANNEL, Database, rows_of
from agentguard.ledger.watch import Watch, wait_for

Fields = dict[str, Any]

MAX_WAITING = 64  # in one namespace and lane. Diagnoses do not count: a run has at most one that waits
MAX_REQUEST_BYTES = 4 * 2**20
PRESENT_FOR = timedelta(seconds=6)  # after a worker's last heartbeat
_PATIENCE_SECONDS = 3  # for a worker that is only starting
_POLL_SECONDS = 0.5


class Lane(StrEnum):
    """A worker does one job of each at a time, so no quick job waits for a slow one."""

    QUICK = "quick"
    SLOW = "slow"
    QUESTIONS = "questions"

    @property
    def topic(self) -> str:
        return f"jobs {self}"


@dataclass(frozen=True)
class Progress:
    doing: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Answer:
    fields: Fields


def topic_of(job_id: int) -> str:
    return f"job {job_id}"


def dump_error(error: AgentGuardError) -> str:
    return json.dumps({"kind": type(error).__name__, **vars(error)})


def load_error(text: str) -> AgentGuardError:
    fields = json.loads(text)
    kind: type[AgentGuardError] = getattr(errors, fields["kind"], errors.ConflictError)
    return kind(fields["problem"], place=fields["place"], fix=fields["fix"])


def _no_worker() -> UnavailableError:
    return UnavailableError(
        "No worker is running",
        fix="See `agentguard status`, or on a cluster the Deployment agentguard-worker.",
    )


class Jobs:
    def __init__(self, database: Database, watch: Watch) -> None:
        self._database, self._watch = database, watch

    async def submit(self, kind: str, namespace: str, request: Fields, lane: Lane = Lane.SLOW) -> None:
        """For work that nobody waits for. It is kept until a worker has done it."""
        await self._add(kind, namespace, request, lane, awaited=False)

    async def ask(self, kind: str, namespace: str, request: Fields, lane: Lane = Lane.QUICK) -> Fields:
        """The handler's answer. Raises its error, or UnavailableError if no worker is running."""
        async with aclosing(self.follow(kind, namespace, request, lane)) as updates:
            return await anext(each.fields async for each in updates if isinstance(each, Answer))

    async def follow(
        self, kind: str, namespace: str, request: Fields, lane: Lane = Lane.QUICK
    ) -> AsyncGenerator[Progress | Answer, None]:
        """As `ask`, with progress before the answer. Closing it withdraws a job that has not started."""
        job_id = await self._add(kind, namespace, request, lane, awaited=True)
        told, worker_seen = "", time.monotonic()
        try:
            while True:
                changed = self._watch.signal(topic_of(job_id))
                job = await self._look_at(job_id)
                if job["state"] == "done":
                    yield Answer(json.loads(job["outcome"]))
                    return
                if job["state"] == "failed":
                    raise load_error(job["outcome"])
                if told != (told := job["progress"]):
                    yield Progress(**json.loads(told))
                if job["attended"]:
                    worker_seen = time.monotonic()
                elif time.monotonic() - worker_seen > _PATIENCE_SECONDS:
                    raise _no_worker()
                await wait_for(changed, _POLL_SECONDS)
        finally:
            await asyncio.shield(self._withdraw(job_id))

    async def start(self, kind: str, namespace: str, request: Fields, lane: Lane) -> int:
        """For a person who polls `news_of`, through any gateway. It goes on if they leave."""
        return await self._add(kind, namespace, request, lane, awaited=True)

    async def news_of(self, job_id: int) -> Progress | Answer:
        """Raises the handler's error, or UnavailableError if no worker is running."""
        job = await self._look_at(job_id)
        if not job["attended"] and job["state"] in ("waiting", "running"):
            await asyncio.sleep(_PATIENCE_SECONDS)
            job = await self._look_at(job_id)
        if job["state"] == "done":
            return Answer(json.loads(job["outcome"]))
        if job["state"] == "failed":
            raise load_error(job["outcome"])
        if not job["attended"]:
            await self._withdraw(job_id)
            raise _no_worker()
        if job["progress"]:
            return Progress(**json.loads(job["progress"]))
        return Progress("Reading the run" if job["state"] == "running" else "")

    async def _add(self, kind: str, namespace: str, request: Fields, lane: Lane, *, awaited: bool) -> int:
        if len(text := json.dumps(request)) > MAX_REQUEST_BYTES:
            raise InvalidInputError(f"The request is over {MAX_REQUEST_BYTES >> 20} MiB", fix="Split it.")
        async with self._database.transaction() as connection:
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext('agentguard.jobs'))")
            added = await rows_of(
                connection,
                "INSERT INTO jobs (kind, namespace, lane, awaited, request)"
                " SELECT %(kind)s, %(namespace)s, %(lane)s, %(awaited)s, %(request)s"
                " WHERE (SELECT count(*) FROM jobs WHERE state = 'waiting' AND lane = %(lane)s"
                "  AND namespace = %(namespace)s AND awaited = %(awaited)s AND run_id IS NULL) < %(most)s"
                " RETURNING id, pg_notify(%(channel)s, %(topic)s)",
                {"kind": kind, "namespace": namespace, "lane": lane.value, "awaited": awaited}
                | {"request": text, "most": MAX_WAITING, "channel": CHANNEL, "topic": lane.topic},
            )
        if not added:
            raise UnavailableError(f"{MAX_WAITING} jobs of {namespace} wait for a worker", fix="Try again.")
        return int(added[0]["id"])

    async def _look_at(self, job_id: int) -> Fields:
        for job in await self._database.rows(
            "SELECT state, progress, outcome,"
            " EXISTS (SELECT FROM workers WHERE seen > now() - %s) AS attended FROM jobs WHERE id = %s",
            [PRESENT_FOR, job_id],
        ):
            return job
        raise UnavailableError("The job waited too long for its turn", fix="Try again, or add a worker.")

    async def _withdraw(self, job_id: int) -> None:
        with suppress(UnavailableError):  # then pruning removes it
            await self._database.rows("DELETE FROM jobs WHERE id = %s AND state <> 'running'", [job_id])
