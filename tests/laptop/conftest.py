import json

import pytest


@pytest.fixture
def fresh(temporary_stack):
    with temporary_stack() as stack:
        yield stack


@pytest.fixture
def pids():
    def read(stack):
        parts = json.loads(stack.cli("status", "--json").stdout)["parts"]
        return {part["name"]: part["pid"] for part in parts}

    return read
