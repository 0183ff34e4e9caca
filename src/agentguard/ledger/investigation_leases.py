"""Investigations, as a worker sees them. Only the job that one names writes to it, under its claim."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import LiteralString

from agentguard.errors import ConflictError
from agentguard.ledger import checkpoints
from agentguard.ledger.claims import Claims, Job, LostClaimError
from agentguard.ledger.database import CHANNEL, Connection, Database, rows_of
from agentguard.ledger.investigations import STORED, Stored, queue, start_afresh
from agentguard.ledger.jobs import dump_error
from agentguard.ledger.requests import STATE

_LOST = dump_error(ConflictError("Its job was lost"))


class Lease:
    def __init__(self, database: Database, claims: Claims, job: Job) -> None:
        self._database, self._claims, self._job = database, claims, job
        self._id: str = job.request["id"]

    @asynccontextmanager
    async def holding(self) -> AsyncIterator[Connection]:
        """A short transaction. Raises LostClaimError if the job, or the investigation, is no longer ours."""
        async with self._claims.holding(self._job) as connection:
            ours: LiteralString = "SELECT 1 FROM investigations WHERE id = %s AND job = %s FOR NO KEY UPDATE"
            if not await rows_of(connection, ours, [self._id, self._job.id]):
                raise LostClaimError(self._job)
            yield connection

    async def take(self) -> Stored:
        async with self.holding() as connection:
            return await self._change(connection, "phase = 'running'")

    async def wish(self) -> str:
        rows = await self._database.rows("SELECT wish FROM investigations WHERE id = %s", [self._id])
        return str(rows[0]["wish"]) if rows else ""

    async def save(self, body: str, *, event: Callable[[int], str] | None = None, state: str = "") -> Stored:
        """`event` is given its seq."""
        async with self.holding() as connection:
            return await self._save(connection, body, event, state)

    async def start_afresh(self, body: str, run_names: Sequence[str] | None, *, wish: str) -> None:
        async with self.holding() as connection:
            await start_afresh(connection, self._id, run_names)
            change: LiteralString = "body = %(body)s, wish = CASE wish WHEN %(wish)s THEN '' ELSE wish END"
            await self._change(connection, change, body=body, wish=wish)

    async def release(
        self,
        phase: str,
        body: str,
        *,
        wish: str = "",
        event: Callable[[int], str] | None = None,
        paused_at: int | None = None,
        request_id: str = "",
    ) -> bool:
        """False, with nothing changed, if a person now wishes something else than `wish`.

        A wish stands for as long as it waits for the verdict on a request.
        """
        async with self.holding() as connection:
            if (await self._change(connection, "phase = phase")).wish != wish:
                return False
            await self._save(connection, body, event, "")
            await self._change(
                connection,
                "phase = %(phase)s, job = NULL, wish = %(wish)s, request_id = nullif(%(request)s, ''),"
                " paused_at = coalesce(%(paused_at)s, paused_at)",
                phase=phase,
                wish=wish if request_id else "",
                request=request_id,
                paused_at=paused_at,
            )
            if phase in checkpoints.OVER:
                await checkpoints.forget(connection, self._id)
        return True

    async def _save(
        self, connection: Connection, body: str, event: Callable[[int], str] | None, state: str
    ) -> Stored:
        stored = await self._change(
            connection,
            "body = %(body)s, events = events + %(more)s, state = coalesce(nullif(%(state)s, ''), state)",
            body=body,
            more=int(event is not None),
            state=state,
        )
        if event:
            await connection.execute(
                "INSERT INTO investigation_events VALUES (%s, %s, %s)",
                [self._id, stored.events, event(stored.events)],
            )
        return stored

    async def _change(self, connection: Connection, change: LiteralString, **values: object) -> Stored:
        [row] = await rows_of(
            connection,
            f"UPDATE investigations SET {change}, updated = now() WHERE id = %(id)s"
            f" RETURNING {STORED}, pg_notify(%(channel)s, id)",
            values | {"id": self._id, "channel": CHANNEL},
        )
        del row["pg_notify"]
        return Stored(**row)


async def queue_due(database: Database) -> None:
    """Queues those whose request is answered or has lapsed, and fails those whose job was given up."""
    async with database.transaction() as connection:
        for due in await rows_of(
            connection,
            "SELECT id FROM investigations WHERE request_id IS NOT NULL AND NOT EXISTS"
            f" (SELECT FROM requests WHERE requests.id = request_id AND {STATE} = 'pending')"
            " FOR UPDATE SKIP LOCKED",
        ):
            await queue(connection, due["id"])
        await connection.execute(
            "UPDATE investigations SET phase = 'failed', job = NULL, wish = '', updated = now(), failure ="
            " coalesce((SELECT outcome FROM jobs WHERE jobs.id = job AND jobs.state = 'failed'), %s)"
            " WHERE id IN (SELECT id FROM investigations WHERE job IS NOT NULL AND NOT EXISTS"
            "  (SELECT FROM jobs WHERE jobs.id = job AND jobs.state IN ('waiting', 'running'))"
            "  FOR UPDATE SKIP LOCKED)",
            [_LOST],
        )
