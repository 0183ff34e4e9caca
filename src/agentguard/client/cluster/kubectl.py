"""Runs kubectl itself, so that every kind of credential works, and words its failures."""

import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from agentguard.client.cluster.api_server import (
    CHECK,
    SECONDS,
    ApiServer,
    NoClusterError,
    not_logged_in,
    parsed,
    refusal,
)
from agentguard.errors import AgentGuardError, InvalidInputError
from agentguard.trace.chain import Document

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")
_FROM_SERVER = re.compile(r"^Error from server(?: \((\w+)\))?: (.*)", re.MULTILINE | re.DOTALL)


class Kubectl(ApiServer):
    def __init__(self, flags: Sequence[str]) -> None:
        self._flags = flags

    def default_namespace(self) -> str:
        for context in self._config.get("contexts") or ():
            return str(context["context"].get("namespace") or "default")
        with suppress(OSError):
            return _POD_NAMESPACE.read_text().strip()
        return "default"

    def whoami(self) -> Document:
        """The first call that needs credentials, so a program that provides them may talk to the person."""
        logs_in = any("exec" in each["user"] for each in self._config.get("users") or ())
        attended = logs_in and sys.stdin.isatty() and sys.stderr.isatty()
        review = parsed(self.run("auth", "whoami", "--output=json", attended=attended))
        user: Document = review["status"]["userInfo"]
        return user

    def get(self, path: str) -> Document:
        return parsed(self.run("get", "--raw", path))

    def post(self, path: str, body: str) -> str:
        return self.run("create", "--raw", path, "--filename=-", stdin=body)

    def run(self, *arguments: str, stdin: str = "", attended: bool = False) -> str:
        own_limit = attended or any(flag.startswith("--request-timeout=") for flag in self._flags)
        try:
            done = subprocess.run(
                ["kubectl", *arguments, *self._flags],
                input=None if attended else stdin,
                stdout=subprocess.PIPE,
                stderr=None if attended else subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                timeout=None if own_limit else SECONDS,
            )
        except FileNotFoundError:
            raise InvalidInputError(
                "kubectl is not on the PATH", fix="Install it, or add its folder."
            ) from None
        except subprocess.TimeoutExpired:
            raise NoClusterError(f"kubectl got no answer in {SECONDS} seconds", fix=CHECK) from None
        if done.returncode:
            raise worded(done.stderr or "see above")
        return done.stdout

    @cached_property
    def _config(self) -> Document:
        try:
            return parsed(self.run("config", "view", "--minify", "--output=json"))
        except NoClusterError:  # no context, as in a pod. The next call says if that is a fault
            return {}


def worded(stderr: str) -> AgentGuardError:
    if found := _FROM_SERVER.search(stderr):
        return refusal(found[1], found[2].strip())
    said = " ".join(line for line in stderr.splitlines() if not re.match(r"[EIW]\d{4} ", line))
    said = said.strip().removeprefix("error: ")
    if " is invalid" in said:
        return InvalidInputError(said)
    if "You must be logged in" in said or "Please enter Username" in said or said == "EOF":
        return not_logged_in()
    return NoClusterError(f"kubectl cannot reach the cluster ({said[:600]})", fix=CHECK)
