"""This replica's view of the applied resources: the policies in force, and the AgentRuns."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import structlog
from pydantic import ValidationError

from agentguard.errors import ConflictError, UnavailableError
from agentguard.gateway import metrics
from agentguard.guard.examples import checked, require_examples
from agentguard.guard.policy import Policy
from agentguard.guard.policy.compiled import CompiledPolicy
from agentguard.guard.policy.rulebook import NAMESPACE_LABEL, Rulebook
from agentguard.guard.state import RunState
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.policies import EVERYWHERE_ELSE, Loaded, in_force, load
from agentguard.ledger.resources import TOPIC, StoredResource
from agentguard.ledger.watch import wait_for
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.agent_run import AgentRun
from agentguard.resources.manifests import AnyResource, check_applicable
from agentguard.shell.paths import is_under, normalise
from agentguard.trace.events import Origin
from agentguard.trace.terms import Mode, Terms
from agentguard.trace.validation import invalid

_SWEEP_SECONDS = 2
_REST_SECONDS = 0.1  # between reloads, so that thousands of imports do not starve the decisions
log = structlog.get_logger()


@dataclass(frozen=True)
class AppliedRun:
    origin: Origin
    resource: AgentRun

    @property
    def mode(self) -> Mode:
        return self.resource.spec.mode or Mode.ENFORCE

    @property
    def workspace(self) -> str:
        return normalise(self.resource.spec.anchors.workspace)

    @property
    def labels(self) -> dict[str, str]:
        labels, namespace = self.resource.metadata.labels, self.origin.namespace
        return {**labels, NAMESPACE_LABEL: namespace} if namespace else labels

    def terms(self, folder: str) -> Terms:
        return self.resource.spec.terms.settled(folder=folder, mode=self.mode)


class Applied:
    def __init__(self, ledger: Ledger, baseline_namespace: str | None = None) -> None:
        """Only a cluster has a baseline, and namespaces."""
        self._ledger, self.baseline_namespace = ledger, baseline_namespace
        self._reloading = asyncio.Lock()
        self._generations: dict[str, int] = {}
        self._policies: dict[str, Loaded] = {}
        self._in_force: dict[str, Policy] = {}
        self._named: dict[tuple[str, str], AppliedRun] = {}
        self.runs: dict[str, AppliedRun] = {}
        self.unreadable: dict[str, str] = {}  # why, by UID

    @property
    def errors(self) -> list[str]:
        return [loaded.error for loaded in self._policies.values() if loaded.error]

    def policy_in(self, namespace: str) -> Policy:
        return self._in_force.get(namespace) or self._in_force[EVERYWHERE_ELSE]

    def policies_in(self, namespace: str) -> tuple[list[CompiledPolicy], list[CompiledPolicy] | None]:
        """The namespace's own, and the baseline, which a laptop lacks."""
        every = self._policies.values()
        if self.baseline_namespace is None:
            return [each.policy for each in every], None
        if namespace == self.baseline_namespace:
            raise ConflictError(f"The policies of {namespace} are the baseline, and apply to every namespace")
        return (
            [each.policy for each in every if each.namespace == namespace],
            [each.policy for each in every if each.namespace == self.baseline_namespace],
        )

    def loaded_in(self, namespace: str) -> list[Loaded]:
        """A laptop has one policy for all."""
        everywhere = self.baseline_namespace is None
        return [each for each in self._policies.values() if everywhere or each.namespace == namespace]

    def rulebook_of(self, state: RunState) -> Rulebook:
        return self.policy_in(state.namespace).rulebook(state.labels)

    def run_named(self, namespace: str, name: str) -> AppliedRun | None:
        return self._named.get((namespace, name))

    def run_around(self, folder: str) -> AppliedRun | None:
        """The innermost workspace wins, and of equals the strictest."""
        for problem in self.unreadable.values():  # it may be the one
            raise UnavailableError(problem, fix="Apply it again.")
        around = [run for run in self.runs.values() if is_under(folder, run.workspace)]
        return max(
            around,
            key=lambda run: (len(run.workspace), run.mode is Mode.ENFORCE, run.origin.name),
            default=None,
        )

    async def apply(self, resources: Sequence[AnyResource]) -> list[StoredResource]:
        check_applicable(resources)
        await asyncio.to_thread(self._prove, [each for each in resources if isinstance(each, AgentPolicy)])
        applied = await self._ledger.resources.apply(resources)
        await self.reload()
        return applied

    async def delete(self, kind: str, name: str) -> StoredResource:
        deleted = await self._ledger.resources.delete(kind, name)
        await self.reload()
        return deleted

    async def reload(self) -> None:
        async with self._reloading:
            current = await self._ledger.resources.generations()
            if current == self._generations and self._in_force:
                return
            stale = {uid for uid, known in self._generations.items() if current.get(uid) != known}
            new = await self._ledger.resources.by_uid(stale | (current.keys() - self._generations.keys()))
            # Policies first: a run must never be seen without those that were stored before it.
            await self._take_policies(stale, [each for each in new if each.kind == "AgentPolicy"])
            self._take_runs(stale, [each for each in new if each.kind == "AgentRun"])
            kept = {uid: known for uid, known in self._generations.items() if uid not in stale}
            self._generations = kept | {each.uid: each.generation for each in new}

    async def keep_fresh(self) -> None:
        while True:
            changed = self._ledger.watch.signal(TOPIC)
            try:
                await self.reload()
            except UnavailableError as error:
                log.debug("cannot look for new policies", error=error.problem)
            await asyncio.sleep(_REST_SECONDS)
            await wait_for(changed, _SWEEP_SECONDS)

    async def _take_policies(self, stale: set[str], new: list[StoredResource]) -> None:
        if self._in_force and not new and stale.isdisjoint(self._policies):
            return
        policies = {uid: loaded for uid, loaded in self._policies.items() if uid not in stale}
        for stored in new:
            policies[stored.uid] = await asyncio.to_thread(load, stored, self._policies.get(stored.uid))
        fresh = dict(await asyncio.to_thread(in_force, policies.values(), self.baseline_namespace))
        for namespace, policy in fresh.items():
            if (before := self._in_force.get(namespace)) and before.revision == policy.revision:
                continue
            await self._ledger.resources.record_revision(policy.revision, policy.document)
            log.info("policy loaded", namespace=namespace, revision=policy.revision)
        self._policies, self._in_force = policies, fresh
        for error in self.errors:
            log.error("a policy cannot be loaded", error=error)

    def _take_runs(self, stale: set[str], new: list[StoredResource]) -> None:
        for uid in stale:
            self.unreadable.pop(uid, None)
        for uid in stale & self.runs.keys():
            origin = self.runs.pop(uid).origin
            self._named.pop((origin.namespace, origin.name), None)
        for stored in new:
            try:
                resource = AgentRun.model_validate_json(stored.manifest)
            except ValidationError as error:  # another release stored it
                self.unreadable[stored.uid] = problem = str(invalid(error, place=f"AgentRun {stored.name}"))
                log.error("a run cannot be loaded", namespace=stored.namespace, error=problem)
                continue
            origin = Origin(
                name=stored.name,
                uid=stored.uid,
                generation=stored.generation,
                namespace="" if self.baseline_namespace is None else stored.namespace,
                halt=resource.spec.halt,
            )
            self.runs[stored.uid] = self._named[origin.namespace, origin.name] = AppliedRun(origin, resource)
        for namespace in {stored.namespace for stored in new}:
            metrics.expect(namespace)

    def _prove(self, resources: Sequence[AgentPolicy]) -> None:
        new = [checked(resource) for resource in resources]
        old = [loaded.policy for loaded in self._policies.values()]
        together = list({policy.resource.name: policy for policy in [*old, *new]}.values())
        for policy in new:
            require_examples(policy, together)
