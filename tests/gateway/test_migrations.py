import asyncio
import os

import psycopg
import pytest

from agentguard.errors import UnavailableError
from agentguard.ledger import migrate as migrations
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import SCHEMA_VERSION, migrate
from tests.gateway.process import Gateway


def versions(url):
    with psycopg.connect(url) as connection:
        return [
            version
            for [version] in connection.execute("SELECT version FROM agentguard.migrations ORDER BY 1")
        ]


async def test_many_may_migrate_at_once(database_url):
    await asyncio.gather(*(migrate(Database(database_url)) for _ in range(8)))
    assert versions(database_url) == list(range(1, SCHEMA_VERSION + 1))


async def test_a_migration_that_fails_leaves_nothing_behind(database_url, tmp_path, monkeypatch):
    await migrate(Database(database_url))
    (tmp_path / "next.sql").write_text("CREATE TABLE half (); SELECT 1 / 0")
    monkeypatch.setitem(migrations.MIGRATIONS, SCHEMA_VERSION + 1, tmp_path / "next.sql")
    monkeypatch.setattr(migrations, "SCHEMA_VERSION", SCHEMA_VERSION + 1)
    with pytest.raises(UnavailableError, match="division by zero"):
        await migrate(Database(database_url))
    assert versions(database_url)[-1] == SCHEMA_VERSION
    assert await (
        await (await Database(database_url).connect()).execute("SELECT to_regclass('half') AS t")
    ).fetchone() == {"t": None}


def test_a_newer_schema_is_refused(start_gateway):
    gateway = start_gateway()
    gateway.kill()
    gateway.sql("INSERT INTO migrations VALUES (999)")
    assert gateway.launch().process.wait() == os.EX_CONFIG
    assert "schema version 999" in gateway.log.read_text().splitlines()[-1]


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("mysql://app:hunter2@db/x", os.EX_CONFIG),
        ("postgresql://app:hunter2@/x?host=/nonexistent", os.EX_UNAVAILABLE),
    ],
)
def test_a_bad_address_is_one_line_without_its_password(url, code):
    gateway = Gateway(url).launch()
    exit_code, log = gateway.process.wait(), gateway.log.read_text()
    gateway.close()
    assert (exit_code, log.count("\n"), "hunter2" in log) == (code, 1, False)


async def test_commits_are_durable_on_a_server_that_defaults_otherwise(database_url):
    async with Database(f"{database_url}&options=-csynchronous_commit%3Doff") as database:
        assert await database.rows("SHOW synchronous_commit") == [{"synchronous_commit": "on"}]
