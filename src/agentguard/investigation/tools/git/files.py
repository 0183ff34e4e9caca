"""The files of a commit or of the working tree, and which of them a person means."""

import os
import posixpath
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pygit2
from pygit2.enums import DeltaStatus, DiffOption, FileMode

from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.investigation.tools.git.repository import Revision
from agentguard.investigation.tools.wording import listed
from agentguard.shell.places import holds_secret
from agentguard.text import one_line

MAX_FILE_BYTES = 2**20
_UNTRACKED_TOO = (
    DiffOption.INCLUDE_UNTRACKED | DiffOption.RECURSE_UNTRACKED_DIRS | DiffOption.IGNORE_SUBMODULES
)


@dataclass(frozen=True)
class Content:
    data: bytes = b""
    unread: str = ""
    """What it is, if it is not text that may be shown."""


class Files:
    def __init__(self, git: pygit2.Repository, commit: pygit2.Commit | None) -> None:
        self._git = git
        self.ids: dict[str, pygit2.Oid | None] = {}
        """None for a file that is read from the working tree."""
        self._special: dict[str, str] = {}
        pending = [("", commit.tree)] if commit else []
        while pending:
            prefix, tree = pending.pop()
            for entry in tree:
                path = prefix + decoded(entry.raw_name or b"")
                if isinstance(entry, pygit2.Tree):
                    pending.append((f"{path}/", entry))
                else:
                    self._note(path, entry.id, entry.filemode)

    @classmethod
    def at(cls, revision: Revision) -> "Files":
        files = cls(revision.git, revision.tip)
        for delta in uncommitted_diff(revision).deltas if revision.uncommitted else ():
            path = decoded(delta.new_file.raw_path)
            if delta.status == DeltaStatus.DELETED:
                files.ids.pop(path, None)
            else:
                files._note(path, None, delta.new_file.mode)
        return files

    def read(self, path: str) -> Content:
        return content_of(self._git, path, self.ids[path], self._special.get(path, ""))

    def _note(self, path: str, blob: pygit2.Oid | None, mode: int) -> None:
        self.ids[path], self._special[path] = blob, special(mode)


def special(mode: int) -> str:
    return {FileMode.LINK.value: "a symbolic link", FileMode.COMMIT.value: "a submodule"}.get(mode, "")


def decoded(path: bytes) -> str:
    return path.decode(errors="backslashreplace")


def content_of(git: pygit2.Repository, path: str, blob: pygit2.Oid | None, kind: str = "") -> Content:
    if kind or holds_secret(f"./{path}"):
        return Content(unread=kind or "a file of secrets")
    try:
        data = _on_disk(Path(git.workdir).resolve(), path) if blob is None else _stored(git, blob)
    except (KeyError, OSError):
        return Content(unread="missing from this clone" if blob else "not a readable file")
    if data is None:
        return Content(unread="over 1 MiB")
    return Content(unread="binary") if b"\0" in data[:8000] else Content(data)


def uncommitted_diff(revision: Revision) -> pygit2.Diff:
    git = revision.git
    diff: pygit2.Diff = git.index.diff_to_tree(tree_of(git, revision.tip), _UNTRACKED_TOO)
    diff.merge(git.index.diff_to_workdir(_UNTRACKED_TOO))
    return diff


def tree_of(git: pygit2.Repository, commit: pygit2.Commit | None) -> pygit2.Tree:
    """libgit2 knows the empty tree by heart, so nothing is written."""
    return commit.tree if commit else git["4b825dc642cb6eb9a060e54bf8d69288fbee4904"].peel(pygit2.Tree)


def meant(revision: Revision, given: Iterable[str], known: Iterable[str]) -> list[str]:
    """The known paths that are named: by path, folder, dotted module, or the end of one path."""
    paths = sorted(known)
    return list(dict.fromkeys(path for each in given for path in _meant(revision, each, paths)))


def _meant(revision: Revision, given: str, paths: list[str]) -> list[str]:
    spellings = list(_spellings(revision, given))
    for each in spellings:
        if found := [path for path in paths if each in (path, ".") or path.startswith(f"{each}/")]:
            return found
    name = spellings[-1]
    module = name.replace(".", "/")
    for ending in (name, f"{module}.py", module):
        places = {place for path in paths if (place := _up_to(path, ending))}
        if len(places) > 1:
            raise InvalidInputError(
                f"{one_line(given)} could be {listed(sorted(places))}", fix="Give more of its path."
            )
        if places:
            return [path for path in paths if _up_to(path, ending)]
    raise NotFoundError(f"There is no {one_line(given)} at {revision.named}", fix="Check the path.")


def _up_to(path: str, ending: str) -> str:
    before, found, _ = f"/{path}/".partition(f"/{ending}/")
    return f"{before}{found}".strip("/") if found else ""


def _spellings(revision: Revision, given: str) -> Iterator[str]:
    """From the folder that was given, then from the top."""
    top = Path(revision.git.workdir or revision.folder).resolve()
    starts = (revision.folder, top) if revision.folder.is_relative_to(top) else (top,)
    whole = (Path(posixpath.normpath(start / given.strip())) for start in starts)
    if not (inside := [each.relative_to(top).as_posix() for each in whole if each.is_relative_to(top)]):
        raise InvalidInputError(f"{one_line(given)} is outside the repository", fix="Give a path inside it.")
    yield from inside


def _stored(git: pygit2.Repository, blob: pygit2.Oid) -> bytes | None:
    return git[blob].read_raw() if git.odb.read_header(blob)[1] <= MAX_FILE_BYTES else None


def _on_disk(top: Path, path: str) -> bytes | None:
    """No link is followed, at any step of the path."""
    if (whole := top / path).resolve() != whole:
        raise OSError("it is behind a link")
    with open(os.open(whole, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError("it is no regular file")
        data = file.read(MAX_FILE_BYTES + 1)
    return data if len(data) <= MAX_FILE_BYTES else None
