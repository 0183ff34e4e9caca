"""One lane of one worker: claims a job, keeps its lease while it runs, and settles it."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

import structlog

from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.ledger.claims import Claims, Job, LostClaimError
from agentguard.ledger.jobs import Fields, Lane
from agentguard.ledger.watch import Watch, wait_for
from agentguard.worker.metrics import JOB_SECONDS, JOBS
from agentguard.worker.runner import CrashError, Runner

LONGEST_SECONDS = {Lane.QUICK: 300.0, Lane.QUESTIONS: 1800.0, Lane.SLOW: 3600.0}
_POLL_SECONDS = 1  # a decision's commit queues a diagnosis with no NOTIFY, which takes a lock across commits
_IDLE_SECONDS = 600  # then the models' memory is given back
_AFTER_OUTAGE = timedelta(seconds=10)
_RENEWALS_A_LEASE = 5
log = structlog.get_logger()


class Shift:
    def __init__(
        self, lane: Lane, handlers: Mapping[str, str], claims: Claims, watch: Watch, runner: Runner
    ) -> None:
        self._lane, self._handlers = lane, handlers
        self._claims, self._watch, self._runner = claims, watch, runner

    async def run(self) -> None:
        last_job = time.monotonic()
        try:
            while True:
                queued = self._watch.signal(self._lane.topic)
                with suppress(UnavailableError):  # the watch tells of it, and a lease brings the job back
                    if job := await self._claims.claim(self._lane, self._handlers):
                        await self._attempt(job)
                        last_job = time.monotonic()
                        continue
                if time.monotonic() - last_job > _IDLE_SECONDS:
                    await self._runner.stop()
                await wait_for(queued, _POLL_SECONDS)
        finally:
            await self._runner.stop()

    async def _attempt(self, job: Job) -> None:
        about = log.bind(job=job.id, kind=job.kind, namespace=job.namespace, run=job.run_id)
        started = time.monotonic()
        try:
            outcome, why = await self._settle(job)
        except LostClaimError:
            about.warning("lost a job")
            return
        except asyncio.CancelledError:
            with suppress(AgentGuardError):
                await self._claims.release(job)
            raise
        seconds = time.monotonic() - started
        JOBS.labels(job.kind, outcome).inc()
        JOB_SECONDS.labels(job.kind).observe(seconds)
        (about.warning if why else about.info)("job", outcome=outcome, why=why, seconds=round(seconds, 3))

    async def _settle(self, job: Job) -> tuple[str, str]:
        try:
            answer = await self._run_under_lease(job)
        except CrashError as crash:
            return "given_up" if await self._claims.crashed(job, str(crash)) else "crashed", str(crash)
        except AgentGuardError as error:
            if isinstance(error, UnavailableError) and not job.awaited:
                await self._claims.release(job, _AFTER_OUTAGE)
                return "postponed", error.problem
            await self._claims.fail(job, error)
            return "refused", "" if job.awaited else str(error)
        await self._claims.finish(job, answer)
        return "done", ""

    async def _run_under_lease(self, job: Job) -> Fields:
        work = asyncio.create_task(self._runner.run(self._handlers[job.kind], job))
        beat, longest = self._claims.lease.total_seconds() / _RENEWALS_A_LEASE, LONGEST_SECONDS[self._lane]
        try:
            async with asyncio.timeout(longest):
                while not (await asyncio.wait([work], timeout=beat))[0]:
                    with suppress(UnavailableError):
                        await self._claims.renew(job)
        except TimeoutError:
            raise CrashError(f"it took more than {longest:g} seconds") from None
        finally:
            work.cancel()
            await asyncio.wait([work])
        return work.result()
