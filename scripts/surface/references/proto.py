"""proto.md"""

import re
import textwrap
from collections.abc import Iterator
from functools import cache

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    MethodDescriptorProto,
)

from ..protos import descriptors
from .markdown import code, fenced, flowed, table

_INTRO = """# The gRPC API

The package `agentguard.v1`, from [`proto/`](../../proto/agentguard/v1), which has the fields' numbers.
[The APIs](api.md) says how to connect. A string whose name ends in `_json` holds JSON. Left out is what
only AgentGuard's own containers send to each other."""
_FIRST = ("agent", "events", "people")
_LEFT_OUT = ("evaluations", "orders", "staging", "rules")  # the last is cel.md
Place = tuple[int, ...]


class File:
    """A descriptor keeps its comments apart, by the field numbers and indexes that lead to each."""

    def __init__(self, proto: FileDescriptorProto) -> None:
        self.proto = proto
        self._comments = {tuple(it.path): it.leading_comments for it in proto.source_code_info.location}

    def comment(self, *place: int) -> str:
        return self._comments.get(place, "")

    def messages(self) -> Iterator[tuple[str, DescriptorProto, Place]]:
        for index, message in enumerate(self.proto.message_type):
            place = (FileDescriptorProto.MESSAGE_TYPE_FIELD_NUMBER, index)
            yield message.name, message, place
            for inner, nested in enumerate(message.nested_type):
                if not nested.options.map_entry:
                    within = (*place, DescriptorProto.NESTED_TYPE_FIELD_NUMBER, inner)
                    yield f"{message.name}.{nested.name}", nested, within

    def fields(self, message: DescriptorProto, place: Place) -> Iterator[tuple[FieldDescriptorProto, str]]:
        for index, field in enumerate(message.field):
            yield field, self.comment(*place, DescriptorProto.FIELD_FIELD_NUMBER, index)


@cache
def files() -> dict[str, File]:
    found = descriptors(comments=True).file
    return {each.name.rpartition("/")[2].removesuffix(".proto"): File(each) for each in found}


def blocks() -> Iterator[str]:
    shown = {name: files()[name] for name in (*_FIRST, *sorted(files())) if name not in _LEFT_OUT}
    yield _INTRO
    yield " · ".join(f"[{name}](#{name}proto)" for name in shown)
    headed = {name for file in shown.values() for name, _, _ in file.messages()}
    headed |= {each.name for file in shown.values() for each in file.proto.enum_type}
    for name, file in shown.items():
        yield f"## {name}.proto"
        yield from _preface(file.comment(FileDescriptorProto.SYNTAX_FIELD_NUMBER))
        yield from _services(file, headed)
        yield from _enums(file)
        for title, message, place in file.messages():
            yield f"### {title}"
            yield flowed(file.comment(*place)) or ("" if message.field else "It has no fields.")
            rows = (
                (code(field.name), _type(field, message, headed), comment)
                for field, comment in file.fields(message, place)
            )
            yield table(["field", "type", "meaning"], rows)


def _preface(comment: str) -> Iterator[str]:
    """Indented lines keep their layout."""
    for paragraph in textwrap.dedent(comment).split("\n\n"):
        prose, *indented = re.split(r"\n(?=  )", paragraph)
        yield flowed(prose)
        yield fenced(textwrap.dedent("\n".join(indented))) if indented else ""


def _services(file: File, headed: set[str]) -> Iterator[str]:
    def signature(method: MethodDescriptorProto) -> Iterator[str]:
        yield "stream of " * method.client_streaming + _link(method.input_type, headed)
        yield "stream of " * method.server_streaming + _link(method.output_type, headed)

    for index, service in enumerate(file.proto.service):
        place = (FileDescriptorProto.SERVICE_FIELD_NUMBER, index, service.METHOD_FIELD_NUMBER)
        yield f"### {service.name}"
        rows = (
            (code(it.name), *signature(it), file.comment(*place, n))
            for n, it in enumerate(service.method)
            if it.input_type.rpartition(".")[2] in headed
        )
        yield table(["method", "takes", "gives", "notes"], rows)


def _enums(file: File) -> Iterator[str]:
    for index, enum in enumerate(file.proto.enum_type):
        place = (FileDescriptorProto.ENUM_TYPE_FIELD_NUMBER, index)
        yield f"### {enum.name}"
        yield flowed(file.comment(*place))
        rows = (
            (code(it.name), file.comment(*place, enum.VALUE_FIELD_NUMBER, n))
            for n, it in enumerate(enum.value)
        )
        yield table(["value", "meaning"], rows)


def _type(field: FieldDescriptorProto, message: DescriptorProto, headed: set[str]) -> str:
    for entry in message.nested_type:
        if entry.options.map_entry and field.type_name.endswith(f".{entry.name}"):
            return f"map of {_type(entry.field[1], entry, headed)}"
    scalar = FieldDescriptorProto.Type.Name(field.type).removeprefix("TYPE_").lower()
    name = _link(field.type_name, headed) if field.type_name else scalar
    if field.label == field.LABEL_REPEATED:
        return f"list of {name}"
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, as the one `{message.oneof_decl[field.oneof_index].name}`"
    return name


def _link(type_name: str, headed: set[str]) -> str:
    name = type_name.removeprefix(".agentguard.v1.").removeprefix(".google.protobuf.")
    return f"[{name}](#{name.lower().replace('.', '')})" if name in headed else name
