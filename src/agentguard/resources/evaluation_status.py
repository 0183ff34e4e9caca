"""What the operator reports on a FrozenEvaluation. It is a summary: the sealed folder is the authority."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field

from agentguard.resources.base import Part
from agentguard.resources.status import Status

MAX_GATES = 32


class GateStatus(Part):
    """A gate of the set, or a check of preflight."""

    name: str
    """What it checks."""
    result: Literal["Passed", "Warned", "Failed"]
    """`Warned` stops nothing."""
    detail: str = ""
    """What it found."""


class AttemptStatus(Part):
    """The attempt that the set's history now holds."""

    id: str
    """`kubectl agentguard eval fetch` takes it, also once this resource is gone."""
    kind: Literal["official", "development"]
    """A set and a profile have one official attempt, in all namespaces together."""
    why: str = ""
    """Why it is of that kind."""
    earlier: int = 0
    """How many attempts the set had had, under any profile. The report lists them."""


class Progress(Part):
    """The assets of the set's test split."""

    done: str
    """Such as 12/96."""
    assets: int
    """How many there are."""
    predicted: int = 0
    """Those that have a prediction."""
    blocked: int = 0
    """Those that the environment kept from having one. They stay in the denominators."""
    crashed: int = 0
    """Those that AgentGuard failed on. They stay in the denominators too."""

    @classmethod
    def of(cls, assets: int, by_status: Mapping[str, int]) -> Self:
        counts = {status: by_status.get(status, 0) for status in ("predicted", "blocked", "crashed")}
        return cls(done=f"{sum(counts.values())}/{assets}", assets=assets, **counts)

    @property
    def complete(self) -> bool:
        return self.predicted + self.blocked + self.crashed == self.assets


class Figure(Part):
    """A metric, to four places."""

    value: float | None = None
    """Absent if the denominator is 0: it is not evaluable."""
    numerator: float
    """As docs/reference/evaluation.md defines it."""
    denominator: float
    """Likewise."""
    interval: tuple[float, ...] = Field(default=(), max_length=2)
    """The ends of its 95% confidence interval."""


class Headline(Part):
    """The main figures of `metrics.json`."""

    macro_f1: Figure
    """Over the failure classes that the labels hold."""
    actionable_precision: Figure
    """Of the runs called failed, those that did fail."""
    actionable_recall: Figure
    """Of the runs that failed, those called so."""
    root_hit: Figure
    """Of the runs that failed, those whose root event was named."""
    correct_abstention: Figure
    """Of the runs where abstaining is right, those abstained on."""
    false_abstention: Figure
    """Of the other runs, those abstained on."""
    verified_recovery: Figure
    """Of the failed runs with a workspace, those mended."""
    false_success: Figure
    """Of the recoveries that were called verified and could be checked, those that were not mended."""


class AdjudicationStatus(Part):
    """What `agentguard eval adjudicate` found, in the pod that sealed the folder."""

    holds: bool
    """Whether the seal and every metric hold."""
    summary: str
    """In a sentence."""


class Outcome(Part):
    """What the shard that seals leaves for the operator."""

    progress: Progress
    metrics: Headline
    adjudication: AdjudicationStatus


class FrozenEvaluationStatus(Status):
    """How far the evaluation has come, and what came of it."""

    phase: Literal["Pending", "Preflight", "Running", "Sealing", "Succeeded", "Failed"]
    """The conditions in one word. `Succeeded` means sealed and adjudicated, whatever the figures."""
    job: str = ""
    """The Job that runs it, as NAMESPACE/NAME."""
    gates: tuple[GateStatus, ...] = Field(default=(), max_length=MAX_GATES)
    """If one fails, nothing is predicted and no attempt is spent."""
    profile: str = ""
    """The digest of the profile, as it was pinned."""
    attempt: AttemptStatus | None = None
    """Once the gates are passed."""
    progress: Progress | None = None
    """Once the attempt has begun."""
    metrics: Headline | None = None
    """Only once it is sealed, so that nobody can stop a run for how it is going."""
    seal: str = ""
    """The digest over every file of the folder."""
    adjudication: AdjudicationStatus | None = None
    """With the seal."""
