"""Fixtures for the real parts: a private Postgres, and the whole laptop stack."""

import os
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

from agentguard.home import Home, cache_root
from agentguard.laptop.bubblewrap import install_bubblewrap
from agentguard.laptop.postgres import Postgres
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from tests.forking import BIN, forked


@pytest.fixture(scope="session", autouse=True)
def _bubblewrap():
    install_bubblewrap()


class SharedPostgres(Postgres):
    def new_database(self):
        """Never a fixed name: any files may share a server, and a package's fixture may be set up twice."""
        return self.create_database(f"test_{uuid.uuid4().hex}")


@pytest.fixture(scope="session")
def postgres():
    """One server for the whole session. A test that stops or kills Postgres starts its own."""
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:  # short, for the socket
        server = SharedPostgres(Path(folder, "data"), Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def database_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    yield postgres.create_database(name)
    postgres.drop_database(name)


@pytest.fixture
async def database(database_url):
    async with Database(database_url) as database:
        await migrate(database)
        yield database


class Stack:
    """The command, aimed at a temporary AGENTGUARD_HOME and a temporary HOME."""

    def __init__(self, folder, name):
        self.home = Home(folder / name)
        (folder / "user").mkdir()
        foreign = ("AGENTGUARD_", "XDG_", "DBUS_", "OTEL_")  # the developer's own settings and services
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(foreign)} | {
            "AGENTGUARD_HOME": str(self.home.path),
            "AGENTGUARD_EMBEDDING_MODEL": "none",  # or any run that fails would have the worker fetch one
            "HOME": str(folder / "user"),
            "XDG_CACHE_HOME": str(cache_root()),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        }

    def cli(self, *args, input="", env=None, cwd=None):  # noqa: A002 - as subprocess spells it
        environment = self.env | (env or {})
        return subprocess.run(
            [*forked("agentguard", environment), *args],
            input=input,
            env=environment,
            cwd=cwd,
            capture_output=True,
            text=True,
        )

    def up(self, **options):
        done = self.cli("up", "--detach", **options)
        assert done.returncode == 0, done.stderr
        return self

    def down(self):
        done = self.cli("down")
        assert done.returncode == 0, done.stderr


@pytest.fixture(scope="session")
def temporary_stack():
    """`with temporary_stack() as stack` gives one that is not yet started, and stops it afterwards."""

    @contextmanager
    def make(name="home"):
        with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:
            stack = Stack(Path(folder), name)
            try:
                yield stack
            finally:
                stack.cli("down")

    return make


@pytest.fixture(scope="module")
def stack(temporary_stack):
    """A real `agentguard up --detach`, shared by a module. A test that stops it starts it again."""
    with temporary_stack() as stack:
        yield stack.up()
