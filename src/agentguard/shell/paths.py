"""Paths as text. Nothing here touches the disk, so symbolic links are not followed."""

import posixpath
import re
from fnmatch import fnmatchcase

from agentguard.shell.effects import Site

_GLOB = re.compile(r"[*?\[]")


def resolve(path: str, site: Site) -> str:
    """The absolute, normalised form of a path that a call gives. Globs are kept."""
    if path == "~" or path.startswith("~/"):
        path = site.home + path[1:]
    return normalise(posixpath.join(site.workspace, site.cwd, path))


def normalise(path: str) -> str:
    path = posixpath.normpath(path)
    return path[1:] if path.startswith("//") else path  # POSIX keeps two leading slashes


def is_glob(path: str) -> bool:
    return _GLOB.search(path) is not None


def is_under(path: str, folder: str) -> bool:
    """As `within`, for a folder whose name is never a glob."""
    return bool(folder) and (path == folder or path.startswith(folder.rstrip("/") + "/"))


def within(path: str, folder_or_glob: str) -> bool:
    """Whether the path is, or lies below, the folder or a match of the glob. `**` spans folders."""
    if not path or not folder_or_glob:
        return False
    path, folder = normalise(path), normalise(folder_or_glob)
    if is_under(path, folder):
        return True
    if not is_glob(folder):
        return False
    names = path.split("/")
    reached = {0}  # how many names the pattern so far can account for
    for pattern in folder.split("/"):
        if pattern == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], pattern)}
        if not reached:
            return False
    return True
