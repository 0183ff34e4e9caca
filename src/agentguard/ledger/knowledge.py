"""The knowledge base's sources, documents and chunks, as plain rows."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from typing import Any, Final

from psycopg.types.json import Jsonb

from agentguard.ledger.database import Connection, Database, rows_of

Row = dict[str, Any]

_DOCUMENT: Final = (
    "id, source, path, title, kind, revision, characters, chunks, added_by, updated, removed, removed_by,"
    " by_hand"
)
_PASSAGES: Final = """
SELECT chunk.id AS chunk_id, chunk.text, document_id, source, path, title, kind, heading,
    first_line, last_line
FROM knowledge_chunks AS chunk JOIN knowledge_documents AS document ON document.id = document_id
WHERE namespace = %s AND NOT removed
"""
_MATCHING: Final = f"""
SELECT {_DOCUMENT} FROM knowledge_documents
WHERE namespace = %(namespace)s AND removed = ANY(%(removed)s)
  AND (source, path) > (%(after)s, %(after_path)s)
  AND %(source)s IN ('', source) AND %(kind)s IN ('', kind) AND starts_with(id, %(id)s)
  AND (%(name)s = '' OR starts_with(source || '/' || path || '/', %(name)s || '/'))
  AND (%(path)s = '' OR starts_with(path || '/', %(path)s || '/'))
  AND strpos(lower((source || '/' || path || ' ' || title) COLLATE "default"), lower(%(text)s)) > 0
ORDER BY source, path LIMIT %(limit)s OFFSET %(offset)s
"""
_PUT: Final = """
INSERT INTO knowledge_documents
SELECT * FROM jsonb_populate_recordset(NULL::knowledge_documents, %s)
ON CONFLICT (id) DO UPDATE SET
    (title, kind, names, revision, text, digest, cut_version, characters, chunks, by_hand, added_by, updated,
     removed, removed_by)
  = (excluded.title, excluded.kind, excluded.names, excluded.revision, excluded.text, excluded.digest,
     excluded.cut_version, excluded.characters, excluded.chunks, excluded.by_hand, excluded.added_by,
     excluded.updated, excluded.removed, excluded.removed_by)
"""


@dataclass(frozen=True)
class Filter:
    """An empty field means any."""

    removed: tuple[bool, ...] = (False,)
    source: str = ""
    kind: str = ""
    text: str = ""
    id: str = ""
    """Or its start."""
    name: str = ""
    """SOURCE/PATH, or a folder above it."""
    path: str = ""
    """Or a folder above it."""


class Knowledge:
    PAGE = 500

    def __init__(self, database: Database) -> None:
        self._database = database
        self._turn = asyncio.Lock()  # writers wait here, and not with connections that decisions need

    @asynccontextmanager
    async def writing(self, namespace: str) -> AsyncIterator["Writing"]:
        """One at a time in a namespace, so that what was read still holds at the commit."""
        async with self._turn, self._database.transaction() as connection:
            await connection.execute(
                "SELECT pg_advisory_xact_lock(hashtext('agentguard.knowledge'), hashtext(%s))", [namespace]
            )
            yield Writing(connection, namespace)

    async def matching(
        self, namespace: str, wanted: Filter, limit: int = 0, offset: int = 0
    ) -> AsyncIterator[Row]:
        given = asdict(wanted) | {"namespace": namespace, "removed": list(wanted.removed)}
        last, left = {"source": "", "path": ""}, limit or 2**31
        while left:
            place = {"after": last["source"], "after_path": last["path"], "offset": offset}
            page = await self._database.rows(_MATCHING, given | place | {"limit": min(left, self.PAGE)})
            for row in page:
                yield row
            if len(page) < self.PAGE:
                return
            last, left, offset = page[-1], left - len(page), 0

    async def with_text(self, namespace: str, document_id: str) -> list[Row]:
        return await self._database.rows(
            f"SELECT {_DOCUMENT}, text FROM knowledge_documents WHERE namespace = %s AND id = %s",
            [namespace, document_id],
        )

    async def passages(self, namespace: str, chunk_ids: Iterable[str]) -> list[Row]:
        return await self._database.rows(f"{_PASSAGES} AND chunk.id = ANY(%s)", [namespace, list(chunk_ids)])

    async def passages_of(self, namespace: str, document_ids: Iterable[str]) -> list[Row]:
        return await self._database.rows(
            f"{_PASSAGES} AND document_id = ANY(%s) ORDER BY position", [namespace, list(document_ids)]
        )

    async def links(self, namespace: str, document_ids: Iterable[str]) -> list[Row]:
        return await self._database.rows(
            "SELECT chunk.id AS chunk_id, document_id, source, path, links FROM knowledge_chunks AS chunk"
            " JOIN knowledge_documents AS document ON document.id = document_id"
            " WHERE namespace = %s AND NOT removed AND document_id = ANY(%s) AND links <> '{}'"
            " ORDER BY source, path, position",
            [namespace, list(document_ids)],
        )

    async def called(self, namespace: str, names: Iterable[str]) -> list[Row]:
        return await self._database.rows(
            "SELECT id, source, path, names FROM knowledge_documents"
            " WHERE namespace = %s AND NOT removed AND names && %s::text[]",
            [namespace, list(names)],
        )

    async def totals(self, namespace: str) -> list[Row]:
        """A row for each kind of document in each source."""
        return await self._database.rows(
            "SELECT source, origin, kind, count(*) FILTER (WHERE NOT removed) AS documents,"
            " count(*) FILTER (WHERE removed) AS removed, sum(characters) AS characters,"
            " coalesce(sum(chunks) FILTER (WHERE NOT removed), 0) AS chunks, max(updated) AS updated"
            " FROM knowledge_documents AS document JOIN knowledge_sources AS sources"
            "  ON (sources.namespace, name) = (document.namespace, source)"
            " WHERE document.namespace = %s GROUP BY source, origin, kind ORDER BY source, kind",
            [namespace],
        )

    async def cut_before(self, version: int, limit: int) -> list[Row]:
        """The `namespace` and `id` of documents that an earlier release cut."""
        return await self._database.rows(
            "SELECT namespace, id FROM knowledge_documents WHERE NOT removed AND cut_version < %s LIMIT %s",
            [version, limit],
        )


class Writing:
    """One transaction in one namespace."""

    def __init__(self, connection: Connection, namespace: str) -> None:
        self.connection, self.namespace = connection, namespace

    async def documents(self, ids: Iterable[str], *, with_text: bool = False) -> dict[str, Row]:
        rows = await rows_of(
            self.connection,
            f"SELECT {_DOCUMENT}, digest, cut_version, CASE WHEN %s THEN text END AS text"
            " FROM knowledge_documents WHERE namespace = %s AND id = ANY(%s)",
            [with_text, self.namespace, list(ids)],
        )
        return {row["id"]: row for row in rows}

    async def size(self) -> Row:
        """In `documents`, `characters` and `chunks`."""
        [row] = await rows_of(
            self.connection,
            "SELECT count(*) AS documents, coalesce(sum(characters), 0) AS characters,"
            " coalesce(sum(chunks), 0) AS chunks FROM knowledge_documents WHERE namespace = %s",
            [self.namespace],
        )
        return row

    async def origin_of(self, source: str) -> str:
        rows = await rows_of(
            self.connection,
            "SELECT origin FROM knowledge_sources WHERE namespace = %s AND name = %s",
            [self.namespace, source],
        )
        return str(rows[0]["origin"]) if rows else ""

    async def put_source(self, source: str, origin: str) -> None:
        await self.connection.execute(
            "INSERT INTO knowledge_sources VALUES (%s, %s, %s)"
            " ON CONFLICT (namespace, name) DO UPDATE SET origin = excluded.origin",
            [self.namespace, source, origin],
        )

    async def put(self, documents: Sequence[Mapping[str, Any]], chunks: Sequence[Row]) -> list[str]:
        """Whole rows. Gives the ids of the chunks that these documents had."""
        rows = [
            {**each, "namespace": self.namespace, "updated": each["updated"].isoformat()}
            for each in documents
        ]
        await self.connection.execute(_PUT, [Jsonb(rows)])
        earlier = await rows_of(
            self.connection,
            "DELETE FROM knowledge_chunks WHERE document_id = ANY(%s) RETURNING id",
            [[each["id"] for each in documents]],
        )
        await self.connection.execute(
            "INSERT INTO knowledge_chunks SELECT * FROM jsonb_populate_recordset(NULL::knowledge_chunks, %s)",
            [Jsonb(chunks)],
        )
        return [row["id"] for row in earlier]

    async def chunks(self, document_ids: Iterable[str]) -> list[Row]:
        return await rows_of(
            self.connection,
            "SELECT id, document_id, searched FROM knowledge_chunks WHERE document_id = ANY(%s)"
            " ORDER BY document_id, position",
            [list(document_ids)],
        )

    async def mark(self, ids: Iterable[str], *, removed: bool, by: str = "") -> None:
        await self.connection.execute(
            "UPDATE knowledge_documents SET removed = %s, removed_by = %s"
            " WHERE namespace = %s AND id = ANY(%s)",
            [removed, by, self.namespace, list(ids)],
        )

    async def erase(self, ids: Iterable[str]) -> None:
        await self.connection.execute(
            "DELETE FROM knowledge_documents WHERE namespace = %s AND id = ANY(%s)",
            [self.namespace, list(ids)],
        )
        await self.connection.execute(
            "DELETE FROM knowledge_sources AS sources WHERE namespace = %s AND NOT EXISTS (SELECT"
            " FROM knowledge_documents WHERE namespace = sources.namespace AND source = sources.name)",
            [self.namespace],
        )
