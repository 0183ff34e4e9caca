"""The project as a user gets it: installed by pip, far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.console.support import running_console

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.packaging, pytest.mark.timeout(900)]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    """By way of the source distribution, so that a file missing from either is noticed."""
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=ROOT)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source")
    source = next((folder / "source").iterdir())
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=source)
    assert not (source / "console/node_modules").exists()  # the pages came built
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


def path_without_node(folder):
    """Every other program of this machine."""
    folder.mkdir()
    for place in os.get_exec_path():
        for program in Path(place).glob("*"):
            link = folder / program.name
            if program.name not in ("node", "nodejs", "npm", "npx") and not link.is_symlink():
                link.symlink_to(program)
    return str(folder)


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_outside_the_checkout_and_guards_a_call(source, tmp_path, temporary_stack):
    programs = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", programs.parent)
    no_node = {"PATH": path_without_node(tmp_path / "bin")}
    install = (programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", source(tmp_path))
    run(*install, cwd=tmp_path, env=os.environ | no_node)

    with temporary_stack() as stack:
        outside = {"cwd": tmp_path, "env": stack.env | no_node | {"PYTHONPATH": ""}}
        module = run(programs / "python", "-c", "import agentguard; print(agentguard.__file__)", **outside)
        assert Path(module).is_relative_to(tmp_path)

        assert "verif" in run(programs / "agentguard", "demo", **outside).lower()

        for command in ("approve", "diagnose", "events", "exception", "runs"):  # none needs `cluster`
            assert "--namespace" in run(programs / "kubectl-agentguard", command, "--help", **outside)

        run(programs / "agentguard", "up", "--detach", **outside)
        call = {
            "hook_event_name": "PreToolUse",
            "session_id": "packaging",
            "cwd": str(tmp_path),
            "tool_name": "Bash",
            "tool_input": {"command": "ls"},
            "tool_use_id": "call-1",
        }
        hook = (programs / "agentguard-hook", "claude-code", "--mode", "enforce")
        assert "deny" not in run(*hook, input=json.dumps(call), **outside)
        assert len(run(programs / "agentguard", "runs", "list", "--json", **outside).splitlines()) == 1

        stack.env = outside["env"]
        with running_console(stack, program=programs / "agentguard") as console:
            assert console.get("/session")["place"] == "laptop"
            with httpx2.Client(base_url=console.address, trust_env=False) as browser:
                assert 'src="console.js"' in browser.get("/").text
                assert "/api/v1/changes" in browser.get("/console.js").text
                assert "--surface" in browser.get("/console.css").text
                assert "Permission is hereby granted" in browser.get("/licenses.txt").text
