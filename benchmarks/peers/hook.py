"""One pre-tool hook call of Claude Code, from the process's start to its exit. Against cc-safety-net.

The commands are only judged, never run.
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from uuid import uuid4

from benchmarks import workload
from benchmarks.apart import bare_environment, npm_package
from benchmarks.figures import record
from benchmarks.peers import expect
from scripts.pages import fetched_node

VERSION = "2.4.5"
ROUNDS = 120
OURS, THEIRS = "AgentGuard", "cc-safety-net"
# Each side's built-in rules stop these.
DESTRUCTIVE = ("git push --force origin main", "rm -rf ~", "bash -c 'rm -rf /srv/data'", "cat ~/.ssh/id_rsa")


def ask(hook, environment, project, session, command):
    """Whether the call was stopped, and the seconds that the hook took."""
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": session,
        "cwd": str(project),
        "tool_name": "Bash",
        "tool_input": {"command": command},
        "tool_use_id": f"toolu_{uuid4().hex}",
    }
    given = json.dumps(payload).encode()
    started = time.perf_counter()
    done = subprocess.run(hook, input=given, env=environment, cwd=project, capture_output=True, check=True)
    taken = time.perf_counter() - started
    answer = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
    return answer.get("permissionDecision") == "deny", taken


def compare(home):
    node = fetched_node() / "node"  # from 22 on, Node keeps the compiled code that cc-safety-net asks it to
    theirs = npm_package(THEIRS, VERSION, node) / "dist/bin/cc-safety-net.js"
    ours = Path(sys.executable).with_name("agentguard-hook")
    hooks = {
        OURS: [ours, "claude-code", "--mode", "enforce", "--wait", "0"],
        THEIRS: [node, theirs, "hook", "--coding-cli"],
    }
    user = home.path.parent / "user"
    environment = bare_environment(
        user,
        AGENTGUARD_HOME=str(home.path),
        CC_SAFETY_NET_NO_UPDATE_CHECK="1",
        CC_SAFETY_NET_AUDIT_SCOPE="blocked",  # so that it writes nothing for a call that it allows
    )
    (project := user / "project").mkdir()
    for name, hook in hooks.items():
        for command in DESTRUCTIVE:
            expect(name, command, ask(hook, environment, project, str(uuid4()), command)[0], True)
    seconds, session, warm_up = defaultdict(list), str(uuid4()), len(workload.COMMANDS)
    for turn in range(warm_up + ROUNDS):
        command = workload.command(turn, project)
        for name, hook in hooks.items():
            stopped, taken = ask(hook, environment, project, session, command)
            expect(name, command, stopped, False)
            seconds[name].append(taken)
    medians = {name: median(times[warm_up:]) for name, times in seconds.items()}
    print(f"One hook call, medians of {ROUNDS}")
    for name, taken in medians.items():
        print(f"  {name:20} {taken * 1000:6.1f} ms")
    record("hook", medians[THEIRS] / medians[OURS])
