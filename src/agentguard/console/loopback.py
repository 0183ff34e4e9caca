"""The sign-in of a console that one person starts on their own machine.

The token is no cookie: a browser sends those to every port of a host, an agent's test server included.
"""

import hmac
import re
import secrets

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse

from agentguard.console.caller import Visitor
from agentguard.console.problems import NotSignedInError

ADDRESS = "127.0.0.1"
_NAMES = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # any port, since a tunnel may have another


class LoopbackSignIn:
    def __init__(self, owner: Visitor) -> None:
        self._owner = owner
        self.token = f"agc_{secrets.token_urlsafe(32)}"
        """Only ever in this process's memory, so it ends with it."""
        self._tickets: set[str] = set()
        self.router = APIRouter(include_in_schema=False)
        self.router.add_api_route("/open/{ticket}", self._redeem)

    @property
    def path(self) -> str:
        """A browser sends no fragment, so no log holds it."""
        return f"/#token={self.token}"

    def path_for_one_use(self) -> str:
        """For a browser's command line, which anyone on the machine can read."""
        ticket = secrets.token_urlsafe(32)
        self._tickets.add(ticket)
        return f"/open/{ticket}"

    def serves(self, host: str) -> bool:
        return bool(_NAMES.fullmatch(host))

    def visitor(self, request: Request) -> Visitor:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(offered.encode(), self.token.encode()):
            raise NotSignedInError(
                "This console needs its token, which is new each time that it starts",
                fix="Open the link that it printed.",
            )
        return self._owner

    async def _redeem(self, ticket: str) -> RedirectResponse:
        unused = ticket in self._tickets
        self._tickets.discard(ticket)
        return RedirectResponse(self.path if unused else "/", 303)
