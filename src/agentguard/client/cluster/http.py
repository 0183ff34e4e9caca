"""The API server over kept-alive HTTP, for a console, which calls too often to run kubectl each time."""

from collections.abc import Callable
from http import HTTPStatus

import httpx2

from agentguard.client.cluster.api_server import (
    CHECK,
    ApiServer,
    NoClusterError,
    not_logged_in,
    parsed,
    refusal,
)
from agentguard.errors import AgentGuardError
from agentguard.trace.chain import Document

_REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"


class HttpApiServer(ApiServer):
    def __init__(
        self, client: httpx2.Client, token: str = "", unknown: Callable[[], AgentGuardError] = not_logged_in
    ) -> None:
        """People may share `client`. With no token, it must lead to something that adds credentials.

        `unknown` gives the error for credentials that the API server does not accept.
        """
        self._client, self._unknown = client, unknown
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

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
            response = self._client.request(method, path, content=body, headers=self._headers)
        except httpx2.HTTPError as error:
            raise NoClusterError(f"The API server does not answer ({error!r})") from None
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise self._unknown()
        if not response.is_success:
            raise _worded(response)
        return response.text


def _worded(response: httpx2.Response) -> AgentGuardError:
    try:
        status = response.json()
        return refusal(status.get("reason"), status["message"])
    except (ValueError, KeyError, AttributeError):  # from a proxy on the way
        said = response.text.strip()[:300] or response.reason_phrase
        return NoClusterError(f"The API server does not answer ({said})", fix=CHECK)
