"""Makes an investigation's tool calls, each with a gateway's leave. It never waits for a person."""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, Self

import structlog

from agentguard.client.asynchronous import AsyncRun
from agentguard.errors import AgentGuardError
from agentguard.investigation.calls import Effect, Step, ToolCall
from agentguard.investigation.guarding import records
from agentguard.investigation.guarding.gateways import guarded_run
from agentguard.investigation.guarding.journal import Journal, Past
from agentguard.investigation.guarding.keys import key_of, key_of_undoing
from agentguard.investigation.record import Investigation
from agentguard.investigation.tools.registry import Registry
from agentguard.investigation.tools.tool import OutcomeUnknownError
from agentguard.ledger.database import Database
from agentguard.ledger.requests import Requests
from agentguard.ledger.runs import Runs
from agentguard.trace import events
from agentguard.trace.events import Decision, Outcome, RequestState

UNKNOWN = "It may or may not have been made, and is not tried again. Check by hand."
log = structlog.get_logger()


class Caller:
    def __init__(
        self, investigation: Investigation, registry: Registry, database: Database, closing: AsyncExitStack
    ) -> None:
        self._investigation, self._registry, self._closing = investigation, registry, closing
        self._runs, self._requests = Runs(database), Requests(database)
        self._connection: tuple[AsyncRun, Journal] | None = None
        self._begun = False
        self.run_id = investigation.guarded_run
        """Empty until a call has reached a gateway."""

    @classmethod
    @asynccontextmanager
    async def open(
        cls, investigation: Investigation, registry: Registry, database: Database
    ) -> AsyncIterator[Self]:
        """It connects at the first call. Leaving the block does not end the run: `close` does."""
        async with AsyncExitStack() as closing:
            yield cls(investigation, registry, database, closing)

    async def call(self, step: Step) -> ToolCall:
        """A held call is `waiting`. Make it again once its request is no longer pending."""
        return await self._guarded(step, self._effect_of(step), key_of(self._investigation.id, step))

    async def compensate(self, calls: Sequence[ToolCall]) -> list[ToolCall]:
        """Takes back the changes among `calls`, the latest first, until one waits for a person.

        Gives all of `calls`, with those that were taken back as `compensated`, and then the compensations.
        After a verdict, call it again with what it gave.
        """
        undoing = {key_of_undoing(each.idempotency_key) for each in calls if each.idempotency_key}
        made = [each for each in calls if each.idempotency_key not in undoing]
        undos = {each.idempotency_key: each for each in calls if each.idempotency_key in undoing}
        for place, call in reversed(list(enumerate(made))):
            key = key_of_undoing(call.idempotency_key)
            if key in undos and undos[key].outcome != "waiting":
                continue
            try:
                step = self._registry.compensation(call)
            except AgentGuardError as error:
                made[place] = _with(call, problem=f"It cannot be taken back. {error}")
                continue
            if step is None:
                continue
            effect: Effect = "destructive" if self._effect_of(step) == "destructive" else "write"
            undos[key] = undo = await self._guarded(step, effect, key, undoes=call.tool)
            if undo.outcome == "waiting":
                break
            if undo.outcome == "done":
                made[place] = _with(call, outcome="compensated")
        return [*made, *undos.values()]

    async def close(self) -> None:
        """Ends the run, if there is one. What still waits for a person, or is approved and unused, lapses."""
        if not self.run_id:
            return
        try:
            await self._requests.withdraw(self.run_id)
            run, journal = await self._connected()
            await journal.catch_up()
            if not journal.ended:
                await run.submit(events.RunEnd(reason="The investigation is over."))
        except AgentGuardError as error:
            log.warning("cannot end an investigator's run", run=self.run_id, error=error.problem)
        self._begun = False

    def _effect_of(self, step: Step) -> Effect:
        tool = self._registry.get(step.tool)
        return tool.effect if tool else "write"  # its server may be down only now, after the change was made

    async def _connected(self) -> tuple[AsyncRun, Journal]:
        if self._connection is None:
            asked = self._investigation
            run = await self._closing.enter_async_context(guarded_run(asked.namespace, asked.id))
            self._connection, self.run_id = (run, Journal(self._runs, run.id)), run.id
        return self._connection

    async def _guarded(self, step: Step, effect: Effect, key: str, *, undoes: str = "") -> ToolCall:
        call = ToolCall(
            tool=step.tool, arguments=step.arguments, effect=effect, outcome="failed", idempotency_key=key
        )
        try:
            run, journal = await self._connected()
            if settled := await self._settled(call, run, journal):
                return settled
            if not self._begun:  # so that the calls of a fresh start are no loop
                await run.submit(events.Prompt(text=f"Look into {self._investigation.id}"))
                self._begun = True
            event = records.asking(call, self._registry, self._investigation, undoes=undoes)
            decision = await run.submit(event)
        except AgentGuardError as error:
            return _with(call, problem=f"Not called, since no gateway could allow it. {error}")
        call = _decided(call, decision)
        if decision.outcome is Outcome.HOLD:
            return _with(call, outcome="waiting", problem=decision.reason)
        if event.misfit:
            return _with(call, problem=event.misfit)
        if not decision.allowed:
            return _with(call, outcome="denied", problem=decision.reason)
        call = await self._make(call)
        await self._report(run, records.result(call))
        return call

    async def _settled(self, call: ToolCall, run: AsyncRun, journal: Journal) -> ToolCall | None:
        """How the call ended or stands, if it must not be sent to the gateway again."""
        past = await journal.of(call.idempotency_key)
        if past.released is None:
            return await self._unreleased(call, past)
        call = _decided(call, past.released)
        if past.result is None:
            call = _with(call, outcome="unknown", problem=f"The worker stopped during this call. {UNKNOWN}")
            await self._report(run, records.result(call))
            return call
        call = records.restored(call, past.result)
        undone = (await journal.of(key_of_undoing(call.idempotency_key))).result
        return _with(call, outcome="compensated") if undone and undone.status == "ok" else call

    async def _unreleased(self, call: ToolCall, past: Past) -> ToolCall | None:
        if not (past.asked and past.asked.request):
            return None
        call = _decided(call, past.asked)
        hold = await self._requests.find(call.request_id)
        match hold["state"]:
            case RequestState.PENDING:
                return _with(call, outcome="waiting", problem=past.asked.reason)
            case RequestState.DENIED | RequestState.EXPIRED:  # sending it again would ask again, for ever
                return _with(call, outcome="denied", problem=records.refusal(hold))
        return None

    async def _make(self, call: ToolCall) -> ToolCall:
        began, step = time.monotonic(), Step(tool=call.tool, arguments=call.arguments)
        key = "" if call.effect == "read" else call.idempotency_key  # or a server might answer from its cache
        try:
            call = _with(call, outcome="done", observation=await self._registry.run(step, key))
        except OutcomeUnknownError as error:
            call = _with(call, outcome="unknown", problem=f"{str(error).rstrip('.')}. {UNKNOWN}")
        except AgentGuardError as error:
            call = _with(call, problem=str(error))
        return _with(call, seconds=round(time.monotonic() - began, 3))

    async def _report(self, run: AsyncRun, result: events.ToolResult) -> None:
        """Without it the ledger says `unknown`, which is safe. What the call showed is still of use."""
        try:
            await run.submit(result)
        except AgentGuardError as error:
            log.warning("cannot record a tool's result", run=run.id, error=error.problem)


def _with(call: ToolCall, **changes: Any) -> ToolCall:
    return call.model_copy(update=changes)


def _decided(call: ToolCall, decision: Decision) -> ToolCall:
    return _with(call, decision_id=decision.id, request_id=decision.request.id if decision.request else "")
