"""How far the knowledge base is embedded, for a process that loads no model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any, Final, Literal

from psycopg import sql

from agentguard.ledger.database import CHANNEL, Database
from agentguard.ledger.jobs import PRESENT_FOR, Lane

COLLECTION = "knowledge"
_REPORT_LASTS = timedelta(seconds=15)

_REACHED: Final = """
coalesce((SELECT done.revision FROM embedding_progress AS done
          WHERE done.model = embedder.fingerprint AND done.collection = collections.key), 0)
"""
_VECTORS: Final = """
SELECT 'vectors_' || fingerprint AS name FROM knowledge_embedder
WHERE has_table_privilege(to_regclass('vectors_' || fingerprint), 'SELECT')
"""
_NO_VECTORS: Final = sql.SQL("(SELECT 0 AS collection, 0 AS revision WHERE false)")
_PROGRESS: Final = f"""
WITH meant AS (
    SELECT id, chunks FROM knowledge_documents WHERE namespace = %(namespace)s AND NOT removed
      AND (%(all)s OR source = ANY(%(of)s) OR id = ANY(%(of)s))
)
SELECT state, model, problem, fix, EXISTS (SELECT FROM workers WHERE seen > now() - %(present)s) AS attended,
    (SELECT coalesce(sum(chunks), 0) FROM meant) AS chunks,
    (SELECT count(*) FROM collections JOIN documents ON collection = key
     WHERE (namespace, name) = (%(namespace)s, %(collection)s) AND text IS NOT NULL
       AND documents.revision > {_REACHED}
       AND (%(all)s OR documents.id IN (
           SELECT chunk.id FROM knowledge_chunks AS chunk JOIN meant ON meant.id = document_id))
       AND NOT EXISTS (SELECT FROM {{vectors}} AS early
                       WHERE (early.collection, early.revision) = (key, documents.revision))) AS waiting
FROM (SELECT) AS always LEFT JOIN knowledge_embedder AS embedder ON true
"""
_BEHIND: Final = f"""
SELECT 1 FROM collections LEFT JOIN knowledge_embedder AS embedder ON true
WHERE name = %(collection)s AND (state IS NULL OR state = 'loading'
    OR state <> 'off' AND reported < now() - %(lasts)s AND (state = 'failed' OR revision > {_REACHED}))
LIMIT 1
"""


@dataclass(frozen=True)
class Report:
    state: Literal["loading", "working", "failed", "off"]
    model: str = ""
    fingerprint: str = ""
    problem: str = ""
    fix: str = ""


class Embedding:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def report(self, report: Report) -> None:
        await self._database.rows(
            "INSERT INTO knowledge_embedder (state, model, fingerprint, problem, fix)"
            " VALUES (%(state)s, %(model)s, %(fingerprint)s, %(problem)s, %(fix)s) ON CONFLICT (only_row)"
            " DO UPDATE SET (state, model, fingerprint, problem, fix, reported)"
            "  = (%(state)s, %(model)s, %(fingerprint)s, %(problem)s, %(fix)s, now())",
            asdict(report),
        )

    async def progress(self, namespace: str, of: Sequence[str] = ()) -> dict[str, Any]:
        """What is of the model is None until a worker has reported."""
        given = {"namespace": namespace, "collection": COLLECTION, "present": PRESENT_FOR}
        tables = [sql.Identifier(row["name"]) for row in await self._database.rows(_VECTORS)]
        query = sql.SQL(_PROGRESS).format(vectors=tables[0] if tables else _NO_VECTORS)
        async with self._database.transaction() as connection:
            found = await connection.execute(query, given | {"all": not of, "of": list(of)}, prepare=False)
            [row] = await found.fetchall()
        return row

    async def distrust_report(self) -> None:
        """For a worker that starts, perhaps with another model."""
        await self._database.rows("UPDATE knowledge_embedder SET state = 'loading', problem = '', fix = ''")

    async def queue_if_behind(self, kind: str) -> None:
        if await self._database.rows(_BEHIND, {"collection": COLLECTION, "lasts": _REPORT_LASTS}):
            await self.queue(kind)

    async def queue(self, kind: str) -> None:
        """One job serves every namespace, so none is added while one waits."""
        await self._database.rows(
            "INSERT INTO jobs (kind, namespace, lane) SELECT %(kind)s, '', %(lane)s WHERE NOT EXISTS (SELECT"
            " FROM jobs WHERE state = 'waiting' AND (lane, namespace, kind) = (%(lane)s, '', %(kind)s))"
            " RETURNING pg_notify(%(channel)s, %(topic)s)",
            {"kind": kind, "lane": Lane.QUICK.value, "channel": CHANNEL, "topic": Lane.QUICK.topic},
        )
