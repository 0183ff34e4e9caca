"""An agent that keeps calling. The loop runs in its pod, since a `kubectl exec` costs more than ten calls."""

import json
import subprocess
import threading
import uuid

from tests.cluster.support import HOOK
from tests.eventually import eventually
from tests.hook.support import denial

# Any line on its input stops it. A `read` that has timed out exits with more than 128.
LOOP = f"""
for ((number = 0; ; number++)); do
  said=$(printf %s "${{1//NUMBER/$number}}" | {HOOK} claude-code --wait 0 2>&1)
  echo "$number $? ${{said//$'\\n'/ }}"
  read -t "$2"
  (($? > 128)) || exit 0
done
"""


class Caller:
    """Remembers what it was told."""

    def __init__(self, worker, pause=0.3):
        self.worker, self.allowed, self.blocked = worker, [], []
        name = f"{uuid.uuid4().hex}-NUMBER"
        self._command = f"echo {name}"
        loop = ("bash", "-c", LOOP, "caller", worker.bash(self._command, tool_use_id=name), pause)
        self._exec = worker.kubectl.command("exec", worker.pod, "--stdin", "--container=agent", "--", *loop)
        self._listener = threading.Thread(target=self._listen)

    def __enter__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._process = subprocess.Popen(self._exec, env=self.worker.kubectl.env, text=True, **pipes)
        self._listener.start()
        try:
            self.goes_on()
        except BaseException:
            self._process.kill()
            raise
        return self

    def __exit__(self, *_):
        with self._process:
            print(file=self._process.stdin, flush=True)
            self._listener.join()
        assert self._process.returncode == 0

    def goes_on(self):
        target = len(self.allowed) + 3
        eventually(lambda: len(self.allowed) >= target, seconds=120)

    def _listen(self):
        for line in self._process.stdout:
            number, code, said = line.split(" ", 2)
            try:
                reason = denial(subprocess.CompletedProcess((), int(code), said, said))
            except (AssertionError, ValueError):
                reason = line
            if reason:
                self.blocked.append(reason)
            else:
                self.allowed.append(self._command.replace("NUMBER", number))


def assert_all_recorded(*callers):
    """Each call that was let through is in the ledger once, as allowed, and the namespace's chains verify."""
    kubectl, recorded = callers[0].worker.kubectl, []
    for run in {each.worker.run for each in callers}:
        events = [json.loads(line) for line in kubectl("agentguard", "events", run, "--json").splitlines()]
        allowed = {each["parent"] for each in events if each.get("outcome") == "allow"}
        calls = (each for each in events if each.get("kind") == "tool_call" and each["id"] in allowed)
        recorded += [each["arguments"]["command"] for each in calls]
    told = {command for each in callers for command in each.allowed}
    assert sorted(each for each in recorded if each in told) == sorted(told)
    assert "ok " in kubectl("agentguard", "runs", "verify")
