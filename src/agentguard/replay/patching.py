"""Applies a patch to text: a unified diff, or the `*** Begin Patch` form.

libgit2 reads only the first, and refuses the miscounted hunks that agents write and their tools accept.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agentguard.errors import ConflictError
from agentguard.shell.patches import path_in

_ENVELOPE = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): *(.*\S)")
_RANGE = re.compile(r"@@ -(\d{1,9})(,0)?")
_NOTHING = "/dev/null"


@dataclass
class Hunk:
    heading: str = ""
    """What follows `@@`: line numbers, or a line that stands above it."""
    lines: list[str] = field(default_factory=list)

    def side(self, mark: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in (" ", mark)]


@dataclass
class FilePatch:
    old: str
    """Empty for a new file."""
    new: str
    """Empty for one that is deleted."""
    hunks: list[Hunk] = field(default_factory=list)

    def applied_to(self, text: str) -> str:
        lines, position, growth = re.findall(r"[^\n]*\n|[^\n]+", text), 0, 0
        for hunk in self.hunks:
            old, new = hunk.side("-"), hunk.side("+")
            start = _place(hunk, lines, position, growth)
            if start is None:
                raise ConflictError(f"A hunk does not fit {self.old}")
            lines[start : start + len(old)] = new
            position, growth = start + len(new), growth + len(new) - len(old)
        return "".join(lines)


def read_patch(patch: str) -> list[FilePatch]:
    """Empty if it is in neither form, or holds more than lines of text."""
    if re.search(r"^(rename from |copy from |old mode |GIT binary patch|Binary files )", patch, re.MULTILINE):
        return []
    return list(_files(patch.removeprefix("\ufeff").rstrip("\n").split("\n")))


def _files(lines: list[str]) -> Iterator[FilePatch]:
    file: FilePatch | None = None
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if found := _ENVELOPE.match(line):
            verb, path = found.groups()
            if verb == "Move to" and file:
                file.new = path
            else:
                yield (
                    file := FilePatch(
                        "" if verb == "Add File" else path, "" if verb == "Delete File" else path
                    )
                )
        elif line.startswith("--- ") and after.startswith("+++ "):
            old, new = (path_in(each[4:]) for each in (line, after))
            yield (file := FilePatch("" if old == _NOTHING else old, "" if new == _NOTHING else new))
        elif file is None or (line.startswith("+++ ") and before.startswith("--- ")):
            continue
        elif line.startswith("@@"):
            file.hunks.append(Hunk(line))
        elif line.startswith("\\") and file.hunks and file.hunks[-1].lines:
            file.hunks[-1].lines[-1] = file.hunks[-1].lines[-1].removesuffix("\n")
        elif line[:1] in ("", " ", "+", "-"):
            file.hunks = file.hunks or [Hunk()]
            file.hunks[-1].lines.append(f"{line or ' '}\n")


def _place(hunk: Hunk, lines: list[str], position: int, growth: int) -> int | None:
    old, plain = [line.rstrip() for line in hunk.side("-")], [line.rstrip() for line in lines]
    if numbered := _RANGE.match(hunk.heading):
        expected = int(numbered[1]) - (not numbered[2]) + growth
    else:
        anchor = hunk.heading[2:].strip()
        above = (at for at in range(position, len(lines)) if anchor and plain[at].strip() == anchor)
        position = next(above, position)
        expected = position if old else len(lines)
    fits = (at for at in range(position, len(lines) - len(old) + 1) if plain[at : at + len(old)] == old)
    return min(fits, key=lambda at: abs(at - expected), default=None)
