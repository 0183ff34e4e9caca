"""The cases that people and agents work on: a chain of entries each. Past failures are in `cases`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Final

from agentguard.casegraph.draft import CASE
from agentguard.casegraph.entries import Entry, LinkEntry, Opening, StateEntry, Status
from agentguard.casegraph.sources import StepApproval
from agentguard.errors import NotFoundError
from agentguard.ledger.database import Connection, Database, id_range, only_match, rows_of
from agentguard.ledger.requests import STATE
from agentguard.ledger.runs import Stored
from agentguard.ledger.scope import Scope
from agentguard.trace.chain import Head, canonical
from agentguard.trace.events import RequestState

CaseRow = dict[str, Any]

_CASES: Final = (
    "SELECT *, ARRAY(SELECT run_id FROM casework_runs WHERE case_id = id ORDER BY run_id) AS runs"
    " FROM casework WHERE %(namespace)s IN ('', namespace)"
)


class OvertakenError(Exception):
    """What the entries were admitted on has changed since. Nothing was appended."""


@dataclass(frozen=True)
class Addition:
    """Entries that were admitted on the case as it stood at `after`."""

    case_id: str
    namespace: str
    after: Head
    entries: Sequence[Entry]
    uses: Sequence[str] = ()
    """The approved requests of the steps that they start."""


def body_of(entry: Entry) -> str:
    return canonical(entry.model_dump(mode="json"))


class Casework:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, start: str, scope: Scope) -> CaseRow:
        """One that a person opened. It may span any run, so a scope of one AgentRun has none."""
        low, high = id_range("inc", start)
        rows = await self._database.rows(
            f"{_CASES} AND %(name)s = '' AND id >= %(low)s AND id < %(high)s LIMIT 2",
            scope.parameters(low=low, high=high),
        )
        return _case(only_match(rows, "case", start, listed_by="agentguard case list"))

    async def get(self, case_id: str) -> CaseRow | None:
        rows = await self._database.rows(f"{_CASES} AND id = %(id)s", {"namespace": "", "id": case_id})
        return _case(rows[0]) if rows else None

    async def latest(self, namespace: str, limit: int) -> list[CaseRow]:
        rows = await self._database.rows(
            f"{_CASES} ORDER BY updated DESC, id LIMIT %(limit)s",
            {"namespace": namespace, "limit": limit or None},
        )
        return [_case(row) for row in rows]

    async def entries(self, case: CaseRow) -> list[Stored]:
        """Up to the head that `case` has."""
        rows = await self._database.rows(
            "SELECT seq, body, hash FROM casework_entries WHERE case_id = %s AND seq <= %s ORDER BY seq",
            [case["id"], case["entries"]],
        )
        return [Stored(**row) for row in rows]

    async def approvals(self, case_id: str) -> list[StepApproval]:
        """The oldest first."""
        rows = await self._database.rows(
            f"SELECT id, digest, held, {STATE} AS state, decided_by, verdict_reason FROM requests"
            " JOIN casework_requests ON request_id = id WHERE case_id = %s ORDER BY created, id",
            [case_id],
        )
        return [
            StepApproval(
                request_id=row["id"],
                step=json.loads(row["held"])["arguments"]["step"],
                digest=row["digest"],
                state=RequestState(row["state"]),
                by=row["decided_by"],
                reason=row["verdict_reason"],
            )
            for row in rows
        ]

    async def append(self, addition: Addition) -> None:
        """In one commit. Raises OvertakenError, so that no replica can fork a chain or reuse an approval."""
        case_id, head, rows = addition.case_id, addition.after, []
        for entry in addition.entries:
            head = head.after(body := body_of(entry))
            assert entry.seq == head.seq
            rows.append((case_id, head.seq, body, head.hash))
        async with self._database.transaction() as connection:
            await _move_head(connection, addition, head)
            await connection.cursor().executemany(
                "INSERT INTO casework_entries (case_id, seq, body, hash) VALUES (%s, %s, %s, %s)", rows
            )
            for run_id in {each.run_id for each in addition.entries if isinstance(each, LinkEntry)}:
                if not await rows_of(connection, "SELECT 1 FROM runs WHERE id = %s FOR KEY SHARE", [run_id]):
                    raise NotFoundError(f"Run {run_id} has been removed")
                await connection.execute(
                    "INSERT INTO casework_runs VALUES (%s, %s) ON CONFLICT DO NOTHING", [case_id, run_id]
                )
            for request_id in addition.uses:
                if not await rows_of(
                    connection,
                    f"UPDATE requests SET state = 'used' WHERE id = %s AND {STATE} = 'approved' RETURNING id",
                    [request_id],
                ):
                    raise OvertakenError

    async def ask(
        self, request_id: str, *, run_id: str, digest: str, held: dict[str, Any], expires: datetime
    ) -> None:
        """Opens a request, unless it is there. Its verdict will be an event of the run."""
        await self._database.rows(
            "WITH opened AS (INSERT INTO requests (id, run_id, digest, held, expires)"
            " VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING RETURNING id)"
            " INSERT INTO casework_requests SELECT id, %s FROM opened",
            [request_id, run_id, digest, json.dumps(held), expires, held["case_id"]],
        )

    async def remove_idle(self, idle: timedelta) -> int:
        """Removes whole cases that are idle, as each of their runs is, and have no live request."""
        rows = await self._database.rows(
            "DELETE FROM casework WHERE updated < now() - %(idle)s"
            " AND NOT EXISTS (SELECT FROM casework_runs JOIN runs ON runs.id = run_id"
            "  WHERE case_id = casework.id AND runs.updated >= now() - %(idle)s)"
            " AND NOT EXISTS (SELECT FROM casework_requests JOIN requests ON requests.id = request_id"
            "  WHERE case_id = casework.id AND expires > now()) RETURNING id",
            {"idle": idle},
        )
        return len(rows)


async def _move_head(connection: Connection, addition: Addition, head: Head) -> None:
    if isinstance(first := addition.entries[0], Opening):
        await connection.execute(
            "INSERT INTO casework (id, namespace, summary, head_seq, head_hash) VALUES (%s, %s, %s, 0, %s)"
            " ON CONFLICT DO NOTHING",
            [
                addition.case_id,
                addition.namespace,
                json.dumps(first.model_dump(mode="json", include={"title", "author", "capture"})),
                addition.after.hash,
            ],
        )
    closed = None
    for entry in addition.entries:
        if isinstance(entry, StateEntry) and entry.node == CASE:
            closed = entry.state is Status.CLOSED
    if not await rows_of(
        connection,
        "UPDATE casework SET head_seq = %s, head_hash = %s, closed = coalesce(%s, closed), updated = now()"
        " WHERE id = %s AND head_hash = %s RETURNING id",
        [head.seq, head.hash, closed, addition.case_id, addition.after.hash],
    ):
        raise OvertakenError


def _case(row: dict[str, Any]) -> CaseRow:
    return {**json.loads(row["summary"]), **row, "entries": row["head_seq"], "head": row["head_hash"]}
