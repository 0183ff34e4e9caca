"""Each run's latest diagnosis, as the worker stored it."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Final

from agentguard.ledger.database import Connection, Database, rows_of
from agentguard.ledger.jobs import load_error
from agentguard.ledger.sessions import SUMMARY
from agentguard.trace.chain import Document, Head

# That of a session which has gone on since says nothing of it now.
_STANDING: Final = f"""
SELECT diagnoses.* FROM runs JOIN diagnoses ON run_id = runs.id
WHERE owner = %s AND owner <> '' AND (closed OR {SUMMARY} ->> 'phase' <> 'running')
ORDER BY array_position('{{failed,abstained}}', verdict), made DESC LIMIT %s
"""
_UNDONE: Final = """
SELECT runs.id, state, outcome FROM runs, LATERAL (
    SELECT id, state, outcome FROM jobs WHERE run_id = runs.id AND kind = 'diagnose' ORDER BY id DESC LIMIT 1
) AS last
WHERE owner = %s AND owner <> '' AND state <> 'done' ORDER BY state = 'failed', last.id DESC LIMIT 1
"""


@dataclass(frozen=True)
class StoredDiagnosis:
    run_id: str
    head: Head
    """The last event that it covers."""
    body: Document
    """As `diagnose --json` prints it."""
    case_id: str
    """Of the candidate case that was made of it, if any."""
    made: datetime


@dataclass(frozen=True)
class Diagnosed:
    """Of all the sessions of an AgentRun."""

    worst: tuple[StoredDiagnosis, ...] = ()
    """Failures, then abstentions, then the rest, and of each the latest first."""
    lacking: str = ""
    """A session that has ended and has no diagnosis of that ending."""
    why_not: str = ""
    """Empty while a worker has yet to make it."""


async def store(connection: Connection, run_id: str, head: Head, body: Document, case_id: str = "") -> bool:
    """Does nothing, and gives False, if the stored one covers more of the run."""
    return bool(
        await rows_of(
            connection,
            "INSERT INTO diagnoses (run_id, head_seq, head_hash, verdict, body, case_id)"
            " VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (run_id) DO UPDATE"
            " SET (head_seq, head_hash, verdict, body, case_id, made) = (excluded.head_seq,"
            "  excluded.head_hash, excluded.verdict, excluded.body, excluded.case_id, now())"
            " WHERE diagnoses.head_seq <= excluded.head_seq RETURNING 1",
            [run_id, head.seq, head.hash, body["verdict"], json.dumps(body), case_id],
        )
    )


class Diagnoses:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of_run(self, run_id: str) -> StoredDiagnosis | None:
        rows = await self._database.rows("SELECT * FROM diagnoses WHERE run_id = %s", [run_id])
        return _stored(rows[0]) if rows else None

    async def under_way(self, run_id: str) -> bool:
        return bool(
            await self._database.rows(
                "SELECT 1 FROM jobs WHERE run_id = %s AND kind = 'diagnose'"
                " AND state IN ('waiting', 'running')",
                [run_id],
            )
        )

    async def bisection_of(self, run_id: str) -> dict[str, Any] | None:
        """The `seq`, `body` and `hash` of the latest. It is found by its id, so no other event is read."""
        rows = await self._database.rows(
            "SELECT seq, body, hash FROM events WHERE run_id = %s AND starts_with(id, 'ag_bisect_')"
            " ORDER BY seq + 0 DESC LIMIT 1",  # the sum keeps Postgres from walking the run backwards
            [run_id],
        )
        return rows[0] if rows else None

    async def of_owner(self, owner: str, *, listed: int) -> Diagnosed:
        undone = await self._database.rows(_UNDONE, [owner])  # first, or a job could finish unseen in between
        worst = tuple(map(_stored, await self._database.rows(_STANDING, [owner, listed])))
        for job in undone:
            return Diagnosed(
                worst, job["id"], str(load_error(job["outcome"])) if job["state"] == "failed" else ""
            )
        return Diagnosed(worst)


def _stored(row: dict[str, Any]) -> StoredDiagnosis:
    head = Head(row["head_seq"], row["head_hash"])
    return StoredDiagnosis(row["run_id"], head, json.loads(row["body"]), row["case_id"], row["made"])
