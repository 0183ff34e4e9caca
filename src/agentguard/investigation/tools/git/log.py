"""`git_log`: the latest commits, of everything or of some paths."""

import posixpath
import time
from collections.abc import Iterator
from contextlib import suppress

import pygit2
from pygit2.enums import DiffFind

from agentguard.errors import NotFoundError
from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import OfHistory
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.git.files import Files, decoded, meant, tree_of
from agentguard.investigation.tools.git.repository import Revision, message_of, opened, short, told
from agentguard.investigation.tools.wording import listed
from agentguard.text import counted

SECONDS = 10
_MOST_FOLLOWED = 20


def git_log(context: Context, wanted: OfHistory) -> Observation:
    with opened(context, wanted) as revision:
        findings = tuple(_history(revision, _watched(revision, wanted.paths), wanted.limit))
    if not findings:
        says = f"No commit of {revision.named} touches {listed(wanted.paths) or 'any file'}."
        findings = (Finding(topic="limit", says=says, reference=revision.reference),)
    commits = [each.reference for each in findings if each.topic == "history"]
    return Observation(findings=findings, values={"commits": [*commits]})


def _watched(revision: Revision, given: tuple[str, ...]) -> set[str]:
    """A folder is watched as one, and a path that is gone may still have a history."""
    known = Files.at(revision).ids if given else {}
    watched = set()
    for each in given:
        try:
            paths = meant(revision, [each], known)
        except NotFoundError:
            paths = [posixpath.normpath(each)]
        watched.add(posixpath.commonpath(paths))
    return set() if "" in watched else watched


def _history(revision: Revision, watched: set[str], limit: int) -> Iterator[Finding]:
    deadline = time.monotonic() + SECONDS
    for walked, commit in enumerate(revision.commits()):
        if revision.cut_at(commit) or time.monotonic() > deadline:
            if not watched:
                yield _entry(commit, "")
            why = "This shallow clone's history ends" if revision.cut_at(commit) else "The search stopped"
            says = f"{why} at {short(commit)}, after {counted(walked + 1, 'commit')}."
            yield Finding(topic="limit", says=says, reference=short(commit))
            return
        if not watched:
            yield _entry(commit, "")
        elif touched := [path for path in sorted(watched) if _touches(commit, path)]:
            yield _entry(commit, listed(touched, 3))
            watched |= _former_names(revision, commit, touched[:_MOST_FOLLOWED])
        else:
            continue
        if not (limit := limit - 1):
            return


def _entry(commit: pygit2.Commit, paths: str) -> Finding:
    says = f"Commit {told(commit)}{f', touched {paths}' if paths else ''}."
    return Finding(topic="history", says=says, reference=short(commit), excerpt=message_of(commit))


def _touches(commit: pygit2.Commit, path: str) -> bool:
    """As in git, a merge counts only if it differs from every parent."""
    return _id_in(commit, path) not in ([_id_in(each, path) for each in commit.parents] or [None])


def _id_in(commit: pygit2.Commit, path: str) -> pygit2.Oid | None:
    with suppress(KeyError):
        return commit.tree[path].id
    return None


def _former_names(revision: Revision, commit: pygit2.Commit, paths: list[str]) -> set[str]:
    if not commit.parent_ids or all(_id_in(commit.parents[0], path) for path in paths):
        return set()
    diff = tree_of(revision.git, commit.parents[0]).diff_to_tree(commit.tree)
    diff.find_similar(DiffFind.FIND_RENAMES)
    return {
        decoded(each.old_file.raw_path) for each in diff.deltas if decoded(each.new_file.raw_path) in paths
    }
