"""Puts the console together."""

from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer

from agentguard.console.api import (
    cases,
    changes,
    diagnosis,
    evaluations,
    inbox,
    investigations,
    investigator,
    knowledge,
    plans,
    policies,
    runs,
    session,
    timeline,
    training,
)
from agentguard.console.caller import SignIn, signed_in
from agentguard.console.feeds import Feeds
from agentguard.console.pages import Pages
from agentguard.console.problems import Problem, answer_with_problems
from agentguard.console.schema_names import with_plain_names
from agentguard.console.security import Checkpoint
from agentguard.console.settings import Settings

SCHEMA = "agentguard.console-api.v1"
ROUTERS: list[APIRouter] = [
    session.router,
    runs.router,
    timeline.router,
    inbox.router,
    plans.router,
    changes.router,
    diagnosis.router,
    cases.router,
    policies.router,
    evaluations.router,
    training.router,
    knowledge.router,
    investigations.router,
    investigator.router,
]
_TOKEN = HTTPBearer(scheme_name="token", auto_error=False)  # it only documents: a SignIn checks


def create_app(sign_in: SignIn, settings: Settings | None = None) -> FastAPI:
    app = _api()
    app.state.sign_in, app.state.settings = sign_in, settings or Settings()
    app.state.feeds = Feeds()
    app.include_router(sign_in.router, include_in_schema=False)
    app.router.default = Pages()
    answer_with_problems(app)
    app.add_middleware(Checkpoint, serves=sign_in.serves)
    return app


def openapi() -> dict[str, Any]:
    return _api().openapi()


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return with_plain_names(super().openapi())


def _api() -> FastAPI:
    app = _Api(
        title=SCHEMA,
        version="1",
        summary="Text in the answers comes from agents: escape it before you show it.",
        openapi_url="/api/v1/openapi.json",
        docs_url=None,  # both load scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in ROUTERS:
        app.include_router(
            router,
            prefix="/api/v1",
            dependencies=[Depends(_TOKEN), Depends(signed_in)],
            responses={"default": {"model": Problem, "description": "Why it failed."}},
        )
    return app
