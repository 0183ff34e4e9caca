"""One model's vectors, in pgvector."""

import json
from collections.abc import Mapping, Sequence
from typing import LiteralString, Self

import numpy as np
from psycopg import sql

from agentguard.errors import UnavailableError
from agentguard.ledger.database import Database, rows_of
from agentguard.retrieval.documents import Document
from agentguard.retrieval.onnx import Embedder, Vector
from agentguard.retrieval.postings import Mask
from agentguard.retrieval.store import Change

EXACT_UP_TO = 2000
"""So few are compared one by one, which is as quick as the graph and misses none."""

_SIMILARITY = "SELECT revision, -(embedding OPERATOR({home}.<#>) %(wanted)s::{home}.vector) AS score"
_EXACT = f"""
{_SIMILARITY} FROM {{vectors}} WHERE collection = %(key)s AND revision = ANY(%(revisions)s::integer[])
ORDER BY score DESC, revision DESC LIMIT %(count)s
"""
_APPROXIMATE = f"""
{_SIMILARITY} FROM {{vectors}} WHERE collection = %(key)s AND get_bit(%(mask)b, least(revision, %(end)s)) = 1
ORDER BY embedding OPERATOR({{home}}.<#>) %(wanted)s::{{home}}.vector LIMIT %(count)s
"""
_NEWEST_LACKING = """
SELECT revision, id, text FROM documents JOIN (
    SELECT revision - %(among)s AS recent FROM collections WHERE key = %(key)s
) AS head ON revision > greatest(recent, %(after)s)
WHERE collection = %(key)s AND text IS NOT NULL
  AND NOT EXISTS (SELECT FROM {vectors} WHERE collection = %(key)s AND revision = documents.revision)
ORDER BY revision DESC LIMIT %(limit)s
"""
_OUTDATED = """
DELETE FROM {vectors} AS old USING unnest(%s::text[], %s::integer[]) AS new (id, revision)
WHERE collection = %s AND old.id = new.id AND old.revision < new.revision
"""
# The graph holds every collection, and an iterative scan goes on past what the filter turns down.
_THROUGH_THE_GRAPH = """
SET LOCAL hnsw.ef_search = 200; SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL enable_sort = off
"""


class Vectors:
    def __init__(self, database: Database, model: str, home: str) -> None:
        self._database, self._model = database, model
        self._names = {"vectors": sql.Identifier(f"vectors_{model}"), "home": sql.Identifier(home)}

    @classmethod
    async def of(cls, database: Database, embedder: Embedder) -> Self:
        """Also marks the model as in use."""
        [row] = await database.rows(
            "SELECT use_embedding_model(%s, %s) AS home,"
            " (SELECT default_version FROM pg_available_extensions WHERE name = 'vector') AS offered",
            [embedder.fingerprint, embedder.dimensions],
        )
        if row["home"]:
            return cls(database, embedder.fingerprint, row["home"])
        steps = "run in this database as a superuser: CREATE EXTENSION IF NOT EXISTS vector; "
        steps += "ALTER EXTENSION vector UPDATE"
        recent = row["offered"] and [int(part) for part in row["offered"].split(".")[:2]] >= [0, 8]
        raise UnavailableError(
            "The database lacks pgvector 0.8 or newer",
            fix=f"To add it, {steps}." if recent else f"Install it on the server, then {steps}.",
        )

    def _sql(self, query: LiteralString) -> sql.Composed:
        return sql.SQL(query).format(**self._names)

    async def progress(self) -> dict[int, int]:
        """The revision reached, in each collection that has changes left to embed."""
        rows = await self._database.rows(
            "SELECT key, coalesce(done.revision, 0) AS reached FROM collections"
            " LEFT JOIN embedding_progress AS done ON done.collection = key AND model = %s"
            " WHERE coalesce(done.revision, 0) < collections.revision",
            [self._model],
        )
        return {row["key"]: row["reached"] for row in rows}

    async def beyond(self, key: int, reached: int) -> set[int]:
        """The later revisions that were embedded out of turn."""
        query = self._sql("SELECT revision FROM {vectors} WHERE collection = %s AND revision > %s")
        async with self._database.transaction() as connection:
            return {row["revision"] async for row in await connection.execute(query, [key, reached])}

    async def newest_lacking(self, key: int, *, after: int, among: int, limit: int) -> list[Change]:
        """Those of the latest `among` changes that have no vector."""
        given = {"key": key, "after": after, "among": among, "limit": limit}
        async with self._database.transaction() as connection:
            rows = await (await connection.execute(self._sql(_NEWEST_LACKING), given)).fetchall()
        return [Change(row["revision"], row["id"], Document(row["id"], row["text"])) for row in rows]

    async def claim(self, key: int) -> int | None:
        """The revision to go on from, or None while another worker does. It only saves work."""
        rows = await self._database.rows(
            "INSERT INTO embedding_progress AS done (model, collection, claimed)"
            " VALUES (%s, %s, now() + interval '10 s') ON CONFLICT (model, collection)"
            " DO UPDATE SET claimed = excluded.claimed WHERE done.claimed < now() RETURNING revision",
            [self._model, key],
        )
        return rows[0]["revision"] if rows else None

    async def advance(
        self,
        key: int,
        after: int,
        changes: Sequence[Change],
        vectors: Mapping[int, Vector],
        *,
        in_turn: bool = True,
    ) -> None:
        """Stores the vectors, by revision, of the changes that follow `after`, unless another worker has."""
        async with self._database.transaction() as connection:
            if not await rows_of(
                connection,
                "UPDATE embedding_progress SET revision = %s, claimed = DEFAULT"
                " WHERE model = %s AND collection = %s AND revision = %s RETURNING revision",
                [changes[-1].revision if changes and in_turn else after, self._model, key, after],
            ):
                return
            await connection.execute(
                self._sql(_OUTDATED),
                [[each.id for each in changes], [each.revision for each in changes], key],
            )
            await connection.cursor().executemany(
                self._sql(
                    "INSERT INTO {vectors} VALUES (%s, %s, %s, %s::{home}.vector) ON CONFLICT DO NOTHING"
                ),
                [
                    (key, each.id, each.revision, _literal(vectors[each.revision]))
                    for each in changes
                    if each.revision in vectors
                ],
            )

    async def nearest(self, key: int, wanted: Vector, among: Mask, count: int) -> dict[int, float]:
        """Similarity by revision: `count` of them, or all, however few rows the mask leaves."""
        revisions = np.flatnonzero(among)
        given = {"key": key, "wanted": _literal(wanted), "count": count}
        rows = []
        if len(revisions) > EXACT_UP_TO:
            mask = np.packbits(np.append(among, False), bitorder="little").tobytes()
            async with self._database.transaction() as connection:
                await connection.execute(_THROUGH_THE_GRAPH)
                found = await connection.execute(
                    self._sql(_APPROXIMATE), given | {"mask": mask, "end": len(among)}
                )
                rows = await found.fetchall()
        if len(rows) < min(count, len(revisions)):  # even an iterative scan gives up in the end
            async with self._database.transaction() as connection:
                found = await connection.execute(self._sql(_EXACT), given | {"revisions": revisions.tolist()})
                rows = await found.fetchall()
        return {row["revision"]: row["score"] for row in rows}


def _literal(vector: Vector) -> str:
    return json.dumps(vector.tolist())
