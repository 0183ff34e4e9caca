"""The chart's release, driven by the real helm."""

import json
import subprocess
from contextlib import contextmanager

from tests.cluster.support import GUARD_NAMESPACE, ROOT


class Release:
    def __init__(self, admin):
        self._admin = admin
        self._values = self("get", "values", "agentguard", "--output", "json")

    def run(self, *args, stdin=""):
        command = ["helm", *map(str, args), "--namespace", GUARD_NAMESPACE]
        return subprocess.run(command, input=stdin, env=self._admin.env, capture_output=True, text=True)

    def __call__(self, *args, stdin=""):
        done = self.run(*args, stdin=stdin)
        assert done.returncode == 0, done.stdout + done.stderr + self._admin("get", "pods")
        return done.stdout

    def install(self, *settings, **sections):
        """With the values that the release had at first, these `name=value`s, and these whole sections."""
        options = ["--reset-values", "--values", "-", *(f"--set={each}" for each in settings)]
        chart, values = ROOT / "charts/agentguard", json.dumps((json.loads(self._values) or {}) | sections)
        self("upgrade", "--install", "agentguard", chart, "--wait", "--timeout=4m", *options, stdin=values)

    @contextmanager
    def restored(self):
        try:
            yield self
        finally:
            self.install()

    def test(self):
        """Whether `helm test` passed, and its pod's log."""
        passed = self.run("test", "agentguard").returncode == 0
        log = self._admin("logs", "agentguard-test")
        self._admin("delete", "pod/agentguard-test")
        return passed, log
