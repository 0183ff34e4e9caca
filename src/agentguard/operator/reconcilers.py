"""Puts the reconcilers together, and starts them once the caches and the ledger can be relied on."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TypeVar

import structlog
from lightkube import AsyncClient

from agentguard.errors import AgentGuardError
from agentguard.kube.emergency import EmergencySwitch
from agentguard.kube.names import RUN_LABEL
from agentguard.ledger.carrying import Carrying
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.migrate import wait_for_schema
from agentguard.operator import investigators
from agentguard.operator.approvals import Approvals
from agentguard.operator.cache import Cache
from agentguard.operator.evaluations.jobs import JobSettings
from agentguard.operator.evaluations.reconciler import FrozenEvaluations
from agentguard.operator.injection import SidecarSettings
from agentguard.operator.metrics import APPROVALS_TRUSTED
from agentguard.operator.notifications import Notifier
from agentguard.operator.objects import APPROVALS, EVALUATIONS, PLANS, PODS, POLICIES, RUNS, Key, Objects
from agentguard.operator.policies import Policies
from agentguard.operator.queue import Queue
from agentguard.operator.recovery.reconciler import RecoveryPlans
from agentguard.operator.recovery.routing import Routing
from agentguard.operator.runs import halts
from agentguard.operator.runs.intake import Intake
from agentguard.operator.runs.news import News
from agentguard.operator.runs.pods import Pods
from agentguard.operator.runs.reconciler import Runs
from agentguard.operator.trust import Trust
from agentguard.operator.watching import watch

T = TypeVar("T")
_SWEEP_SECONDS, _LONGEST_PAUSE_SECONDS = 600, 10
_TRUST_WAIT_SECONDS = 30
_FORGED = {
    "subject": {"name": "probe"},
    "request": "req_" + "0" * 20,
    "digest": "0" * 64,
    "decision": "Deny",
    "approver": "somebody-else",
}
log = structlog.get_logger()


class Reconcilers:
    def __init__(
        self,
        api: AsyncClient,
        objects: Objects,
        ledger: Ledger,
        notifier: Notifier,
        switch: EmergencySwitch,
        sidecar: SidecarSettings,
        jobs: JobSettings,
    ) -> None:
        namespace = sidecar.namespace
        self._ledger, probe = ledger, Key(namespace, "probe")
        runs, policies, approvals, plans, evaluations = (
            Cache(objects, each, Queue(each.name)) for each in (RUNS, POLICIES, APPROVALS, PLANS, EVALUATIONS)
        )
        pods = Cache(objects, PODS, runs.queue, label=RUN_LABEL)
        approvers = Trust(api, objects, "agentguard-approvals", APPROVALS.manifest(probe, spec=_FORGED))
        authors = Trust(api, objects, "agentguard-runs", RUNS.manifest(probe, spec={}))
        APPROVALS_TRUSTED.set_function(lambda: approvers.since is not None)

        self._caches = (policies, runs, approvals, plans, evaluations, pods)
        self._trusts = (approvers, authors)
        self._read_by_runs = (policies, pods)
        self.policies = Policies(policies, runs, objects, ledger.resources, namespace)
        news = News(objects, ledger, notifier)
        intake = Intake(ledger.resources, authors)
        self._runs = Runs(runs, ledger, self.policies, intake, Pods(pods, objects), news, switch)
        self._plans = RecoveryPlans(plans, runs, objects, ledger, notifier)
        self._evaluations = FrozenEvaluations(evaluations, objects, ledger.database, jobs)
        self._routing = Routing(Carrying(ledger.database), runs, Pods(pods, objects), objects, sidecar)
        self._keep_halts_labelled = partial(halts.keep_labelled, runs, pods, objects)
        self._announce_investigators = partial(investigators.keep_announced, ledger.database, notifier)
        self._work = (
            (policies.queue, self.policies.reconcile, 1),
            (runs.queue, self._runs.reconcile, 6),
            (approvals.queue, Approvals(approvals, (runs, plans), objects, ledger, approvers).reconcile, 2),
            (plans.queue, self._plans.reconcile, 2),
            (evaluations.queue, self._evaluations.reconcile, 1),  # one, since it hands out turns
        )

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for trust in self._trusts:
                tasks.create_task(trust.keep_checked())
            await _insisting(partial(_check, self._caches))  # kopf looks for the CRDs only once
            tasks.create_task(watch(self._caches))
            # A run's status needs every policy and pod. No approval has to wait for thousands of runs.
            await _filled(self._read_by_runs)
            tasks.create_task(self._keep_halts_labelled())
            await wait_for_schema(self._ledger.database)
            await _insisting(self.policies.recall)
            for queue, reconcile, at_once in self._work:
                tasks.create_task(queue.work(reconcile, at_once=at_once))
            for chore in (self._ledger.watch.run, self._runs.follow_the_ledger, self._keep_swept):
                tasks.create_task(chore())
            tasks.create_task(self._plans.follow_the_ledger())
            tasks.create_task(self._routing.keep_routed())
            tasks.create_task(self._announce_investigators())
            log.info("reconciling")

    async def wait_until_trusting(self) -> None:
        """So that what is applied right after `helm install --wait` is honoured."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_TRUST_WAIT_SECONDS):
                await asyncio.gather(*(trust.gained.wait() for trust in self._trusts))
        await asyncio.sleep(1)  # creation times count whole seconds

    async def _keep_swept(self) -> None:
        """Mends what no event tells of: a deletion while nobody watched, or a database from a backup."""
        while True:
            await _filled(self._caches)
            await _insisting(self.policies.recall)
            await _insisting(self._runs.recall)
            await _insisting(self._plans.recall)
            await _insisting(self._evaluations.recall)
            for _ in range(_SWEEP_SECONDS):
                await asyncio.sleep(1)
                if not self._ledger.watch.database_answers:
                    break


async def _check(caches: Iterable[Cache]) -> bool:
    return all([await cache.check() for cache in caches])


async def _filled(caches: Iterable[Cache]) -> None:
    for pause in count(0.5, 0.5):  # each look lists them all again
        if await _insisting(partial(_check, caches)):
            return
        await asyncio.sleep(min(pause, _LONGEST_PAUSE_SECONDS))


async def _insisting(step: Callable[[], Awaitable[T]]) -> T:
    told = ""
    while True:
        try:
            return await step()
        except AgentGuardError as error:
            if str(error) != told:
                log.warning("cannot compare the cluster with the ledger", error=str(error))
            told = str(error)
        await asyncio.sleep(1)
