"""Brings the schema up to date: numbered files, in one transaction, under one lock."""

import asyncio
from importlib.resources import files

import structlog
from psycopg import sql

from agentguard.errors import ConflictError, UnavailableError
from agentguard.ledger.database import Connection, Database, rows_of, worded_failures

MIGRATIONS = {
    int(script.name.partition("_")[0]): script
    for script in (files(__package__) / "migrations").iterdir()
    if script.name.endswith(".sql")
}
SCHEMA_VERSION = max(MIGRATIONS)
OLDEST_POSTGRES = 15
log = structlog.get_logger()

# A gateway decides and records. It can use up an approval, and cannot give one or change a resource.
_GATEWAY_RIGHTS = """
GRANT USAGE ON SCHEMA agentguard TO {role};
GRANT SELECT ON migrations, resources TO {role};
GRANT SELECT, INSERT ON policy_revisions TO {role};
GRANT SELECT, INSERT, DELETE ON events TO {role};
GRANT SELECT, INSERT, UPDATE, DELETE ON runs, saved_states TO {role};
GRANT SELECT, INSERT (id, run_id, digest, held, expires), UPDATE (state) ON requests TO {role};
GRANT SELECT, INSERT, UPDATE (revision, state, body, changes, remedied) ON cases TO {role};
GRANT SELECT, INSERT ON frozen_assets TO {role};
GRANT SELECT, INSERT, UPDATE (touched), DELETE ON snapshot_objects TO {role};
GRANT SELECT, INSERT, UPDATE ON snapshot_usage TO {role};
GRANT SELECT, INSERT ON snapshot_pins TO {role};
GRANT SELECT, INSERT, UPDATE, DELETE ON traces TO {role};
GRANT SELECT, INSERT ON trace_pieces TO {role};
GRANT SELECT, INSERT, UPDATE (updated, closed, head_seq, head_hash), DELETE ON casework TO {role};
GRANT SELECT, INSERT ON casework_entries, casework_runs, casework_requests TO {role};
"""
# Its worker has the same role.
_WORKER_RIGHTS = """
GRANT SELECT, INSERT, UPDATE, DELETE ON jobs, workers TO {role};
GRANT SELECT, INSERT, UPDATE ON diagnoses TO {role};
GRANT UPDATE (indexed), DELETE ON cases TO {role};
GRANT SELECT, INSERT, UPDATE ON collections, documents, embedding_progress TO {role};
GRANT SELECT, INSERT (id, run_id, kind, tree, expected, text, plan_id, request_id, due),
    UPDATE (state, due, unanswered, detail) ON orders TO {role};
GRANT SELECT, INSERT, UPDATE, DELETE ON sandbox_attempts, passes TO {role};
GRANT EXECUTE ON FUNCTION use_embedding_model, withdraw_request TO {role};
GRANT SELECT, INSERT, UPDATE ON plans TO {role};
GRANT SELECT, INSERT, UPDATE, DELETE ON checkpoints, checkpoint_blobs, checkpoint_writes TO {role};
"""
# The knowledge base, investigations and memories, which both of them write.
_INVESTIGATOR_RIGHTS = """
GRANT SELECT, INSERT, UPDATE, DELETE ON knowledge_sources, knowledge_documents, knowledge_chunks TO {role};
GRANT SELECT, INSERT, UPDATE ON knowledge_embedder TO {role};
GRANT SELECT, INSERT, UPDATE, DELETE ON investigations, memories TO {role};
GRANT SELECT, INSERT, UPDATE (body) ON investigation_events TO {role};
GRANT SELECT, INSERT ON learned_plans TO {role};
GRANT EXECUTE ON FUNCTION withdraw_held_calls TO {role};
"""
# And so have an evaluation's shards. It can take back no attempt and no prediction.
_EVALUATION_RIGHTS = """
GRANT SELECT, INSERT, UPDATE (whole), DELETE ON evaluation_folders TO {role};
GRANT SELECT, INSERT, DELETE ON evaluation_files TO {role};
GRANT SELECT, INSERT ON evaluation_paths, evaluation_history, evaluation_assets, evaluation_entries TO {role};
GRANT SELECT, INSERT, UPDATE (seal, summary) ON evaluation_attempts TO {role};
GRANT SELECT, UPDATE (gates, attempt, reason, problem) ON evaluations TO {role};
"""


async def _require_schema(database: Database) -> None:
    with worded_failures():
        async with await database.connect() as connection:
            [row] = await rows_of(connection, "SELECT to_regclass('migrations') IS NOT NULL AS begun")
            version = await _version(connection) if row["begun"] else 0
            await database.read_clock(connection)
    if version < SCHEMA_VERSION:
        raise UnavailableError(
            f"The database has schema version {version}, and this release needs {SCHEMA_VERSION}",
            fix="See the log of the migration Job.",
        )


async def wait_for_schema(database: Database) -> None:
    """For a process that leaves migrating to another."""
    told = ""
    while True:
        try:
            return await _require_schema(database)
        except UnavailableError as error:
            if error.problem != told:
                log.warning("waiting for the database", error=error.problem)
            told = error.problem
        await asyncio.sleep(1)


async def migrate(database: Database, *, gateway_role: str = "") -> None:
    with worded_failures():
        async with await database.connect() as connection, connection.transaction():
            _require_fit(connection)
            # Another process may be migrating, and a large table takes its time.
            await connection.execute("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0")
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext('agentguard.migrate'))")
            # Asked first, since IF NOT EXISTS needs the right to create even when there is nothing to do.
            if not await rows_of(connection, "SELECT 1 FROM pg_namespace WHERE nspname = 'agentguard'"):
                await connection.execute("CREATE SCHEMA agentguard")
            await connection.execute(
                "CREATE TABLE IF NOT EXISTS migrations"
                " (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())"
            )
            for version in range(await _version(connection) + 1, SCHEMA_VERSION + 1):
                await connection.execute(MIGRATIONS[version].read_bytes())
                await connection.execute("INSERT INTO migrations (version) VALUES (%s)", [version])
            if gateway_role:
                rights = sql.SQL(_GATEWAY_RIGHTS + _WORKER_RIGHTS + _INVESTIGATOR_RIGHTS + _EVALUATION_RIGHTS)
                await connection.execute(rights.format(role=sql.Identifier(gateway_role)))
            await database.read_clock(connection)


def _require_fit(connection: Connection) -> None:
    if (major := connection.info.server_version // 10_000) < OLDEST_POSTGRES:
        raise ConflictError(f"The server is Postgres {major}", fix=f"Use {OLDEST_POSTGRES} or newer.")
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise ConflictError(
            f"The database's encoding is {encoding}",
            fix="Make one with `CREATE DATABASE NAME ENCODING UTF8 TEMPLATE template0`.",
        )


async def _version(connection: Connection) -> int:
    [row] = await rows_of(connection, "SELECT coalesce(max(version), 0) AS version FROM migrations")
    if row["version"] > SCHEMA_VERSION:
        raise ConflictError(
            f"The database has schema version {row['version']}, "
            f"which is newer than this release's {SCHEMA_VERSION}",
            fix="Upgrade AgentGuard. Nothing was changed.",
        )
    return int(row["version"])
