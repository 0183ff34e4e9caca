"""How a call that was made again differs from its record."""

import difflib
import re
from collections.abc import Iterator

from agentguard.replay.reports import Divergence
from agentguard.sandbox.contract import Outcome
from agentguard.snapshots.diff import Change, changes
from agentguard.snapshots.objects import Kind, shown
from agentguard.snapshots.store import Store
from agentguard.snapshots.unified import readable_patches
from agentguard.text import first_few, shortened
from agentguard.trace.events import ToolResult

_LONGEST_DIFF = 8000
_MOST_NAMED, _MOST_LINES = 8, 5000
_INCIDENTAL = re.compile(r"\x1b\[[\d;]*m|\b\d+(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds)\b|\b0x[0-9a-f]{8,}\b")
_CUT = re.compile(r"\[CUT: |\[Claude Code cut the rest\]")


def of_results(recorded: ToolResult, outcome: Outcome) -> Iterator[Divergence]:
    if outcome.exit_code is None:
        yield Divergence(what="result", detail=f"It did not exit: {outcome.in_words}.")
        return
    if recorded.exit_code is not None:
        same, was = recorded.exit_code == outcome.exit_code, f"exit {recorded.exit_code}"
    else:
        same, was = recorded.status in ("unknown", "ok" if outcome.passed else "error"), recorded.status
    if not same:
        yield Divergence(what="result", detail=f"It ended with {was}, and now with {outcome.in_words}.")
    before, after = _lines(recorded.output), _lines(outcome.output)
    # Sorted, since a client may keep the two streams apart.
    if before and not _CUT.search(recorded.output) and sorted(before) != sorted(after):
        lines = difflib.unified_diff(
            before[:_MOST_LINES], after[:_MOST_LINES], "recorded", "now", lineterm=""
        )
        yield Divergence(
            what="output", detail="Its output differs.", diff=shortened("\n".join(lines), _LONGEST_DIFF)
        )


async def of_files(store: Store, recorded: str, replayed: str) -> list[Divergence]:
    changed = [change for change in await changes(store, recorded, replayed) if _matters(change)]
    if not changed:
        return []
    detail = f"It leaves other files: {first_few([shown(change.path) for change in changed], _MOST_NAMED)}."
    diff = "".join([patch async for patch in readable_patches(store, changed[:_MOST_NAMED])])
    return [Divergence(what="files", detail=detail, diff=shortened(diff, _LONGEST_DIFF))]


def _lines(output: str) -> list[str]:
    return [line.strip() for line in _INCIDENTAL.sub("", output).splitlines() if line.strip()]


def _matters(change: Change) -> bool:
    """The agent's umask is not recorded, so of a mode only the owner's right to execute counts."""
    old, new = change.before, change.after
    if change.kind == "skipped" or not (old and new):
        return change.kind != "skipped"
    if old.kind is new.kind is Kind.FOLDER:
        return False
    return (old.kind, old.digest, old.mode & 0o100) != (new.kind, new.digest, new.mode & 0o100)
