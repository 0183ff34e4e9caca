"""What a write, an edit or a patch would change, worked out before it runs. Nothing is stored."""

import difflib
from collections.abc import AsyncIterator, Collection, Sequence

from agentguard.replay.file_tools import UnrepeatableError, carry_out, edits_in
from agentguard.shell.effects import Site
from agentguard.snapshots.objects import digest_of
from agentguard.snapshots.store import Store
from agentguard.snapshots.unified import unified
from agentguard.text import printable
from agentguard.trace.events import ToolCall


async def foreseen_diff(store: Store, tree: str, call: ToolCall, site: Site) -> str:
    """Redacted. Raises ConflictError where the tool would fail, and UnrepeatableError if nobody can tell."""
    scratch = _Overlay(store)
    return await unified(scratch, tree, await carry_out(scratch, tree, call, site, left_a_snapshot=True))


def stated_diff(call: ToolCall) -> str:
    """An edit's old and new text, for when its file cannot be read. Empty for any other call."""
    if call.tool.lower() != "edit":
        return ""
    try:
        edits = list(edits_in(call.arguments))
    except UnrepeatableError:
        return ""
    path = " ".join(str(call.arguments.get("path") or call.arguments.get("file_path")).split())
    lines = [f"--- {path}", f"+++ {path}"]
    for old, new, _ in edits:
        lines += list(difflib.unified_diff(old.split("\n"), new.split("\n"), lineterm=""))[2:]
    return printable("\n".join(lines) + "\n")


class _Overlay:
    """Reads through to a store, and keeps what is written to itself."""

    def __init__(self, below: Store) -> None:
        self._below = below
        self._objects: dict[str, bytes] = {}

    async def missing(self, digests: Collection[str]) -> set[str]:
        return set(digests) - self._objects.keys()

    async def put(self, objects: Sequence[bytes]) -> None:
        self._objects |= {digest_of(data): data for data in objects}

    async def get(self, digests: Collection[str]) -> AsyncIterator[bytes]:
        for digest in self._objects.keys() & digests:
            yield self._objects[digest]
        if lacking := await self.missing(digests):
            async for data in self._below.get(lacking):
                yield data
