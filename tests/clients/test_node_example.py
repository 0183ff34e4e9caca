"""The Node example, installed and run as its page says, beside a copy of the proto files and nothing else."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.hook.support import finish

pytestmark = pytest.mark.clients
ROOT = Path(__file__).parents[2]
INSTALL, RUN = re.search(
    r"```sh\n(.*)\n(.*)\n```", (ROOT / "docs/guides/integrations.md").read_text()
).groups()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for part in ("proto", "examples/node"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("node_modules"))
    subprocess.run([*INSTALL.split(), "--ignore-scripts", "--no-audit", "--no-fund"], cwd=folder, check=True)
    return folder


@pytest.fixture
def options(guard, tmp_path):
    env = {"AGENTGUARD_HOME": str(guard.stack.home.path), "HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    return {"env": env, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def start(checkout, options, tmp_path):
    program = ["node", checkout / "examples/node/agent.js"]
    return lambda *commands: subprocess.Popen([*program, *commands], cwd=tmp_path, **options)


def test_the_pages_command(checkout, options):
    done = subprocess.run(RUN, shell=True, cwd=checkout, timeout=60, **options)
    assert (done.returncode, done.stdout) == (0, "hello\n"), done.stderr


def test_calls_are_decided_and_recorded(start, guard, tmp_path):
    done = finish(start("touch forbidden", "echo hi", "exit 3"))

    assert (done.returncode, done.stdout) == (1, "hi\n")
    assert "The tests forbid this" in done.stderr
    assert not (tmp_path / "forbidden").exists()
    assert [each["exit_code"] for each in guard.events(tmp_path, "tool_result")] == [0, 3]
    assert guard.events(tmp_path, "run_end")


def test_a_command_that_prints_a_lot_runs_to_its_end(start, guard, tmp_path):
    done = finish(start("seq 2000000"))
    [result] = guard.events(tmp_path, "tool_result")
    assert (done.returncode, done.stdout[-8:], result["output"][-8:]) == (0, "2000000\n", "2000000\n")


@pytest.mark.parametrize("approve", [True, False])
def test_a_held_call_follows_its_verdict(start, guard, tmp_path, approve):
    agent = start("touch held")
    request = guard.pending(str(tmp_path))
    assert not (tmp_path / "held").exists()
    guard.answer(request, approve=approve)
    assert (finish(agent).returncode == 0) == (tmp_path / "held").exists() == approve


def test_with_no_gateway_nothing_runs(start, options, tmp_path):
    (tmp_path / "run").mkdir()
    options["env"]["AGENTGUARD_HOME"] = str(tmp_path)
    done = finish(start("touch made"))
    assert (done.returncode, "could not decide" in done.stderr) == (1, True)
    assert not (tmp_path / "made").exists()
