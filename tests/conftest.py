"""Fixtures for the real parts: a private Postgres, and the whole laptop stack."""

import tempfile
import uuid
from pathlib import Path

import pytest

from agentguard.laptop.postgres import Postgres


@pytest.fixture(scope="session")
def postgres():
    """One server for the whole session. A test that stops or kills Postgres starts its own."""
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:  # short, for the socket
        server = Postgres(Path(folder, "data"), Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def database_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    yield postgres.create_database(name)
    postgres.drop_database(name)
