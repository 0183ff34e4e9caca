"""Our errors as gRPC statuses."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from traceback import format_tb
from typing import Any

import grpc
import structlog

from agentguard.errors import AgentGuardError
from agentguard.gateway.metrics import FAILED_CALLS
from agentguard.wire import STATUS_CODES, WORDED

Context = grpc.aio.ServicerContext[Any, Any]

_LONGEST_DETAILS = 2000  # bytes. Metadata is limited, and percent-encoding can triple this
_TRAILERS = (WORDED, ("grpc-retry-pushback-ms", "-1"))  # an agent should hear of a failure at once
log = structlog.get_logger()

for _code in (*STATUS_CODES.values(), grpc.StatusCode.INTERNAL):
    FAILED_CALLS.labels(_code.name)


@asynccontextmanager
async def as_status(context: Context) -> AsyncIterator[None]:
    try:
        yield
    except AgentGuardError as error:
        code = next(code for kind, code in STATUS_CODES.items() if isinstance(error, kind))
        details = str(error).encode(errors="replace")[:_LONGEST_DETAILS].decode(errors="ignore")
        FAILED_CALLS.labels(code.name).inc()
        await context.abort(code, details, _TRAILERS)
    except Exception as error:
        # The message is left out of both: it may quote an agent's text, unredacted.
        log.error("a call failed", error=type(error).__name__, stack=format_tb(error.__traceback__))
        FAILED_CALLS.labels(grpc.StatusCode.INTERNAL.name).inc()
        await context.abort(grpc.StatusCode.INTERNAL, f"{type(error).__name__}, logged by the gateway")
