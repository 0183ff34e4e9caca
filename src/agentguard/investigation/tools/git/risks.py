"""What in a change deserves a second look, and how to take it back."""

import re
from collections.abc import Iterator, Sequence

from agentguard.guard.secrets import find_secrets
from agentguard.investigation.calls import Finding
from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.changes import MOST_READ, Change
from agentguard.investigation.tools.git.repository import Revision, short
from agentguard.investigation.tools.wording import listed, quoted

_WHY = {
    "migration": "It touches a database migration ({}). Reverting the code does not undo one that has run.",
    "contract": "It changes an interface that others build on ({}). Check that old clients still work.",
    "dependencies": "It touches dependencies or packaging ({}), so test it on a fresh install.",
    "deployment": "It changes how the software is built or deployed ({}), which unit tests rarely cover.",
    "pipeline": "It changes the CI pipeline ({}), so a green build may not mean what it did.",
}


def risks_of(revision: Revision, changes: Sequence[Change]) -> Iterator[Finding]:
    read = changes[:MOST_READ]
    yield from filter(None, map(_secret, read))
    for kind, why in _WHY.items():
        if paths := [each.path for each in changes if roles.sensitivity(each.path) == kind]:
            yield _risk(why.format(listed(paths, 3)), paths[0])
    for each in read:
        yield from _broken_promises(each)
    code = [each.path for each in read if roles.standing(each.path) == 0 and each.hunks]
    if code and not any(roles.serves_tests(each.path) for each in changes):
        yield _risk(f"It changes code ({listed(code, 3)}) and no test.", revision.reference)


def rollback_of(revision: Revision, *, merges: bool) -> Finding | None:
    """`merges`: whether a range holds any, which `git revert` would stop at."""
    tip, start = revision.tip, revision.start
    if not tip:
        return None
    if revision.uncommitted:
        says = "Nothing is committed yet. To set the work aside, and keep it:"
        command = "git stash push --include-untracked"
    elif start and merges:
        says = (
            f"The range holds merges, so with {short(tip)} checked out, put back the files and commit them:"
        )
        command = f"git restore --source={short(start)} --staged --worktree :/"
    elif start:
        says, command = "To roll back, revert each commit of the range:", f"git revert {revision.reference}"
    elif len(tip.parent_ids) > 1:
        says, command = "To roll back, revert the merge to its first parent:", f"git revert -m 1 {short(tip)}"
    elif tip.parent_ids:
        says, command = "To roll back, revert the commit:", f"git revert {short(tip)}"
    else:
        return None
    return Finding(topic="rollback", says=says, reference=revision.reference, excerpt=command)


def _secret(change: Change) -> Finding | None:
    if change.is_secret and not change.is_deleted:
        return _risk(f"{change.path} is named like a file of secrets. Check that it holds none.", change.path)
    data, added = change.after.data, set(change.added)
    for start, _, kind in (added and find_secrets(data, at_most=1000)) or ():
        if (line := data.count(b"\n", 0, start) + 1) in added and not roles.serves_tests(change.path):
            says = f"Line {line} of {change.path} adds what looks like a secret ({kind}). If so, rotate it."
            return _risk(says, f"{change.path}:{line}")
    return None


def _broken_promises(change: Change) -> Iterator[Finding]:
    if not (functions := change.functions):
        return
    if roles.is_test(change.path):
        gone = [each.name for each in functions.removed if each.name.lower().startswith("test")]
        if len(gone) > len(functions.added):
            yield _risk(f"{change.path} loses tests: {quoted(gone, 3)}.", change.path)
    if roles.serves_tests(change.path):
        return
    moved = set(re.findall(r"\w+", change.after.data.decode(errors="replace")))  # and imported back
    if gone := [each.name for each in functions.removed if _is_public(each.name) and each.name not in moved]:
        yield _risk(f"{change.old_path} no longer has {quoted(gone)}, which others may use.", change.path)
    for was, now in functions.resigned:
        if _is_public(now.name) and not _only_adds_options(was.parameters or "", now.parameters or ""):
            says = f"`{now.name}` in {change.path} now takes ({now.parameters}), and took ({was.parameters})"
            yield _risk(f"{says}, so its callers may have to change.", f"{change.path}:{now.first}")


def _only_adds_options(before: str, after: str) -> bool:
    old, new = ([each for each in text.split(", ") if each] for text in (before, after))
    kept = all(now in (was, f"{was}=…") for was, now in zip(old, new, strict=False)) and len(new) >= len(old)
    return kept and all(each.endswith("=…") or each.startswith("*") for each in new[len(old) :])


def _is_public(name: str) -> bool:
    return not any(part.startswith(("_", "#")) and part != "__init__" for part in name.split("."))


def _risk(says: str, reference: str) -> Finding:
    return Finding(topic="risk", says=says, reference=reference)
