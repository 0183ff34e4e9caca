"""What every request passes before it is routed, and what every answer carries."""

from collections.abc import Callable

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agentguard.console.problems import TooLargeError, own_fault, refusal
from agentguard.errors import AgentGuardError, InvalidInputError, NotPermittedError

MAX_BODY_BYTES = 2**20
MAX_DOCUMENTS_BYTES = 4 * 2**20  # the largest document, with room for JSON's escapes
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
    " img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with `no-referrer`, a form's Origin would be null
    "X-Content-Type-Options": "nosniff",
}


class Checkpoint:
    def __init__(self, app: ASGIApp, serves: Callable[[str], bool]) -> None:
        self._app, self._serves = app, serves

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                begun, headers = True, MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            self._admit(scope)
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            worded = error if isinstance(error, AgentGuardError) else own_fault(error)
            if not begun:
                await refusal(worded)(scope, receive, send_with_headers)
        return None

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A page that has rebound its own name to our address still sends that name.
        if not self._serves(host):
            raise NotPermittedError(
                f"This console does not answer to the name {host[:200]}", fix="Open it by its own address."
            )
        may_be_followed = scope["method"] in ("GET", "HEAD") and not scope["path"].startswith("/api/")
        if not may_be_followed and _from_elsewhere(headers, host):
            raise NotPermittedError("Another site's page may not use this console")
        if "transfer-encoding" in headers:
            raise InvalidInputError("has no stated length", place="body", fix="Send a Content-Length.")
        most = MAX_DOCUMENTS_BYTES if scope["path"].startswith("/api/v1/documents") else MAX_BODY_BYTES
        if int(headers.get("content-length", 0)) > most:
            raise TooLargeError(f"is over {most >> 20} MiB", place="body", fix="Shorten it.")


def _from_elsewhere(headers: Headers, host: str) -> bool:
    """Another port is elsewhere too. A request with neither header is no page's, and borrows no cookie."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].lower().partition("://")[2] != host
