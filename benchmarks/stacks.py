"""A laptop's stack in a home that is thrown away, and its processes."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from agentguard.home import Home
from agentguard.laptop import stack
from agentguard.laptop.parts import daemon_of


@contextmanager
def temporary_stack():
    """The home's parent is free for the benchmark's own files."""
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as scratch:  # short, for the sockets
        Path(scratch).chmod(0o711)  # under root, Postgres runs as another user
        home = Home(Path(scratch, "home"))
        try:
            stack.start(home, database_url="")
            yield home
        finally:
            stack.stop(home)


def process_of(home, name):
    return psutil.Process(daemon_of(home, name).pid)
