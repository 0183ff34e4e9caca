"""The API server over kept-alive HTTP, for a console, which calls too often to run kubectl each time."""

import threading
from http import HTTPStatus

import httpx2

from agentguard.client.cluster.api_server import ApiServer, NoClusterError, parsed, refusal
from agentguard.errors import AgentGuardError, NotPermittedError, UnavailableError
from agentguard.trace.chain import Document

_REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
_CALLS_AT_ONCE = 4  # a page asks for more at once than the gateway allows a person, so the rest wait here


class BadCredentialsError(NotPermittedError):
    """The API server does not know who is calling."""


class HttpApiServer(ApiServer):
    def __init__(self, client: httpx2.Client, token: str = "") -> None:
        """People may share `client`. With no token, it must lead to something that adds credentials."""
        self._client = client
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._turns = threading.Semaphore(_CALLS_AT_ONCE)

    def whoami(self) -> Document:
        review = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
        user: Document = self.create(_REVIEWS, review)["status"]["userInfo"]
        return user

    def get(self, path: str) -> Document:
        return parsed(self._send("GET", path))

    def post(self, path: str, body: str) -> str:
        return self._send("POST", path, body)

    def _send(self, method: str, path: str, body: str | None = None) -> str:
        try:
            with self._turns:
                response = self._client.request(method, path, content=body, headers=self._headers)
        except httpx2.HTTPError as error:
            raise NoClusterError(
                f"The API server does not answer ({type(error).__name__}: {error})"
            ) from None
        if not response.is_success:
            raise _worded(response)
        return response.text


def _worded(response: httpx2.Response) -> AgentGuardError:
    if response.status_code == HTTPStatus.UNAUTHORIZED:
        return BadCredentialsError("The cluster does not accept your credentials", fix="Log in to it again.")
    try:
        status = response.json()
        return refusal(status.get("reason"), status["message"])
    except (ValueError, KeyError, AttributeError):  # from a proxy on the way
        return UnavailableError(f"The API server's answer is {response.status_code} {response.reason_phrase}")
