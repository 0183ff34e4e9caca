"""`agentguard --help` against a bare start of the same Python, in turns, with bytecode as in an install."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.figures import record

ROUNDS = 40
HELP = [Path(sys.executable).with_name("agentguard"), "--help"]
BARE = [sys.executable, "-c", "pass"]


def timed(command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started = time.perf_counter()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main():
    timed(HELP)  # writes the bytecode
    ours, bare = map(median, zip(*[(timed(HELP), timed(BARE)) for _ in range(ROUNDS)], strict=True))
    print(f"Medians of {ROUNDS}: {ours * 1000:.1f} against {bare * 1000:.1f} ms")
    record("help", ours / bare)


if __name__ == "__main__":
    main()
