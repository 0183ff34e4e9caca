"""Runs a command in a process of its own, forked from one that has imported it already.

Imports are most of a short command's time. This is for one that runs to its end, with no signal or terminal.
The tutorial, the packaging tests and those that hold a command's process start the installed programs.
"""

import atexit
import os
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

BIN, HERE = Path(sys.executable).parent, Path(__file__).parent
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR", "LD_")
_ENVIRONMENT = dict(os.environ)
_starting = threading.Lock()


def forked(program, environment):
    """The start of a command line, for `agentguard` or `kubectl-agentguard`."""
    if _read_at_start(environment) != _read_at_start(_ENVIRONMENT):
        return [BIN / program]
    with _starting:
        return [sys.executable, "-I", "-S", HERE / "caller.py", _server(), BIN / program]


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}


@cache
def _server():
    folder = tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp")  # short, for the socket
    address = f"{folder.name}/commands.sock"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # as its callers' streams are
    server = subprocess.Popen([sys.executable, "-P", HERE / "server.py", address], env=_ENVIRONMENT, **pipes)
    for step in (folder.cleanup, server.communicate, server.kill):
        atexit.register(step)
    assert server.stdout.readline(), server.stderr.read().decode()
    return address
