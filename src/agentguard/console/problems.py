"""Every failure, as one typed body."""

from collections.abc import Mapping
from traceback import format_tb
from typing import Literal

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    NotPermittedError,
    UnavailableError,
)
from agentguard.trace.validation import dotted, reword

Code = Literal[
    "invalid", "not_signed_in", "not_permitted", "not_found", "conflict", "too_large", "failed", "unavailable"
]
log = structlog.get_logger()


class Problem(BaseModel):
    code: Code
    message: str = Field(description="What is wrong, and where possible the place and the fix. Plain text.")
    sign_in: str | None = Field(description="With `not_signed_in`: the path that signs one in, if any does.")


class NotSignedInError(NotPermittedError):
    def __init__(self, problem: str, *, fix: str = "", sign_in: str | None = None) -> None:
        super().__init__(problem, fix=fix)
        self.sign_in = sign_in


class TooLargeError(InvalidInputError):
    """The request's body is past the limit."""


_ANSWERS: dict[type, tuple[int, Code]] = {
    InvalidInputError: (400, "invalid"),
    NotSignedInError: (401, "not_signed_in"),
    NotPermittedError: (403, "not_permitted"),
    NotFoundError: (404, "not_found"),
    ConflictError: (409, "conflict"),
    TooLargeError: (413, "too_large"),
    AgentGuardError: (500, "failed"),
    UnavailableError: (503, "unavailable"),
}


def refusal(error: AgentGuardError) -> JSONResponse:
    status, code = next(_ANSWERS[kind] for kind in type(error).__mro__ if kind in _ANSWERS)
    if isinstance(error, NotSignedInError):
        problem = Problem(code=code, message=str(error), sign_in=error.sign_in)
        return _response(status, problem, {"WWW-Authenticate": "Bearer"})
    return _response(status, Problem(code=code, message=str(error), sign_in=None))


def own_fault(error: Exception) -> AgentGuardError:
    # The message is left out of both: it may quote a token, or an agent's text.
    log.error("a request failed", error=type(error).__name__, stack=format_tb(error.__traceback__))
    return AgentGuardError(f"The console failed to answer ({type(error).__name__}), and has logged why")


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(AgentGuardError)
    async def refused(_: Request, error: AgentGuardError) -> JSONResponse:
        return refusal(error)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        detail = error.errors()[0]
        if detail["type"] == "json_invalid" or isinstance(detail.get("input"), bytes):
            fix = "Send an object, as `Content-Type: application/json`."
            return refusal(InvalidInputError("is not JSON", place="body", fix=fix))
        return refusal(InvalidInputError(reword(detail), place=dotted(detail["loc"])[:200]))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> JSONResponse:
        code: Code = "not_found" if error.status_code == 404 else "invalid"
        message = f"{request.method} {request.url.path[:200]}: {error.detail}"
        return _response(error.status_code, Problem(code=code, message=message, sign_in=None), error.headers)


def _response(status: int, problem: Problem, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse(problem.model_dump(), status, headers)
