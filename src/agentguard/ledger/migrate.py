"""Brings the schema up to date: numbered files, in one transaction, under one lock."""

from importlib.resources import files

from agentguard.errors import ConflictError
from agentguard.ledger.database import Database, rows_of, worded_failures

MIGRATIONS = {
    int(script.name.partition("_")[0]): script
    for script in (files(__package__) / "migrations").iterdir()
    if script.name.endswith(".sql")
}
SCHEMA_VERSION = max(MIGRATIONS)


async def migrate(database: Database) -> None:
    with worded_failures():
        async with await database.connect() as connection, connection.transaction():
            await connection.execute("SET LOCAL lock_timeout = 0")  # another process may be migrating
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext('agentguard.migrate'))")
            # Asked first, since IF NOT EXISTS needs the right to create even when there is nothing to do.
            if not await rows_of(connection, "SELECT 1 FROM pg_namespace WHERE nspname = 'agentguard'"):
                await connection.execute("CREATE SCHEMA agentguard")
            await connection.execute(
                "CREATE TABLE IF NOT EXISTS migrations"
                " (version integer PRIMARY KEY, applied timestamptz NOT NULL DEFAULT now())"
            )
            [row] = await rows_of(connection, "SELECT coalesce(max(version), 0) AS version FROM migrations")
            if row["version"] > SCHEMA_VERSION:
                raise ConflictError(
                    f"The database has schema version {row['version']}, "
                    f"which is newer than this release's {SCHEMA_VERSION}",
                    fix="Upgrade AgentGuard. Nothing was changed.",
                )
            for version in range(row["version"] + 1, SCHEMA_VERSION + 1):
                await connection.execute(MIGRATIONS[version].read_bytes())
                await connection.execute("INSERT INTO migrations (version) VALUES (%s)", [version])
            await database.read_clock(connection)
