"""Puts the console's pages in a wheel and in a source distribution, so that using them needs no Node."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PAGES = "src/agentguard/console/static"


class PagesHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # `make install` builds them, and goes on if it cannot
            return
        root = Path(self.root)
        came_built = (root / "PKG-INFO").exists() and (root / PAGES).exists()
        command = [sys.executable, str(root / "scripts/pages.py"), "build"]
        # Hatchling's own output names what it built, so ours goes with the errors.
        if not came_built and subprocess.run(command, stdout=sys.stderr).returncode:
            self.app.abort("The console's pages could not be built.")
        build_data["artifacts"].append(f"/{PAGES}/")
