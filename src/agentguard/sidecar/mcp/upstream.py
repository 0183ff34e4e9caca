"""Requests to the server, over either transport, and what becomes of them if it dies, hangs or floods."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NoReturn, Protocol

import structlog

from agentguard.errors import AgentGuardError, InvalidInputError
from agentguard.guard.sealing import UNKEYED
from agentguard.sidecar.mcp import messages
from agentguard.sidecar.mcp.messages import MAX_MESSAGE_BYTES, PROGRESS, Message, RequestId, as_id

FLOOD_SECONDS, FLOOD_MESSAGES, FLOOD_BYTES = 10, 20_000, 256 * 2**20
OVERSIZE = f"sent a message of over {MAX_MESSAGE_BYTES >> 20} MiB"
_ENDLESS = "subscriptions/listen"
_LOGGED_STRAYS, _MOST_GIVEN_UP = 10, 1024

log = structlog.get_logger()
Send = Callable[[Message], Awaitable[None]]


class ServerError(AgentGuardError):
    """The server gave no answer."""


class Transport(Protocol):
    def send(self, message: Message) -> None:
        """Never waits: a server that does not read must not keep us from hearing the client."""

    async def serve(self) -> NoReturn:
        """Raises ServerError when something has gone wrong for good."""

    async def close(self) -> None:
        """Leaves nothing behind."""


@dataclass
class _Asked:
    answer: asyncio.Future[Message]
    token: RequestId | None
    heard: float


class Upstream:
    def __init__(
        self, name: str, connect: Callable[["Upstream"], Transport], relay: Send, *, timeout: float
    ) -> None:
        """`relay` takes whatever the server sends that answers no request."""
        self.problem = ""
        """Why the server is gone. Empty while it is not."""
        self._name, self._relay, self._timeout = name, relay, timeout
        self._asked: dict[RequestId, _Asked] = {}
        self._given_up: deque[RequestId] = deque(maxlen=_MOST_GIVEN_UP)
        self._questions: set[RequestId] = set()  # the server's, which the client has yet to answer
        self._since, self._messages, self._bytes, self._strays = 0.0, 0, 0, 0
        self._over = asyncio.Event()
        self._transport = connect(self)
        self._running = asyncio.create_task(self._run())

    def awaits(self, request_id: RequestId) -> bool:
        return request_id in self._asked

    def may_yet_answer(self, request_id: RequestId) -> bool:
        """If so, that answer would pass for the one to a new request with this id."""
        return not self.problem and request_id in self._given_up

    def tell(self, message: Message) -> None:
        """A notification, or the answer to a request of the server's."""
        if not message.method and message.id in self._questions:
            self._questions.remove(message.id)
            for asked in self._asked.values():
                asked.heard = time.monotonic()
        if not self.problem:
            self._transport.send(message)

    def require(self) -> None:
        if self.problem:
            raise ServerError(self.problem)

    async def ask(self, request: Message) -> Message:
        self.require()
        answer = asyncio.get_running_loop().create_future()
        asked = self._asked[request.id] = _Asked(
            answer, as_id(request.meta.get("progressToken")), time.monotonic()
        )
        alarm = None

        def look() -> None:
            nonlocal alarm
            left = self._timeout if self._questions else asked.heard + self._timeout - time.monotonic()
            if left > 0:
                alarm = answer.get_loop().call_later(left, look)
            else:
                self.fail(request.id, f"has not answered for {self._timeout:g} seconds (see --timeout)")
                self._given_up.append(request.id)
                if request.method != "initialize":  # which may not be cancelled
                    self.tell(messages.cancellation(request.id, "No answer came in time."))

        try:
            self._transport.send(request)
            if request.method != _ENDLESS:
                look()
            return await asked.answer
        except asyncio.CancelledError:
            self._given_up.append(request.id)
            raise
        finally:
            del self._asked[request.id]
            if alarm:
                alarm.cancel()

    async def receive(self, data: bytes, about: RequestId | None = None) -> None:
        """For the transport."""
        try:
            message = messages.from_server(data, about)
        except InvalidInputError:
            message = None
        asked = self._asked.get(message.id) if message and not message.method else None
        if message and asked and not asked.answer.done():
            asked.answer.set_result(message)
            await asyncio.sleep(0)  # or the next message could overtake it
            return
        self._meter(len(data))
        if message and (message.method or message.id is None):
            self._note(message)
            await self._relay(message)
        elif data.strip() and self._strays < _LOGGED_STRAYS:
            self._strays += 1
            text = UNKEYED.redact_text(data[:4096].decode(errors="replace"))  # a cut could halve a secret
            log.warning("dropped what the server sent", text=text[:200].strip())

    def fail(self, request_id: RequestId, problem: str) -> None:
        if (asked := self._asked.get(request_id)) and not asked.answer.done():
            asked.answer.set_exception(ServerError(self._worded(problem)))

    def lose(self, problem: str) -> None:
        """The server is gone, or cannot be used any more."""
        if not self._over.is_set():
            self._over.set()
            self.problem = self._worded(problem)
            log.error("the server is lost", problem=self.problem)
            for request_id in self._asked:
                self.fail(request_id, problem)

    async def close(self) -> None:
        self._over.set()
        await asyncio.shield(self._running)

    async def _run(self) -> None:
        serving = asyncio.create_task(self._serve())
        await self._over.wait()
        serving.cancel()
        await asyncio.wait([serving])
        await self._transport.close()

    async def _serve(self) -> None:
        try:
            await self._transport.serve()
        except ServerError as error:
            self.lose(error.problem)
        except Exception as error:
            log.exception("crashed on the server's messages")
            self.lose(f"is out of reach, since the proxy failed ({type(error).__name__})")

    def _worded(self, problem: str) -> str:
        return f"The MCP server {self._name!r} {problem}."

    def _note(self, message: Message) -> None:
        if message.is_request:
            self._questions.add(message.id)
        elif message.method == messages.CANCELLED:
            self._questions.discard(as_id(message.params.get("requestId")))
        elif message.method == PROGRESS:
            for asked in self._asked.values():
                if asked.token == message.params.get("progressToken"):
                    asked.heard = time.monotonic()

    def _meter(self, size: int) -> None:
        if (now := time.monotonic()) - self._since > FLOOD_SECONDS:
            self._since, self._messages, self._bytes = now, 0, 0
        self._messages, self._bytes = self._messages + 1, self._bytes + size
        if max(self._messages, len(self._questions)) > FLOOD_MESSAGES or self._bytes > FLOOD_BYTES:
            raise ServerError(
                f"was cut off for flooding: over {FLOOD_MESSAGES:,} messages or {FLOOD_BYTES >> 20} MiB "
                f"in {FLOOD_SECONDS} seconds"
            )
