import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

from agentguard.errors import ConflictError
from agentguard.laptop import postgres as module
from agentguard.laptop import unprivileged
from agentguard.laptop.daemon import wait_until
from agentguard.laptop.postgres import Postgres

INSTALL = [sys.executable, "-c", "from agentguard.laptop.programs import *; print(install_postgres())"]


@pytest.fixture
def server():
    with tempfile.TemporaryDirectory(prefix="agentguard ", dir="/tmp") as folder:
        server = Postgres(Path(folder, "data"), Path(folder))
        yield server
        server.stop()


def query(server, statement):
    with psycopg.connect(server.url()) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_the_database_is_durable_has_pgvector_and_no_tcp_port(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute("create extension vector")
        assert connection.execute("select '[3,4]'::vector <-> '[0,0]'").fetchone() == (5,)
        names = ("fsync", "synchronous_commit", "listen_addresses")
        assert [connection.execute(f"show {name}").fetchone()[0] for name in names] == ["on", "on", ""]


def test_a_commit_survives_a_crash(server):
    server.start()
    query(server, "create table kept as select 7")
    server.kill()
    assert not server.answers()
    server.start()
    assert query(server, "table kept") == [(7,)]


def test_one_folder_never_gets_two_servers(server):
    server.start()
    with pytest.raises(ConflictError):
        Postgres(server.data, server.sockets).start()
    assert server.answers()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root needs another uid")
def test_where_user_namespaces_are_refused_it_runs_as_nobody_on_the_same_data(server, monkeypatch):
    server.start()
    query(server, "create table kept as select 7")
    server.stop()
    monkeypatch.setattr(module, "postgres_identity", lambda: unprivileged._AS_NOBODY)
    server.start()
    query(server, "create extension vector")
    assert query(server, "table kept") == [(7,)]
    assert (server.data / "postmaster.pid").stat().st_uid == 65534


@pytest.mark.packaging
def test_the_programs_are_fetched_once_despite_a_killed_and_a_concurrent_fetch(tmp_path):
    options = {"env": os.environ | {"XDG_CACHE_HOME": str(tmp_path / "a cache")}, "text": True}
    options |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(INSTALL, **options) as killed:
        assert wait_until((tmp_path / "a cache/agentguard/postgres-18").exists, 200)
        killed.kill()
    racers = [subprocess.Popen(INSTALL, **options) for _ in range(3)]
    folders, messages = zip(*(racer.communicate() for racer in racers), strict=True)
    assert "".join(messages).count("Fetching Postgres") == 1
    assert b" 18." in subprocess.check_output([Path(folders[0].strip(), "postgres"), "--version"])
