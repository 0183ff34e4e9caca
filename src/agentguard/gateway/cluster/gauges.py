"""The metrics that describe a state, not a count."""

import asyncio
from collections import Counter
from contextlib import suppress

from prometheus_client import Gauge

from agentguard.errors import UnavailableError
from agentguard.kube.emergency import EmergencySwitch
from agentguard.ledger.backlog import backlog
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.workers import Workers, Workload
from agentguard.metrics import bounded, export_emergency

LEDGER_UP = Gauge("agentguard_ledger_up", "1 while Postgres answers this replica.")
PENDING = Gauge("agentguard_pending_requests", "Held calls and plans that wait for a person.", ["namespace"])
OLDEST_PENDING = Gauge(
    "agentguard_oldest_pending_request_seconds", "How long the oldest request has waited.", ["namespace"]
)
WORKERS = Gauge("agentguard_workers", "Workers that have been heard from in the last 6 seconds.")
OPEN_JOBS = Gauge("agentguard_open_jobs", "Jobs that wait for a worker, or that one is doing.")
OLDEST_JOB = Gauge("agentguard_oldest_open_job_seconds", "How long ago the oldest open job was queued.")
FAILED_JOBS = Gauge(
    "agentguard_failed_jobs", "Jobs that nobody waited for, and that failed in the last hour."
)
PLANS = Gauge("agentguard_plans", "Recovery plans that the ledger holds.", ["namespace", "phase"])
_EVERY_SECONDS = 5


async def keep_gauges(ledger: Ledger, switch: EmergencySwitch) -> None:
    LEDGER_UP.set_function(lambda: ledger.watch.database_answers)
    export_emergency(lambda: switch.active is not None)
    seen: set[str] = set()
    while True:
        with suppress(UnavailableError):
            pending, oldest = Counter[str](), dict[str, float]()
            for waiting in await backlog(ledger.database):
                namespace = bounded(waiting.namespace)
                pending[namespace] += waiting.requests
                oldest[namespace] = max(oldest.get(namespace, 0), waiting.oldest.total_seconds())
            seen |= pending.keys()
            for namespace in seen:
                PENDING.labels(namespace).set(pending[namespace])
                OLDEST_PENDING.labels(namespace).set(oldest.get(namespace, 0))
            _show(await Workers(ledger.database).workload())
            _show_plans(await ledger.plans.counts())
        await asyncio.sleep(_EVERY_SECONDS)


def _show_plans(counts: dict[tuple[str, str], int]) -> None:
    PLANS.clear()
    for (namespace, phase), count in counts.items():
        PLANS.labels(bounded(namespace), phase).inc(count)


def _show(workload: Workload) -> None:
    WORKERS.set(workload.workers)
    OPEN_JOBS.set(workload.open_jobs)
    OLDEST_JOB.set(workload.oldest.total_seconds())
    FAILED_JOBS.set(workload.failed)
