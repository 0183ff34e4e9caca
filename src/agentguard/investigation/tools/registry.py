"""Every tool that one investigation may call. Asking the gateway first is the business of its caller."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from inspect import iscoroutinefunction
from pkgutil import resolve_name
from traceback import format_tb
from typing import TYPE_CHECKING, Self

import structlog
from pydantic import ValidationError

from agentguard.diagnosis.excerpts import redacted
from agentguard.errors import AgentGuardError, InvalidInputError, NotFoundError
from agentguard.guard.tool_schemas import Schema
from agentguard.investigation.calls import Observation, Step, ToolCall
from agentguard.investigation.tools.bounds import bounded
from agentguard.investigation.tools.builtin import BUILTINS, Builtin
from agentguard.investigation.tools.compensation import filled
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.settings import Settings
from agentguard.investigation.tools.tool import OutcomeUnknownError, Tool, ToolFailedError
from agentguard.text import one_line
from agentguard.trace.validation import invalid

if TYPE_CHECKING:
    from agentguard.investigation.tools.remote import Remote

log = structlog.get_logger()


class Registry:
    def __init__(self, context: Context) -> None:
        self.problems: list[str] = []
        """Settings that could not be read, and servers that could not be listed."""
        self._context = replace(context, settings=context.settings or self._settings())
        self._tools = {name: each.tool for name, each in BUILTINS.items()}
        self._remotes: dict[str, Remote] = {}
        self._down: dict[str, str] = {}

    @classmethod
    @asynccontextmanager
    async def open(cls, context: Context) -> AsyncIterator[Self]:
        registry = cls(context)
        await registry._list_servers()
        yield registry

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def all(self) -> list[Tool]:
        return list(self._tools.values())

    def misfit(self, step: Step) -> str:
        """Why the call cannot be made, so that nobody is asked to approve it. Empty if it can."""
        if tool := self.get(step.tool):
            return Schema(tool.input_schema).misfit(step.arguments)
        down = self._down.get(step.tool.partition(".")[0])
        return down or f"The namespace {self._context.namespace} has no tool {one_line(step.tool, 80)}."

    async def run(self, step: Step, idempotency_key: str = "") -> Observation:
        """Raises an AgentGuardError, whose words are redacted. See `OutcomeUnknownError`."""
        tool = self.get(step.tool)
        if (problem := self.misfit(step)) or not tool:
            raise (InvalidInputError if tool else NotFoundError)(redacted(problem, 1000))
        try:
            if tool.server:
                return bounded(await self._remotes[tool.server].call(tool, step.arguments, idempotency_key))
            return bounded(await self._read(BUILTINS[tool.name], step))
        except AgentGuardError as error:
            raise type(error)(redacted(error.problem), place=redacted(error.place), fix=error.fix) from None
        except Exception as error:  # its message may quote a run or a file
            kind = type(error).__name__
            log.error("a tool failed", tool=tool.name, error=kind, stack=format_tb(error.__traceback__))
            failure = ToolFailedError if tool.effect == "read" else OutcomeUnknownError
            raise failure(f"{tool.name} met a fault of AgentGuard's ({kind})") from None

    def compensation(self, call: ToolCall) -> Step | None:
        """None if the tool declares none, or the call changed nothing. Raises if it cannot be filled in."""
        tool = self.get(call.tool)
        return (
            filled(tool.compensation, call) if tool and tool.compensation and call.outcome == "done" else None
        )

    async def _read(self, builtin: Builtin, step: Step) -> Observation:
        try:
            arguments = builtin.arguments.model_validate(step.arguments)
        except ValidationError as error:
            raise invalid(error, place="arguments") from None
        reader = resolve_name(f"{__package__}.{builtin.reader}")
        observation: Observation = await (
            reader(self._context, arguments)
            if iscoroutinefunction(reader)
            else asyncio.to_thread(reader, self._context, arguments)
        )
        return observation

    def _settings(self) -> Settings:
        try:
            return Settings.load()
        except AgentGuardError as error:
            self.problems.append(redacted(f"The tools' settings were not used. {error}", 1000))
            return Settings.none()

    async def _list_servers(self) -> None:
        assert self._context.settings
        if not (servers := self._context.settings.servers_of(self._context.namespace)):
            return
        from agentguard.investigation.tools.remote import Remote  # loads mcp

        self._remotes = {each.name: Remote(each) for each in servers}
        listings = await asyncio.gather(*(each.listing() for each in self._remotes.values()))
        for name, (tools, problems) in zip(self._remotes, listings, strict=True):
            self._tools |= {each.name: each for each in tools}
            self.problems += map(redacted, problems)
            if problems and not tools:
                self._down[name] = problems[0]
