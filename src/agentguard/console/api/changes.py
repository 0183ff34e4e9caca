import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request
from sse_starlette import EventSourceResponse, ServerSentEvent

from agentguard.console.api.streams import event_stream, is_signed_in
from agentguard.console.caller import Caller, Namespace, SignedIn
from agentguard.console.feeds import Feeds, News
from agentguard.console.views.changes import Change
from agentguard.errors import AgentGuardError
from agentguard.v1.changes_pb2 import WaitForChangesResponse

router = APIRouter(tags=["changes"])


async def _news(
    request: Request, visitor: SignedIn, namespace: Namespace = None
) -> AsyncIterator[asyncio.Queue[News]]:
    feeds: Feeds = request.app.state.feeds
    async with feeds.listening(visitor, namespace) as news:
        yield news


@router.get(
    "/changes",
    response_class=EventSourceResponse,
    responses={200: {"model": Change, "description": "Events named `change`, each with this as its data."}},
)
def follow_changes(
    request: Request,
    news: Annotated[asyncio.Queue[News], Depends(_news)],
    people: Caller,
    last_event_id: Annotated[str, Header(max_length=200)] = "",
) -> EventSourceResponse:
    """Says what has changed since `Last-Event-ID`, and then what changes."""
    missed = people.changes(last_event_id)
    return event_stream(_stream(request, missed, news))


async def _stream(
    request: Request, answer: News, news: asyncio.Queue[News]
) -> AsyncIterator[ServerSentEvent]:
    yield ServerSentEvent(comment="open")  # a proxy may hold the headers back until there is a body
    while not isinstance(answer, AgentGuardError):
        for event in _events(answer):
            yield event
        answer = await news.get()
        if not await is_signed_in(request):
            return


def _events(answer: WaitForChangesResponse) -> Iterator[ServerSentEvent]:
    """Only the last has the id, so that a drop between two of them loses neither."""
    for left, each in enumerate(answer.changes, start=1 - len(answer.changes)):
        change = Change.model_validate({"topic": each.topic, "ids": list(each.ids)})
        yield ServerSentEvent(change.model_dump_json(), event="change", id=None if left else answer.cursor)
