"""Kubernetes programs from conda-forge, fetched once. `python tools.py SET...` prints their PATH."""

import asyncio
import hashlib
import os
import shutil
import sys
from pathlib import Path

import rattler

from agentguard.laptop.locks import locked
from agentguard.laptop.programs import cache_root

KUBERNETES = "1.34.3"
SETS = {
    "clients": [f"kubernetes-client =={KUBERNETES}", "kubernetes-helm ==4.2.0"],
    "node": [
        f"kubernetes-server =={KUBERNETES}",
        f"kubernetes-node =={KUBERNETES}",
        "etcd ==3.4.16",
        "coredns ==1.8.4",
    ],
}


def programs(name: str) -> Path:
    """The folder of a set's programs. It is named by the versions, so a new pin gets a new folder."""
    versions = hashlib.sha256(" ".join(SETS[name]).encode()).hexdigest()[:8]
    prefix = cache_root() / "agentguard" / "cluster" / f"{name}-{versions}"
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with locked(prefix.with_suffix(".lock")):
        if not (prefix / ".complete").exists():
            print(f"Fetching {', '.join(SETS[name])} from conda-forge, once...", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_fetch(SETS[name], prefix))
            (prefix / ".complete").touch()
    return prefix / "bin"


async def _fetch(specs: list[str], prefix: Path) -> None:
    downloads = prefix.with_suffix(".downloads")
    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    finally:
        shutil.rmtree(downloads, ignore_errors=True)


if __name__ == "__main__":
    print(os.pathsep.join(str(programs(name)) for name in sys.argv[1:]))
