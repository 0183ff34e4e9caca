"""A server at a URL, over Streamable HTTP."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import aiohttp
import structlog

from agentguard.errors import InvalidInputError
from agentguard.sidecar.mcp import headers, messages
from agentguard.sidecar.mcp.messages import CANCELLED, MAX_MESSAGE_BYTES, Message, RequestId, as_id, mapping
from agentguard.sidecar.mcp.tools import Tools
from agentguard.sidecar.mcp.upstream import OVERSIZE, ServerError, Upstream

_CONNECT_SECONDS, _NOTIFY_SECONDS, _GOODBYE_SECONDS, _RECONNECT_SECONDS = 10, 10, 1, 1
_SOONEST_RECONNECT_SECONDS = 0.1
_MOST_UNSENT = 4096
_AWAY = (502, 503, 504)  # from a load balancer, while the server restarts
_FAILURES = (aiohttp.ClientError, TimeoutError, InvalidInputError, ValueError)

log = structlog.get_logger()


@dataclass
class _Place:
    """How far a stream of events has come."""

    last_id: str = ""
    pause: float = _RECONNECT_SECONDS
    """Before it is taken up again. The server may set it."""


class Remote:
    def __init__(
        self, url: str, own_headers: Callable[[], Mapping[str, str]], upstream: Upstream, tools: Tools
    ) -> None:
        self._url, self._own_headers, self._upstream, self._tools = url, own_headers, upstream, tools
        self._unsent: asyncio.Queue[Message] = asyncio.Queue()
        self._streams: dict[RequestId | None, asyncio.Task[None]] = {}  # under None, the server's own
        self._session: dict[str, str] = {}  # the headers that a handshake has settled
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(connect=_CONNECT_SECONDS),
            trust_env=not headers.is_loopback(url),  # a company's proxy, which cannot reach this machine
        )

    def send(self, message: Message) -> None:
        if self._unsent.qsize() > _MOST_UNSENT:
            self._upstream.lose("has stopped taking messages")
        self._unsent.put_nowait(message)

    async def serve(self) -> NoReturn:
        while True:
            message = await self._unsent.get()
            if message.is_request:
                self._follow(message.id, self._ask(message))
                continue
            if message.method == CANCELLED:
                gone = as_id(message.params.get("requestId"))
                if gone is not None and gone in self._streams:
                    self._streams[gone].cancel()
                if not self._session:  # with no handshake, to hang up is to cancel
                    continue
            await self._tell(message)
            if message.method == "notifications/initialized" and None not in self._streams:
                self._follow(None, self._listen())

    async def close(self) -> None:
        for stream in (streams := list(self._streams.values())):
            stream.cancel()
        await asyncio.gather(*streams, return_exceptions=True)
        if headers.SESSION in self._session:
            with suppress(*_FAILURES):
                async with asyncio.timeout(_GOODBYE_SECONDS), self._request("DELETE", {}):
                    pass
        await self._http.close()

    def _follow(self, key: RequestId | None, work: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            if self._streams.get(key) is task:
                del self._streams[key]
            if not task.cancelled() and (error := task.exception()):
                known = isinstance(error, ServerError)
                self._upstream.lose(str(error) if known else f"is out of reach ({type(error).__name__})")

        self._streams[key] = asyncio.create_task(work)
        self._streams[key].add_done_callback(ended)

    async def _tell(self, message: Message) -> None:
        """One at a time, so that `initialized` arrives before the requests that follow it."""
        try:
            async with asyncio.timeout(_NOTIFY_SECONDS), self._post(message):
                pass
        except _FAILURES as error:
            log.warning("a message did not reach the server", method=message.method, error=_why(error))

    async def _ask(self, request: Message) -> None:
        place, problem = _Place(), "ended its response with no answer"
        try:
            async with self._post(request) as response:
                self._require_session(response)
                if response.status != 200:
                    await self._refused(request, response)
                    return
                async for data in _bodies(response, place):
                    if request.method == "initialize":
                        self._settle(response, data)
                    await self._upstream.receive(data, request.id)
            while place.last_id and self._upstream.awaits(request.id):  # the server may end a stream early
                await asyncio.sleep(place.pause)
                if not await self._get(place, request.id):
                    break
        except _FAILURES as error:
            problem = f"could not be asked, or broke off ({_why(error)})"
        if self._streams.get(request.id) is asyncio.current_task():  # a client may use an id again
            self._upstream.fail(request.id, problem)

    async def _listen(self) -> None:
        place = _Place()
        while True:
            with suppress(*_FAILURES):
                if not await self._get(place, None):
                    return
            await asyncio.sleep(place.pause)

    async def _get(self, place: _Place, about: RequestId | None) -> bool:
        """False if the server offers no such stream."""
        async with self._request(
            "GET", {"Last-Event-ID": place.last_id} if place.last_id else {}
        ) as response:
            if response.status != 200 or response.content_type != headers.EVENTS:
                return response.status in _AWAY
            async for data in _bodies(response, place):
                await self._upstream.receive(data, about)
                if about is not None and not self._upstream.awaits(about):
                    break
        return True

    async def _refused(self, request: Message, response: aiohttp.ClientResponse) -> None:
        """A client chooses its protocol generation by the error's code, so that must reach it."""
        with suppress(InvalidInputError):
            answer = messages.from_server(await _whole(response))
            if "code" in mapping(answer.fields.get("error")):
                await self._upstream.receive(answer.changed(id=request.id).data, request.id)
                return
        advice = ". Give the proxy its credentials with --header" if response.status in (401, 403) else ""
        self._upstream.fail(request.id, f"answered with HTTP status {response.status}{advice}")

    def _require_session(self, response: aiohttp.ClientResponse) -> None:
        if response.status == 404 and headers.SESSION in response.request_info.headers:
            raise ServerError("has ended the session. Connect again")

    def _settle(self, response: aiohttp.ClientResponse, data: bytes) -> None:
        if session := response.headers.get(headers.SESSION):
            self._session[headers.SESSION] = session
        with suppress(InvalidInputError):
            if version := messages.from_server(data).result.get("protocolVersion"):
                self._session[headers.VERSION] = str(version)

    def _post(self, message: Message) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        tool = self._tools.get(str(message.params.get("name"))) if message.method == messages.CALL else None
        routing = headers.routing(message, tool.definition.get("inputSchema") if tool else None)
        return self._request("POST", {"Content-Type": "application/json", **routing}, message.data)

    def _request(
        self, method: str, more: dict[str, str], body: bytes | None = None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        sent = {
            "Accept": f"application/json, {headers.EVENTS}",
            **self._own_headers(),
            **self._session,
            **more,
        }
        # A redirect would take the credentials elsewhere.
        return self._http.request(method, self._url, data=body, headers=sent, allow_redirects=False)


def _why(error: Exception) -> str:
    """For the agent, so without the URL, which may hold a key."""
    if isinstance(error, aiohttp.ClientConnectorError | InvalidInputError):
        return str(error)
    return type(error).__name__


async def _whole(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_MESSAGE_BYTES:
            raise ServerError(OVERSIZE)
    return bytes(body)


async def _bodies(response: aiohttp.ClientResponse, place: _Place) -> AsyncIterator[bytes]:
    if response.content_type != headers.EVENTS:
        yield await _whole(response)
        return
    try:
        async for data in _events(response, place):
            yield data
    except (
        aiohttp.ClientPayloadError
    ):  # the connection broke, which ends no stream that can be taken up again
        if not place.last_id:
            raise


async def _events(response: aiohttp.ClientResponse, place: _Place) -> AsyncIterator[bytes]:
    data, event_id = bytearray(), place.last_id
    async for line in _lines(response):
        name, _, value = line.partition(b":")
        if name == b"data":
            data += value + b"\n"
            if len(data) > MAX_MESSAGE_BYTES:
                raise ServerError(OVERSIZE)
        elif name == b"id":
            event_id = value.strip().decode(errors="replace")
        elif name == b"retry" and value.strip().isdigit():
            place.pause = max(float(value) / 1000, _SOONEST_RECONNECT_SECONDS)
        elif not line:
            place.last_id = event_id  # only now, or half an event would not be sent again
            yield bytes(data)  # even if empty, so that it counts towards a flood
            data.clear()


async def _lines(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    start = bytearray()
    async for chunk in response.content.iter_any():
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield bytes(start + end).removesuffix(b"\r")
            start.clear()
        start += rest
        if len(start) > MAX_MESSAGE_BYTES:
            raise ServerError(OVERSIZE)
