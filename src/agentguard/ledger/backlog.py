"""How much waits for people, in each namespace."""

from dataclasses import dataclass
from datetime import timedelta

from agentguard.ledger.database import Database


@dataclass(frozen=True)
class Backlog:
    namespace: str
    requests: int
    oldest: timedelta


async def backlog(database: Database) -> list[Backlog]:
    rows = await database.rows(
        "SELECT namespace, count(*) AS requests, now() - min(created) AS oldest"
        " FROM requests JOIN runs ON runs.id = run_id WHERE state = 'pending' AND expires > now()"
        " GROUP BY namespace"
    )
    return [Backlog(**row) for row in rows]
