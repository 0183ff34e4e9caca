"""The hot path: decide an event on the run's state, commit it, and only then answer."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from time import monotonic, thread_time

from agentguard.errors import ConflictError, UnavailableError
from agentguard.gateway import metrics
from agentguard.gateway.applied import Applied
from agentguard.gateway.entries import entry_for, held_call
from agentguard.gateway.shares import Sidings
from agentguard.gateway.states import Position, States
from agentguard.guard.decide import Step, decide
from agentguard.guard.holds import derived_id
from agentguard.guard.sealing import Sealer, shows_marks
from agentguard.guard.state import RunState, advance
from agentguard.ledger.entry import Entry
from agentguard.ledger.ledger import Ledger
from agentguard.metrics import LEDGER_ERRORS
from agentguard.resources.emergency import Emergency
from agentguard.telemetry.decisions import records_of
from agentguard.telemetry.export import Telemetry
from agentguard.trace.chain import canonical
from agentguard.trace.events import (
    AgentEvent,
    Continuation,
    Decision,
    Event,
    Halt,
    Outcome,
    RequestState,
    TermsChange,
    ToolCall,
    new_id,
)

COMMIT_SECONDS = 5
COMMITS_A_NAMESPACE = 512  # of the writer's places. Its other events wait for one of these
_LARGE_EVENT_BYTES = 16 * 2**10
_RETRY_MAY_CHANGE = {"seq", "time", "parent", "mode", "emergency", "traceparent"}


class Admission:
    def __init__(
        self,
        ledger: Ledger,
        applied: Applied,
        states: States,
        sealer: Sealer,
        emergency: Callable[[], Emergency | None],
        telemetry: Telemetry,
    ) -> None:
        self._ledger, self._applied, self._states, self._sealer = ledger, applied, states, sealer
        self._emergency, self._telemetry = emergency, telemetry
        self._places = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(COMMITS_A_NAMESPACE))
        self._sidings = Sidings()

    async def submit(self, run_id: str, event: AgentEvent, *, size: int) -> Decision:
        async with self._turn(run_id):
            position = await self._states.get(run_id)
            while True:
                position = await self._with_current_terms(position)
                began = monotonic()
                if size > _LARGE_EVENT_BYTES or self._may_be_slow(position.state):  # others must not wait
                    work = partial(self._decide_whole, position, event)
                    step, entry = await self._sidings.run(position.state, work)
                else:
                    used = thread_time()
                    step, entry = self._decide(position, event)
                    self._sidings.note(position.state, thread_time() - used)
                async with self._places[position.state.namespace]:
                    taken = await self._ledger.writer.commit(entry, meanwhile=partial(getattr, step, "state"))
                if taken:
                    self._states.keep(Position(entry.head, step.state))
                    self._states.note_growth(run_id, position.head, entry.head)
                    metrics.observe(step.state, event, step.decision, step.mode)
                    self._telemetry.publish(records_of(step, seconds=monotonic() - began))
                    return step.decision
                if first := await self._first_answer(run_id, step):
                    return first
                position = await self._states.refresh(run_id)

    async def current_state(self, run_id: str, *, refresh: bool = False) -> RunState:
        async with self._turn(run_id):
            position = await (self._states.refresh if refresh else self._states.get)(run_id)
            return (await self._with_current_terms(position)).state

    async def continue_run(self, run_id: str, *, by: str, reason: str) -> None:
        await self.record(run_id, Continuation(id=f"ag_{new_id()}", by=by, reason=reason))

    async def record(self, run_id: str, event: Event) -> None:
        """One that needs no decision, unless it is there already."""
        async with self._turn(run_id):
            while True:
                position = await self._states.refresh(run_id)
                if await self._ledger.runs.event_and_next(run_id, event.id) or await self._record(
                    position, event
                ):
                    return

    @asynccontextmanager
    async def _turn(self, run_id: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(COMMIT_SECONDS), self._states.lock(run_id):
                yield
        except TimeoutError:
            LEDGER_ERRORS.inc()
            raise UnavailableError(f"The ledger did not commit within {COMMIT_SECONDS} seconds") from None

    def _may_be_slow(self, state: RunState) -> bool:
        return self._sidings.was_slow(state) or self._applied.rulebook_of(state).may_be_slow

    def _decide_whole(self, position: Position, event: AgentEvent) -> tuple[Step, Entry]:
        step, entry = self._decide(position, event)
        _ = step.state
        return step, entry

    def _decide(self, position: Position, event: AgentEvent) -> tuple[Step, Entry]:
        state = position.state
        emergency = None if state.start.investigation else self._emergency()  # it frees the users' agents
        policy = self._applied.policy_in(state.namespace)
        book = policy.rulebook(state.labels)
        time = event.time or self._ledger.now()  # only an event that was read from a span has its own
        stamp = {"seq": position.head.seq + 1, "time": time, "emergency": str(emergency or "")}
        step = decide(policy, state, event.model_copy(update=stamp), self._sealer)
        kept_as = step.records[0].id
        entry = entry_for(step.interim, book, position.head, step.records, unless=kept_as)
        request = step.decision.request
        if request and request.state is RequestState.USED:
            entry.use_request(request)
        elif request and request.id == derived_id("req", state.run_id, kept_as):
            assert isinstance(event, ToolCall)
            held = held_call(state, event, step.decision, self._sealer, book.verdict_lasts)
            entry.open_request(request, held)
        return step, entry

    async def _with_current_terms(self, position: Position) -> Position:
        """A changed AgentRun reaches the decision as an event, so that a replay sees it too."""
        while change := await self._change_of_terms(position.state):
            position = await self._record(position, change) or await self._states.refresh(
                position.state.run_id
            )
        return position

    async def _change_of_terms(self, state: RunState) -> TermsChange | None:
        origin = state.origin
        if origin is None:
            return None
        if origin.namespace and origin.halt is not Halt.CANCELLED and origin.uid not in self._applied.runs:
            await self._applied.reload()  # another replica may only have been quicker to see it
        if problem := self._applied.unreadable.get(origin.uid):
            raise UnavailableError(f"This gateway cannot read the run's terms ({problem})")
        run = self._applied.runs.get(origin.uid)
        if run is None and origin.namespace and origin.halt is not Halt.CANCELLED:
            deleted = origin.model_copy(update={"halt": Halt.CANCELLED})
            return TermsChange(id=f"ag_{new_id()}", origin=deleted, terms=state.terms, labels=state.labels)
        if run is None or run.origin.generation <= origin.generation:
            return None
        terms = run.terms(state.terms.anchors.workspace)
        return TermsChange(id=f"ag_{new_id()}", origin=run.origin, terms=terms, labels=run.labels)

    async def _record(self, position: Position, event: Event) -> Position | None:
        placed = event.model_copy(update={"seq": position.head.seq + 1, "time": self._ledger.now()})
        sealed = self._sealer.seal(placed)
        state = advance(position.state, sealed)
        entry = entry_for(state, self._applied.rulebook_of(state), position.head, [sealed])
        return (
            self._states.keep(Position(entry.head, state))
            if await self._ledger.writer.commit(entry)
            else None
        )

    async def _first_answer(self, run_id: str, step: Step) -> Decision | None:
        sent, fresh = step.records[0], step.decision
        events = [stored.event() for stored in await self._ledger.runs.event_and_next(run_id, sent.id)]
        if not events:
            return None
        if events[0].model_dump(exclude=_RETRY_MAY_CHANGE) != sent.model_dump(exclude=_RETRY_MAY_CHANGE):
            raise ConflictError(
                f"Event {sent.id} is already recorded, with other content", fix="Give each event its own id."
            )
        first = events[-1]
        if not isinstance(first, Decision):
            return Decision(id=fresh.id, parent=sent.id)
        if first.rewrite is None or not (first.allowed and shows_marks(canonical(first.rewrite))):
            return first
        # The stored rewrite has lost a secret, and must not be run as it stands.
        if isinstance(sealed := step.records[-1], Decision) and sealed.rewrite == first.rewrite:
            return first.model_copy(update={"rewrite": fresh.rewrite})
        reason = "The call's rewrite cannot be given again, since the policy has changed. Make the call anew."
        return first.model_copy(update={"outcome": Outcome.DENY, "rewrite": None, "reason": reason})
