"""What has changed since a reader last looked.

No log of changes is kept, since each decision would pay for it. A checksum of a topic's rows tells whether
it has changed, and the transactions that wrote them tell which did.
"""

import re
from dataclasses import dataclass
from typing import Final, LiteralString, Self

from agentguard.ledger.database import Database
from agentguard.ledger.requests import STATE

MOST_IDS = 100
_TOPICS: Final[dict[str, LiteralString]] = {
    # An expiry is written by no transaction, so no request is ever named.
    "requests": f"SELECT requests.id, namespace, hashtext({STATE}) AS version, NULL::xid AS writer"
    " FROM requests JOIN runs ON runs.id = run_id",
    "plans": "SELECT id, namespace, hashtext(revision || wish) AS version, xmin AS writer FROM plans",
    "runs": "SELECT id, namespace, head_seq + closed::int AS version, xmin AS writer FROM runs"
    " UNION ALL SELECT id, namespace, hashtext(made::text), diagnoses.xmin"
    "  FROM diagnoses JOIN runs ON id = run_id"
    " UNION ALL SELECT run_id, namespace, -revision, xmin FROM cases WHERE run_id <> ''",
    "cases": "SELECT id, namespace, head_seq AS version, xmin AS writer FROM casework",
}
_IN_NAMESPACE: Final = "%(namespace)s IN ('', namespace)"
_CHECKSUMS: Final[dict[str, LiteralString]] = {
    topic: f"(SELECT to_hex(coalesce(bit_xor(hashtextextended(id, version)), 0)) FROM ({rows}) AS topic"
    f" WHERE {_IN_NAMESPACE})"
    for topic, rows in _TOPICS.items()
}
_CURSOR = re.compile(rf"[0-9]{{1,10}}(\.[0-9a-f]{{1,16}}){{{len(_TOPICS)}}}")


@dataclass(frozen=True)
class Cursor:
    horizon: int
    """Every transaction before this one had ended. Times would not do: commits overtake each other."""
    checksums: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        horizon, *checksums = text.split(".")
        return cls(int(horizon) % 2**32, tuple(checksums)) if _CURSOR.fullmatch(text) else None

    def __str__(self) -> str:
        return ".".join([str(self.horizon), *self.checksums])

    @property
    def of_requests(self) -> str:
        return self.checksums[0]

    def topics_since(self, earlier: Self | None) -> list[str]:
        if earlier is None:
            return list(_TOPICS)
        pairs = zip(_TOPICS, earlier.checksums, self.checksums, strict=True)
        return [topic for topic, before, now in pairs if before != now]


class Changes:
    """An empty namespace means all."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def cursor(self, namespace: str) -> Cursor:
        [row] = await self._database.rows(
            "SELECT pg_snapshot_xmin(pg_current_snapshot())::xid::text AS horizon,"
            f" ARRAY[{', '.join(_CHECKSUMS.values())}] AS checksums",
            {"namespace": namespace},
        )
        return Cursor(int(row["horizon"]), tuple(row["checksums"]))

    async def of_requests(self, namespace: str) -> str:
        """That part of a cursor. It is far cheaper than the whole, which reads every run."""
        [row] = await self._database.rows(
            f"SELECT {_CHECKSUMS['requests']} AS checksum", {"namespace": namespace}
        )
        return str(row["checksum"])

    async def ids(self, topic: str, namespace: str, since: Cursor) -> list[str]:
        """Empty if they are too many, or cannot be told."""
        rows = await self._database.rows(
            f"SELECT DISTINCT id FROM ({_TOPICS[topic]}) AS topic"
            f" WHERE {_IN_NAMESPACE} AND age(writer) <= age(%(horizon)s::xid) LIMIT %(most)s",
            {"namespace": namespace, "horizon": str(since.horizon), "most": MOST_IDS + 1},
        )
        return sorted(row["id"] for row in rows) if len(rows) <= MOST_IDS else []
