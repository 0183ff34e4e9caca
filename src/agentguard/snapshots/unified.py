"""Changes as text, in git's dialect of the unified diff."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence

from agentguard.snapshots.diff import Change, changes
from agentguard.snapshots.hunks import hunks, redacted, redacted_hunks
from agentguard.snapshots.limits import MIB
from agentguard.snapshots.objects import Entry, Kind, raw
from agentguard.snapshots.store import Store, batches
from agentguard.snapshots.trees import read_all
from agentguard.text import printable

Compare = Callable[[bytes, bytes], Iterable[bytes]]

MAX_COMPARED_BYTES = MIB
_TYPE_BITS = {Kind.FILE: 0o100000, Kind.LINK: 0o120000}
_NEEDS_QUOTING = re.compile(rb'[^ -~]|["\\]')


async def unified(store: Store, before: str, after: str, *, at_most: int = 64_000) -> str:
    """For a person, a model or the ledger: secrets are redacted, and it is cut after `at_most` characters."""
    text = ""
    async for patch in readable_patches(store, await changes(store, before, after)):
        text += patch
        if len(text) > at_most:
            return f"{text[:at_most]}\n[The diff is cut here. `agentguard runs diff` shows all of it.]\n"
    return text


async def readable_patches(store: Store, changed: Sequence[Change]) -> AsyncIterator[str]:
    async for patch in patches(store, changed, redacted_hunks):
        # A file's name may hold a secret too. Its line goes apart, so that it stays if the rest is hidden.
        parts = map(redacted, patch.partition(b"\n"))
        yield printable(b"".join(parts).decode(errors="backslashreplace"))


async def patches(store: Store, changed: Sequence[Change], compare: Compare = hunks) -> AsyncIterator[bytes]:
    """Exact, one for each change. What git has no words for is told in a line that starts with `#`."""
    filled = {change.path.rpartition("/")[0] for change in changed}
    for batch in batches(changed, lambda change: sum(side.size for side in _compared(change))):
        sides = {side.digest: side for change in batch for side in _compared(change)}
        contents = {digest: content async for digest, content in read_all(store, sides)}
        for change in batch:
            lines = _lines(change, contents, compare, filled=change.path in filled)
            if patch := await asyncio.to_thread(b"".join, lines):
                yield patch


def _compared(change: Change) -> list[Entry]:
    sides = [side for side in (change.before, change.after) if side and side.has_content]
    return [] if change.kind == "skipped" or any(side.size > MAX_COMPARED_BYTES for side in sides) else sides


def _lines(change: Change, contents: dict[str, bytes], compare: Compare, *, filled: bool) -> Iterator[bytes]:
    old, new, name = change.before, change.after, _quoted(change.path)
    if old and new and (why := old.skip or new.skip):
        when = "earlier" if old.skip else "later"
        yield b"# %b: the %b snapshot skipped it (%b)\n" % (name, when.encode(), why.encode())
    elif old and new and old.kind is not new.kind:
        yield from _lines(Change(change.path, old, None), contents, compare, filled=filled)
        yield from _lines(Change(change.path, None, new), contents, compare, filled=filled)
    elif any(side and side.has_content for side in (old, new)):
        yield from _of_file(change, contents, compare)
    elif old and new:
        yield b"# %b: the folder's mode went from %03o to %03o\n" % (name, old.mode, new.mode)
    elif not filled:
        yield b"# %b: an empty folder was %b\n" % (name, change.kind.encode())


def _of_file(change: Change, contents: dict[str, bytes], compare: Compare) -> Iterator[bytes]:
    old, new = change.before, change.after
    a, b = _quoted(f"a/{change.path}"), _quoted(f"b/{change.path}")
    yield b"diff --git %b %b\n" % (a, b)
    if old and new:
        if old.mode != new.mode:
            yield b"old mode %o\nnew mode %o\n" % (_mode(old), _mode(new))
        if old.digest == new.digest:
            return
    elif only := old or new:
        yield b"%b file mode %o\n" % (b"deleted" if old else b"new", _mode(only))
    a, b = a if old else b"/dev/null", b if new else b"/dev/null"
    if not _compared(change):
        yield b"Files %b and %b differ, and are too large to compare\n" % (a, b)
        return
    before, after = (contents[side.digest] if side else b"" for side in (old, new))
    if b"\0" in before or b"\0" in after:
        yield b"Binary files %b and %b differ\n" % (a, b)
    elif before != after:
        yield b"--- %b\n+++ %b\n" % (a, b)
        for line in compare(before, after):
            yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _mode(entry: Entry) -> int:
    return _TYPE_BITS[entry.kind] | (entry.mode if entry.kind is Kind.FILE else 0)


def _quoted(path: str) -> bytes:
    name = _NEEDS_QUOTING.sub(lambda found: b"\\%03o" % found[0][0], raw(path))
    return name if name == raw(path) else b'"%b"' % name
