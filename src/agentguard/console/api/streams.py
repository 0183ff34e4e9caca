"""What the routes with server-sent events share."""

from collections.abc import AsyncIterator

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sse_starlette import EventSourceResponse, ServerSentEvent

from agentguard.console.caller import signed_in
from agentguard.errors import AgentGuardError

_SEND_SECONDS = 30  # a reader that stalls is dropped, and resumes


def event_stream(events: AsyncIterator[ServerSentEvent]) -> EventSourceResponse:
    return EventSourceResponse(events, send_timeout=_SEND_SECONDS)


async def is_signed_in(request: Request) -> bool:
    """A sign-in can lapse while its stream is open."""
    try:
        await run_in_threadpool(signed_in, request)
    except AgentGuardError:
        return False
    return True
