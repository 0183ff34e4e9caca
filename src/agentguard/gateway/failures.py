"""Our errors as gRPC statuses."""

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


class as_status:  # noqa: N801
    """A class, as `contextlib.suppress` is: a generator would cost every decision more."""

    def __init__(self, context: Context) -> None:
        self._context = context

    async def __aenter__(self) -> None:
        pass

    async def __aexit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, AgentGuardError):
            code = next(code for kind, code in STATUS_CODES.items() if isinstance(error, kind))
            details = str(error).encode(errors="replace")[:_LONGEST_DETAILS].decode(errors="ignore")
            FAILED_CALLS.labels(code.name).inc()
            await self._context.abort(code, details, _TRAILERS)
        elif isinstance(error, Exception):
            # The message is left out of both: it may quote an agent's text, unredacted.
            name = type(error).__name__
            log.error("a call failed", error=name, stack=format_tb(error.__traceback__))
            FAILED_CALLS.labels(grpc.StatusCode.INTERNAL.name).inc()
            await self._context.abort(grpc.StatusCode.INTERNAL, f"{name}, logged by the gateway")
