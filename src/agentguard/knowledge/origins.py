"""Which source a folder or a file belongs to."""

import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

from agentguard.guard.sealing import UNKEYED
from agentguard.knowledge.documents import Source
from agentguard.knowledge.fitness import MAX_SOURCE
from agentguard.snapshots.git import git
from agentguard.text import printable

_BEFORE_HOST = re.compile(r"^(\w[\w+]*://)?([^/]*@)?")


@dataclass(frozen=True, slots=True)
class Destination:
    root: Path
    """The folder that the documents' paths start from."""
    source: str
    origin: str
    instead_of: str = field(default="", compare=False)
    """Its own name, if another folder has that."""


def origin_of(folder: Path) -> str:
    """Its place in its repository, which is the same in every clone, or else its path."""
    try:
        remote = git(str(folder), str(Path.home()), "config", "--local", "remote.origin.url").strip()
        within = git(str(folder), str(Path.home()), "rev-parse", "--show-prefix").rstrip("\n")
    except (FileNotFoundError, subprocess.SubprocessError):
        origin = str(folder)
    else:
        repository = _BEFORE_HOST.sub("", remote).replace(":", "/").rstrip("/").removesuffix(".git")
        origin = f"{repository}/{within}".rstrip("/")
    return UNKEYED.redact_text(printable(origin))  # as it is stored


class Sources:
    """Those that are stored, and those that one command has named so far."""

    def __init__(self, stored: Iterable[Source]) -> None:
        self._origins = {source.name: source.origin for source in stored}

    def of_folder(self, folder: Path, name: str = "") -> Destination:
        origin = origin_of(folder)
        if known := name or self._named(origin):
            return Destination(folder, known, origin)
        own, parent = _name(folder), _name(folder.parent)
        names = chain([own, f"{parent}-{own}"], (f"{own}-{number}" for number in count(2)))
        free = next(each for each in names if not self._origins.get(each))
        self._origins[free] = origin
        return Destination(folder, free, origin, "" if free == own else own)

    def of_files_in(self, folder: Path, name: str = "") -> Destination:
        """A file of a folder that was added is that folder's document, and not a second one."""
        origin = origin_of(folder)
        for root in (folder, *folder.parents):
            if (known := self._named(origin, name)) and origin_of(root) == origin:
                return Destination(root, known, origin)
            origin = origin.rpartition("/")[0]
        # With a name, files from anywhere are gathered under it, as uploads are.
        return Destination(folder, name, "") if name else self.of_folder(folder)

    def _named(self, origin: str, only: str = "") -> str:
        names = (name for name, its in self._origins.items() if its and its == origin and only in ("", name))
        return next(names, "")


def _name(folder: Path) -> str:
    return " ".join(printable(folder.name).split())[: MAX_SOURCE // 2 - 1].strip(". ") or "files"
