"""Installs other people's programs in the cache folder, pinned, and apart from the product."""

import subprocess
import sys
from hashlib import sha256
from pathlib import Path

from agentguard.home import cache_root

PINS = Path(__file__).with_name("pins")
UV = Path(sys.executable).with_name("uv")


def python_with(name):
    """The interpreter of a venv that holds `pins/NAME.txt`. Wheels only, so that installing runs nothing."""
    pins = PINS / f"{name}.txt"
    folder = _folder(f"{name}-{sha256(pins.read_bytes() + sys.version.encode()).hexdigest()[:12]}")
    python = folder / "bin" / "python"
    wheels = ["--only-binary", ":all:", "--no-deps", "--compile-bytecode", "--system-certs"]
    _once(
        folder,
        [UV, "venv", "--quiet", "--no-config", "--clear", "--python", sys.executable, folder],
        [UV, "pip", "install", "--quiet", "--no-config", "--python", python, *wheels, "--requirements", pins],
    )
    return python


def npm_package(name, version, node):
    """Its folder. It must have no dependencies, which nothing here would pin."""
    folder = _folder(f"{name}-{version}")
    flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    _once(folder, [node, node.with_name("npm").resolve(), "install", *flags, f"{name}@{version}"])
    return folder / "node_modules" / name


def bare_environment(home, **settings):
    """Nothing of the user's: no key, proxy or configuration."""
    home.mkdir(exist_ok=True)
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", **settings}


def _folder(name):
    return cache_root() / "agentguard" / "benchmarks" / name


def _once(folder, *commands):
    if not (folder / ".complete").exists():
        print(f"Installing {folder.name}, once...", file=sys.stderr)
        for command in commands:
            subprocess.run(command, check=True, stdout=sys.stderr)
        (folder / ".complete").touch()
