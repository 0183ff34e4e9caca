import pytest

from tests.cases.test_commands import run_in
from tests.gateway.conftest import gateway, start_gateway  # noqa: F401


@pytest.fixture
def cli(gateway):  # noqa: F811
    return lambda *arguments, **options: run_in(gateway.home.path, *arguments, **options)
