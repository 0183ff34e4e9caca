"""How every client connects, and how it words a failed call."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import grpc

from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.trace.limits import MAX_EVENT_BYTES
from agentguard.wire import MAX_MESSAGE_BYTES, STATUS_CODES, WORDED

TIMEOUT_SECONDS = 10.0
_RETRY = {
    "maxAttempts": 4,
    "initialBackoff": "0.1s",
    "maxBackoff": "0.4s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
OPTIONS = [
    # Only the agent's calls are retried: each carries an id, and gets its first answer again.
    (
        "grpc.service_config",
        json.dumps(
            {"methodConfig": [{"name": [{"service": "agentguard.v1.AgentService"}], "retryPolicy": _RETRY}]}
        ),
    ),
    ("grpc.per_rpc_retry_buffer_size", MAX_MESSAGE_BYTES),  # or one over 256 KiB would get a single try
    # gRPC's own back-off grows to two minutes, and would block agents long after a restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 200),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", -1),
]
_ERRORS = {code: error for error, code in STATUS_CODES.items()}


@contextmanager
def worded_errors(address: str) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        code, details = error.code(), error.details() or ""
        if code in _ERRORS and WORDED in tuple[object, ...](error.trailing_metadata() or ()):
            raise _ERRORS[code](details) from None
        if code is grpc.StatusCode.RESOURCE_EXHAUSTED:
            raise InvalidInputError(
                f"The message is over {MAX_EVENT_BYTES >> 20} MiB", fix="Split it."
            ) from None
        if code is grpc.StatusCode.UNAVAILABLE:
            raise UnavailableError(
                f"The AgentGuard gateway does not answer at {address}",
                fix="Start it with `agentguard up --detach`.",
            ) from None
        raise UnavailableError(
            f"The AgentGuard gateway failed to answer ({code.name}: {details})",
            fix="Run `agentguard doctor`.",
        ) from None
