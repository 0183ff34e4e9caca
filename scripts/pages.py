"""Runs scripts of console/package.json, as in `pages.py types build`, with conda-forge's Node if need be."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "src"))  # a wheel's build runs this before anything is installed

from agentguard.home import cache_root  # noqa: E402
from agentguard.laptop.locks import locked  # noqa: E402
from agentguard.laptop.programs import fetch  # noqa: E402

CONSOLE = ROOT / "console"
FETCHED_NODE = "24"


def has_usable_node() -> bool:
    """As `engines` in package.json asks."""
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    printed = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
    version = tuple(int(number) for number in re.findall(r"\d+", printed))
    return (20, 19) <= version < (21,) or version >= (22, 12)


def fetched_node() -> Path:
    prefix = cache_root() / "agentguard" / f"node-{FETCHED_NODE}"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with locked(prefix.with_suffix(".lock")):
        if not (prefix / ".complete").exists():
            print(f"Fetching Node {FETCHED_NODE} from conda-forge, once...", file=sys.stderr)
            try:
                fetch([f"nodejs {FETCHED_NODE}.*"], prefix)
            except Exception as error:  # rattler's errors share no base class
                sys.exit(
                    f"error: the console's pages are built with Node, and it could not be fetched: {error}\n"
                    "Check the network, or put Node 22.12 or newer and npm on PATH."
                )
    return prefix / "bin"


def npm(*arguments: str, path: str) -> None:
    environment = os.environ | {"PATH": path, "NODE_ENV": "production"}
    if subprocess.run(["npm", *arguments], cwd=CONSOLE, env=environment).returncode:
        sys.exit(f"error: `npm {' '.join(arguments)}` failed in {CONSOLE}")


def run(scripts: list[str]) -> None:
    path = os.environ.get("PATH", os.defpath)
    if not has_usable_node():
        path = f"{fetched_node()}{os.pathsep}{path}"
    wanted, installed = CONSOLE / "package-lock.json", CONSOLE / "node_modules/.installed"
    with locked(CONSOLE / ".build.lock"):
        if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
            print("Installing the locked dependencies in console/node_modules...", file=sys.stderr)
            npm("ci", "--include=dev", "--loglevel=error", path=path)
            shutil.copyfile(wanted, installed)
        for script in scripts:
            npm("run", "--silent", script, path=path)


if __name__ == "__main__":
    run(sys.argv[1:])
