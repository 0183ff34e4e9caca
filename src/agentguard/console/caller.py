"""Who is asking, and the ledger as they may see it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Protocol

from fastapi import APIRouter, Depends, Query, Request

from agentguard.client.people import BasePeople
from agentguard.kube.people_calls import NAMESPACE_PATTERN

Connect = Callable[[str | None], BasePeople]
"""From a namespace: None for the person's own, and empty for all. It is called for each request."""


@dataclass(frozen=True)
class Visitor:
    name: str
    connect: Connect
    key: str = ""
    """Tells apart two sign-ins under one name, whose rights may differ."""
    sign_out: str | None = None
    """The path to POST to."""


class SignIn(Protocol):
    """How a console knows people: by its own token on loopback, or by OIDC when it is shared."""

    @property
    def router(self) -> APIRouter:
        """Its own routes, outside /api/v1 and open to anyone."""

    def serves(self, host: str) -> bool:
        """Whether a request's Host header, in lower case and with its port, is a name of this console."""

    def visitor(self, request: Request) -> Visitor:
        """Raises NotSignedInError. It may block, and is asked again while a stream stays open."""


def signed_in(request: Request) -> Visitor:
    sign_in: SignIn = request.app.state.sign_in
    return sign_in.visitor(request)


SignedIn = Annotated[Visitor, Depends(signed_in)]
Namespace = Annotated[
    str | None,
    Query(
        pattern=f"^$|{NAMESPACE_PATTERN}",
        description="On a cluster. Leave it out for your own, or empty for all. A laptop ignores it.",
    ),
]


def _people(visitor: SignedIn, namespace: Namespace = None) -> Iterator[BasePeople]:
    with visitor.connect(namespace) as people:
        yield people


Caller = Annotated[BasePeople, Depends(_people, scope="function")]
