"""One whole PreToolUse hook call, through a real stack, against a bare start of the same Python.

The two alternate, so that a busy machine slows both alike. Each call is a new command in one session,
and is committed to the ledger before the hook exits.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

BIN = Path(sys.executable).parent
ROUNDS = 200
WARM_UP = 10
BARE = "python -c pass"


def timed(command: list[str], payload: bytes, env: dict[str, str]) -> tuple[float, bytes]:
    start = time.perf_counter()
    done = subprocess.run(command, input=payload, env=env, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout + done.stderr


def call(folder: Path, number: int, *, with_tokens: bool) -> bytes:
    fields = {
        "session_id": f"benchmark-{with_tokens}",
        "cwd": str(folder),
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": f"cd src && grep -rn 'item {number}' . | head -5", "description": "Search"},
        "tool_use_id": f"toolu_{number}",
    }
    if with_tokens:
        fields["transcript_path"] = str(folder / "transcript.jsonl")
        answer = {"id": f"msg_{number}", "usage": {"input_tokens": 100, "output_tokens": 20}}
        with (folder / "transcript.jsonl").open("a") as transcript:
            print(json.dumps({"message": answer}), file=transcript)
    return json.dumps(fields).encode()


def measure(folder: Path, env: dict[str, str]) -> dict[str, list[float]]:
    hook = [str(BIN / "agentguard-hook"), "claude-code", "--mode", "enforce"]
    cases = {"hook call": False, "hook call that also records tokens": True}
    seconds: dict[str, list[float]] = {name: [] for name in [BARE, *cases]}
    for number in range(WARM_UP + ROUNDS):
        seconds[BARE].append(timed([sys.executable, "-c", "pass"], b"", env)[0])
        for name, with_tokens in cases.items():
            took, answer = timed(hook, call(folder, number, with_tokens=with_tokens), env)
            if answer != b"{}":
                sys.exit(f"The call was not allowed: {answer.decode()}")
            seconds[name].append(took)
    return {name: times[WARM_UP:] for name, times in seconds.items()}


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as scratch:  # short, for the sockets
        folder = Path(scratch, "project")
        folder.mkdir()
        env = {name: value for name, value in os.environ.items() if not name.startswith("AGENTGUARD_")}
        env["AGENTGUARD_HOME"] = f"{scratch}/home"
        try:
            subprocess.run([BIN / "agentguard", "up", "--detach"], env=env, check=True, stdout=sys.stderr)
            seconds = measure(folder, env)
        finally:
            subprocess.run([BIN / "agentguard", "down"], env=env, check=False, stdout=sys.stderr)
    print(f"{f'median of {ROUNDS}':36}{'ms':>7}{'ratio':>8}")
    for name, times in seconds.items():
        print(f"{name:36}{median(times) * 1000:7.1f}{median(times) / median(seconds[BARE]):7.2f}x")


if __name__ == "__main__":
    main()
