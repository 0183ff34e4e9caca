"""Carries one hook payload to the gateway, and its decision back."""

import structlog

from agentguard.adapters.claude_code.hooks import CLAUDE_CODE
from agentguard.adapters.dialect import Reading
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError, NotPermittedError
from agentguard.sidecar.framing import HookCall
from agentguard.sidecar.sessions import Session, Sessions
from agentguard.trace.events import AgentEvent, Decision, ToolCall

DIALECTS = {dialect.adapter.name: dialect for dialect in [CLAUDE_CODE]}

log = structlog.get_logger()


class Relay:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    async def answer(self, call: HookCall, payload: bytes) -> bytes:
        dialect = DIALECTS.get(call.client)
        if dialect is None:
            raise InvalidInputError(f"The sidecar knows no client named {call.client!r}")
        reading = dialect.read(payload)
        session = self._sessions.of(dialect, reading.session_id)
        try:
            return reading.answer(await _decide(session, call, reading))
        except (NotFoundError, NotPermittedError):  # the run was removed, or the ledger was replaced
            session.forget_run()
            return reading.answer(await _decide(session, call, reading))


async def _decide(session: Session, call: HookCall, reading: Reading) -> Decision:
    async with session.lock:
        run = await session.open(call, reading.cwd)
        if reading.event is None:
            return Decision()
        agent = reading.event.agent
        # Tokens go first, so that a spent budget stops this very call.
        said = []
        with session.transcripts.new_usage(reading.transcript) as usage:
            for spent in usage:
                try:
                    said.append(
                        await run.submit(
                            spent.model_copy(update={"agent": agent, "mode": session.mode(call)})
                        )
                    )
                except ConflictError:  # recorded before a restart, under another mode
                    log.info("usage already recorded", run=run.id, id=spent.id)
    event: AgentEvent = reading.event.model_copy(update={"mode": session.mode(call)})
    decision = await run.submit(event, wait=call.wait if isinstance(event, ToolCall) else 0)
    if not decision.allowed:
        session.note_enforced()
    context = dict.fromkeys(each.context for each in [*said, decision] if each.context)
    return decision.model_copy(update={"context": "\n".join(context)})
