"""The sign-in of the shared console.

A session is the person's ID token, and ends with it. A refresh token would outlive a stolen cookie's hour,
and two replicas that both used one would look like a thief to the provider.
"""

import html
import re
import time
from contextlib import suppress
from hashlib import sha256
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

import structlog
from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from agentguard.console.caller import Visitor
from agentguard.console.cluster.cookies import SealedCookie
from agentguard.console.cluster.provider import Challenge, Provider, Registration
from agentguard.console.cluster.sessions import SIGN_IN, SIGN_OUT, Session, Sessions
from agentguard.console.problems import refusal
from agentguard.errors import AgentGuardError, InvalidInputError, NotPermittedError
from agentguard.text import printable

CALLBACK = "/auth/callback"
_ATTEMPT_SECONDS, _SIGNED_OUT_SECONDS = 900, 30 * 86400
_PAGE = re.compile(r"/[?#][!-~]{0,2000}")  # the one page, so the way back never leads off the console
_FAILURE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>AgentGuard</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/console.css">
<script defer src="/console.js"></script>
<div id="root" data-failure="{why}" data-sign-in="{sign_in}" data-next="{page}"></div>
</html>
"""
log = structlog.get_logger()


class _Attempt(BaseModel):
    challenge: Challenge
    page: str
    ends: int


class _SignedOut(BaseModel):
    """The provider may still know the person, and would sign the browser's next user in as them."""


class OidcSignIn:
    def __init__(self, url: str, registration: Registration, sessions: Sessions, secret: str) -> None:
        self._host = urlsplit(url).netloc.lower().removesuffix(":443")
        self._provider = Provider(registration, url.rstrip("/") + CALLBACK)
        self._sessions, self._secret = sessions, secret
        self._session = SealedCookie("session", Session, secret)
        self._signed_out = SealedCookie("signed-out", _SignedOut, secret)
        self.router = APIRouter()
        self.router.add_api_route(SIGN_IN, self._begin)
        self.router.add_api_route(CALLBACK, self._finish)
        self.router.add_api_route(SIGN_OUT, self._sign_out, methods=["POST"])
        self.router.add_api_route("/livez", _alive)

    def serves(self, host: str) -> bool:
        """Probes and load balancers call a pod by its address, which no page can rebind."""
        with suppress(ValueError):
            return bool(ip_address(urlsplit(f"//{host}").hostname or ""))
        return host.removesuffix(":443") == self._host

    def visitor(self, request: Request) -> Visitor:
        return self._sessions.visitor(self._session.read(request))

    async def _begin(self, request: Request, page: Annotated[str, Query(alias="next")] = "") -> Response:
        page = page if _PAGE.fullmatch(page) else "/"
        try:
            address, challenge = await self._provider.begin(afresh=bool(self._signed_out.read(request)))
        except AgentGuardError as error:
            return _failure(error, page)
        attempt = _Attempt(challenge=challenge, page=page, ends=int(time.time()) + _ATTEMPT_SECONDS)
        response = RedirectResponse(address, 303)
        self._attempt(challenge.state).write(request, response, attempt, _ATTEMPT_SECONDS)
        return response

    async def _finish(self, request: Request, state: str = "") -> Response:
        attempt = self._attempt(state).read(request)
        try:
            response = await self._admit(request, attempt)
        except AgentGuardError as error:
            response = _failure(error, attempt.page if attempt else "/")
        self._attempt(state).clear(request, response)
        return response

    async def _admit(self, request: Request, attempt: _Attempt | None) -> Response:
        if attempt is None or attempt.ends <= time.time():
            minutes = _ATTEMPT_SECONDS // 60
            raise InvalidInputError(f"This browser has not begun that sign-in in the last {minutes} minutes")
        answer = request.query_params
        if not answer.get("code"):
            why = answer.get("error_description") or answer.get("error") or "it gave no code"
            raise NotPermittedError(f"The provider did not sign you in ({why[:500]})")
        token, expires = await self._provider.redeem(answer["code"], attempt.challenge)
        session = await run_in_threadpool(self._sessions.open, token, expires)
        response = RedirectResponse(attempt.page, 303)
        self._session.write(request, response, session, session.ends - int(time.time()))
        self._signed_out.clear(request, response)
        log.info("signed in", user=session.name)
        return response

    async def _sign_out(self, request: Request) -> Response:
        response = Response(status_code=204)
        if session := self._session.read(request):
            log.info("signed out", user=session.name)
        self._session.clear(request, response)
        self._signed_out.write(request, response, _SignedOut(), _SIGNED_OUT_SECONDS)
        return response

    def _attempt(self, state: str) -> SealedCookie[_Attempt]:
        """Named by its state, so that two tabs can sign in at once, and no other state opens it."""
        return SealedCookie(sha256(state.encode()).hexdigest()[:32], _Attempt, self._secret)


async def _alive() -> Response:
    return Response()


def _failure(error: AgentGuardError, page: str) -> Response:
    """A page, since it is a browser's address bar that has come here. Another try still leads to `page`."""
    log.info("a sign-in failed", error=str(error))
    markup = _FAILURE.format(why=html.escape(printable(str(error))), sign_in=SIGN_IN, page=html.escape(page))
    return HTMLResponse(markup, refusal(error).status_code)
