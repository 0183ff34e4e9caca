"""Takes an agent's spans from its sidecar, and answers once they are committed. `assembly` does the rest."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.trace.v1 import trace_pb2

from agentguard.adapters.formats.spans.census import has_more_fields
from agentguard.adapters.formats.spans.growing import ADAPTER, SETTLE_SECONDS
from agentguard.adapters.formats.spans.meaning import meaning_of
from agentguard.adapters.formats.spans.otlp import span_in
from agentguard.adapters.formats.spans.packing import Packer
from agentguard.adapters.formats.spans.span import Span
from agentguard.errors import InvalidInputError
from agentguard.gateway.core import Core
from agentguard.gateway.failures import Context, as_status
from agentguard.gateway.metrics import SPANS_RECEIVED
from agentguard.gateway.opening import Opener, OpenRequest
from agentguard.gateway.shares import Sharer, Turns
from agentguard.ledger.traces import Delivery, Traces
from agentguard.trace.events import run_id_of
from agentguard.trace.terms import Mode
from agentguard.v1 import agent_pb2 as pb
from agentguard.wire import to_model

MAX_SPAN_FIELDS = 100_000


@dataclass
class _Packed:
    deliveries: list[Delivery] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One for each span that is rejected."""


class AgentSpans:
    def __init__(self, core: Core, opener: Opener) -> None:
        self._core, self._opener, self._traces = core, opener, Traces(core.ledger.database)
        # One thread of its own: decisions then share the interpreter with one reader, and queue behind none.
        self._reader = ThreadPoolExecutor(1, "spans")
        self._deliveries = Turns()

    async def KeepSpans(self, request: pb.KeepSpansRequest, context: Context) -> pb.KeepSpansResponse:
        async with as_status(context):
            place = pb.OpenRunRequest(session=ADAPTER, cwd=request.cwd, home=request.home)
            place.adapter.name = ADAPTER
            asked = to_model(OpenRequest, place).model_copy(update={"mode": Mode.OBSERVE})
            sender, start = await self._opener.sender(asked, context)
            opening = self._core.sealer.seal(start).model_dump_json()
            async with self._deliveries.taken_by(Sharer(start.namespace, sender)):
                packed = await asyncio.get_running_loop().run_in_executor(
                    self._reader, self._pack, sender, list(request.spans)
                )
                refused = await self._traces.keep(sender, opening, packed.deliveries, due_in=SETTLE_SECONDS)
        problems = packed.problems + [
            refused[each.run_id] for each in packed.deliveries if each.run_id in refused for _ in each.spans
        ]
        SPANS_RECEIVED.labels("kept").inc(len(request.spans) - len(problems))
        SPANS_RECEIVED.labels("rejected").inc(len(problems))
        return pb.KeepSpansResponse(rejected=len(problems), reason=next(iter(problems), ""))

    def _pack(self, sender: str, encoded: list[bytes]) -> _Packed:
        packed, sealer = _Packed(), self._core.sealer
        packers: dict[str, Packer] = defaultdict(
            lambda: Packer(sealer.redact_whole, sealer.name, sealer.digest)
        )
        spans: dict[str, dict[str, str]] = defaultdict(dict)
        for data in encoded:
            try:
                span = _span(data)
                body = packers[span.trace].pack(meaning_of(span))
                spans[span.trace].setdefault(span.id, body)
            except InvalidInputError as error:
                packed.problems.append(error.problem)
            except RecursionError:
                packed.problems.append("A span's attributes are nested too deeply")
            except (DecodeError, ValueError, TypeError, LookupError, AttributeError, OverflowError):
                packed.problems.append("A span's attributes are not of the types that their conventions give")
        packed.deliveries = [
            Delivery(run_id_of(f"spans {sender} trace {trace}"), trace, bodies, packers[trace].parts)
            for trace, bodies in spans.items()
        ]
        return packed


def _span(data: bytes) -> Span:
    if has_more_fields(data, trace_pb2.Span.DESCRIPTOR, than=MAX_SPAN_FIELDS):
        raise InvalidInputError(f"A span has over {MAX_SPAN_FIELDS:,} fields")
    message = trace_pb2.Span.FromString(data)
    if not (_is_id(message.trace_id, 16) and _is_id(message.span_id, 8)):
        raise InvalidInputError("A span needs a trace id of 16 bytes and a span id of 8, not all 0")
    parent = message.parent_span_id.hex() if _is_id(message.parent_span_id, 8) else ""
    span = span_in(MessageToDict(message))
    return replace(span, trace=message.trace_id.hex(), id=message.span_id.hex(), parent=parent)


def _is_id(given: bytes, length: int) -> bool:
    return len(given) == length and any(given)
