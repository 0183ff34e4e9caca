"""The ledger on a Postgres that somebody else has set up."""

import tempfile
from datetime import timedelta
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from agentguard.errors import ConflictError, UnavailableError
from agentguard.laptop.postgres import Postgres
from agentguard.ledger import migrate as migrations
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import SCHEMA_VERSION, migrate
from agentguard.ledger.requests import Requests
from tests.gateway.process import bash


async def test_the_servers_own_defaults_change_nothing_that_is_read(postgres):
    defaults = "-c datestyle=German -c intervalstyle=iso_8601 -c timezone=Asia/Tokyo -c jit=on"
    async with Database(
        make_conninfo(postgres.url(), options=defaults, client_encoding="LATIN1")
    ) as database:
        [row] = await database.rows(
            "SELECT now(), interval '1 min' AS span, %s::text AS text, current_setting('jit') AS jit",
            ["日本"],
        )
    assert row.pop("now").utcoffset() == timedelta(0)
    assert row == {"span": timedelta(minutes=1), "text": "日本", "jit": "off"}


async def test_text_that_postgres_cannot_hold_is_no_outage(postgres):
    async with Database(postgres.url()) as database:
        rows = await database.rows("SELECT %s::text AS one, %s::text[] AS many", ["a\0b\ud800", ["\0", "é"]])
    assert rows == [{"one": "a\ufffdb?", "many": ["\ufffd", "é"]}]


async def test_a_verdict_whose_reason_holds_nul_stands_and_its_event_is_exact(gateway):
    """As the operator takes it from an Approval."""
    run = gateway.open()
    async with Database(gateway.url) as database:
        requests = Requests(database)
        hold = await requests.find(run.submit(bash("deploy")).request.id)
        await requests.give_verdict(hold, digest=hold["digest"], approved=False, by="me", reason="not\0now")
    assert [each.reason for each in gateway.events(run) if each.kind == "verdict"] == ["not\0now"]


async def test_a_migration_outlasts_the_servers_statement_timeout(database_url, tmp_path, monkeypatch):
    (tmp_path / "next.sql").write_text("SELECT pg_sleep(1.1)")
    monkeypatch.setitem(migrations.MIGRATIONS, SCHEMA_VERSION + 1, tmp_path / "next.sql")
    monkeypatch.setattr(migrations, "SCHEMA_VERSION", SCHEMA_VERSION + 1)
    async with Database(make_conninfo(database_url, options="-c statement_timeout=1s")) as database:
        await migrate(database)
        assert await database.rows("SELECT max(version) FROM migrations") == [{"max": SCHEMA_VERSION + 1}]


async def test_a_database_in_another_encoding_is_refused(postgres, database_url):
    name = f"{conninfo_to_dict(database_url)['dbname']}_ascii"
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute(
            f"CREATE DATABASE {name} ENCODING SQL_ASCII LOCALE_PROVIDER libc TEMPLATE template0"
        )
    with pytest.raises(ConflictError, match=r"encoding is SQL_ASCII.*ENCODING UTF8"):
        await migrate(Database(postgres.url(name)))


async def test_a_server_that_is_too_old_is_refused(database_url, monkeypatch):
    monkeypatch.setattr(migrations, "OLDEST_POSTGRES", 99)
    with pytest.raises(ConflictError, match=r"is Postgres \d\d\. Use 99 or newer"):
        await migrate(Database(database_url))


async def test_a_standby_is_passed_over_until_it_is_promoted(postgres):
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:
        standby = Postgres(Path(folder, "data"), Path(folder), durable=False)
        standby.start()
        standby.stop()
        (standby.data / "standby.signal").touch()
        standby.start()
        try:
            both = make_conninfo(standby.url(), host=f"{standby.sockets},{postgres.sockets}")
            async with await Database(both).connect() as connection:
                assert connection.info.host == str(postgres.sockets)
            with pytest.raises(UnavailableError, match="hot standby"):
                await migrate(Database(standby.url()))
            with psycopg.connect(standby.url()) as connection:
                connection.execute("SELECT pg_promote()")
            await migrate(Database(standby.url()))
        finally:
            standby.stop()
