"""Input far past a limit is refused in words, within a cap on memory and on CPU time."""

import json
import os
import subprocess
import sys

import pytest

from tests.fuzz.excess import EXCESS
from tests.fuzz.targets import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")


@pytest.fixture(scope="module")
def outcomes():
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread would reserve address space
    command = [sys.executable, "-m", "tests.fuzz.excess"]
    done = subprocess.run(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, check=True)
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("limit", EXCESS)
def test_it_is_refused_with_the_limit_named(outcomes, limit):
    assert EXCESS[limit][2] in outcomes.get(limit, "it was killed")
