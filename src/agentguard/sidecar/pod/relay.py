"""What a pod's hook hears, with a gateway to ask or with none."""

import asyncio
import time
from dataclasses import replace

import structlog
from prometheus_client import Counter, Histogram

from agentguard.adapters.dialect import Reading
from agentguard.client.messages import pending_request
from agentguard.errors import AgentGuardError, InvalidInputError, UnavailableError
from agentguard.guard.answer import HALTS
from agentguard.guard.sealing import Sealer
from agentguard.kube.emergency import EmergencySwitch
from agentguard.metrics import LATENCY_BUCKETS
from agentguard.sidecar.framing import HookCall
from agentguard.sidecar.orders import Orders
from agentguard.sidecar.pod.gaps import Gaps, Owed
from agentguard.sidecar.pod.host import PodHost
from agentguard.sidecar.relay import DIALECTS, Relay
from agentguard.sidecar.sessions import Session, Sessions
from agentguard.trace.chain import canonical
from agentguard.trace.events import Decision, Halt, Outcome, ToolCall, new_id
from agentguard.trace.terms import Mode

LOOK_UP_SECONDS = 5  # how often a call that has no answer yet looks for an emergency
_AWAY_SECONDS = 5  # after a failure, calls that may pass do so without asking
_RETRY_SECONDS = 2
_LOGGED_CHARACTERS = 2000

CALLS = Counter(
    "agentguard_hook_calls",
    "Tool calls: `allow`, `hold`, `deny`, `failed` (no decision) or `unchecked` (let through with none).",
    ["outcome"],
)
SECONDS = Histogram(
    "agentguard_hook_seconds", "Time to answer a tool call, waits included.", buckets=LATENCY_BUCKETS
)
for _outcome in (*Outcome, "failed", "unchecked"):
    CALLS.labels(_outcome)
log = structlog.get_logger()


class PodRelay(Relay):
    def __init__(
        self,
        sessions: Sessions,
        orders: Orders,
        host: PodHost,
        switch: EmergencySwitch,
        gaps: Gaps,
        *,
        wait_seconds: int,
    ) -> None:
        super().__init__(sessions, orders)
        self._host, self._switch, self._gaps, self._wait_seconds = host, switch, gaps, wait_seconds
        self._away_until = 0.0

    async def answer(self, call: HookCall, payload: bytes) -> bytes:
        asked = call.wait if "wait" in call.model_fields_set else self._wait_seconds
        call = call.model_copy(update={"wait": min(asked, self._wait_seconds)})
        try:
            if call.run:
                raise InvalidInputError(
                    "--run is refused in a pod: its terms come from the AgentRun in its label",
                    fix="Remove it.",
                )
            return await super().answer(call, payload)
        except AgentGuardError as error:
            if self._observing(call) or call.client not in DIALECTS:
                raise  # the hook chooses, and says why on standard error
            answer = DIALECTS[call.client].failure(payload, f"{str(error).rstrip('.')}.", enforced=True)
            if answer is None:
                raise
            log.warning("no decision", error=str(error))
            return answer

    async def decide(self, session: Session, call: HookCall, reading: Reading) -> Decision:
        started, event, outcome = time.monotonic(), reading.event, "failed"
        try:
            decision = await self._decide_or_excuse(session, call, reading, started + call.wait)
        except asyncio.CancelledError:
            outcome = ""
            raise
        else:
            if isinstance(decision, str):
                outcome = "unchecked"
                await self._let_through(session, call, reading, decision)
                return Decision()
            outcome = decision.outcome
            if isinstance(event, ToolCall):
                ids = {"run": session.run_id, "decision": decision.id}
                log.info("call decided", **ids, tool=event.tool, outcome=outcome, rule=decision.rule)
            return decision
        finally:
            if outcome and isinstance(event, ToolCall):
                CALLS.labels(outcome).inc()
                SECONDS.observe(time.monotonic() - started)

    async def keep_recording_gaps(self) -> None:
        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            if self._gaps.owed:
                try:
                    await self._gaps.record()
                    self._away_until = 0
                except UnavailableError:
                    self._away_until = time.monotonic() + _AWAY_SECONDS

    async def _decide_or_excuse(
        self, session: Session, call: HookCall, reading: Reading, deadline: float
    ) -> Decision | str:
        """The decision, or why the event may pass with none."""
        while True:
            if not (time.monotonic() < self._away_until and (excuse := await self._excuse(call))):
                try:
                    return await self._ask(session, call, reading, deadline)
                except AgentGuardError as error:
                    if not (excuse := await self._excuse(call)):
                        raise
                    log.warning("no decision", run=session.run_id, error=str(error))
                    if isinstance(error, UnavailableError):
                        self._away_until = time.monotonic() + _AWAY_SECONDS
            halt = self._host.halt if isinstance(reading.event, ToolCall) else None
            if halt is None:
                return excuse
            if halt is Halt.CANCELLED or time.monotonic() >= deadline:
                ends = halt is Halt.CANCELLED
                return Decision(outcome=Outcome.DENY, rule=halt.rule, reason=HALTS[halt], end_run=ends)
            await asyncio.sleep(1)
            reading = _anew(reading)

    async def _ask(self, session: Session, call: HookCall, reading: Reading, deadline: float) -> Decision:
        """An emergency ends a wait, whether for a person or for a gateway that hangs."""
        while True:
            left = max(0, deadline - time.monotonic())
            asking = asyncio.create_task(super().decide(session, _waiting(call, left), reading))
            try:
                while True:
                    await asyncio.wait([asking], timeout=LOOK_UP_SECONDS)
                    released = not asking.done() and await self._switch.look() and not self._host.halt
                    if asking.done():
                        return asking.result()
                    if released:
                        break
            finally:
                asking.cancel()
            try:
                async with asyncio.timeout(LOOK_UP_SECONDS):
                    decision = await super().decide(session, _waiting(call, 0), _anew(reading))
            except TimeoutError:
                raise UnavailableError("The AgentGuard gateway is too slow") from None
            if not pending_request(decision) or time.monotonic() >= deadline:
                return decision
            reading = _anew(reading)  # that replica has yet to hear of the emergency

    async def _excuse(self, call: HookCall) -> str:
        if self._observing(call):
            return "The run observes, and no gateway could decide."
        emergency = await self._switch.look()
        return f"Emergency, declared by {emergency}" if emergency else ""

    def _halted(self) -> bool:
        return self._host.halt is not None

    def _observing(self, call: HookCall) -> bool:
        return call.mode is Mode.OBSERVE and self._host.observing

    async def _let_through(self, session: Session, call: HookCall, reading: Reading, excuse: str) -> None:
        event, calls = reading.event, 0
        if isinstance(event, ToolCall):
            sealed, calls = await asyncio.to_thread(Sealer(self._host.digest_key).seal, event), 1
            log.warning(
                "call let through unchecked",
                run=session.run_id,
                session=reading.session_id,
                tool=sealed.tool,
                arguments=canonical(sealed.arguments)[:_LOGGED_CHARACTERS],
                reason=excuse,
            )
        self._gaps.add(Owed(call, reading.session_id, reading.cwd, excuse, calls))


def _waiting(call: HookCall, seconds: float) -> HookCall:
    return call.model_copy(update={"wait": seconds})


def _anew(reading: Reading) -> Reading:
    """Under its old id, a call would get its old answer."""
    if isinstance(reading.event, ToolCall):
        return replace(reading, event=reading.event.model_copy(update={"id": new_id()}))
    return reading
