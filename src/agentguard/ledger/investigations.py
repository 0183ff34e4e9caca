"""Investigations, as people see and steer them. `investigation_leases` is the worker's side."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Final

from agentguard.batching import batched
from agentguard.errors import ConflictError, NotFoundError
from agentguard.ledger import checkpoints
from agentguard.ledger.database import CHANNEL, Connection, Database, id_range, only_match, rows_of
from agentguard.ledger.jobs import PRESENT_FOR, Lane

JOB: Final = "investigate"
MAX_OPEN = 200  # in one namespace: those that are queued, running, paused or waiting for a verdict
STORED: Final = "id, namespace, phase, body, events, run_names, paused_at, wish, failure"
_OPEN: Final = "phase IN ('queued', 'running', 'paused', 'awaiting_approval')"
_HERE: Final = "%(namespace)s IN ('', namespace)"
_READ_AT_ONCE = 16


@dataclass(frozen=True)
class Stored:
    id: str
    namespace: str
    phase: str
    body: str
    events: int
    run_names: list[str] | None
    paused_at: int | None
    wish: str
    failure: str


class Investigations:
    """An empty namespace means any."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, id_: str, namespace: str, body: str, run_names: Sequence[str] | None) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(
                "SELECT pg_advisory_xact_lock(hashtext('agentguard.investigations'), hashtext(%s))",
                [namespace],
            )
            [open_] = await rows_of(
                connection,
                f"SELECT count(*) FROM investigations WHERE namespace = %s AND {_OPEN}",
                [namespace],
            )
            if open_["count"] >= MAX_OPEN:
                raise ConflictError(
                    f"{MAX_OPEN} investigations of {namespace} have not ended",
                    fix="Cancel some that are paused, or wait for the worker.",
                )
            await connection.execute(
                "INSERT INTO investigations (id, namespace, phase, body, run_names)"
                " VALUES (%s, %s, 'queued', %s, %s)",
                [id_, namespace, body, run_names],
            )
            await queue(connection, id_)

    async def find(self, start: str, namespace: str) -> Stored:
        low, high = id_range("inv", start)
        rows = await self._database.rows(
            f"SELECT {STORED} FROM investigations WHERE id >= %(low)s AND id < %(high)s AND {_HERE} LIMIT 2",
            {"low": low, "high": high, "namespace": namespace},
        )
        return Stored(**only_match(rows, "investigation", start, listed_by="agentguard investigations list"))

    async def latest(self, namespace: str, limit: int = 0, offset: int = 0) -> AsyncIterator[Stored]:
        """Only the ids are held in memory."""
        [found] = await self._database.rows(
            f"SELECT ARRAY(SELECT id FROM investigations WHERE {_HERE}"
            " ORDER BY asked DESC, id LIMIT %(limit)s OFFSET %(offset)s) AS ids",
            {"namespace": namespace, "limit": limit or None, "offset": offset},
        )
        for ids in batched(found["ids"], _READ_AT_ONCE):
            for row in await self._database.rows(
                f"SELECT {STORED} FROM investigations WHERE id = ANY(%s) ORDER BY asked DESC, id", [ids]
            ):
                yield Stored(**row)

    async def events(self, stored: Stored, after: int) -> list[str]:
        """None that is later than `stored`."""
        rows = await self._database.rows(
            "SELECT body FROM investigation_events WHERE investigation_id = %s AND seq > %s AND seq <= %s"
            " ORDER BY seq",
            [stored.id, after, stored.events],
        )
        return [row["body"] for row in rows]

    async def state(self, id_: str) -> str:
        rows = await self._database.rows("SELECT state FROM investigations WHERE id = %s", [id_])
        return str(_still_there(rows, id_)["state"])

    async def naming(self, namespace: str, ids: Sequence[str]) -> list[str]:
        """Those that hold the id of one of these documents or investigations, even in an old checkpoint."""
        rows = await self._database.rows(
            "SELECT id FROM investigations WHERE namespace = %s AND EXISTS (SELECT FROM ("
            "  SELECT body UNION ALL SELECT state UNION ALL"
            "  SELECT encode(blob, 'escape') FROM checkpoint_blobs WHERE thread_id = id COLLATE \"default\""
            " ) AS kept, regexp_matches(kept.body, '(?:doc|inv)_[0-9a-f]{20}', 'g') AS named"
            " WHERE named[1] = ANY(%s))",
            [namespace, list(ids)],
        )
        return [row["id"] for row in rows]

    async def awaited_requests(self) -> list[str]:
        rows = await self._database.rows("SELECT request_id FROM investigations WHERE request_id IS NOT NULL")
        return [row["request_id"] for row in rows]

    async def attended(self) -> bool:
        return bool(await self._database.rows("SELECT 1 FROM workers WHERE seen > now() - %s", [PRESENT_FOR]))

    @asynccontextmanager
    async def steering(self, id_: str) -> AsyncIterator["Steering"]:
        """No worker takes it up, or writes to it, before the block ends."""
        async with self._database.transaction() as connection:
            rows = await rows_of(
                connection, f"SELECT {STORED}, job FROM investigations WHERE id = %s FOR UPDATE", [id_]
            )
            row = _still_there(rows, id_)
            running = await rows_of(
                connection, "SELECT 1 FROM jobs WHERE id = %s AND state = 'running'", [row.pop("job")]
            )
            yield Steering(connection, Stored(**row), in_hand=bool(running))
            await connection.execute("SELECT pg_notify(%s, %s)", [CHANNEL, id_])

    async def idle(self, idle: timedelta) -> list[tuple[str, str]]:
        """The namespaces and ids of a few that were left alone so long, and wait for no verdict."""
        rows = await self._database.rows(
            "SELECT namespace, id FROM investigations WHERE updated < now() - %s"
            " AND job IS NULL AND request_id IS NULL LIMIT 64",
            [idle],
        )
        return [(row["namespace"], row["id"]) for row in rows]


@dataclass(frozen=True)
class Steering:
    connection: Connection
    stored: Stored
    in_hand: bool
    """A worker is at it, so only `wish` may be called."""

    async def wish(self, wish: str) -> None:
        """For a worker to carry out."""
        await self.connection.execute(
            "UPDATE investigations SET wish = %s, updated = now() WHERE id = %s", [wish, self.stored.id]
        )
        if not self.in_hand:
            await self._dequeue()
            await queue(self.connection, self.stored.id)

    async def put(self, phase: str, body: str) -> None:
        await self._dequeue()
        await self.connection.execute(
            "UPDATE investigations SET phase = %s, body = %s, wish = '', job = NULL, request_id = NULL,"
            " failure = '', updated = now() WHERE id = %s",
            [phase, body, self.stored.id],
        )
        if phase == "queued":
            await queue(self.connection, self.stored.id)

    async def start_afresh(self, run_names: Sequence[str] | None) -> None:
        await start_afresh(self.connection, self.stored.id, run_names)

    async def erase_workings(self, body: str) -> None:
        """Its state, its checkpoints and what its nodes said. The record becomes `body`."""
        await self.start_afresh(self.stored.run_names)
        await self.connection.execute(
            "UPDATE investigations SET body = %s WHERE id = %s", [body, self.stored.id]
        )
        await self.connection.execute(
            "UPDATE investigation_events SET body = jsonb_set(body::jsonb, '{says}', '\"\"')::text"
            " WHERE investigation_id = %s",
            [self.stored.id],
        )

    async def delete(self) -> None:
        await self._dequeue()
        await checkpoints.forget(self.connection, self.stored.id)
        await self.connection.execute("DELETE FROM investigations WHERE id = %s", [self.stored.id])

    async def _dequeue(self) -> None:
        """A job that is claimed just now finds that it has nothing to do."""
        await self.connection.execute(
            "DELETE FROM jobs WHERE state = 'waiting'"
            " AND id = (SELECT job FROM investigations WHERE id = %s)",
            [self.stored.id],
        )


async def queue(connection: Connection, id_: str) -> None:
    await connection.execute(
        "WITH added AS (INSERT INTO jobs (kind, namespace, lane, request)"
        "  SELECT %(kind)s, namespace, %(lane)s, json_build_object('id', id)::text"
        "  FROM investigations WHERE id = %(id)s RETURNING id)"
        " UPDATE investigations SET job = (TABLE added), phase = 'queued', request_id = NULL, failure = '',"
        " updated = now() WHERE id = %(id)s"
        " RETURNING pg_notify(%(channel)s, %(topic)s), pg_notify(%(channel)s, id)",
        {"kind": JOB, "lane": Lane.QUESTIONS.value, "id": id_}
        | {"channel": CHANNEL, "topic": Lane.QUESTIONS.topic},
    )


async def start_afresh(connection: Connection, id_: str, run_names: Sequence[str] | None) -> None:
    await checkpoints.forget(connection, id_)
    await connection.execute(
        "UPDATE investigations SET state = '{}', paused_at = NULL, run_names = %s WHERE id = %s",
        [run_names, id_],
    )


def _still_there(rows: list[dict[str, Any]], id_: str) -> dict[str, Any]:
    if not rows:
        raise NotFoundError(f"{id_} has just been deleted")
    return rows[0]
