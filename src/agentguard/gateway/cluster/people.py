"""The people's service over HTTPS, for `kubectl agentguard`."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext, suppress
from traceback import format_tb
from typing import NamedTuple

import structlog
from aiohttp import web
from google.protobuf.json_format import MessageToDict, ParseDict, ParseError
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from lightkube import AsyncClient
from pydantic import ValidationError
from pydantic_core import from_json

from agentguard import __version__
from agentguard.diagnosis.cases.files import MAX_IMPORT_BYTES
from agentguard.errors import AgentGuardError, InvalidInputError, NotPermittedError, UnavailableError
from agentguard.evaluation.cluster.folders import MAX_FILE_BYTES, namespace_room
from agentguard.gateway.callers import Verb
from agentguard.gateway.cluster.evaluations import EvaluationService
from agentguard.gateway.cluster.rights import PUSH, ClusterPerson, Right, teaching_accounts
from agentguard.gateway.cluster.tickets import Tickets
from agentguard.gateway.core import Core
from agentguard.gateway.people_service import PeopleService
from agentguard.kube.people_calls import (
    EVALUATION_METHODS,
    IMPORT_PATH,
    METHODS,
    OFFERED,
    PATH,
    PUSH_PATH,
    TEACH_PATH,
    Call,
    Caller,
    Failure,
    Offer,
    Reply,
)
from agentguard.trace.validation import invalid
from agentguard.v1 import people_pb2 as pb


class _Door(NamedTuple):
    largest: int
    """In bytes."""
    right: Verb | Right | None = None
    """Checked before the rest of a large call is read."""


_DOORS = {
    PATH: _Door(64 * 2**10),
    IMPORT_PATH: _Door(2 * MAX_IMPORT_BYTES, "confirm"),  # JSON in JSON is escaped
    TEACH_PATH: _Door(16 * 2**20, "teach"),
    PUSH_PATH: _Door(3 * MAX_FILE_BYTES // 2, PUSH),  # and bytes are in base64
}
_CALL_SECONDS = 60
_EVENT_BYTES_A_CALL = 4 * 2**20  # the caller asks for the rest, and so is checked again
_CALLS_A_PERSON, _WAITS_A_PERSON = 8, 32
# Neither made-up tickets nor readers may take the API server, or the database's connections, from agents.
_CHECKS_AT_ONCE, _READS_AT_ONCE = 4, 3
_SAME_RELEASE = f"Use the plugin of the gateway's own release, {__version__}."
log = structlog.get_logger()


class PeopleRoutes:
    def __init__(self, core: Core, api: AsyncClient, tickets: Tickets) -> None:
        self._evaluations = EvaluationService(core.ledger.database, namespace_room())
        self._service, self._runs = PeopleService(core, nullcontext), core.ledger.runs
        self._api, self._tickets, self._teaching_accounts = api, tickets, teaching_accounts()
        self._checks, self._reads = asyncio.Semaphore(_CHECKS_AT_ONCE), asyncio.Semaphore(_READS_AT_ONCE)
        self._calls = Counter[tuple[str, bool]]()
        self._importing = asyncio.Lock()  # one large body in memory at a time

    def routes(self) -> list[web.RouteDef]:
        return [web.post(path, self._answer) for path in _DOORS]

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "application/jsonl"})
        with suppress(ConnectionError, TimeoutError):  # the caller has left, or does not read
            async with asyncio.timeout(_CALL_SECONDS + 1):
                last = await self._serve(request, response)
                await request.release()  # a proxy that is still sending may lose an early refusal
                await _send(request, response, last)
        return response

    async def _serve(self, request: web.Request, response: web.StreamResponse) -> Reply:
        """Sends each message, and returns the last reply."""
        try:
            async with asyncio.timeout(_CALL_SECONDS):
                await self._admit(request, response)
        except AgentGuardError as error:
            return Reply(failure=Failure.of(error))
        except TimeoutError:
            return Reply(failure=Failure.of(UnavailableError(f"The call took over {_CALL_SECONDS} seconds")))
        except ConnectionError:
            raise
        except Exception as error:
            # The message is left out of both: it may quote an agent's text, unredacted.
            log.error("a call failed", error=type(error).__name__, stack=format_tb(error.__traceback__))
            problem = f"The gateway failed to answer ({type(error).__name__}), and has logged why"
            return Reply(failure=Failure.of(UnavailableError(problem)))
        return Reply()

    async def _admit(self, request: web.Request, response: web.StreamResponse) -> None:
        """Until a caller is known to have the right, they get neither the imports' turn nor its memory."""
        opening = await _next_bytes(request, _DOORS[PATH].largest)
        caller, right = _caller_in(opening), _DOORS[request.path].right
        async with self._checks:
            user = await self._tickets.holder(caller.ticket)
        person = ClusterPerson(self._api, self._runs, user, caller.namespace or "", self._teaching_accounts)
        follows_news = not right and OFFERED.get(caller.method, Offer()).waits_for == "news"
        with self._counted(person.name, waits=follows_news):
            if right:
                with _refusal_logged(person, caller.method[:64]):
                    await (person.require(right) if isinstance(right, Right) else person.scope(right))
            async with self._importing if right else nullcontext():
                await self._carry_out(await _call_in(request, opening), person, request, response)

    async def _carry_out(
        self, call: Call, person: ClusterPerson, request: web.Request, response: web.StreamResponse
    ) -> None:
        offer, sent = _offer_of(call, request.path), 0
        messages = self._messages(call, person)
        while call.method != "ReadEvents" or sent < _EVENT_BYTES_A_CALL:
            async with nullcontext() if offer.waits_for else self._reads:
                message = await anext(messages, None)
            if message is None:
                return
            sent += await _send(request, response, Reply(message=MessageToDict(message)))

    async def _messages(self, call: Call, person: ClusterPerson) -> AsyncIterator[Message]:
        service = self._evaluations if call.method in EVALUATION_METHODS else self._service
        request, method = _request_in(call), getattr(service, call.method)
        with _refusal_logged(person, call.method):
            if METHODS[call.method].server_streaming:
                async for message in method(request, person):
                    yield message
            else:
                yield await method(request, person)

    @contextmanager
    def _counted(self, user: str, *, waits: bool) -> Iterator[None]:
        most = _WAITS_A_PERSON if waits else _CALLS_A_PERSON
        if self._calls[user, waits] >= most:
            raise UnavailableError(f"{user} has {most} calls under way", fix="Let one end first.")
        self._calls[user, waits] += 1
        try:
            yield
        finally:
            self._calls -= Counter([(user, waits)])


@contextmanager
def _refusal_logged(person: ClusterPerson, method: str) -> Iterator[None]:
    try:
        yield
    except NotPermittedError:
        log.info("refused a person", user=person.name, method=method, namespace=person.namespace or None)
        raise


async def _next_bytes(request: web.Request, most: int) -> bytes:
    try:
        return await request.content.readexactly(most)
    except asyncio.IncompleteReadError as ended:
        return ended.partial


def _caller_in(opening: bytes) -> Caller:
    try:
        return Caller.model_validate(from_json(opening, allow_partial=True))
    except ValidationError as error:
        raise invalid(error, place="call") from None
    except ValueError as error:
        raise InvalidInputError(f"is not JSON ({error})", place="call") from None


async def _call_in(request: web.Request, opening: bytes) -> Call:
    largest = _DOORS[request.path].largest
    body = opening + await _next_bytes(request, largest + 1 - len(opening))
    if len(body) > largest:
        raise InvalidInputError(f"is over {largest >> 10} KiB", place="call")
    try:
        return Call.model_validate_json(body)
    except ValidationError as error:
        raise invalid(error, place="call") from None


def _offer_of(call: Call, path: str) -> Offer:
    """A small call may come by the plain path. A large path's turn is for its own calls alone."""
    offer = OFFERED.get(call.method)
    if offer is None or path not in (PATH, offer.path):
        where = f" at {path}" if offer else ""
        raise InvalidInputError(f"This gateway does not offer {call.method}{where}", fix=_SAME_RELEASE)
    return offer


def _request_in(call: Call) -> Message:
    try:
        request = ParseDict(call.request, GetMessageClass(METHODS[call.method].input_type)())
    except ParseError as error:
        problem = str(error).partition("\n")[0][:200]
        raise InvalidInputError(problem, place="request", fix=_SAME_RELEASE) from None
    if isinstance(request, pb.ReadEventsRequest):
        request.follow = False  # a stream that stayed open would outlive its caller's rights
    return request


async def _send(request: web.Request, response: web.StreamResponse, reply: Reply) -> int:
    line = f"{reply.model_dump_json(exclude_none=True)}\n".encode()
    await response.prepare(request)
    await response.write(line)
    return len(line)
