"""Finds the documents in a folder, by the rules that a snapshot follows, and reads them."""

import os
import stat
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.home import Home
from agentguard.knowledge import fitness
from agentguard.knowledge.documents import MAX_DOCUMENT_BYTES, MAX_DOCUMENTS
from agentguard.snapshots.gitignore import Patterns
from agentguard.snapshots.ignore import Place, Repository, Rules
from agentguard.snapshots.objects import Skip

IGNORED, EXCLUDED = "ignored", "excluded"
_REASONS = {Skip.SECRET: fitness.SECRET, Skip.DEPENDENCIES: "installed packages", Skip.IGNORED: IGNORED}
_MOST_NAMES = 10 * MAX_DOCUMENTS
_DEEPEST = 100


@dataclass(frozen=True, slots=True)
class File:
    path: str
    """Within the folder."""
    text: str = ""
    skipped: str = ""
    """Why it has no text. A folder's path then ends with `/`."""
    unreadable: bool = False
    """Then nothing is known of it, and what is stored of it stays."""


class Folder:
    def __init__(self, root: Path, exclude: Sequence[str] = ()) -> None:
        """`exclude` holds patterns, as in a .gitignore."""
        self._root, self._exclude = root, Patterns(os.fsencode("\n".join(exclude)))
        self._place = Place(str(root), str(Path.home()), str(Home.from_environment().path))
        self._names = 0

    def files(self, only: Sequence[str] = ()) -> Iterator[File]:
        """By path. `only` names the files that are wanted, if not all are."""
        if self._root == Path(self._place.guard_home).resolve():
            raise InvalidInputError("is AgentGuard's own folder, which holds its keys", place=str(self._root))
        wanted = {*only, *(str(above) for path in only for above in Path(path).parents)}
        try:
            with _opened(str(self._root)) as folder:
                yield from self._within(folder, "", Rules(self._place), wanted)
        except subprocess.TimeoutExpired:
            raise UnavailableError(
                f"git is slow to list the files of {self._root}", fix="Try again."
            ) from None

    def _within(self, folder: int, prefix: str, rules: Rules, wanted: set[str]) -> Iterator[File]:
        with os.scandir(folder) as entries:
            names = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
        if ".git" in names or not prefix:
            rules = Repository(str(self._root / prefix), prefix, self._place.home).over(rules)
        rules = rules.entering(prefix, folder, names)
        for name, is_folder in sorted(names.items()):
            path = prefix + name
            if (wanted and path not in wanted) or rules.forbid(path) is Skip.GIT:
                continue
            self._count()
            shown = f"{path}/" if is_folder else path
            ignored = rules.ignore(path, folder=folder, is_folder=is_folder)
            why = rules.forbid(path) or (None if _kept(path, ignored, rules) else ignored)
            try:
                if self._exclude.ignore(path, is_folder):
                    yield File(shown, skipped=EXCLUDED)
                elif why:
                    yield File(shown, skipped=_REASONS[why])
                elif not is_folder:
                    yield _read(folder, name, path)
                elif path.count("/") >= _DEEPEST:
                    yield File(shown, skipped=f"more than {_DEEPEST} folders deep")
                else:
                    with _opened(name, folder) as inner:
                        yield from self._within(inner, shown, replace(rules, within=ignored), wanted)
            except OSError as error:
                yield File(shown, skipped=f"cannot be read ({error.strerror})", unreadable=True)

    def _count(self) -> None:
        self._names += 1
        if self._names > _MOST_NAMES:
            raise InvalidInputError(
                f"holds more than {_MOST_NAMES:,} files and folders",
                place=str(self._root),
                fix="Add a folder within it, or leave some out with --exclude.",
            )


def _kept(path: str, ignored: Skip | None, rules: Rules) -> bool:
    """As in git, no pattern leaves out a tracked file. Packages are others' work even when tracked."""
    return path in rules.tracked and ignored is not Skip.DEPENDENCIES


@contextmanager
def _opened(name: str, parent: int | None = None) -> Iterator[int]:
    folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        yield folder
    finally:
        os.close(folder)


def _read(folder: int, name: str, path: str) -> File:
    found = os.lstat(name, dir_fd=folder)
    if stat.S_ISLNK(found.st_mode):
        return File(path, skipped="a link, which is not followed")
    if not stat.S_ISREG(found.st_mode):
        return File(path, skipped="not a regular file")
    if reason := fitness.unfit_path(path):
        return File(path, skipped=reason)
    with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    if b"\0" in data:
        return File(path, skipped=fitness.BINARY)
    if len(data) > MAX_DOCUMENT_BYTES:
        return File(path, skipped=fitness.TOO_LARGE)
    try:
        text = fitness.normalised(data.decode())
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return File(path, skipped=f"line {line} is not UTF-8: save the file as UTF-8")
    reason = fitness.unfit_text(path, text)
    return File(path, skipped=reason) if reason else File(path, text)
