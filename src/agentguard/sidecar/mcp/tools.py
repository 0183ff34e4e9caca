"""The server's tools as one client has them: what each takes, and whether it is still what was pinned."""

import asyncio
import hmac
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from secrets import token_bytes
from typing import Any

import structlog

from agentguard.guard.tool_schemas import Schema
from agentguard.sidecar.mcp.messages import LIST, RESERVED, Fields, Message, mapping
from agentguard.sidecar.mcp.pins import Pins
from agentguard.sidecar.mcp.upstream import ServerError, Upstream
from agentguard.trace.chain import canonical
from agentguard.trace.events import new_id

MAX_TOOLS, MAX_PAGES = 10_000, 1000
PINNED = ("title", "description", "inputSchema", "outputSchema", "annotations")
"""What a model or a person reads, or a client acts on. Icons and `_meta` change for harmless reasons."""
_SHOWN_CHARACTERS = 3000
_KEY = token_bytes(32)  # a definition may hold a secret, so its digest is keyed

log = structlog.get_logger()


@dataclass(frozen=True)
class Tool:
    definition: Fields

    @cached_property
    def schema(self) -> Schema:
        return Schema(mapping(self.definition.get("inputSchema")))


@dataclass(frozen=True)
class Change:
    name: str
    pinned: Fields
    definition: Fields

    def __str__(self) -> str:
        """Names exactly this definition, so that an approval can move the pin to no other."""
        text = " ".join(_differences("", self.pinned, self.definition))
        if (more := len(text) - _SHOWN_CHARACTERS) > 0:
            text = f"{text[:_SHOWN_CHARACTERS]} [{more:,} more characters, which the proxy has logged]"
        version = hmac.digest(_KEY, canonical(self.definition).encode(), "sha256").hex()[:16]
        return f"{text} (version {version})"


class Tools:
    def __init__(self, pins: Pins) -> None:
        self._pins = pins
        self._listed: dict[str, Tool] = {}
        self._unpinned: list[tuple[str, Fields]] = []  # seen, and not yet held against the pins
        self._changed: dict[str, Fields] = {}
        self._listing = asyncio.Lock()

    def get(self, name: str) -> Tool | None:
        return self._listed.get(name)

    def forget(self) -> None:
        """The server says that its list has changed."""
        self._listed = {}

    def note(self, page: Fields, *, shown: bool) -> list[str]:
        """Returns the names on the page.

        A change that the client was `shown` stands until it is shown the pinned definition again, or a
        server could give the model one definition and us another.
        """
        listed = page.get("tools")
        tools = [
            (each["name"], {key: each[key] for key in PINNED if each.get(key) is not None})
            for each in (listed if isinstance(listed, list) else ())
            if isinstance(mapping(each).get("name"), str)
        ]
        if len(self._listed.keys() | dict(tools).keys()) > MAX_TOOLS:
            raise ServerError(f"The MCP server lists over {MAX_TOOLS:,} tools.")
        self._listed |= {name: Tool(definition) for name, definition in tools}
        self._unpinned += tools
        if shown:
            for name, _ in tools:
                self._changed.pop(name, None)
        return [name for name, _ in tools]

    def pin(self) -> None:
        """Raises InvalidInputError if the pins cannot be read."""
        if not self._unpinned:
            return
        pins = self._pins.add(dict(reversed(self._unpinned)))
        for name, definition in self._unpinned:
            if definition != pins[name] and self._changed.get(name) != definition:
                self._changed[name] = definition
                log.warning("a tool has changed since it was pinned", tool=name, definition=definition)
        self._unpinned = []

    def change_of(self, name: str) -> Change | None:
        self.pin()
        if (definition := self._changed.get(name)) is None:
            return None
        pinned = self._pins.add({name: definition})[name]  # another proxy may have had it approved
        return None if pinned == definition else Change(name, pinned, definition)

    def accept(self, change: Change) -> None:
        self._pins.move(change.name, change.definition)
        if self._changed.get(change.name) == change.definition:
            del self._changed[change.name]

    async def find(self, name: str, call: Message, upstream: Upstream) -> Tool | None:
        """A client need not list the tools before it calls one, so we may have to."""
        if name not in self._listed:
            async with self._listing:
                if name not in self._listed:
                    return await self._list(name, call, upstream)
        return self._listed[name]

    async def _list(self, name: str, call: Message, upstream: Upstream) -> Tool | None:
        envelope = {key: value for key, value in call.meta.items() if key.startswith(RESERVED)}
        params: Fields = {"_meta": envelope} if call.stateless_version else {}
        followed: list[object] = []
        for _ in range(MAX_PAGES):
            request = Message.of({"id": f"agentguard-{new_id()}", "method": LIST, "params": params})
            answer = await upstream.ask(request)
            if "result" not in answer.fields:
                why = str(mapping(answer.fields["error"]).get("message"))[:500]
                raise ServerError(f"The MCP server does not list its tools ({why}).")
            self.note(answer.result, shown=False)
            # An empty cursor is one too. An older server may mean the end by it, and then gives it again.
            cursor = answer.result.get("nextCursor")
            if name in self._listed or cursor is None or cursor in followed:
                return self._listed.get(name)
            followed.append(cursor)
            params = params | {"cursor": cursor}
        raise ServerError(f"The MCP server's list of tools has over {MAX_PAGES:,} pages.")


def _differences(place: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted(old.keys() | new.keys()):
            inner = f"{place}.{json.dumps(key)[1:-1]}".lstrip(".")
            if key not in new:
                yield f"{inner} is gone."
            elif key not in old:
                yield f"{inner} is new: {json.dumps(new[key])}."
            else:
                yield from _differences(inner, old[key], new[key])
    elif old != new:
        yield f"{place} is now {json.dumps(new)}, and was {json.dumps(old)[:300]}."
