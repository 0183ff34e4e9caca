"""The promises hold under faults, and the checker notices when one does not."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.faults.checker import Promise
from tests.faults.patches import GUARDS
from tests.faults.schedule import KINDS, schedule

pytestmark = [pytest.mark.faults, pytest.mark.timeout(900)]


def campaign(*options):
    """Its progress is shown if the test fails."""
    command = [sys.executable, "-m", "tests.faults", "--json", *options]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)
    assert done.stdout, "the campaign did not finish"
    return done.returncode, json.loads(done.stdout)


def test_every_promise_holds_under_every_kind_of_fault():
    code, result = campaign()
    assert result["breaches"] == {promise: [] for promise in Promise}
    assert (result["shortfalls"], code) == ([], 0)


@pytest.mark.parametrize("name", GUARDS)
def test_a_guards_removal_is_caught_as_a_breach_of_its_promise(name):
    code, result = campaign(f"--without={name}")
    assert result["breaches"][GUARDS[name].keeps], result
    assert code == 1


def test_a_campaign_in_which_too_little_happened_fails():
    code, result = campaign("--calls=1", "--faults=0", "--patience=0")
    assert "crash postgres: 0, of at least 1" in result["shortfalls"]
    assert "recoveries verified: 0, of at least 1" in result["shortfalls"]
    assert code == 1


def test_a_seed_fixes_the_schedule():
    assert schedule(1, 100, list(KINDS)) == schedule(1, 100, list(KINDS)) != schedule(2, 100, list(KINDS))
