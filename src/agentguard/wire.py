"""Between the wire's messages and the trace's models. Their fields share names, so one walk serves all."""

import json
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

import grpc
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    NotPermittedError,
    UnavailableError,
)
from agentguard.trace.events import EVENT, AgentEvent, Decision
from agentguard.trace.limits import MAX_EVENT_BYTES, check_shape, too_deep
from agentguard.trace.validation import invalid
from agentguard.v1 import agent_pb2, events_pb2

M = TypeVar("M", bound=Message)
B = TypeVar("B", bound=BaseModel)
Fields = dict[str, Any]

MAX_MESSAGE_BYTES = MAX_EVENT_BYTES + 2**16
CARRIER_KEY = ["orders"]  # its keyed digest tells a laptop's gateway that the sidecar is calling
INVESTIGATOR_KEY = ["investigator"]  # and this one's, that the worker is
LONGEST_WAIT_SECONDS = 3600
STATUS_CODES: dict[type[AgentGuardError], grpc.StatusCode] = {
    InvalidInputError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFoundError: grpc.StatusCode.NOT_FOUND,
    ConflictError: grpc.StatusCode.FAILED_PRECONDITION,
    NotPermittedError: grpc.StatusCode.PERMISSION_DENIED,
    UnavailableError: grpc.StatusCode.UNAVAILABLE,
}
# Trailing metadata on an error that the gateway worded, as opposed to one from gRPC or a proxy.
WORDED = ("agentguard-error", "1")
_TIMESTAMP = "google.protobuf.Timestamp"
_NEVER_ABSENT = {"tool_call": "call_id", "prompt": "text", "check": "command"}
_remarks = attrgetter("would", "rule", "reason", "context", "rewrite", "request", "findings", "end_run")


def to_fields(message: Message, *, defaults: bool = False) -> Fields:
    """The fields that are set, with enums as words, `_json` fields parsed and bytes as text."""
    fields: Fields = {}
    for field, value in _every_field(message) if defaults else message.ListFields():
        name, convert = _reader(field)
        fields[name] = convert(value) if convert else value
    return fields


def to_model(model: type[B], message: Message) -> B:
    try:
        return model.model_validate(to_fields(message))
    except ValidationError as error:
        raise invalid(error, place=message.DESCRIPTOR.name.lower()) from None


def to_message(message_type: type[M], fields: Fields) -> M:
    """Fields that the message lacks are left out."""
    return message_type(**_arguments(message_type.DESCRIPTOR, fields))


def event_from_wire(message: events_pb2.Event, *, enforce: bool = False) -> AgentEvent:
    kind = message.WhichOneof("kind")
    if kind is None:
        raise InvalidInputError("has no kind", place="event", fix="Set one, such as tool_call.")
    fields = to_fields(message)
    body = fields.pop(kind)
    if enforce:
        fields["mode"] = "enforce"
    if text := _NEVER_ABSENT.get(kind):
        body.setdefault(text, "")  # proto3 cannot tell an empty text from none
    try:
        event: AgentEvent = EVENT.validate_python({"id": "", **fields, **body, "kind": kind})  # type: ignore[assignment]
    except ValidationError as error:
        raise invalid(error, place="event") from None
    return event


def event_to_wire(event: AgentEvent) -> events_pb2.Event:
    fields = event.model_dump(exclude_none=True)
    return to_message(events_pb2.Event, {**fields, event.kind: fields})


def answer_to_wire(decision: Decision) -> agent_pb2.SubmitResponse:
    if not decision.allowed or any(_remarks(decision)):
        return to_message(agent_pb2.SubmitResponse, {"decision": decision.model_dump(exclude={"effects"})})
    response = agent_pb2.SubmitResponse()  # most answers are a plain allow, which needs no walk
    plain = response.decision
    plain.id, plain.policy_revision = decision.id, decision.policy_revision
    plain.outcome = events_pb2.OUTCOME_ALLOW
    return response


def _every_field(message: Message) -> list[tuple[Any, Any]]:
    return [(field, getattr(message, field.name)) for field in message.DESCRIPTOR.fields]


@cache
def _reader(field: FieldDescriptor) -> tuple[str, Callable[[Any], Any] | None]:
    convert: Callable[[Any], Any] | None
    if field.name.endswith("_json"):
        return field.name.removesuffix("_json"), lambda text: parse_object(text, field.name)
    if field.enum_type:
        words = _words(field.enum_type)
        convert = lambda number: words.get(number, number or None)  # noqa: E731
    elif field.type == field.TYPE_BYTES:
        convert = lambda data: data.decode(errors="backslashreplace")  # noqa: E731
    elif field.message_type is None:
        convert = list if field.is_repeated else None
    elif field.message_type.GetOptions().map_entry:
        convert = dict
    elif field.message_type.full_name == _TIMESTAMP:
        convert = lambda stamp: stamp.ToDatetime(UTC)  # noqa: E731
    else:
        convert = (lambda items: [to_fields(item) for item in items]) if field.is_repeated else to_fields
    return field.name, convert


def parse_object(text: str, place: str, *, fix: str = 'Send one JSON object: {"name": value}.') -> Fields:
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise too_deep(place) from None
        raise InvalidInputError(f"is not JSON ({error})", place=place, fix=fix) from None
    if not isinstance(value, dict):
        raise InvalidInputError("is not a JSON object", place=place, fix=fix)
    check_shape(value, place=place)
    return value


@cache
def _words(enum: EnumDescriptor) -> dict[int, str]:
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values[1:]}


@cache
def _numbers(enum: EnumDescriptor) -> dict[str, int]:
    return {word: number for number, word in _words(enum).items()}


@cache
def _fields_by_model_name(descriptor: Descriptor) -> dict[str, FieldDescriptor]:
    return {field.name.removesuffix("_json"): field for field in descriptor.fields}


def _arguments(descriptor: Any, fields: Fields) -> Fields:
    known = _fields_by_model_name(descriptor)
    return {
        field.name: _write(field, value)
        for name, value in fields.items()
        if value is not None and (field := known.get(name))
    }


def _write(field: FieldDescriptor, value: Any) -> Any:
    if field.name.endswith("_json"):
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    if field.enum_type:
        return _numbers(field.enum_type)[value]
    if field.type == field.TYPE_BYTES:
        return value.encode(errors="backslashreplace")
    if field.message_type is None or isinstance(value, datetime) or field.message_type.GetOptions().map_entry:
        return value
    if field.is_repeated:
        return [_arguments(field.message_type, item) for item in value]
    return _arguments(field.message_type, value)
