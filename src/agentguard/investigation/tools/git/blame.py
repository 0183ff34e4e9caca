"""`git_blame`: the commits behind some lines."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import pygit2

from agentguard.errors import InvalidInputError
from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import OfLines
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.changes import MOST_READ, changes_of, lines_of
from agentguard.investigation.tools.git.files import Content, Files, meant
from agentguard.investigation.tools.git.repository import Revision, opened, short, told
from agentguard.investigation.tools.wording import listed
from agentguard.text import counted

MOST_FILES = 8
SECONDS = 10


@dataclass(frozen=True)
class _Lines:
    path: str
    content: Content
    numbers: Sequence[int]
    at: pygit2.Commit
    replaced: bool = False


def git_blame(context: Context, wanted: OfLines) -> Observation:
    with opened(context, wanted) as revision:
        sought = list(_named(revision, wanted) if wanted.paths else _replaced(revision, wanted))
        deadline, findings, commits = time.monotonic() + SECONDS, [], []
        for place, each in enumerate(sought):
            if place == MOST_FILES or time.monotonic() > deadline:
                says = f"Of {len(sought):,} files, the first {place} were blamed."
                findings.append(Finding(topic="limit", says=says, reference=each.path))
                break
            if each.content.unread:
                says = f"{each.path} is {each.content.unread}, so it was not blamed."
                findings.append(Finding(topic="limit", says=says, reference=each.path))
            for commit, numbers in _authors(revision, each):
                findings.append(_finding(revision, each, commit, numbers))
                commits.append(short(commit))
        if not findings:
            says = f"There is no earlier line to blame in {listed(wanted.paths) or revision.named}."
            findings.append(Finding(topic="limit", says=says, reference=revision.reference))
    return Observation(findings=tuple(findings), values={"commits": [*dict.fromkeys(commits)]})


def _named(revision: Revision, wanted: OfLines) -> Iterator[_Lines]:
    files = Files(revision.git, revision.tip)
    for place, path in enumerate(meant(revision, wanted.paths, files.ids)):
        assert revision.tip
        content = files.read(path) if place < MOST_FILES else Content()
        length = content.data.count(b"\n") + (content.data[-1:] not in b"\n")
        first, last = wanted.first_line or 1, wanted.last_line or wanted.first_line or length
        if length and not first <= min(last, length):
            raise InvalidInputError(f"{path} has {counted(length, 'line')}, and none from {first} to {last}")
        yield _Lines(path, content, range(first, min(last, length) + 1), revision.tip)


def _replaced(revision: Revision, wanted: OfLines) -> Iterator[_Lines]:
    if wanted.first_line or wanted.last_line:
        raise InvalidInputError("Lines were given, and no file", fix="Add `paths`.")
    changes = sorted(changes_of(revision), key=lambda each: roles.standing(each.path))[:MOST_READ]
    for each in sorted(changes, key=lambda each: (roles.standing(each.path), -len(each.removed))):
        if each.removed and revision.base:
            yield _Lines(each.old_path, each.before, each.removed, revision.base, replaced=True)


def _authors(revision: Revision, lines: _Lines) -> list[tuple[pygit2.Commit, list[int]]]:
    """The commit with the most lines first."""
    if not lines.numbers:
        return []
    blame = revision.git.blame(
        lines.path, newest_commit=lines.at.id, min_line=lines.numbers[0], max_line=lines.numbers[-1]
    )
    by_commit = defaultdict(list)
    for number in lines.numbers:
        by_commit[blame.for_line(number).final_commit_id].append(number)
    ranked = sorted(by_commit.items(), key=lambda item: -len(item[1]))
    return [(revision.git[commit].peel(pygit2.Commit), numbers) for commit, numbers in ranked]


def _finding(revision: Revision, lines: _Lines, commit: pygit2.Commit, numbers: list[int]) -> Finding:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    several = len(numbers) > 1
    subject = f"{'Lines' if several else 'Line'} {listed(spans)} of {lines.path}"
    subject += f", which {revision.named} replaces," if lines.replaced else ""
    if revision.cut_at(commit):
        origin = f"{short(commit)} or earlier: this shallow clone's history ends there"
    else:
        origin = f"commit {told(commit)}"
    text = lines_of(lines.content)
    return Finding(
        topic="blame",
        says=f"{subject} {'come' if several else 'comes'} from {origin}.",
        reference=f"{short(lines.at)}:{lines.path}:{spans[0]}",
        excerpt="\n".join(text[number - 1] for number in runs[0][:8]),
    )
