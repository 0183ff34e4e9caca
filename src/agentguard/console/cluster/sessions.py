"""Who an ID token is to the cluster. The API server alone says so: the console maps no claim."""

import time
from functools import lru_cache
from hashlib import sha256

import httpx2
from pydantic import BaseModel, Field

from agentguard.client.cluster.api_server import ApiServer
from agentguard.client.cluster.http import HttpApiServer
from agentguard.console.caller import Visitor
from agentguard.console.cluster.connections import connections
from agentguard.console.problems import NotSignedInError
from agentguard.errors import NotPermittedError
from agentguard.kube.names import GROUP

SIGN_IN, SIGN_OUT = "/auth/sign-in", "/auth/sign-out"
LONGEST_SECONDS = 12 * 3600
_VISITORS_KEPT = 1024


class Session(BaseModel, frozen=True):
    token: str = Field(repr=False)
    name: str
    namespace: str
    """Where they start. Empty for all."""
    ends: int


def ended() -> NotSignedInError:
    return NotSignedInError("You are not signed in, or your sign-in has expired", sign_in=SIGN_IN)


class Sessions:
    def __init__(self, api_server: httpx2.Client, default_namespace: str) -> None:
        self._api_server, self._default_namespace = api_server, default_namespace
        self._kept = lru_cache(_VISITORS_KEPT)(self._new_visitor)

    def open(self, token: str, expires: int) -> Session:
        api = HttpApiServer(self._api_server, token, _untrusted)
        return Session(
            token=token,
            name=api.whoami()["username"],
            namespace="" if _reads_everywhere(api) else self._default_namespace,
            ends=min(expires, int(time.time()) + LONGEST_SECONDS),
        )

    def visitor(self, session: Session | None) -> Visitor:
        if session is None or session.ends <= time.time():
            raise ended()
        return self._kept(session)

    def _new_visitor(self, session: Session) -> Visitor:
        connect = connections(HttpApiServer(self._api_server, session.token, ended), session.namespace)
        return Visitor(session.name, connect, sha256(session.token.encode()).hexdigest(), SIGN_OUT)


def _untrusted() -> NotPermittedError:
    return NotPermittedError(
        "The provider knows you, but the cluster does not accept its ID token",
        fix="The API server must trust that issuer, with the console's client id as an audience, and find "
        "the claims that it maps. Its log says which is missing.",
    )


def _reads_everywhere(api: ApiServer) -> bool:
    right = {"verb": "list", "group": GROUP, "resource": "agentruns", "subresource": "ledger"}
    kind = {"apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectAccessReview"}
    path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
    return bool(api.create(path, kind | {"spec": {"resourceAttributes": right}})["status"]["allowed"])
