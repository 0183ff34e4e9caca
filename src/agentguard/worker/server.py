"""Puts a worker together, and keeps it working."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from secrets import token_hex

import structlog

from agentguard.errors import UnavailableError
from agentguard.knowledge.documents import INDEX_JOB
from agentguard.ledger import checkpoints, investigation_leases
from agentguard.ledger.claims import LEASE, Claims
from agentguard.ledger.database import Database
from agentguard.ledger.embedding import Embedding
from agentguard.ledger.jobs import Lane
from agentguard.ledger.migrate import wait_for_schema
from agentguard.ledger.plan_leases import queue_due
from agentguard.ledger.watch import Watch
from agentguard.ledger.workers import Workers
from agentguard.llm.settings import Settings
from agentguard.sandbox.sweeping import sweeper
from agentguard.telemetry.export import Telemetry
from agentguard.worker import metrics
from agentguard.worker.handlers import HANDLERS
from agentguard.worker.runner import Runner
from agentguard.worker.shift import Shift

_BEAT_SECONDS = 2
_PLAN_SECONDS = 1
_PRUNE_SECONDS = 600
_SWEEP_SECONDS = 15
log = structlog.get_logger()


@asynccontextmanager
async def worker(
    database_url: str, handlers: Mapping[str, str] = HANDLERS, lease: timedelta = LEASE
) -> AsyncIterator[Watch]:
    """If a chore dies, the block stops with it."""
    model = Settings.from_environment()  # a mistake in them is told now, and not by every job
    database, name = Database(database_url), token_hex(8)
    await wait_for_schema(database)
    claims, workers, watch = Claims(database, lease), Workers(database), Watch(database)
    for kind in handlers:
        metrics.expect(kind)
    telemetry, embedding = Telemetry(), Embedding(database)
    runners = {lane: Runner(database_url, lane, telemetry) for lane in Lane}
    async with telemetry.exporting("worker"), database, asyncio.TaskGroup() as group:
        with suppress(UnavailableError):
            await embedding.distrust_report()
        chores = (
            watch.run(),
            _every(_BEAT_SECONDS, lambda: workers.beat(name)),
            _every(_BEAT_SECONDS, lambda: _take_back(claims)),
            _every(_PRUNE_SECONDS, claims.prune),
            _every(_PLAN_SECONDS, lambda: queue_due(database)),
            _every(_PLAN_SECONDS, lambda: investigation_leases.queue_due(database)),
            _every(_PRUNE_SECONDS, lambda: checkpoints.prune(database)),
            _every(_SWEEP_SECONDS, sweeper(database)),
            _every(_BEAT_SECONDS, lambda: embedding.queue_if_behind(INDEX_JOB)),
            *(Shift(lane, handlers, claims, watch, runner).run() for lane, runner in runners.items()),
        )
        tasks = [group.create_task(chore) for chore in chores]
        log.info("working", model=model.name if model else "")
        yield watch
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        with suppress(UnavailableError):
            await workers.leave(name)


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        with suppress(UnavailableError):
            await chore()
        await asyncio.sleep(seconds)


async def _take_back(claims: Claims) -> None:
    for job in await claims.take_back():
        outcome = "given_up" if job["given_up"] else "crashed"
        metrics.JOBS.labels(job["kind"], outcome).inc()
        log.warning("job", job=job["id"], kind=job["kind"], outcome=outcome, why="its lease ran out")
