"""The investigator's memories. A write joins the caller's transaction, which also tells the index."""

import json
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, LiteralString

from agentguard.batching import batched
from agentguard.ledger.database import Connection, Database, rows_of

_PAGE = 256
_FROZEN: LiteralString = (
    "(fingerprints <> '{}' AND EXISTS (SELECT FROM frozen_assets"
    " WHERE frozen_assets.namespace = memories.namespace AND fingerprint = ANY(memories.fingerprints)))"
)
_PLAN_IS: LiteralString = (
    "EXISTS (SELECT FROM plans WHERE plans.id = source_id AND plans.namespace = memories.namespace AND phase"
)
_EXPIRED: LiteralString = "coalesce(expires <= clock_timestamp(), false)"
# The last word on what is read, so a freeze or an undo counts from its own commit, whatever the index holds.
_STANDS: LiteralString = f"NOT ({_EXPIRED} OR {_FROZEN} OR {_PLAN_IS} <> 'verified'))"
_FALLEN: LiteralString = f"({_EXPIRED} OR {_FROZEN} OR {_PLAN_IS} NOT IN ('verified', 'undoing')))"
_READABLE: LiteralString = f"namespace = %(namespace)s AND origin <> ALL(%(hidden)s) AND {_STANDS}"


@dataclass(frozen=True, slots=True)
class StoredMemory:
    id: str
    kind: str
    origin: str
    source_id: str
    imported: bool
    fingerprints: list[str]
    created: datetime
    expires: datetime | None
    body: str


class MemoryReader:
    """Of one namespace, without the origins that are hidden from the caller."""

    def __init__(self, database: Database, namespace: str, hidden: Collection[str] = ()) -> None:
        self._database, self._given = database, {"namespace": namespace, "hidden": list(hidden)}

    async def bodies(self, ids: Sequence[str]) -> list[str]:
        """In that order."""
        rows = await self._database.rows(
            "SELECT body FROM unnest(%(ids)s::text[]) WITH ORDINALITY AS wanted (id, place)"
            f" JOIN memories USING (id) WHERE {_READABLE} ORDER BY place",
            self._given | {"ids": list(ids)},
        )
        return [row["body"] for row in rows]

    async def latest(self, kinds: Collection[str], limit: int = 0) -> AsyncIterator[str]:
        rows = await self._database.rows(
            f"SELECT id FROM memories WHERE kind = ANY(%(kinds)s) AND {_READABLE}"
            " ORDER BY created DESC, source_id LIMIT %(limit)s",
            self._given | {"kinds": list(kinds), "limit": limit or None},
        )
        for page in batched(rows, _PAGE):
            for body in await self.bodies([row["id"] for row in page]):
                yield body

    async def counts(self) -> list[dict[str, Any]]:
        return await self._database.rows(
            "SELECT kind, origin, imported, count(*), max(created) AS newest FROM memories"
            f" WHERE {_READABLE} GROUP BY 1, 2, 3 ORDER BY 2",
            self._given,
        )


class MemoryWriter:
    """Of one namespace. Each removal gives the ids that went."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        self._connection, self._namespace = connection, namespace

    async def take_turn(self) -> None:
        """Until the commit, so that a limit holds and two imports cannot deadlock."""
        await self._rows("SELECT pg_advisory_xact_lock(hashtext('agentguard.memories ' || %(namespace)s))")

    async def bodies(self, ids: Collection[str]) -> list[str]:
        rows = await self._rows(
            "SELECT body FROM memories WHERE namespace = %(namespace)s AND id = ANY(%(ids)s)", ids=list(ids)
        )
        return [row["body"] for row in rows]

    async def put(self, memories: Sequence[StoredMemory]) -> None:
        given = [{name: getattr(each, name) for name in StoredMemory.__slots__} for each in memories]
        await self._rows(
            "INSERT INTO memories SELECT * FROM jsonb_populate_recordset(NULL::memories, %(given)s::jsonb)"
            " ON CONFLICT (namespace, id) DO UPDATE"
            " SET (kind, origin, imported, fingerprints, created, expires, body) = (excluded.kind,"
            " excluded.origin, excluded.imported, excluded.fingerprints, excluded.created, excluded.expires,"
            " excluded.body)",
            given=json.dumps([each | {"namespace": self._namespace} for each in given], default=str),
        )

    async def imported(self) -> int:
        [row] = await self._rows("SELECT count(*) FROM memories WHERE namespace = %(namespace)s AND imported")
        return int(row["count"])

    async def remove(self, ids: Collection[str]) -> list[str]:
        return await self._delete("id = ANY(%(ids)s)", ids=list(ids))

    async def remove_fallen(self) -> list[str]:
        """What has expired, was frozen as test data, or tells of a recovery that was undone."""
        return await self._delete(_FALLEN)

    async def remove_oldest(self, kind: str, *, keep: int) -> list[str]:
        """Never one that was imported."""
        return await self._delete(
            "id IN (SELECT id FROM memories WHERE namespace = %(namespace)s AND NOT imported"
            " AND kind = %(kind)s ORDER BY created DESC OFFSET %(keep)s)",
            kind=kind,
            keep=keep,
        )

    async def mark_learned(self, plan_id: str) -> bool:
        """False if it had been, or if the plan has gone."""
        return bool(
            await self._rows(
                "INSERT INTO learned_plans SELECT id FROM plans WHERE id = %(plan)s"
                " ON CONFLICT DO NOTHING RETURNING plan_id",
                plan=plan_id,
            )
        )

    async def _delete(self, which: LiteralString, **given: object) -> list[str]:
        rows = await self._rows(
            f"DELETE FROM memories WHERE namespace = %(namespace)s AND {which} RETURNING id", **given
        )
        return [row["id"] for row in rows]

    async def _rows(self, query: LiteralString, **given: object) -> list[dict[str, Any]]:
        return await rows_of(self._connection, query, {"namespace": self._namespace, **given})


async def unlearned_plans(database: Database, namespace: str, *, limit: int) -> list[str]:
    """The bodies of the newest verified plans that no memory has been made of."""
    rows = await database.rows(
        "SELECT body FROM plans WHERE namespace = %(namespace)s AND phase = 'verified'"
        " AND NOT EXISTS (SELECT FROM learned_plans WHERE plan_id = plans.id)"
        " ORDER BY created DESC LIMIT %(limit)s",
        {"namespace": namespace, "limit": limit},
    )
    return [row["body"] for row in rows]
