"""Every policy in force, and the part of it that applies to one run."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from hashlib import sha256
from operator import attrgetter
from typing import Any, TypeVar

from agentguard import __version__
from agentguard.guard.policy.compiled import CompiledPolicy, CompiledRule, built_in_policy
from agentguard.resources.agent_policy import AgentPolicy, Response
from agentguard.resources.recovery_plan import CapabilityName
from agentguard.shell.programs import Catalog
from agentguard.trace.chain import canonical
from agentguard.trace.events import Detector
from agentguard.trace.terms import stricter

NAMESPACE_LABEL = "agentguard.dev/namespace"  # the gateway sets it on each run of a cluster
DEFAULT_RESPONSES = {
    Detector.CONSTRAINT: Response.HOLD,
    Detector.SCOPE: Response.HOLD,
    Detector.LOOP: Response.TELL,
    Detector.UNVERIFIED_DONE: Response.REFUSE,
    Detector.FALSE_CLAIM: Response.REFUSE,
    Detector.BUDGET: Response.END,
}
AUTO_ALLOWED: tuple[str, ...] = (CapabilityName.RUN_CHECK, CapabilityName.ESCALATE)
_QUICK_STEPS = 50_000_000  # as `cost` reckons them, for all of a run's rules
severity = list(Response).index
T = TypeVar("T")


class Rulebook:
    """`local` are those of `policies` that a namespace brings. The rest are the floor.

    The floor may relax a default, and a local policy only tighten what the floor comes to. A laptop has no
    local policies.
    """

    def __init__(self, policies: Sequence[CompiledPolicy], local: Sequence[CompiledPolicy] = ()) -> None:
        self.policies, self._local = policies, local
        self._floor = [policy for policy in policies if policy not in local]
        self.local_rules = frozenset(rule for policy in local for rule in policy.rules)
        self.floor_rules = frozenset(rule.name for policy in self._floor for rule in policy.rules)
        self.waivable = frozenset(name for policy in self._floor for name in policy.resource.spec.waivable)
        self.reads_arguments = any(policy.reads_arguments for policy in policies)
        self.may_be_slow = sum(policy.steps for policy in policies) > _QUICK_STEPS
        self.catalog = _extended(Catalog.built_in(), self._floor)
        self.local_catalog = _extended(self.catalog, local)
        self.minimum_mode = stricter(*(policy.resource.spec.minimum_mode for policy in policies))
        self.responses = {
            detector: max(self._settings(f"drift.{detector}", default), key=severity)
            for detector, default in DEFAULT_RESPONSES.items()
        }
        self.loop_repeats = min(self._settings("drift.loop_repeats", 5))
        self.max_refusals = max(self._settings("drift.max_refusals", 3))
        self.pending_for = timedelta(seconds=min(self._settings("approvals.pending_seconds", 86_400)))
        self.verdict_lasts = timedelta(seconds=min(self._settings("approvals.valid_seconds", 3600)))
        allowed = self._settings("recovery.auto_allow", AUTO_ALLOWED)
        self.auto_allowed = frozenset(allowed[0]).intersection(*allowed)
        self.forbidden = frozenset[str]().union(*self._settings("recovery.forbid", ()))

    def may_answer(self, rule: CompiledRule, objector: CompiledRule) -> bool:
        """Whether an exception or a rewrite has any say over a rule. It goes by origin, not by name."""
        if rule in self.local_rules:
            return objector in self.local_rules or objector.name in self.waivable
        return objector not in self.local_rules

    def _settings(self, field: str, default: T) -> list[T]:
        """The values of which the strictest wins."""

        def given(policies: Sequence[CompiledPolicy]) -> list[T]:
            values = (attrgetter(field)(policy.resource.spec) for policy in policies)
            return [value for value in values if value is not None]

        return (given(self._floor) or [default]) + given(self._local)


class Policy:
    """The built-in policy and the users' own, as one revision.

    On a cluster, `own` are one namespace's policies, which cannot loosen `baseline` or the built-in policy.
    """

    def __init__(
        self,
        own: Iterable[CompiledPolicy],
        baseline: Iterable[CompiledPolicy] | None = None,
        *,
        built_in: CompiledPolicy | None = None,
        release: str = __version__,
    ) -> None:
        self.release = release
        floor = [*_by_name(own if baseline is None else baseline), built_in or built_in_policy()]
        self._local = [] if baseline is None else _by_name(each for each in own if each not in floor)
        self._policies = [*floor[:-1], *self._local, floor[-1]]  # of rules that agree, the first is cited
        # The release is part of it, since it decides which effects a call has.
        document = {"release": release, "policies": _manifests(floor)}
        self.document = canonical(document | ({"local": _manifests(self._local)} if self._local else {}))
        self.revision = sha256(self.document.encode()).hexdigest()[:12]
        self._rulebook = lru_cache(maxsize=256)(self._bound)
        self._by_labels = lru_cache(maxsize=256)(self._selected)

    @classmethod
    def of(cls, resources: Iterable[AgentPolicy]) -> "Policy":
        return cls(CompiledPolicy(resource) for resource in resources)

    @classmethod
    def restored(cls, document: str) -> "Policy":
        """From its `document`, with the built-in policy of that day."""
        fields = json.loads(document)
        *floor, built_in = fields["policies"]
        return cls(
            [CompiledPolicy(AgentPolicy.model_validate(each)) for each in fields.get("local", ())],
            [CompiledPolicy(AgentPolicy.model_validate(each)) for each in floor],
            built_in=_built_in(canonical(built_in)),
            release=fields["release"],
        )

    def rulebook(self, labels: Mapping[str, str]) -> Rulebook:
        return self._by_labels(*labels.items())

    def _selected(self, *labels: tuple[str, str]) -> Rulebook:
        return self._rulebook(tuple(policy for policy in self._policies if policy.selects(dict(labels))))

    def _bound(self, selected: Sequence[CompiledPolicy]) -> Rulebook:
        return Rulebook(selected, [policy for policy in selected if policy in self._local])


@lru_cache(maxsize=4)
def _built_in(manifest: str) -> CompiledPolicy:
    return CompiledPolicy(AgentPolicy.model_validate_json(manifest), built_in=True)


def _by_name(policies: Iterable[CompiledPolicy]) -> list[CompiledPolicy]:
    return sorted(policies, key=lambda policy: policy.resource.name)


def _manifests(policies: Iterable[CompiledPolicy]) -> list[dict[str, Any]]:
    return [policy.resource.as_manifest() for policy in policies]


def _extended(catalog: Catalog, policies: Iterable[CompiledPolicy]) -> Catalog:
    programs = [program for policy in policies for program in policy.resource.spec.programs]
    return catalog.extended(programs) if programs else catalog
