"""Runs and their events."""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Final

from agentguard.ledger.database import Database, id_range, only_match, rows_of
from agentguard.ledger.entry import Entry, append
from agentguard.ledger.run_filter import ANY_RUN, DIAGNOSED, RunFilter, patterns_for
from agentguard.ledger.scope import EVERYTHING, Scope
from agentguard.trace.chain import Head
from agentguard.trace.events import EVENT, Event, RunStart

RunRow = dict[str, Any]
MOST_FOUND = 10_000

_COLUMNS: Final = "runs.*, verdict, failure_class"


@dataclass(frozen=True, slots=True)
class Stored:
    seq: int
    body: str
    hash: str

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)

    def event(self) -> Event:
        return EVENT.validate_json(self.body)


class Runs:
    PAGE = 256

    def __init__(self, database: Database) -> None:
        self._database = database

    async def create(self, first: Entry, start: RunStart, *rest: Entry) -> bool:
        """In one commit. Does nothing, and gives False, if the run is there."""
        origin, pod = start.origin, start.pod
        held_by = (origin.uid, pod.name, pod.uid) if origin and pod else ("", "", "")
        place = (start.namespace or "default", *held_by)
        async with self._database.transaction() as connection:
            if not await rows_of(
                connection,
                "INSERT INTO runs (id, head_seq, head_hash, summary, name, namespace, owner, pod, pod_uid)"
                " VALUES (%s, 0, %s, '{}', %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING RETURNING id",
                [first.run_id, Head.start(first.run_id).hash, origin.name if origin else "", *place],
            ):
                return False
            for entry in (first, *rest):
                await append(connection.cursor(), [entry])
        return True

    async def find(self, start: str, scope: Scope = EVERYTHING) -> RunRow:
        low, high = id_range("run", start)
        rows = await self._database.rows(
            f"SELECT {_COLUMNS} FROM runs {DIAGNOSED}"
            f" WHERE id >= %(low)s AND id < %(high)s AND {scope.condition} LIMIT 2",
            scope.parameters(low=low, high=high),
        )
        return _run(only_match(rows, "run", start, listed_by="agentguard runs list"))

    async def latest(
        self, limit: int, scope: Scope, wanted: RunFilter = ANY_RUN, *, offset: int = 0
    ) -> AsyncIterator[RunRow]:
        """Only the ids are held in memory, however many runs there are."""
        [found] = await self._database.rows(
            f"SELECT ARRAY(SELECT id FROM runs {DIAGNOSED} WHERE {scope.condition} AND {wanted.condition}"
            " ORDER BY period DESC, updated DESC, id LIMIT %(limit)s OFFSET %(offset)s) AS ids",
            scope.parameters(limit=limit or None, offset=offset, **wanted.parameters),
        )
        for first in range(0, len(found["ids"]), self.PAGE):
            for row in await self._database.rows(
                f"SELECT {_COLUMNS} FROM unnest(%s::text[]) WITH ORDINALITY AS wanted (id, place)"
                f" JOIN runs ON runs.id = wanted.id {DIAGNOSED} ORDER BY place",
                [found["ids"][first : first + self.PAGE]],
            ):
                yield _run(row)

    async def name_behind(self, whole_id: str, scope: Scope) -> str:
        """The name of the AgentRun that a run, request, plan, decision or case belongs to, or empty."""
        rows = await self._database.rows(
            f"SELECT name FROM runs WHERE {scope.condition} AND id IN (SELECT %(id)s"
            " UNION ALL SELECT run_id FROM requests WHERE id = %(id)s"
            " UNION ALL SELECT run_id FROM plans WHERE id = %(id)s"
            " UNION ALL SELECT run_id FROM events WHERE id = %(id)s AND starts_with(id, 'dec_'))"
            f" UNION ALL SELECT name FROM cases AS runs WHERE {scope.condition}"
            " AND (id = %(id)s OR run_id = %(id)s) LIMIT 1",
            scope.parameters(id=whole_id.replace("\0", "")),
        )
        return rows[0]["name"] if rows else ""

    async def checkpoint(self, run_id: str) -> tuple[Head, str] | None:
        rows = await self._database.rows(
            "SELECT seq, hash, state FROM saved_states JOIN events USING (run_id, seq) WHERE run_id = %s",
            [run_id],
        )
        return (Head(rows[0]["seq"], rows[0]["hash"]), rows[0]["state"]) if rows else None

    async def save_checkpoint(self, run_id: str, head: Head, state: str) -> None:
        """Unless the run's chain no longer holds `head`."""
        await self._database.rows(
            "INSERT INTO saved_states SELECT run_id, seq, %s FROM events"
            " WHERE run_id = %s AND seq = %s AND hash = %s"
            " ON CONFLICT (run_id) DO UPDATE SET seq = excluded.seq, state = excluded.state",
            [state, run_id, head.seq, head.hash],
        )

    async def hash_at(self, run_id: str, seq: int) -> str | None:
        rows = await self._database.rows(
            "SELECT hash FROM events WHERE run_id = %s AND seq = %s", [run_id, seq]
        )
        return rows[0]["hash"] if rows else None

    async def page(self, run_id: str, *, after: int, limit: int = PAGE) -> list[Stored]:
        """The next events. Empty at the end of the run."""
        rows = await self._database.rows(
            "SELECT seq, body, hash FROM events WHERE run_id = %s AND seq > %s ORDER BY seq LIMIT %s",
            [run_id, after, limit],
        )
        return [Stored(**row) for row in rows]

    async def containing(self, run_id: str, text: str) -> list[int]:
        """The seqs of the first events that hold the text."""
        [found] = await self._database.rows(
            "SELECT ARRAY(SELECT seq FROM events WHERE run_id = %s"
            ' AND lower(body COLLATE "C") LIKE ANY (%s) ORDER BY seq LIMIT %s) AS seqs',
            [run_id, patterns_for(text), MOST_FOUND],
        )
        return list(found["seqs"])

    async def event_and_next(self, run_id: str, event_id: str) -> list[Stored]:
        rows = await self._database.rows(
            "SELECT near.seq, near.body, near.hash FROM events AS named JOIN events AS near"
            " ON near.run_id = named.run_id AND near.seq IN (named.seq, named.seq + 1)"
            " WHERE named.id = %s AND named.run_id = %s ORDER BY near.seq",
            [event_id, run_id],
        )
        return [Stored(**row) for row in rows]

    async def decision(self, start: str, scope: Scope) -> tuple[str, Stored, Stored]:
        """The run, the event that was decided, and the decision."""
        low, high = id_range("dec", start)
        rows = await self._database.rows(
            "SELECT run_id, seq FROM events JOIN runs ON runs.id = run_id"
            f" WHERE events.id >= %(low)s AND events.id < %(high)s AND {scope.condition} LIMIT 2",
            scope.parameters(low=low, high=high),
        )
        row = only_match(rows, "decision", start, listed_by="agentguard runs show")
        event, decision = await self.page(row["run_id"], after=row["seq"] - 2, limit=2)
        return row["run_id"], event, decision

    async def remove_idle(self, idle: timedelta) -> int:
        """Removes whole runs, a few at a time so that no lock is held for long."""
        removed = 0
        while True:
            async with self._database.transaction() as connection:
                rows = await rows_of(
                    connection,
                    "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE updated < now() - %s"
                    " AND NOT EXISTS (SELECT FROM requests WHERE run_id = runs.id AND expires > now())"
                    " AND NOT EXISTS (SELECT FROM casework_runs WHERE run_id = runs.id)"
                    " LIMIT 16 FOR UPDATE SKIP LOCKED) RETURNING id",
                    [idle],
                )
                await connection.execute(
                    "DELETE FROM events WHERE run_id = ANY(%s)", [[r["id"] for r in rows]]
                )
            if not rows:
                return removed
            removed += len(rows)

    async def totals(self) -> dict[str, int]:
        [row] = await self._database.rows(
            "SELECT (SELECT count(*) FROM runs) AS runs,"
            " (SELECT count(*) FROM requests WHERE state = 'pending' AND expires > now())"
            "  AS pending_requests,"
            " (SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class"
            "  WHERE relnamespace = 'agentguard'::regnamespace AND relkind = 'r') AS ledger_bytes"
        )
        return row


def _run(row: dict[str, Any]) -> RunRow:
    return {**json.loads(row["summary"]), **row, "events": row["head_seq"], "head": row["head_hash"]}
