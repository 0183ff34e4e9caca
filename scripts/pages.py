"""Runs the scripts of console/package.json: `pages.py types build`."""

import fcntl
import subprocess
import sys
from pathlib import Path

CONSOLE = Path(__file__).resolve().parents[1] / "console"

if __name__ == "__main__":
    with (CONSOLE / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CONSOLE / "node_modules").exists():
            subprocess.run(["npm", "ci"], cwd=CONSOLE, check=True)
        for script in sys.argv[1:]:
            if status := subprocess.run(["npm", "run", "--silent", script], cwd=CONSOLE).returncode:
                sys.exit(status)
