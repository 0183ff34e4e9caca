"""The people's service over HTTPS, for `kubectl agentguard`."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext, suppress
from traceback import format_tb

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
from agentguard.gateway.cluster.evaluations import EvaluationService
from agentguard.gateway.cluster.rights import PUSH, ClusterPerson
from agentguard.gateway.cluster.tickets import Tickets
from agentguard.gateway.core import Core
from agentguard.gateway.people_service import PeopleService
from agentguard.kube.people_calls import (
    EVALUATION_METHODS,
    IMPORT_PATH,
    METHODS,
    PATH,
    PUSH_PATH,
    WAIT,
    Call,
    Caller,
    Failure,
    Reply,
)
from agentguard.trace.validation import invalid
from agentguard.v1 import people_pb2 as pb

# Each of these keeps to its caller's scope. Verdicts and resources go through the API server instead.
_OFFERED = {"ListRuns", "GetRun", "ReadEvents", "ContinueRun", "ListHolds", "GetHold", "WriteException"}
_OFFERED |= {"ListSettledHolds", "GetDecision"}
_OFFERED |= {"ListCases", "GetCase", "ConfirmCase", "RetireCases", "SearchCases", "ImportCases"}
_OFFERED |= {"FindEvents", "ReadObjects", "FindFrozen"}
_OFFERED |= {"ListPlans", "GetPlan", "GetFrontier", "ProposePlan", "CancelPlan", "UndoPlan"}
_OFFERED |= {"GetDiagnosis", "StartReplay", "PollReplay", "WaitForChanges"}
_OFFERED |= {"OpenCasework", "AppendToCasework", "ListCasework", "ReadCasework", "AskAboutStep"}
_OFFERED |= {"GetPolicies", "CountHits", "ListHits"}
_OFFERED |= set(EVALUATION_METHODS)
_ONLY_WAIT = {"SearchCases", "WaitForChanges"}

_LARGEST_CALL_BYTES = {
    PATH: 64 * 2**10,
    IMPORT_PATH: 2 * MAX_IMPORT_BYTES,  # JSON in JSON is escaped
    PUSH_PATH: 3 * MAX_FILE_BYTES // 2,  # and bytes are in base64
}
_CALL_SECONDS = 60
_EVENT_BYTES_A_CALL = 4 * 2**20  # the caller asks for the rest, and so is checked again
_CALLS_A_PERSON, _WAITS_A_PERSON = 8, 32
# Neither made-up tickets nor readers may take the API server, or the database's connections, from agents.
_CHECKS_AT_ONCE, _READS_AT_ONCE = 4, 3
log = structlog.get_logger()


class PeopleRoutes:
    def __init__(self, core: Core, api: AsyncClient, tickets: Tickets) -> None:
        self._evaluations = EvaluationService(core.ledger.database, namespace_room())
        self._service, self._runs = PeopleService(core, nullcontext), core.ledger.runs
        self._api, self._tickets = api, tickets
        self._checks, self._reads = asyncio.Semaphore(_CHECKS_AT_ONCE), asyncio.Semaphore(_READS_AT_ONCE)
        self._calls = Counter[tuple[str, bool]]()
        self._importing = asyncio.Lock()  # one large body in memory at a time

    def routes(self) -> list[web.RouteDef]:
        return [web.post(path, self._answer) for path in _LARGEST_CALL_BYTES]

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
        opening = await _next_bytes(request, _LARGEST_CALL_BYTES[PATH])
        caller, importing = _caller_in(opening), request.path != PATH
        async with self._checks:
            user = await self._tickets.holder(caller.ticket)
        person = ClusterPerson(self._api, self._runs, user, caller.namespace or "")
        with self._counted(person.name, waits=caller.method == WAIT and not importing):
            if request.path == IMPORT_PATH:
                with _refusal_logged(person, "ImportCases"):
                    await person.scope("confirm")
            elif request.path == PUSH_PATH:
                with _refusal_logged(person, "PushSet"):
                    await person.require(PUSH)
            async with self._importing if importing else nullcontext():
                await self._carry_out(await _call_in(request, opening), person, request, response)

    async def _carry_out(
        self, call: Call, person: ClusterPerson, request: web.Request, response: web.StreamResponse
    ) -> None:
        messages, sent = self._messages(call, person), 0
        while call.method != "ReadEvents" or sent < _EVENT_BYTES_A_CALL:
            async with nullcontext() if call.method in _ONLY_WAIT else self._reads:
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
    largest = _LARGEST_CALL_BYTES[request.path]
    body = opening + await _next_bytes(request, largest + 1 - len(opening))
    if len(body) > largest:
        raise InvalidInputError(f"is over {largest >> 10} KiB", place="call")
    try:
        return Call.model_validate_json(body)
    except ValidationError as error:
        raise invalid(error, place="call") from None


def _request_in(call: Call) -> Message:
    fix = f"Use the plugin of the gateway's own release, {__version__}."
    if call.method not in _OFFERED:
        raise InvalidInputError(f"This gateway does not offer {call.method}", fix=fix)
    try:
        request = ParseDict(call.request, GetMessageClass(METHODS[call.method].input_type)())
    except ParseError as error:
        raise InvalidInputError(str(error).partition("\n")[0][:200], place="request", fix=fix) from None
    if isinstance(request, pb.ReadEventsRequest):
        request.follow = False  # a stream that stayed open would outlive its caller's rights
    return request


async def _send(request: web.Request, response: web.StreamResponse, reply: Reply) -> int:
    line = f"{reply.model_dump_json(exclude_none=True)}\n".encode()
    await response.prepare(request)
    await response.write(line)
    return len(line)
