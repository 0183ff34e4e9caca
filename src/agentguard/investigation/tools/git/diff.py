"""`git_diff`: a change, told as a reviewer would tell it."""

from collections.abc import Iterator
from itertools import islice
from posixpath import basename, splitext

import pygit2

from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.bounds import MOST_OF_A_TOPIC
from agentguard.investigation.tools.builtin import OfCode
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.changes import MOST_READ, Change, changes_of
from agentguard.investigation.tools.git.repository import (
    Revision,
    message_of,
    opened,
    short,
    subject_of,
    told,
)
from agentguard.investigation.tools.git.risks import risks_of, rollback_of
from agentguard.investigation.tools.wording import listed, quoted, sentence, spaced
from agentguard.text import counted

_MOST_COMMITS = 10_000
_PATCH_LINES = 60
_ROLES = ("source file", "other file", "test file", "document")


def git_diff(context: Context, wanted: OfCode) -> Observation:
    with opened(context, wanted) as revision:
        changes = sorted(changes_of(revision, wanted.paths), key=lambda each: roles.standing(each.path))
        changes[:MOST_READ] = sorted(changes[:MOST_READ], key=_weightiest)
        commits = list(
            islice(revision.commits(), _MOST_COMMITS if revision.start else not revision.uncommitted)
        )
        findings = [*map(_commit, commits[:MOST_OF_A_TOPIC]), _summary(revision, changes, len(commits))]
        findings += map(_file, changes[:MOST_OF_A_TOPIC])
        findings += risks_of(revision, changes)
        merges = any(len(each.parent_ids) > 1 for each in commits)
        if changes and not wanted.paths and (rollback := rollback_of(revision, merges=merges)):
            findings.append(rollback)
        findings += _limits(revision, changes)
        functions = [
            each.name for change in changes[:MOST_READ] if change.functions for each in change.functions.all
        ]
        names = [splitext(basename(each.path))[0] for each in changes[:4]] + functions[:6]
        return Observation(
            findings=tuple(findings),
            leads=(*map(subject_of, commits[:3]), spaced(" ".join(dict.fromkeys(names)))),
            values={
                "repository": wanted.repository,
                "revision": revision.reference,
                "commit": str(revision.tip.id) if revision.tip and not revision.uncommitted else "",
                "base": str(revision.base.id) if revision.base else "",
                "paths": [each.path for each in changes[:500]],
                "functions": [*dict.fromkeys(functions)][:200],
            },
        )


def _weightiest(change: Change) -> tuple[int, int]:
    return roles.standing(change.path), -len(change.added) - len(change.removed)


def _commit(commit: pygit2.Commit) -> Finding:
    message = message_of(commit)
    why = message.partition("\n")[2].strip().partition("\n\n")[0]
    says = f"{'Merge' if len(commit.parent_ids) > 1 else 'Commit'} {told(commit)}."
    says += f" {sentence(why)}" if why else ""
    return Finding(topic="commit", says=says, reference=short(commit), excerpt=message)


def _summary(revision: Revision, changes: list[Change], commits: int) -> Finding:
    subject = revision.named[0].upper() + revision.named[1:]
    if revision.start:
        subject += f", of {counted(commits, 'commit')},"
    elif not revision.uncommitted and revision.tip and len(revision.tip.parent_ids) != 1:
        subject += ", against its first parent," if revision.tip.parent_ids else ", the repository's first,"
    if not changes:
        says = "There is no uncommitted work." if revision.uncommitted else f"{subject} changes no file."
        return Finding(topic="change", says=says, reference=revision.reference)
    standings = [roles.standing(each.path) for each in changes]
    kinds = [counted(standings.count(place), _ROLES[place]) for place in (0, 2, 3, 1) if place in standings]
    read = changes[:MOST_READ]
    lines = f"+{sum(len(each.added) for each in read):,} -{sum(len(each.removed) for each in read):,} lines"
    says = f"{subject} changes {listed(kinds)} ({lines}{'' if read == changes else ' and more'})."
    return Finding(topic="change", says=says, reference=revision.reference)


def _file(change: Change) -> Finding:
    line = 0 if change.is_new or change.is_deleted else change.first_line
    return Finding(
        topic="file",
        says=f"{change.path} {_what_happened(change)}.",
        reference=f"{change.path}:{line}" if line else change.path,
        excerpt="\n".join(islice(change.patch(), _PATCH_LINES)),
    )


def _what_happened(change: Change) -> str:
    done = "is new" if change.is_new else "is deleted" if change.is_deleted else "is changed"
    if change.is_renamed:
        done = f"is renamed from {change.old_path}"
    if change.unread:
        return f"{done}. It is {change.unread}, so its contents are not shown"
    if not change.hunks:
        if change.is_new or change.is_deleted or change.is_renamed:
            return f"{done}, with the same text" if change.is_renamed else f"{done}, and empty"
        return "has another file mode" if change.mode_changed else "differs only in its line endings"
    functions = change.functions
    if change.is_new or change.is_deleted:
        names = [each.name for each in functions.all] if functions else []
        names = sorted([each for each in names if not each.startswith("_")] or names, key=str.isupper)
        size = counted(len(change.added or change.removed), "line")
        return f"{done} ({size})" + (f", with {quoted(names)}" if names else "")
    done += f" (+{len(change.added):,} -{len(change.removed):,})"
    if not (functions and functions.all):
        return done
    deeds = {"changes": functions.changed, "adds": functions.added, "removes": functions.removed}
    parts = [f"{verb} {quoted(each.name for each in found)}" for verb, found in deeds.items() if found]
    return f"{done}: it {'; it '.join(parts)}"


def _limits(revision: Revision, changes: list[Change]) -> Iterator[Finding]:
    if len(changes) > MOST_OF_A_TOPIC:
        says = f"Of the {len(changes):,} changed files, {MOST_OF_A_TOPIC} are described"
        says += f", and the first {MOST_READ} were read." if len(changes) > MOST_READ else "."
        yield Finding(topic="limit", says=says, reference=revision.reference)
    read = changes[:MOST_READ]
    if unnamed := [
        each.path for each in read if roles.is_code(each.path) and each.hunks and not each.functions
    ]:
        says = f"The changed functions of {listed(unnamed)} are not named: that code could not be parsed."
        yield Finding(topic="limit", says=says, reference=unnamed[0])
