"""An export request, in any of OTLP's encodings, as the spans that are to go to the gateway."""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from agentguard.adapters.formats.rows import fields, objects
from agentguard.adapters.formats.spans.census import has_more_fields
from agentguard.adapters.surrogates import ESCAPED_SURROGATE, without_surrogates
from agentguard.errors import InvalidInputError
from agentguard.trace.limits import MAX_EVENT_BYTES

MAX_REQUEST_BYTES = 32 * 2**20  # as sent, and once unpacked
MAX_REQUEST_SPANS = 20_000
MAX_REQUEST_FIELDS = 1_000_000
MAX_JSON_VALUES = 2_000_000  # by its punctuation, so with the JSON inside its strings
MAX_SPAN_BYTES = MAX_EVENT_BYTES
_OWN_SCOPE = "agentguard"
_BATCH_BYTES, _BATCH_SPANS = 2**20, 512  # so that the gateway is never busy with one for long
_IDS = ("traceId", "spanId", "parentSpanId")
_SMALLER = "Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE."


class TooLargeError(InvalidInputError):
    def __init__(self, limit: str = f"{MAX_REQUEST_BYTES >> 20} MiB") -> None:
        super().__init__(f"The request is over {limit}", fix=_SMALLER)


@dataclass
class Export:
    batches: list[list[bytes]] = field(default_factory=list)
    oversized: int = 0


def inflated(body: bytes, encoding: str) -> bytes:
    try:
        if encoding == "gzip":
            data = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_REQUEST_BYTES + 1)
        else:
            stream = zlib.decompressobj()
            data = stream.decompress(body, MAX_REQUEST_BYTES + 1)
            if not stream.eof and len(data) <= MAX_REQUEST_BYTES:
                raise EOFError
    except (OSError, EOFError, zlib.error):
        raise InvalidInputError(f"The body is not {encoding}, or is cut off") from None
    if len(data) > MAX_REQUEST_BYTES:
        raise TooLargeError
    return data


def from_protobuf(body: bytes) -> Export:
    try:
        if has_more_fields(body, ExportTraceServiceRequest.DESCRIPTOR, than=MAX_REQUEST_FIELDS):
            raise TooLargeError(f"{MAX_REQUEST_FIELDS:,} fields")
        return _export(ExportTraceServiceRequest.FromString(body))
    except DecodeError:
        raise InvalidInputError(
            "The body is no ExportTraceServiceRequest in protobuf, or is nested over 100 messages deep"
        ) from None


def from_json(body: bytes) -> Export:
    if sum(map(body.count, (b"{", b"[", b","))) > MAX_JSON_VALUES:
        raise TooLargeError(f"{MAX_JSON_VALUES:,} JSON values")
    try:
        document = json.loads(text := body.decode("utf-8-sig", errors="replace"))
        if ESCAPED_SURROGATE.search(text):
            document = without_surrogates(document)
        if not isinstance(document, dict):
            raise InvalidInputError("The body is JSON, but no object", fix='Send {"resourceSpans": [...]}.')
        for row in _rows_with_ids(document):
            row |= {name: _as_base64(name, row[name]) for name in _IDS if row.get(name)}
        return _export(ParseDict(document, ExportTraceServiceRequest(), ignore_unknown_fields=True))
    except RecursionError:
        raise InvalidInputError("The body is nested over 100 messages deep") from None
    except (ValueError, TypeError, OverflowError, ParseError) as error:
        raise InvalidInputError(f"The body is not OTLP JSON ({str(error)[-300:]})") from None


def _rows_with_ids(document: object) -> Iterator[dict[str, Any]]:
    for resource in objects(fields(document).get("resourceSpans")):
        for scope in objects(resource.get("scopeSpans")):
            for span in objects(scope.get("spans")):
                yield span
                yield from objects(span.get("links"))


def _as_base64(name: str, given: Any) -> Any:
    """OTLP has ids in hex, where protobuf's own JSON, which some senders use, has base64."""
    if not isinstance(given, str) or given.endswith("="):
        return given
    try:
        return base64.b64encode(bytes.fromhex(given)).decode()
    except ValueError:
        raise ValueError(f"a {name} is not hexadecimal") from None


def _export(request: ExportTraceServiceRequest) -> Export:
    scopes = (scope for resource in request.resource_spans for scope in resource.scope_spans)
    export, room, count = Export(), 0, 0
    # Our own spans tell of decisions. To take them in again would make a loop.
    for span in (span for scope in scopes if scope.scope.name != _OWN_SCOPE for span in scope.spans):
        if (count := count + 1) > MAX_REQUEST_SPANS:
            raise TooLargeError(f"{MAX_REQUEST_SPANS:,} spans")
        if len(data := span.SerializeToString()) > MAX_SPAN_BYTES:
            export.oversized += 1
            continue
        if len(data) >= room or len(export.batches[-1]) == _BATCH_SPANS:
            export.batches.append([])
            room = _BATCH_BYTES
        export.batches[-1].append(data)
        room -= len(data)
    return export
