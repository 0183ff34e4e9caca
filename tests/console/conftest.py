import pytest

from tests.console.support import running_console
from tests.gateway.process import Gateway
from tests.hook.support import Agent, Guard


@pytest.fixture(scope="module")
def console(stack):
    with running_console(stack) as console:
        yield console


@pytest.fixture(scope="module")
def guard(stack):
    """Holds a command with the word "held" in it, and denies one with "forbidden"."""
    return Guard(stack)


@pytest.fixture
def agent(guard, tmp_path):
    return Agent(guard.stack.env, tmp_path)


@pytest.fixture(scope="module")
def gateway(postgres):
    """Lighter than a stack: no sidecar and no worker. It holds `deploy`."""
    gateway = Gateway(postgres.new_database()).start().holding_deploys()
    yield gateway
    gateway.close()
