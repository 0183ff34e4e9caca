"""Puts the operator together. The webhook and the certificates go on without Postgres."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog

from agentguard.environment import required
from agentguard.kube.api import connect, plain_client
from agentguard.kube.emergency import EmergencySwitch
from agentguard.kube.names import METRICS_PORT, WEBHOOK_PORT
from agentguard.kube.serving import ServingCertificate, probes_and_metrics, serving
from agentguard.ledger.database import Database
from agentguard.ledger.ledger import Ledger
from agentguard.operator import emergencies, webhook
from agentguard.operator.certificates import keep_issued
from agentguard.operator.evaluations.jobs import JobSettings
from agentguard.operator.injection import SidecarSettings
from agentguard.operator.notifications import Notifier
from agentguard.operator.objects import Objects
from agentguard.operator.reconcilers import Reconcilers

log = structlog.get_logger()


@asynccontextmanager
async def operator() -> AsyncIterator[None]:
    namespace, sidecar = required("AGENTGUARD_NAMESPACE"), SidecarSettings.from_environment()
    database, api = Database(required("AGENTGUARD_DATABASE_URL")), connect()
    http = plain_client(api)
    objects, notifier = Objects(http), Notifier.from_environment(database)
    switch = EmergencySwitch(api, namespace)
    jobs = JobSettings.from_environment()
    reconcilers = Reconcilers(api, objects, Ledger(database), notifier, switch, sidecar, jobs)
    certificate, ready = ServingCertificate(api, namespace), asyncio.Event()
    own_certificates = os.environ.get("AGENTGUARD_TLS") != "provided"

    async def admit_pods() -> None:
        await certificate.wait_until_issued()
        routes = webhook.routes(api, sidecar, reconcilers.policies.mode_of)
        async with serving(routes, WEBHOOK_PORT, certificate.context):
            await reconcilers.wait_until_trusting()
            ready.set()
            log.info("serving", webhook=WEBHOOK_PORT)
            await certificate.keep_fresh()

    probes = serving(probes_and_metrics(ready.is_set), METRICS_PORT)
    async with api, http, database, probes, asyncio.TaskGroup() as group:
        chores = (
            keep_issued(api, namespace, own=own_certificates),
            admit_pods(),
            reconcilers.run(),
            notifier.run(),
            emergencies.keep_announced(switch, objects, notifier, namespace),
        )
        tasks = [group.create_task(chore) for chore in chores]
        yield
        for task in tasks:
            task.cancel()
