"""Every policy in force, and the part of it that applies to one run."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from hashlib import sha256

from agentguard import __version__
from agentguard.guard.policy.compiled import CompiledPolicy, built_in_policy
from agentguard.resources.agent_policy import AgentPolicy, Response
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
severity = list(Response).index


class Rulebook:
    """Where policies disagree on a setting, the strictest wins."""

    def __init__(self, policies: Sequence[CompiledPolicy]) -> None:
        self.policies = policies
        self.reads_arguments = any(policy.reads_arguments for policy in policies)
        specs = [policy.resource.spec for policy in policies]
        programs = [program for spec in specs for program in spec.programs]
        self.catalog = Catalog.built_in().extended(programs) if programs else Catalog.built_in()
        self.responses = {
            detector: max(
                filter(None, (getattr(spec.drift, detector) for spec in specs)), key=severity, default=default
            )
            for detector, default in DEFAULT_RESPONSES.items()
        }
        self.minimum_mode = stricter(*(spec.minimum_mode for spec in specs))
        self.loop_repeats = _least((spec.drift.loop_repeats for spec in specs), default=5)
        self.max_refusals = max(
            (spec.drift.max_refusals for spec in specs if spec.drift.max_refusals is not None), default=3
        )
        self.pending_for = timedelta(
            seconds=_least((spec.approvals.pending_seconds for spec in specs), default=86_400)
        )
        self.verdict_lasts = timedelta(
            seconds=_least((spec.approvals.valid_seconds for spec in specs), default=3600)
        )


class Policy:
    """The built-in policy and the users' own, as one revision."""

    def __init__(
        self, own: Iterable[CompiledPolicy], baseline: Iterable[CompiledPolicy] | None = None
    ) -> None:
        own = [*(baseline or ()), *own]
        self._policies = [*sorted(own, key=lambda policy: policy.resource.name), built_in_policy()]
        manifests = [policy.resource.as_manifest() for policy in self._policies]
        # The release is part of it, since it decides which effects a call has.
        self.document = canonical({"release": __version__, "policies": manifests})
        self.revision = sha256(self.document.encode()).hexdigest()[:12]
        self._rulebook = lru_cache(maxsize=256)(Rulebook)

    @classmethod
    def of(cls, resources: Iterable[AgentPolicy]) -> "Policy":
        return cls(CompiledPolicy(resource) for resource in resources)

    def rulebook(self, labels: Mapping[str, str]) -> Rulebook:
        return self._rulebook(tuple(policy for policy in self._policies if policy.selects(labels)))


def _least(values: Iterable[int | None], *, default: int) -> int:
    return min(filter(None, values), default=default)
