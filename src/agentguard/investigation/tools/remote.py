"""The tools of one MCP server, over Streamable HTTP.

Each listing and each call has a connection of its own. A lasting one would have to outlive a wait for an
approval, and its failure would cancel the task that holds it.
"""

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from pydantic import JsonValue
from pydantic_core import from_json

from agentguard import __version__
from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import AgentGuardError, InvalidInputError, UnavailableError
from agentguard.guard.sealing import UNKEYED
from agentguard.investigation.calls import Effect, Finding, Observation, Step
from agentguard.investigation.tools.settings import Header, Server, ToolTerms
from agentguard.investigation.tools.tool import OutcomeUnknownError, Tool, ToolFailedError
from agentguard.trace.chain import canonical

KEY_IN_META = "agentguard.dev/idempotency-key"
KEY_HEADER = "Idempotency-Key"
MAX_ANSWER_BYTES = 4 * 2**20
MAX_SCHEMA_BYTES = 64 * 2**10
MOST_TOOLS = 500
LISTING_SECONDS = 5
_NAME = re.compile(r"[A-Za-z0-9_.\-/]{1,128}")
_REFUSED_UNTRIED = (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)
# Not 408, 409 or 499, which a proxy or a server may give for a call that is being carried out.
_STATUSES_OF_REFUSAL = (400, 401, 403, 404, 405, 406, 413, 415, 422, 429)


class Remote:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._named = f"The MCP server {server.name}"

    async def listing(self) -> tuple[list[Tool], list[str]]:
        """Its tools, and what is wrong. It raises for no fault of the server's."""
        exchange = _Exchange(min(LISTING_SECONDS, self._server.timeout_seconds))
        try:
            async with self._connected(exchange) as client:
                listed = await _pages(client)
            usable = {each.name: each for each in listed[:MOST_TOOLS] if _usable(each)}
            tools = [self._tool(each, exchange) for each in usable.values()]
        except Exception as error:
            return [], [f"{self._named} {exchange.trouble(error)}, so its tools are missing."]
        return tools, [f"{self._named} {each}." for each in self._mismatches(listed, usable)]

    async def call(self, tool: Tool, arguments: Mapping[str, JsonValue], key: str) -> Observation:
        exchange, result = _Exchange(self._server.timeout_seconds, key), None
        name = tool.name.partition(".")[2]
        meta = cast(types.RequestParamsMeta, {KEY_IN_META: key}) if key else None
        try:
            async with self._connected(exchange) as client:
                result = await client.call_tool(name, dict(arguments), meta=meta)
        except Exception as error:
            if result is None:  # a failure to hang up takes nothing from an answer
                raise self._failure(tool, exchange, error) from None
        return _observation(tool, result, exchange)

    def _failure(self, tool: Tool, exchange: "_Exchange", error: Exception) -> AgentGuardError:
        problem = f"{self._named} {exchange.trouble(error)}"
        cause = _innermost(error)
        refused = exchange.status in _STATUSES_OF_REFUSAL or (
            isinstance(cause, MCPError) and cause.code in _REFUSED_UNTRIED
        )
        if tool.effect != "read" and exchange.sent and not refused:
            return OutcomeUnknownError(
                f"{problem}, so {tool.name} may or may not have been carried out",
                fix="Look there before you try again.",
            )
        return (ToolFailedError if refused else UnavailableError)(problem)

    @asynccontextmanager
    async def _connected(self, exchange: "_Exchange") -> AsyncIterator[Client]:
        headers = {name: exchange.secret(name, each) for name, each in self._server.headers.items()}
        http = httpx2.AsyncClient(
            headers=headers | {"Accept-Encoding": "identity"},  # so that the limit is on what is held
            timeout=None,
            event_hooks={"request": [exchange.sending], "response": [exchange.receiving]},
        )
        transport = streamable_http_client(self._server.url, http_client=http, max_sse_event_size=None)
        us = types.Implementation(name="agentguard", version=__version__)
        async with (
            asyncio.timeout(exchange.seconds),
            http,
            Client(transport, client_info=us, validate_tool_results=False, cache=None) as client,
        ):
            yield client

    def _tool(self, listed: types.Tool, exchange: "_Exchange") -> Tool:
        terms, server = self._server.tools.get(listed.name, ToolTerms()), self._server.name
        undo = terms.compensation
        return Tool(
            name=f"{server}.{listed.name}",
            description=redacted(exchange.hidden(listed.description or ""), 1000),
            input_schema=listed.input_schema,
            effect=_stricter(terms.effect, listed.annotations),
            compensation=Step(tool=f"{server}.{undo.tool}", arguments=undo.arguments) if undo else None,
            server=server,
        )

    def _mismatches(self, listed: list[types.Tool], usable: Mapping[str, types.Tool]) -> Iterator[str]:
        if len(listed) > MOST_TOOLS:
            yield f"has over {MOST_TOOLS} tools, and the rest are left out"
        if unusable := sum(not _usable(each) for each in listed):
            yield f"has tools with an unfit name or a schema over 64 KiB, which are left out: {unusable}"
        terms = self._server.tools
        named = {*terms, *(each.compensation.tool for each in terms.values() if each.compensation)}
        if missing := sorted(named - usable.keys()):
            yield f"has no tool {', '.join(missing)}, which the settings name"


@dataclass
class _Exchange:
    """What passed over HTTP. The library's errors do not say whether a call had left, or with what status."""

    seconds: float
    key: str = ""
    sent: httpx2.Request | None = None
    """The call itself."""
    status: int = 0
    """The call's, once that is sent: a refused notice of our giving up says nothing of it."""
    received: int = 0
    secrets: list[str] = field(default_factory=list, repr=False)

    def secret(self, name: str, header: Header) -> str:
        source = header.file or header.env
        try:
            value = Path(header.file).read_text("utf-8-sig") if header.file else os.environ.get(source, "")
        except (OSError, UnicodeDecodeError):
            raise InvalidInputError(f"needs the header {name}, and {source} cannot be read as text") from None
        if not (value := value.strip()) or not (value.isascii() and value.isprintable()):
            raise InvalidInputError(f"needs the header {name}, and {source} does not hold one line of ASCII")
        self.secrets.append(value)
        return header.prefix + value

    def hidden(self, value: Any) -> Any:
        """A server may echo a header, and no pattern knows every token."""
        if isinstance(value, dict):
            return {self.hidden(name): self.hidden(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.hidden(item) for item in value]
        for secret in self.secrets if isinstance(value, str) else ():
            value = value.replace(secret, "[REDACTED:header]") if len(secret) >= 8 else value
        return value

    async def sending(self, request: httpx2.Request) -> None:
        if request.method == "POST" and json.loads(await request.aread()).get("method") == "tools/call":
            self.sent, self.status = request, 0
            if self.key:
                request.headers[KEY_HEADER] = self.key

    async def receiving(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" and self.sent in (None, response.request):
            self.status = response.status_code
        if response.headers.get("content-encoding", "identity") != "identity":
            raise InvalidInputError("compressed its answer, though it was asked not to")
        response.stream = _Counted(cast(httpx2.AsyncByteStream, response.stream), self)

    def trouble(self, error: Exception) -> str:
        cause = _innermost(error)
        if self.received > MAX_ANSWER_BYTES:
            return f"answered with over {MAX_ANSWER_BYTES >> 20} MiB"
        if isinstance(cause, AgentGuardError):
            return cause.problem
        if isinstance(cause, TimeoutError):
            return f"did not answer within {self.seconds:g} s"
        if self.status in (401, 403):
            return f"refused our credentials (HTTP {self.status})"
        said = redacted(self.hidden(str(cause)), 200) or type(cause).__name__
        if isinstance(cause, httpx2.ConnectError):
            return f"cannot be reached ({said})"
        return f"failed with HTTP {self.status} ({said})" if self.status >= 300 else f"failed ({said})"


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, exchange: _Exchange) -> None:
        self._stream, self._exchange = stream, exchange

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._exchange.received += len(chunk)
            if self._exchange.received > MAX_ANSWER_BYTES:
                raise httpx2.ReadError("too long")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def _pages(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor, seen = None, set[str | None]()
    while cursor not in seen and len(tools) <= MOST_TOOLS:
        seen.add(cursor)
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        cursor = page.next_cursor or None
    return tools


def _usable(tool: types.Tool) -> bool:
    return bool(_NAME.fullmatch(tool.name)) and len(canonical(tool.input_schema)) <= MAX_SCHEMA_BYTES


def _stricter(declared: Effect, hints: types.ToolAnnotations | None) -> Effect:
    if hints and hints.destructive_hint and not hints.read_only_hint:
        return "destructive"
    return "write" if declared == "read" and hints and hints.read_only_hint is False else declared


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _observation(tool: Tool, result: types.CallToolResult, exchange: _Exchange) -> Observation:
    texts = [exchange.hidden(text) for each in result.content if (text := _text_of(each)).strip()]
    if result.is_error:
        raise ToolFailedError(f"{tool.name} failed: {redacted(' '.join(texts), 400) or 'it gave no reason'}")
    data = exchange.hidden(result.structured_content)
    if data is None and len(texts) == 1:
        with suppress(ValueError):
            data = exchange.hidden(from_json(texts[0], allow_inf_nan=False))  # it bounds the depth
    values = data if isinstance(data, dict) else {"text": "\n".join(texts)}
    shown = texts or ([json.dumps(data, ensure_ascii=False)] if data is not None else [])
    findings = [_finding(tool, UNKEYED.redact_text(each)) for each in shown] or [
        Finding(topic="result", says=f"{tool.name} succeeded, and gave no text.", reference=tool.name)
    ]
    if others := sum(not _text_of(each) and each.type != "text" for each in result.content):
        says = f"Parts of the answer of {tool.name} are not text, and were left out: {others}."
        findings.append(Finding(topic="limit", says=says, reference=tool.name))
    return Observation(findings=tuple(findings), values=values)


def _finding(tool: Tool, text: str) -> Finding:
    return Finding(topic="result", says=f"{tool.name} answered: {text}", reference=tool.name, excerpt=text)


def _text_of(part: types.ContentBlock) -> str:
    match part:
        case types.TextContent():
            return part.text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{part.name}: {part.uri}"
    return ""
