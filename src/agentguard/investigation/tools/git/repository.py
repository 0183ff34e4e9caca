"""Opens the repository that a call may read, and finds the revision that it names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pygit2
from pygit2.enums import Option, RepositoryOpenFlag

from agentguard.errors import InvalidInputError, NotFoundError, NotPermittedError, UnavailableError
from agentguard.investigation.tools.builtin import UNCOMMITTED, OfCode
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.settings import Settings
from agentguard.text import one_line, printable

_DEEPEN = "Fetch more of its history, as with `git fetch --unshallow`."

# Git distrusts another user's repository for the programs that its config can name. None is run here, and
# a clone on a volume is rarely the worker's own.
pygit2.option(Option.SET_OWNER_VALIDATION, False)


@dataclass(frozen=True)
class Revision:
    """What is compared: `base` with `tip`, or with the working tree."""

    git: pygit2.Repository
    folder: Path
    """As it was given, which may be below the top."""
    tip: pygit2.Commit | None
    """For uncommitted work it is HEAD, and None before the first commit."""
    start: pygit2.Commit | None = None
    """Of a range."""
    uncommitted: bool = False

    @property
    def base(self) -> pygit2.Commit | None:
        """None for the root commit. A merge is compared with its first parent."""
        if self.uncommitted or self.start or not self.tip:
            return self.start or self.tip
        if self.cut_at(self.tip):
            raise NotFoundError(
                f"This shallow clone lacks the parent of {short(self.tip)}, so what it changed is unknown",
                fix=_DEEPEN,
            )
        return self.tip.parents[0] if self.tip.parent_ids else None

    @property
    def reference(self) -> str:
        if self.uncommitted or not self.tip:
            return UNCOMMITTED
        return f"{short(self.start)}..{short(self.tip)}" if self.start else short(self.tip)

    @property
    def named(self) -> str:
        if self.uncommitted:
            return "the uncommitted work"
        return f"{'the range' if self.start else 'commit'} {self.reference}"

    def cut_at(self, commit: pygit2.Commit) -> bool:
        """At the edge of a shallow clone a commit passes for a root, but its own text names a parent."""
        return not commit.parent_ids and b"\nparent " in commit.read_raw().partition(b"\n\n")[0]

    def commits(self) -> Iterator[pygit2.Commit]:
        """The latest first: those of the range, or all up to the tip."""
        if self.tip:
            walker = self.git.walk(self.tip.id)
            if self.start:
                walker.hide(self.start.id)
            yield from walker


@contextmanager
def opened(context: Context, wanted: OfCode) -> Iterator[Revision]:
    settings = context.settings or Settings.none()
    folder, configured = settings.repository(context.namespace, wanted.repository)
    git = _open(folder.resolve(), search=not configured)
    try:
        yield _revision(git, folder.resolve(), wanted.revision.strip() or "HEAD")
    except (pygit2.GitError, OSError) as error:
        raise UnavailableError(
            f"The repository cannot be read ({one_line(str(error))})",
            fix="Check it with `git fsck`. A partial clone must hold its files: clone it with no --filter.",
        ) from None
    finally:
        git.free()


def short(commit: pygit2.Commit) -> str:
    return str(commit.id)[:10]


def message_of(commit: pygit2.Commit) -> str:
    return commit.raw_message.decode(errors="replace").strip()


def subject_of(commit: pygit2.Commit) -> str:
    return message_of(commit).partition("\n")[0].strip()


def told(commit: pygit2.Commit) -> str:
    """The subject is left whole, since it is yet to be redacted."""
    author = commit.author.raw_name.decode(errors="replace")
    day = datetime.fromtimestamp(min(max(commit.author.time, 0), 2**37), UTC)
    return f'{short(commit)} by {author} on {day:%Y-%m-%d}, "{subject_of(commit)}"'


def _open(folder: Path, *, search: bool) -> pygit2.Repository:
    flags = RepositoryOpenFlag.DEFAULT if search else RepositoryOpenFlag.NO_SEARCH
    try:
        folder.stat()
        git = pygit2.Repository(folder, flags)
    except (pygit2.GitError, OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) and error.strerror else one_line(str(error))
        raise NotFoundError(
            "is not a git repository" if "not found" in why else f"cannot be opened as a repository ({why})",
            place=str(folder),
            fix="Name a clone that the worker can read.",
        ) from None
    return git


def _revision(git: pygit2.Repository, folder: Path, text: str) -> Revision:
    if text.lower() == UNCOMMITTED:
        _check_working_tree(git, folder)
        return Revision(git, folder, None if git.head_is_unborn else _commit(git, "HEAD"), uncommitted=True)
    first, dots, last = text.partition("..." if "..." in text else "..")
    if not dots:
        return Revision(git, folder, _commit(git, text))
    start, tip = _commit(git, first or "HEAD"), _commit(git, last or "HEAD")
    # Both spellings mean what the commits of the range did, and not what the other branch has done since.
    if (fork := git.merge_base(start.id, tip.id)) is None:
        raise NotFoundError(
            f"The ends of {one_line(text)} share no history here", fix=_DEEPEN if git.is_shallow else ""
        )
    return Revision(git, folder, tip, git[fork].peel(pygit2.Commit))


def _check_working_tree(git: pygit2.Repository, folder: Path) -> None:
    """`core.worktree` can name any folder at all."""
    if git.is_bare:
        raise InvalidInputError("A bare repository has no uncommitted work", fix="Name a commit.")
    top = Path(git.workdir).resolve()
    own = (top / ".git").exists() and pygit2.discover_repository(str(top)) == git.path
    if not (own and folder.is_relative_to(top)):
        raise NotPermittedError("The repository's config puts its working tree elsewhere, so it is not read")


def _commit(git: pygit2.Repository, name: str) -> pygit2.Commit:
    try:
        return git.revparse_single(printable(name)).peel(pygit2.Commit)
    except (KeyError, ValueError, pygit2.GitError) as error:
        if git.head_is_unborn and name == "HEAD":
            raise NotFoundError("The repository has no commit yet", fix="Try `uncommitted`.") from None
        if "ambiguous" in str(error) and "too short" not in str(error):
            raise InvalidInputError(f"More than one object starts with {one_line(name)}") from None
        raise NotFoundError(
            f"The repository has no commit {one_line(name, 80)}",
            fix=f"It is a shallow clone. {_DEEPEN}" if git.is_shallow else "Check the name, or fetch it.",
        ) from None
