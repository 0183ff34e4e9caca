import os
import tempfile

import pytest

from tests.hook.support import Agent, Guard


@pytest.fixture(scope="module")
def guard(stack):
    return Guard(stack)


@pytest.fixture
def agent(guard, tmp_path):
    return Agent(guard.stack.env, tmp_path)


@pytest.fixture
def lone_agent(tmp_path):
    """An agent in whose AGENTGUARD_HOME nothing runs."""
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as home:  # short, for the socket
        yield Agent({"AGENTGUARD_HOME": home, "HOME": str(tmp_path), "PATH": os.environ["PATH"]}, tmp_path)
