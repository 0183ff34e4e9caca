"""JSON-RPC messages: their bytes, and the little that the proxy reads in them."""

import codecs
import json
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn, Self

from agentguard.errors import InvalidInputError
from agentguard.text import misspelling

Fields = dict[str, Any]
RequestId = int | str

MAX_MESSAGE_BYTES = 32 * 2**20
PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603
CALL, LIST = "tools/call", "tools/list"
PROGRESS, CANCELLED = "notifications/progress", "notifications/cancelled"
RESERVED = "io.modelcontextprotocol/"
"""Starts the keys of `_meta` in which a stateless request says what a handshake used to."""

_ENVELOPE = frozenset({"jsonrpc", "id", "method", "params", "result", "error"})
_CALL_PARAMS = frozenset({"name", "arguments"})
# In JSON these can only be white space. Left in, they would let one message pass for several lines.
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")


@dataclass(frozen=True)
class Message:
    fields: Fields
    data: bytes
    """One line, without its end."""
    about: RequestId | None = None
    """The client's request that it belongs to, where the transport says."""

    @classmethod
    def of(cls, fields: Fields, about: RequestId | None = None) -> Self:
        fields = {"jsonrpc": "2.0", **fields}
        return cls(fields, json.dumps(fields, separators=(",", ":")).encode(), about)

    @property
    def id(self) -> Any:
        return self.fields.get("id")

    @property
    def method(self) -> str:
        """Empty for a response."""
        return str(self.fields.get("method", ""))

    @property
    def is_request(self) -> bool:
        return "method" in self.fields and "id" in self.fields

    @property
    def params(self) -> Fields:
        return mapping(self.fields.get("params"))

    @property
    def meta(self) -> Fields:
        return mapping(self.params.get("_meta"))

    @property
    def result(self) -> Fields:
        return mapping(self.fields.get("result"))

    @property
    def stateless_version(self) -> str:
        """Empty in the generation that opens with `initialize`."""
        return str(self.meta.get(f"{RESERVED}protocolVersion", ""))

    def changed(self, **fields: Any) -> Self:
        return self.of(self.fields | fields, self.about)


def mapping(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def as_id(value: object) -> RequestId | None:
    return value if isinstance(value, int | str) and not isinstance(value, bool) else None


def error(request_id: RequestId | None, code: int, text: str) -> Message:
    return Message.of({"id": request_id, "error": {"code": code, "message": f"AgentGuard: {text}"}})


def refusal(data: bytes, problem: str) -> Message:
    """For what `from_client` refused: under its id if it has one, or the client would wait for ever."""
    try:
        fields = mapping(json.loads(data))
    except (ValueError, RecursionError):
        return error(None, PARSE_ERROR, problem)
    return error(as_id(fields.get("id")) if "method" in fields else None, INVALID_REQUEST, problem)


def cancellation(request_id: RequestId, reason: str) -> Message:
    return Message.of({"method": CANCELLED, "params": {"requestId": request_id, "reason": reason}})


def from_server(data: bytes, about: RequestId | None = None) -> Message:
    return _parse(data, "replace", _ANY_JSON, about)


def from_client(data: bytes) -> Message:
    """Refuses whatever a server might read otherwise than we do."""
    message = _parse(data, "strict", _UNAMBIGUOUS_JSON, None)
    _refuse_lookalikes(message.fields, _ENVELOPE)
    _refuse_lookalikes([message.method], {CALL})
    if message.method == CALL:
        _refuse_lookalikes(message.params, _CALL_PARAMS)
        if not message.is_request:
            raise _unreadable("is a tool call with no id")
    return message


def _parse(data: bytes, errors: str, decoder: json.JSONDecoder, about: RequestId | None) -> Message:
    data = data.removeprefix(codecs.BOM_UTF8).strip()
    try:
        fields = decoder.decode(data.decode(errors=errors))
    except RecursionError:
        raise _unreadable("is nested too deeply") from None
    except ValueError as problem:
        raise _unreadable(f"is not JSON ({problem})") from None
    if not isinstance(fields, dict):
        raise _unreadable("is a batch" if isinstance(fields, list) else "is not a JSON object")
    answers = "result" in fields or "error" in fields
    if answers == ("method" in fields) or not (
        answers or (fields["method"] and type(fields["method"]) is str)
    ):
        raise _unreadable("should have either a method, or a result or an error")
    if as_id(fields.get("id", 0)) is None and not ("error" in fields and fields["id"] is None):
        raise _unreadable("has an id that is neither text nor a whole number")
    return Message(fields, data.translate(_ONE_LINE), about)


def _unreadable(problem: str) -> InvalidInputError:
    return InvalidInputError(f"The message {problem}", fix="Send one JSON-RPC object at a time.")


def _refuse_lookalikes(words: Iterable[str], names: Collection[str]) -> None:
    if problem := misspelling(words, names):
        raise _unreadable(problem)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Fields:
    if len(fields := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise _unreadable(f"has the key {key[:80]!r} twice")
    return fields


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"it holds {name}")


_ANY_JSON = json.JSONDecoder()
_UNAMBIGUOUS_JSON = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_refuse_constant)
