"""Who is calling the people's service, and what they may see."""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Literal, Protocol

from agentguard.errors import NotPermittedError
from agentguard.gateway.failures import Context, as_status
from agentguard.gateway.settings import Settings
from agentguard.ledger.scope import EVERYTHING, Scope

Verb = Literal["get", "list", "approve", "confirm", "snapshots", "policies", "ask", "teach"]


class Person(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def namespace(self) -> str:
        """The one that they asked about. Empty for all."""

    async def scope(self, verb: Verb, about: str = "") -> Scope:
        """The runs to which they may do that. `about` is the id, or AgentRun's name, that they asked for."""

    async def may_list_policies(self, namespace: str) -> bool: ...


@dataclass(frozen=True)
class _Owner:
    name: str
    namespace: str = "default"

    async def scope(self, verb: Verb, about: str = "") -> Scope:
        return EVERYTHING

    async def may_list_policies(self, namespace: str) -> bool:
        return True


@asynccontextmanager
async def token_holder(settings: Settings, context: Context) -> AsyncIterator[Person]:
    """On a laptop there is one person, who may do everything."""
    async with as_status(context):
        offered = next((v for k, v in context.invocation_metadata() or () if k == "authorization"), "")
        if not hmac.compare_digest(str(offered).encode(), f"Bearer {settings.people_token}".encode()):
            raise NotPermittedError(
                "This service is for people",
                fix="Send `authorization: Bearer` and the text of people.token.",
            )
        yield _Owner(settings.person)
