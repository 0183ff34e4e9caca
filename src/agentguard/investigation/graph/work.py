"""One investigation in a worker's hands: what its nodes use, and its record as it grows."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from traceback import format_tb
from typing import Any, Literal

import structlog

from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import AgentGuardError, ConflictError
from agentguard.investigation.graph.state import State
from agentguard.investigation.guarding.caller import Caller
from agentguard.investigation.memory.recall import Memories
from agentguard.investigation.record import Node, NodeEvent
from agentguard.investigation.skills.catalog import Catalog
from agentguard.investigation.skills.skill import Skill
from agentguard.investigation.steering import body_of, changed, record_of
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.registry import Registry
from agentguard.knowledge.search import Searcher
from agentguard.ledger.investigation_leases import Lease
from agentguard.ledger.investigations import Stored
from agentguard.llm.client import Chat

Happened = Literal["started", "finished", "paused", "waiting", "failed"]
log = structlog.get_logger()


@dataclass(frozen=True)
class Services:
    searcher: Searcher
    memories: Memories
    chat: Chat | None
    tools: Context


class WishedError(Exception):
    """A person wants it cancelled or started again, so nothing more is begun."""


@dataclass
class Work:
    services: Services
    lease: Lease
    stored: Stored
    """As it was taken up."""
    closing: AsyncExitStack
    node: Node = Node.ROUTE
    """The last that was begun."""
    changing: bool = False
    """A call that changes something is under way, and must not be cut short."""
    _tools: tuple[Registry, Caller] | None = None

    def __post_init__(self) -> None:
        self.record, self.database = record_of(self.stored), self.services.tools.database

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog.load()

    def skill(self, state: State) -> Skill:
        if skill := self.catalog.get(state.skill):
            return skill
        raise ConflictError(
            f"The skill {state.skill} is no longer there", fix="Put its file back, or restart the question."
        )

    async def tools(self) -> tuple[Registry, Caller]:
        """Opened at the first use, so that a question with no calls waits for no MCP server."""
        if self._tools is None:
            names = self.stored.run_names
            context = replace(self.services.tools, run_names=None if names is None else tuple(names))
            registry = await self.closing.enter_async_context(Registry.open(context))
            caller = await self.closing.enter_async_context(Caller.open(self.record, registry, self.database))
            self._tools = registry, caller
        return self._tools

    def change(self, **changes: Any) -> None:
        self.record = changed(self.record, **changes)

    async def begin(self, node: Node | None = None) -> None:
        """Before a node or a call. Raises if the lease is lost, or a person has another wish."""
        if await self.lease.wish():
            raise WishedError
        await self.lease.save(body_of(self.record), event=self.event(node, "started") if node else None)

    async def finish(self, node: Node, state: State, says: str, seconds: float) -> None:
        asked = self.record.as_asked or self.record.question
        self.change(
            question=state.question,
            as_asked=None if asked == state.question else asked,
            intent=state.intent,
            skill=state.skill,
            path=state.path,
            queries=state.queries,
            memories=state.memories,
            evidence_quality=state.quality,
            reranker=state.evidence.reranker if state.evidence else "none",
            answer=state.answer,
            degraded=state.degraded,
        )
        await self.lease.save(
            body_of(self.record),
            event=self.event(node, "finished", says, seconds),
            state=state.model_dump_json(ensure_ascii=True),
        )

    def event(
        self, node: Node, happened: Happened, says: str = "", seconds: float = 0
    ) -> Callable[[int], str]:
        event = NodeEvent(
            seq=0,
            round=self.record.round,
            at=self.database.now(),
            node=node,
            happened=happened,
            says=redacted(says, 500),
            seconds=round(seconds, 3),
        )
        return lambda seq: event.model_copy(update={"seq": seq}).model_dump_json(ensure_ascii=True)


def worded(error: Exception) -> str:
    """Any other error's message may quote a document, so only its kind and its stack are kept."""
    if isinstance(error, AgentGuardError):
        return redacted(str(error), 1000)
    log.error("a stage failed", error=type(error).__name__, stack=format_tb(error.__traceback__))
    return f"A fault of AgentGuard's ({type(error).__name__}), which the worker has logged."
