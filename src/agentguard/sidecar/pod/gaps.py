"""Counts what passed while no gateway could decide, until the ledger has it."""

from dataclasses import dataclass, field
from pathlib import Path

import structlog
from pydantic import TypeAdapter

from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.files import write_whole
from agentguard.sidecar.framing import HookCall
from agentguard.sidecar.relay import DIALECTS
from agentguard.sidecar.sessions import Sessions
from agentguard.trace.events import Gap, new_id

MAX_GAPS = 100  # past it, a session's calls are counted in another's gap
log = structlog.get_logger()


@dataclass
class Owed:
    call: HookCall
    session_id: str
    cwd: str
    reason: str
    calls: int = 0
    id: str = field(default_factory=new_id)
    sent: bool = False
    """It may be in the ledger, so it must not change."""


_FILE = TypeAdapter(list[Owed])


class Gaps:
    def __init__(self, sessions: Sessions, file: Path) -> None:
        self._sessions, self._file = sessions, file
        self.owed = _FILE.validate_json(file.read_bytes()) if file.exists() else []

    def add(self, new: Owed) -> None:
        growing = [each for each in self.owed if not each.sent]
        same = [each for each in growing if (each.session_id, each.reason) == (new.session_id, new.reason)]
        if joined := same or growing[MAX_GAPS - 1 :]:
            joined[0].calls += new.calls
        else:
            self.owed.append(new)
        self._save()

    async def record(self) -> None:
        """Raises UnavailableError, and keeps the rest, if the gateway is still away."""
        while self.owed:
            owed = self.owed[0]
            try:
                await self._record(owed)
            except UnavailableError:
                raise
            except AgentGuardError as error:
                log.error("a gap cannot be recorded", calls=owed.calls, reason=owed.reason, error=str(error))
            self.owed.remove(owed)
            self._save()

    async def _record(self, owed: Owed) -> None:
        session = self._sessions.of(DIALECTS[owed.call.client], owed.session_id)
        async with session.lock:
            run = await session.open(owed.call, owed.cwd)
        owed.sent = True
        self._save()
        await run.submit(Gap(id=owed.id, calls=owed.calls, reason=owed.reason))
        log.warning("gap recorded", run=run.id, calls=owed.calls, reason=owed.reason)

    def _save(self) -> None:
        """For a restart of the container."""
        try:
            write_whole(self._file, _FILE.dump_json(self.owed))
        except (OSError, ValueError) as error:
            log.error("cannot save the gaps", error=str(error))
