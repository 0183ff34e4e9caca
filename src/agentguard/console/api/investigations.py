from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Path, Request
from sse_starlette import EventSourceResponse, ServerSentEvent

from agentguard.client.investigations import InvestigationsClient
from agentguard.console.api.paging import Limit, Offset
from agentguard.console.api.streams import event_stream, is_signed_in
from agentguard.console.caller import Caller, Namespace, SignedIn
from agentguard.console.feeds import Feeds
from agentguard.console.views.investigations import (
    Asking,
    Cancellation,
    Continuation,
    InvestigationList,
    InvestigationState,
    InvestigationStatus,
    Restart,
    investigation_summary,
)
from agentguard.console.watches import Watch
from agentguard.investigation.record import Investigation, News, NodeEvent

router = APIRouter(tags=["investigations"])


def _investigations(people: Caller) -> InvestigationsClient:
    return InvestigationsClient(people)


Investigations = Annotated[InvestigationsClient, Depends(_investigations, scope="function")]
InvestigationId = Annotated[str, Path(pattern=r"^\w{1,100}$", description="Or the start of one.")]


@router.post("/investigations", status_code=202)
def ask(investigations: Investigations, asking: Asking) -> Investigation:
    """A worker takes it up. Follow its events, or read it until its phase is one that ends it."""
    asked = investigations.ask(asking.question.model_dump_json(), asking.breakpoints)
    return Investigation.model_validate_json(asked)


@router.get("/investigations")
def list_investigations(
    investigations: Investigations, limit: Limit = 50, offset: Offset = 0
) -> InvestigationList:
    """The newest first."""
    latest = map(Investigation.model_validate_json, investigations.latest(limit + 1, offset=offset))
    found = tuple(map(investigation_summary, latest))
    return InvestigationList(items=found[:limit], more=len(found) > limit)


@router.get("/investigations/{investigation_id}")
def get_investigation(investigations: Investigations, investigation_id: InvestigationId) -> Investigation:
    return News.model_validate_json(investigations.watch(investigation_id)).investigation


@router.get("/investigations/{investigation_id}/state")
def get_investigation_state(
    investigations: Investigations, investigation_id: InvestigationId
) -> InvestigationState:
    """The graph's state after its latest node."""
    return InvestigationState(values=investigations.state(investigation_id))


@router.post("/investigations/{investigation_id}/continue", status_code=202)
def continue_investigation(
    investigations: Investigations, investigation_id: InvestigationId, wish: Continuation
) -> Investigation:
    """Goes on from a breakpoint. It approves nothing."""
    return Investigation.model_validate_json(investigations.proceed(investigation_id, wish.breakpoints))


@router.post("/investigations/{investigation_id}/restart", status_code=202)
def restart_investigation(
    investigations: Investigations, investigation_id: InvestigationId, wish: Restart
) -> Investigation:
    """Begins its next round, from the first node. It keeps its id."""
    question = wish.question.model_dump_json() if wish.question else ""
    restarted = investigations.restart(investigation_id, question, wish.breakpoints)
    return Investigation.model_validate_json(restarted)


@router.post("/investigations/{investigation_id}/cancel", status_code=202)
def cancel_investigation(
    investigations: Investigations, investigation_id: InvestigationId, wish: Cancellation
) -> Investigation:
    return Investigation.model_validate_json(investigations.cancel(investigation_id, undo=wish.undo))


@router.delete("/investigations/{investigation_id}")
def delete_investigation(investigations: Investigations, investigation_id: InvestigationId) -> Investigation:
    """Erases it with its checkpoints and what is remembered of it, and gives it for the last time."""
    return Investigation.model_validate_json(investigations.delete(investigation_id))


async def _watch(
    request: Request,
    visitor: SignedIn,
    investigation_id: InvestigationId,
    namespace: Namespace = None,
    last_event_id: Annotated[str, Header(pattern="^[0-9]{0,9}$")] = "",
) -> AsyncIterator[Watch]:
    feeds: Feeds = request.app.state.feeds
    watch = feeds.watch(visitor, namespace, investigation_id, int(last_event_id or 0))
    try:
        yield watch
    finally:
        watch.close()


@router.get(
    "/investigations/{investigation_id}/events",
    response_class=EventSourceResponse,
    responses={
        200: {
            "model": NodeEvent | InvestigationStatus,
            "description": "Events named `node`, whose id is their seq, and `status`, whenever that changes.",
        }
    },
)
async def follow_investigation(
    request: Request, watch: Annotated[Watch, Depends(_watch)]
) -> EventSourceResponse:
    """The node events after `Last-Event-ID`, and then each as it happens, until the investigation ends."""
    first = await watch.news.get()
    if isinstance(first, Exception):
        raise first
    return event_stream(_events(request, first, watch))


async def _events(request: Request, news: object, watch: Watch) -> AsyncIterator[ServerSentEvent]:
    told = None
    while isinstance(news, News) and await is_signed_in(request):
        for event in news.events:
            yield ServerSentEvent(event.model_dump_json(), event="node", id=str(event.seq))
        status = InvestigationStatus(investigation=news.investigation, attended=news.attended)
        if status != told:
            yield ServerSentEvent(status.model_dump_json(), event="status")
        told, news = status, await watch.news.get()
