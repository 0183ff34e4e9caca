"""The parts that decide, which a laptop and a cluster share, and the chores that keep them going."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

import structlog

from agentguard.errors import UnavailableError
from agentguard.gateway.admission import Admission
from agentguard.gateway.applied import Applied
from agentguard.gateway.states import States
from agentguard.guard.sealing import Sealer
from agentguard.investigation import keeping
from agentguard.ledger.database import Database
from agentguard.ledger.ledger import Ledger
from agentguard.resources.emergency import Emergency
from agentguard.snapshots.limits import DEFAULT_QUOTA, Quota
from agentguard.telemetry.export import Telemetry

_RETENTION_EVERY_SECONDS = 3600
log = structlog.get_logger()


class Core:
    def __init__(
        self,
        database: Database,
        digest_key: bytes,
        *,
        baseline_namespace: str | None = None,
        emergency: Callable[[], Emergency | None] = lambda: None,
        quota: Quota = DEFAULT_QUOTA,
    ) -> None:
        self.ledger, self.sealer = Ledger(database, quota), Sealer(digest_key)
        self.applied, self.states = Applied(self.ledger, baseline_namespace), States(self.ledger.runs)
        self._telemetry = Telemetry()
        self.admission = Admission(
            self.ledger, self.applied, self.states, self.sealer, emergency, self._telemetry
        )

    @asynccontextmanager
    async def running(
        self, retention: timedelta | None, *more: Callable[[], Coroutine[Any, Any, None]]
    ) -> AsyncIterator[None]:
        """If a chore dies, the block stops with it."""
        async with self._telemetry.exporting("gateway"), self.ledger.database:
            await self.applied.reload()
            chores = [self.ledger.writer.run, self.ledger.watch.run, self.applied.keep_fresh, *more]
            chores += [self.states.save_checkpoints, lambda: self._remove_the_old(retention)]
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(chore()) for chore in chores]
                yield
                for task in tasks:
                    task.cancel()

    async def _remove_the_old(self, idle: timedelta | None) -> None:
        while True:
            try:
                if idle and (removed := await self.ledger.casework.remove_idle(idle)):
                    log.info("removed idle cases", cases=removed, idle_days=idle.days)
                if idle and (removed := await keeping.remove_idle(self.ledger.database, idle)):
                    log.info("removed idle investigations", investigations=removed, idle_days=idle.days)
                if idle and (removed := await self.ledger.runs.remove_idle(idle)):
                    log.info("removed idle runs", runs=removed, idle_days=idle.days)
                if removed := await self.ledger.snapshots.collect():
                    log.info("removed snapshots' objects", objects=removed)
            except UnavailableError as error:
                log.warning("cannot remove idle runs or their snapshots", error=error.problem)
            await asyncio.sleep(_RETENTION_EVERY_SECONDS)
