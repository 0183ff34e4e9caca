"""What a revision did to each file, down to its lines and functions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, DiffOption

from agentguard.errors import NotFoundError
from agentguard.investigation.tools.git.definitions import Definition, definitions, innermost
from agentguard.investigation.tools.git.files import (
    Content,
    Files,
    content_of,
    decoded,
    meant,
    special,
    tree_of,
    uncommitted_diff,
)
from agentguard.investigation.tools.git.repository import Revision
from agentguard.investigation.tools.wording import listed
from agentguard.shell.places import holds_secret
from agentguard.snapshots.hunks import redacted

MOST_READ = 300
"""Of the files of one revision. The rest are only named."""

_NEW = (DeltaStatus.ADDED, DeltaStatus.UNTRACKED)


@dataclass(frozen=True)
class Functions:
    added: tuple[Definition, ...] = ()
    changed: tuple[Definition, ...] = ()
    removed: tuple[Definition, ...] = ()
    resigned: tuple[tuple[Definition, Definition], ...] = ()
    """Before and after, of those whose parameters changed."""

    @property
    def all(self) -> tuple[Definition, ...]:
        return (*self.changed, *self.added, *self.removed)


class Change:
    def __init__(self, revision: Revision, delta: pygit2.DiffDelta) -> None:
        self._revision, self._delta = revision, delta
        self.path, self.old_path = decoded(delta.new_file.raw_path), decoded(delta.old_file.raw_path)
        self.is_new, self.is_deleted = delta.status in _NEW, delta.status == DeltaStatus.DELETED
        self.is_renamed = self.path != self.old_path

    @cached_property
    def before(self) -> Content:
        old = self._delta.old_file
        if self.is_new:
            return Content()
        return content_of(self._revision.git, self.old_path, old.id, special(old.mode))

    @cached_property
    def after(self) -> Content:
        new = self._delta.new_file
        if self.is_deleted:
            return Content()
        blob = None if self._revision.uncommitted else new.id
        return content_of(self._revision.git, self.path, blob, special(new.mode))

    @property
    def unread(self) -> str:
        return self.after.unread or self.before.unread

    @property
    def is_secret(self) -> bool:
        return holds_secret(f"./{self.path}") or holds_secret(f"./{self.old_path}")

    @property
    def mode_changed(self) -> bool:
        return not (self.is_new or self.is_deleted) and self._delta.old_file.mode != self._delta.new_file.mode

    @cached_property
    def hunks(self) -> list[list[tuple[str, int, int]]]:
        """Each line's sign, and its numbers before and after. Line endings count for nothing."""
        if self.unread:
            return []
        old, new = (each.data.replace(b"\r\n", b"\n") for each in (self.before, self.after))
        patch = pygit2.Patch.create_from(old, new, flag=DiffOption.FORCE_TEXT, context_lines=2)
        return [
            [(line.origin, line.old_lineno, line.new_lineno) for line in hunk.lines if line.origin in " +-"]
            for hunk in patch.hunks
        ]

    @cached_property
    def added(self) -> list[int]:
        return [new for hunk in self.hunks for sign, _, new in hunk if sign == "+"]

    @cached_property
    def removed(self) -> list[int]:
        return [old for hunk in self.hunks for sign, old, _ in hunk if sign == "-"]

    @property
    def first_line(self) -> int:
        """In the file as it now is. 0 if there is none."""
        return next(iter(self.added), 0) or max([0, *(new for hunk in self.hunks[:1] for *_, new in hunk)])

    def patch(self) -> Iterator[str]:
        """Secrets are sought in the whole files, since a hunk may lack a key's first line."""
        old, new = (lines_of(each) for each in (self.before, self.after))
        for hunk in self.hunks:
            yield f"@@ -{max(hunk[0][1], 0)} +{max(hunk[0][2], 0)} @@"
            for sign, was, now in hunk:
                hidden_before = sign == " " and "[REDACTED:" in old[was - 1]
                yield sign + (old[was - 1] if sign == "-" or hidden_before else new[now - 1])

    @cached_property
    def functions(self) -> Functions | None:
        """None if the file is not code that can be read."""
        if self.unread:
            return None
        old, new = definitions(self.old_path, self.before.data), definitions(self.path, self.after.data)
        if old is None or new is None:
            return None
        was, now = {each.name: each for each in old}, {each.name: each for each in new}
        touched = [
            *innermost(new, _not_blank(self.added, self.after)),
            *innermost(old, _not_blank(self.removed, self.before)),
        ]
        changed = [
            name for name in dict.fromkeys(each.name for each in touched) if name in was and name in now
        ]
        return Functions(
            added=_only_in(now, was),
            changed=tuple(now[name] for name in changed),
            removed=_only_in(was, now),
            resigned=tuple((was[n], now[n]) for n in changed if was[n].parameters != now[n].parameters),
        )


def changes_of(revision: Revision, paths: tuple[str, ...] = ()) -> list[Change]:
    git = revision.git
    if revision.uncommitted:
        diff = uncommitted_diff(revision)
    else:
        diff = tree_of(git, revision.base).diff_to_tree(tree_of(git, revision.tip))
    diff.find_similar(DiffFind.FIND_RENAMES | DiffFind.FIND_FOR_UNTRACKED)
    changes = [Change(revision, each) for each in diff.deltas if each.status != DeltaStatus.UNMODIFIED]
    if not paths:
        return changes
    wanted = set(meant(revision, paths, {*Files.at(revision).ids, *(each.old_path for each in changes)}))
    if kept := [each for each in changes if {each.path, each.old_path} & wanted]:
        return kept
    raise NotFoundError(
        f"{listed(paths)} did not change in {revision.named}", fix="Name a revision that changed it."
    )


def lines_of(content: Content) -> list[str]:
    return [line.rstrip("\r") for line in redacted(content.data).decode("utf-8-sig", "replace").split("\n")]


def _not_blank(numbers: list[int], content: Content) -> list[int]:
    lines = content.data.split(b"\n")
    return [each for each in numbers if lines[each - 1].strip()]


def _only_in(these: dict[str, Definition], those: dict[str, Definition]) -> tuple[Definition, ...]:
    """A class stands for its methods, if all of it came or went."""
    alone = (each for name, each in these.items() if name not in those)
    return tuple(each for each in alone if each.owner in (each.name, *those) or each.owner not in these)
