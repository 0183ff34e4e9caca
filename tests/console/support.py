"""Runs `agentguard console` as a person does."""

import json
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from tests.conftest import BIN


@dataclass
class Console:
    url: str
    """With the token."""
    address: str
    token: str
    process: subprocess.Popen
    log: Path
    api: httpx2.Client
    """Signed in, and based at /api/v1."""

    def get(self, path, **params):
        return _body(self.api.get(path, params=params or None))

    def post(self, path, body=None):
        return _body(self.api.post(path, json=body))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(30)


def _body(response):
    assert response.is_success, response.text
    return response.json()


@contextmanager
def running_console(stack, *flags, program=BIN / "agentguard"):
    command = [program, "console", "--json", "--port", "0", *flags]
    with (
        tempfile.NamedTemporaryFile(prefix="agentguard-console-") as log,
        subprocess.Popen(command, env=stack.env, stdout=subprocess.PIPE, stderr=log) as process,
    ):
        try:
            printed = json.loads(process.stdout.readline() or "null")
            assert printed, Path(log.name).read_text()
            headers = {"Authorization": f"Bearer {printed['token']}"}
            base = f"{printed['address']}/api/v1"
            with httpx2.Client(base_url=base, headers=headers, timeout=60, trust_env=False) as api:
                yield Console(**printed, process=process, log=Path(log.name), api=api)
        finally:
            process.kill()
            print(Path(log.name).read_text())  # pytest shows it with a failure
