"""A call that both a hook and the MCP proxy see is one event, in the hook's run, and needs one approval.

The hook comes first. Its decision is good for one call through the proxy, of that very tool with those very
arguments. An id only narrows the match, since the agent can write any id. Whatever finds no match is
decided as a call of its own, so a mistake here can only ask twice.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from agentguard.adapters.dialect import Reading
from agentguard.adapters.mcp import TOOL_PREFIX, ProxyReading, TrueNames
from agentguard.adapters.payloads import BY_CONTENT
from agentguard.errors import AgentGuardError
from agentguard.sidecar.framing import GuestCall, HookCall
from agentguard.sidecar.sessions import Session
from agentguard.trace.chain import canonical
from agentguard.trace.events import Arguments, Claim, Decision, Outcome, RunEnd, ToolCall, ToolResult
from agentguard.trace.terms import Mode, stricter

GOOD_FOR_SECONDS = 300  # the client may ask its own user between the hook and the call
MAX_SIGHTINGS = 256

Decide = Callable[[Session, HookCall, Reading], Coroutine[Any, Any, Decision]]


@dataclass(eq=False)
class _Sighting:
    """An MCP call, as a hook reported it."""

    session: Session
    call: HookCall
    reading: Reading
    event: ToolCall
    decision: Decision
    content: bytes
    at: float = field(default_factory=time.time)  # unlike the monotonic clock, it counts a laptop's sleep
    carried_as: str = ""
    """The proxy's id for it, once the proxy has it."""
    result: asyncio.Task[Decision] | None = None
    """The recording of whichever result came first."""
    over: bool = False
    """The hook has reported its end, or the end of its turn."""

    def stands_for(self, call: HookCall, event: ToolCall) -> bool:
        """Whether the proxy would get no other answer by asking."""
        decision = self.decision
        as_if_enforced = decision.request or not (decision.would or decision.rule)
        strict_enough = call.mode is Mode.OBSERVE or self.session.mode(self.call) is Mode.ENFORCE
        return (
            decision.allowed
            and bool(strict_enough or as_if_enforced)
            and not (event.misfit or event.redefinition or event.changes)
            and time.time() - self.at < GOOD_FOR_SECONDS
        )


class Overlap:
    def __init__(self, decide: Decide, halted: Callable[[], bool]) -> None:
        self._decide, self._halted = decide, halted
        self._sightings: deque[_Sighting] = deque(maxlen=MAX_SIGHTINGS)
        self._names = TrueNames()

    async def decide(self, session: Session, call: HookCall, reading: Reading) -> Decision:
        if isinstance(reading, ProxyReading):
            return await self._from_the_proxy(session, call, reading)
        if isinstance(reading.event, ToolCall) and _has_an_id(reading.event):  # the others keep a name whole
            reading = replace(reading, event=self._names.restored(reading.event))
        return await self._from_a_hook(session, call, reading)

    async def _from_a_hook(self, session: Session, call: HookCall, reading: Reading) -> Decision:
        event = reading.event
        if isinstance(event, ToolResult) and (alike := self._of(session, event.call_id)):
            seen = max(alike, key=lambda each: bool(each.carried_as))
            seen.over = True
            with suppress(AgentGuardError):  # then the hook's own word may yet be recorded
                if seen.carried_as:
                    return await self._record(seen, event)
        decision = await self._decide(session, call, reading)
        if decision.end_run or decision.rule.startswith("run:") or isinstance(event, Claim | RunEnd):
            agent = event.agent if isinstance(event, Claim) else None
            for each in self._sightings:
                each.over |= each.session is session and agent in (None, each.event.agent)
        judged = bool(decision.policy_revision)  # and not let through for want of a gateway
        if isinstance(event, ToolCall) and event.tool.startswith(TOOL_PREFIX) and judged:
            content = _content(event.tool, event.arguments if decision.rewrite is None else decision.rewrite)
            for each in self._of(session, event.call_id):  # only twins with no id can both be under way
                each.over = _has_an_id(event) or not each.decision.allowed
            # Without the arguments, which may be megabytes.
            place = Reading(reading.session_id, reading.cwd, None, lambda _: b"", reading.transcript)
            bare = event.model_copy(update={"arguments": {}})
            self._sightings.append(_Sighting(session, call, place, bare, decision, content))
        return decision

    async def _from_the_proxy(self, session: Session, call: HookCall, reading: ProxyReading) -> Decision:
        event = reading.event
        # From a call too, since a restart has made us forget the list.
        self._names.learn([event.tool] if isinstance(event, ToolCall) else reading.tools)
        if isinstance(event, ToolCall) and (seen := self._match(call, reading, event)):
            seen.carried_as = event.call_id
            if seen.stands_for(call, event) and not self._halted():
                return Decision()
            return await self._decide_again(seen, call, event)
        if isinstance(event, ToolResult):
            for seen in self._sightings:
                if seen.carried_as == event.call_id:
                    await self._record(seen, event)
                    return Decision()  # whatever is to be said, the hook says
        if event is None or (isinstance(event, RunEnd) and not session.run_id):
            return Decision()
        return await self._decide(session, call, reading)

    def _match(self, call: HookCall, reading: ProxyReading, event: ToolCall) -> _Sighting | None:
        open_ones = [each for each in self._sightings if not (each.carried_as or each.over)]
        content = _content(event.tool, event.arguments) if open_ones else b""
        matches = (
            each
            for each in open_ones
            if each.content == content
            and call.run in ("", each.call.run)
            and reading.client_call_id == (each.event.call_id if _has_an_id(each.event) else "")
        )
        # With no id, the folder tells two sessions that make the same call apart.
        return max(matches, key=lambda each: each.reading.cwd == reading.cwd, default=None)

    async def _decide_again(self, seen: _Sighting, call: HookCall, event: ToolCall) -> Decision:
        """As a held call is sent again: in the same run, under the same id."""
        seen.session.tracker.note(seen.event, Decision(outcome=Outcome.HOLD))  # or it would pass for a twin
        event = event.model_copy(update=seen.event.model_dump(include={"call_id", "cwd", "agent"}))
        asked = GuestCall(
            **dict(seen.call) | {"mode": stricter(call.mode, seen.call.mode), "wait": call.wait}
        )
        return await self._decide(seen.session, asked, replace(seen.reading, event=event))

    async def _record(self, seen: _Sighting, result: ToolResult) -> Decision:
        if seen.result is None:
            result = result.model_copy(update={"call_id": seen.event.call_id, "agent": seen.event.agent})
            reading = replace(seen.reading, event=result)
            seen.result = asyncio.create_task(self._decide(seen.session, seen.call, reading))
        return await asyncio.shield(seen.result)

    def _of(self, session: Session, call_id: str) -> list[_Sighting]:
        current = (each for each in self._sightings if each.session is session and not each.over)
        return [each for each in current if each.event.call_id == call_id]


def _has_an_id(call: ToolCall) -> bool:
    return not call.call_id.startswith(BY_CONTENT)


def _content(tool: str, arguments: Arguments) -> bytes:
    return sha256(canonical([tool, arguments]).encode()).digest()
