"""Snapshots' objects by namespace, the pins that keep them, and the removal of the rest."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Final

from agentguard.batching import batched
from agentguard.errors import InvalidInputError, NotFoundError, NotPermittedError
from agentguard.ledger.database import Connection, Database, rows_of
from agentguard.snapshots.limits import MIB, Quota
from agentguard.snapshots.objects import Kind
from agentguard.snapshots.store import batches, not_whole
from agentguard.snapshots.vetting import Measure, Parsed, measure, parse

GRACE = timedelta(hours=6)
"""How long an object stays with no pin: time for an upload to end, or for a job to pin what it made."""

_ROW_BYTES = 256
_SMALL_BYTES = 64 * 2**10
_REMOVED_AT_ONCE = 5000
# Its commit waits for no disk: whatever refers to a tree commits later, and that flushes this too.
_TURN: Final = """
INSERT INTO snapshot_usage AS usage (namespace) VALUES (%s)
ON CONFLICT (namespace) DO UPDATE SET bytes = usage.bytes
RETURNING set_config('synchronous_commit', 'off', true)
"""
_PUT: Final = """
WITH put AS (
    INSERT INTO snapshot_objects
    SELECT %(namespace)s, digest, height, size, entries, charge, clock_timestamp(),
        string_to_array(folders, ' '), string_to_array(files, ' '), data
    FROM unnest(
        %(digest)b::text[], %(height)b::integer[], %(size)b::bigint[], %(entries)b::integer[],
        %(charge)b::integer[], %(folders)b::text[], %(files)b::text[], %(data)b::bytea[]
    ) AS given (digest, height, size, entries, charge, folders, files, data)
    ON CONFLICT (namespace, digest) DO UPDATE SET touched = excluded.touched
    RETURNING charge, xmax = 0 AS added
), charged AS (SELECT coalesce(sum(charge) FILTER (WHERE added), 0) AS added FROM put)
UPDATE snapshot_usage SET bytes = bytes + added FROM charged WHERE namespace = %(namespace)s
RETURNING bytes, added
"""
_PIN: Final = """
WITH root AS (
    UPDATE snapshot_objects SET touched = clock_timestamp()
    WHERE namespace = %(namespace)s AND digest = %(tree)s AND height > 0 RETURNING digest
), pinned AS (
    INSERT INTO snapshot_pins SELECT %(run)s, digest, %(namespace)s FROM root ON CONFLICT DO NOTHING
)
SELECT digest FROM root
"""
_FRESH: Final = "SELECT digest FROM snapshot_objects WHERE namespace = %(namespace)s AND touched > %(since)s"
_GARBAGE: Final = f"""
SELECT digest FROM (
    SELECT digest FROM snapshot_objects WHERE namespace = %(namespace)s
    EXCEPT SELECT snapshot_reach(
        %(namespace)s, ARRAY({_FRESH} UNION SELECT tree FROM snapshot_pins WHERE namespace = %(namespace)s)
    )
) AS garbage JOIN snapshot_objects USING (digest) WHERE namespace = %(namespace)s ORDER BY height DESC
"""
_REMOVE: Final = f"""
WITH removed AS (
    DELETE FROM snapshot_objects WHERE namespace = %(namespace)s AND digest = ANY(ARRAY(
        SELECT unnest(%(garbage)s::text[]) COLLATE "C"
        EXCEPT SELECT snapshot_reach(%(namespace)s, ARRAY({_FRESH}))
    )) RETURNING charge
)
UPDATE snapshot_usage SET bytes = bytes - (SELECT coalesce(sum(charge), 0) FROM removed)
WHERE namespace = %(namespace)s RETURNING (SELECT count(*) FROM removed) AS removed
"""


class Snapshots:
    def __init__(self, database: Database, quota: Quota) -> None:
        self._database, self.quota = database, quota

    def store(self, namespace: str) -> "LedgerStore":
        """A laptop's runs are in `default`. What is put there goes after `GRACE`, unless it is pinned."""
        return LedgerStore(self._database, namespace or "default", self.quota)

    async def pin(self, run_id: str, tree: str) -> None:
        """Keeps a tree for as long as the run, and lets those who may read the run's snapshots read it."""
        namespace = await self.namespace_of(run_id)
        async with _turn(self._database, namespace) as connection:
            if not await rows_of(connection, _PIN, {"namespace": namespace, "tree": tree, "run": run_id}):
                raise not_whole()

    async def pinned(self, run_id: str) -> list[str]:
        rows = await self._database.rows("SELECT tree FROM snapshot_pins WHERE run_id = %s", [run_id])
        return [row["tree"] for row in rows]

    async def namespace_of(self, run_id: str) -> str:
        for row in await self._database.rows("SELECT namespace FROM runs WHERE id = %s", [run_id]):
            return str(row["namespace"])
        raise NotFoundError(f"Run {run_id} has been removed", fix="Open it again.")

    async def usage(self) -> dict[str, int]:
        """Bytes, by namespace."""
        return {row["namespace"]: row["bytes"] for row in await self._database.rows("TABLE snapshot_usage")}

    async def collect(self, grace: timedelta = GRACE) -> int:
        """Removes the objects that nothing keeps, and counts them."""
        return sum([await self._collect(namespace, grace) for namespace in await self.usage()])

    async def _collect(self, namespace: str, grace: timedelta) -> int:
        """The long search holds no lock. Each removal does, and spares all that has been touched since."""
        async with _turn(self._database, namespace) as connection:
            [row] = await rows_of(connection, "SELECT clock_timestamp() AS began")
        found = await self._database.rows(_GARBAGE, {"namespace": namespace, "since": row["began"] - grace})
        removed = 0
        for garbage in batched((each["digest"] for each in found), _REMOVED_AT_ONCE):
            async with _turn(self._database, namespace) as connection:
                parameters = {"namespace": namespace, "since": row["began"], "garbage": garbage}
                removed += (await rows_of(connection, _REMOVE, parameters))[0]["removed"]
        return removed


class LedgerStore:
    def __init__(self, database: Database, namespace: str, quota: Quota) -> None:
        self._database, self.namespace, self._quota = database, namespace, quota

    async def missing(self, digests: Collection[str]) -> set[str]:
        """The others are touched, since the caller is about to rely on them."""
        async with _turn(self._database, self.namespace) as connection:
            rows = await rows_of(
                connection,
                "UPDATE snapshot_objects SET touched = clock_timestamp()"
                " WHERE namespace = %s AND digest = ANY(%b) RETURNING digest",
                [self.namespace, list(digests)],
            )
        return set(digests) - {row["digest"] for row in rows}

    async def put(self, objects: Sequence[bytes]) -> None:
        """All or none."""
        if not objects:
            return
        small = sum(map(len, objects)) < _SMALL_BYTES
        parsed = parse(objects) if small else await asyncio.to_thread(parse, objects)
        named = {digest for each in parsed for digest in each.children(Kind.FOLDER, Kind.FILE, Kind.LINK)}
        async with _turn(self._database, self.namespace) as connection:
            rows = await rows_of(
                connection,
                "SELECT digest, height, size, entries FROM snapshot_objects"
                " WHERE namespace = %s AND digest = ANY(string_to_array(%s, ' '))",
                [self.namespace, " ".join(named)],
            )
            known = {row.pop("digest"): Measure(**row) for row in rows}
            for each in parsed:
                known[each.digest] = measure(each, known, self._quota)
            added = [_row(each, known[each.digest]) for each in parsed]
            columns = {name: [row[name] for row in added] for name in added[0]}
            [usage] = await rows_of(connection, _PUT, {"namespace": self.namespace, **columns})
            if usage["added"] and usage["bytes"] > self._quota.namespace_bytes:
                raise InvalidInputError(
                    f"Snapshots fill the {self._quota.namespace_bytes // MIB:,} MiB that they may take"
                    f" in the namespace {self.namespace}",
                    fix="Raise that limit, or keep runs for fewer days.",
                )

    async def get(self, digests: Collection[str]) -> AsyncIterator[bytes]:
        sized = await self._database.rows(
            "SELECT digest, charge FROM snapshot_objects WHERE namespace = %s AND digest = ANY(%b)",
            [self.namespace, list(digests)],
        )
        for batch in batches(sized, lambda row: row["charge"]):
            for row in await self._database.rows(
                "SELECT data FROM snapshot_objects WHERE namespace = %s AND digest = ANY(%b)",
                [self.namespace, [row["digest"] for row in batch]],
            ):
                yield row["data"]

    async def require_within(self, trees: Collection[str], digests: Collection[str]) -> None:
        """For a reader who may see these trees, and nothing else of the namespace."""
        if await self._database.rows(
            "SELECT unnest(%b::text[]) EXCEPT SELECT snapshot_reach(%s, %b::text[]) LIMIT 1",
            [list(digests), self.namespace, list(trees)],
        ):
            raise NotPermittedError("That object is in none of the snapshots that you may read")


def _row(parsed: Parsed, measured: Measure) -> dict[str, object]:
    folders, files = " ".join(parsed.children(Kind.FOLDER)), " ".join(parsed.children(Kind.FILE, Kind.LINK))
    charge = _ROW_BYTES + len(parsed.data) + len(folders) + len(files)
    return {
        "digest": parsed.digest,
        "charge": charge,
        "folders": folders,
        "files": files,
        "data": parsed.data,
        **measured._asdict(),
    }


@asynccontextmanager
async def _turn(database: Database, namespace: str) -> AsyncIterator[Connection]:
    async with database.transaction() as connection:
        await connection.execute(_TURN, [namespace])
        yield connection
