"""This replica's view of the applied resources: the policy in force, and the AgentRuns."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import structlog
from pydantic import ValidationError

from agentguard.errors import InvalidInputError, UnavailableError
from agentguard.guard.examples import checked, require_examples
from agentguard.guard.policy import Policy
from agentguard.guard.policy.compiled import CompiledPolicy
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.resources import TOPIC, StoredResource
from agentguard.ledger.watch import wait_for
from agentguard.resources.agent_policy import AgentPolicy, AgentPolicySpec, Rule
from agentguard.resources.agent_run import AgentRun
from agentguard.resources.base import Metadata
from agentguard.resources.manifests import AnyResource, check_applicable
from agentguard.shell.paths import is_under
from agentguard.trace.events import Origin, Outcome
from agentguard.trace.terms import Mode, Terms
from agentguard.trace.validation import invalid

_SWEEP_SECONDS = 2
log = structlog.get_logger()


@dataclass(frozen=True)
class AppliedRun:
    origin: Origin
    terms: Terms
    labels: dict[str, str]


@dataclass(frozen=True)
class _Loaded:
    generation: int
    policy: CompiledPolicy
    error: str = ""


class Applied:
    policy: Policy

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._reloading = asyncio.Lock()
        self._generations: set[tuple[str, int]] | None = None
        self._policies: dict[str, _Loaded] = {}
        self.runs: dict[str, AppliedRun] = {}

    @property
    def errors(self) -> list[str]:
        return [loaded.error for loaded in self._policies.values() if loaded.error]

    def run_around(self, folder: str) -> AppliedRun | None:
        """The innermost workspace wins, and of equals the strictest."""
        around = [run for run in self.runs.values() if is_under(folder, run.terms.anchors.workspace)]
        return max(
            around,
            key=lambda run: (len(run.terms.anchors.workspace), run.terms.mode is Mode.ENFORCE),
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
            if await self._ledger.resources.generations() == self._generations:
                return
            stored = await self._ledger.resources.all()
            policies = {
                each.uid: await asyncio.to_thread(self._load, each)
                for each in stored
                if each.kind == "AgentPolicy"
            }
            policy = Policy(loaded.policy for loaded in policies.values())
            await self._ledger.resources.record_revision(policy.revision, policy.document)
            self.runs = {each.uid: _applied_run(each) for each in stored if each.kind == "AgentRun"}
            self.policy, self._policies = policy, policies
            self._generations = {(each.uid, each.generation) for each in stored}
            log.info("policy loaded", revision=policy.revision, errors=self.errors)

    async def keep_fresh(self) -> None:
        while True:
            changed = self._ledger.watch.signal(TOPIC)
            try:
                await self.reload()
            except UnavailableError as error:
                log.debug("cannot look for new policies", error=error.problem)
            await wait_for(changed, _SWEEP_SECONDS)

    def _prove(self, resources: Sequence[AgentPolicy]) -> None:
        new = [checked(resource) for resource in resources]
        old = [loaded.policy for loaded in self._policies.values()]
        together = list({policy.resource.name: policy for policy in [*old, *new]}.values())
        for policy in new:
            require_examples(policy, together)

    def _load(self, stored: StoredResource) -> _Loaded:
        known = self._policies.get(stored.uid)
        if known and known.generation == stored.generation:
            return known
        try:
            return _Loaded(
                stored.generation, CompiledPolicy(AgentPolicy.model_validate_json(stored.manifest))
            )
        except ValidationError as error:
            problem = str(invalid(error, place=f"AgentPolicy {stored.name}"))
        except InvalidInputError as error:
            problem = str(error)
        if known:
            return _Loaded(
                stored.generation, known.policy, f"{problem}. Its last good revision stays in force."
            )
        return _Loaded(stored.generation, _closed(stored.name), f"{problem}. Every call is denied meanwhile.")


def _closed(name: str) -> CompiledPolicy:
    """Stands in for a policy of which no good revision is known: leaving it out would fail open."""
    reason = f"The policy {name} cannot be loaded. A person must apply it again: see `agentguard doctor`."
    rule = Rule(name="cannot-be-loaded", when="true", decision=Outcome.DENY, reason=reason)
    return CompiledPolicy(AgentPolicy(metadata=Metadata(name=name), spec=AgentPolicySpec(rules=(rule,))))


def _applied_run(stored: StoredResource) -> AppliedRun:
    resource = AgentRun.model_validate_json(stored.manifest)
    terms = resource.spec.terms
    return AppliedRun(
        Origin(name=stored.name, uid=stored.uid, generation=stored.generation),
        terms.settled(folder="/", mode=terms.mode or Mode.ENFORCE),
        resource.metadata.labels,
    )
