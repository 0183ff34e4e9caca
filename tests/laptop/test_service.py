"""No service manager can be reached from these tests. They check the files, and run the unit's command."""

import os
import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agentguard.home import Home
from agentguard.laptop.daemon import wait_until
from agentguard.laptop.service import LaunchdAgent, SystemdUnit

AWKWARD = "a \"b\" 'c' %h $HOME \\ é\n[Service]"
linux = pytest.mark.skipif(sys.platform != "linux", reason="would reach the real launchd")


def install(stack, **options):
    done = stack.cli("up", "--service", **options)
    (unit,) = Path(stack.env["HOME"]).glob(".config/systemd/user/*.service")
    return done, unit


def command_of(unit):
    (line,) = re.findall(r"^ExecStart=(.*)$", unit.read_text(), re.MULTILINE)
    words = [word.replace("%%", "%").replace("$$", "$") for word in re.findall(r'"([^"]*)"', line)]
    return [word.encode().decode("unicode_escape").encode("latin-1") for word in words]


@linux
def test_with_no_manager_it_says_so_and_can_be_removed(fresh):
    done, unit = install(fresh)
    assert done.returncode == 1
    assert "is not started" in done.stderr
    assert (unit.parent / "default.target.wants" / unit.name).resolve() == unit.resolve()
    assert "installed, but" in fresh.cli("doctor").stdout

    assert fresh.cli("down", "--remove-service").returncode == 0
    assert list(unit.parent.rglob("*.service")) == []
    assert not fresh.home.service_settings.exists()


@linux
def test_the_units_command_serves_from_a_bare_environment_until_down(temporary_stack, database_url):
    with temporary_stack(AWKWARD) as stack:
        _, unit = install(stack, env={"AGENTGUARD_DATABASE_URL": f"{database_url}&password=hunter2"})
        assert "hunter2" not in unit.read_text()
        assert stack.home.service_settings.stat().st_mode & 0o077 == 0

        service = subprocess.Popen(command_of(unit), env={"HOME": stack.env["HOME"], "PATH": os.defpath})
        assert wait_until(lambda: stack.cli("status").returncode == 0, 60)
        stack.down()
        assert service.wait(10) == 0  # or the manager would start it again

        assert "your own server" in stack.up().cli("status").stdout
        assert not stack.home.postgres_data.exists()


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "agentguard.service"
    unit.write_text(SystemdUnit(Home(tmp_path / AWKWARD)).definition())
    environment = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path), "PATH": os.environ["PATH"]}
    done = subprocess.run(
        ["systemd-analyze", "--user", "verify", unit], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert unit.name not in done.stderr


def test_the_launchd_agent_keeps_a_path_as_text(tmp_path):
    home = Home(tmp_path / "</string> & more")
    agent = plistlib.loads(LaunchdAgent(home).definition().encode())
    assert agent["EnvironmentVariables"] == {"AGENTGUARD_HOME": str(home.path)}


@pytest.mark.parametrize("kind", [SystemdUnit, LaunchdAgent])
def test_each_home_has_its_own_service(kind, tmp_path):
    assert kind(Home(tmp_path / "one")).file != kind(Home(tmp_path / "two")).file
