"""An asset's label beside its prediction, and what follows from the two."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from math import isfinite

from agentguard.diagnosis.classes import FailureClass, Verdict
from agentguard.errors import InvalidInputError
from agentguard.evaluation.prediction import RANKED, Audit, Hypothesis, Prediction, RetrievalStage, Status
from agentguard.evaluation.sets import Label, Manifest
from agentguard.text import first_few

LABELLED = (*map(str, FailureClass), str(Verdict.HEALTHY), str(Verdict.ABSTAINED))
PREDICTED = (*LABELLED, str(Status.BLOCKED), str(Status.CRASHED))


class Claim(StrEnum):
    """What became of a recovery that the product called verified."""

    UPHELD = "upheld"
    REFUTED = "refuted"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Trial:
    label: Label
    prediction: Prediction
    audit: Audit | None = None
    workspace: bool = False

    @property
    def answered(self) -> bool:
        return self.prediction.status is Status.PREDICTED

    @property
    def actionable(self) -> bool:
        return self.label.verdict is Verdict.FAILED

    @property
    def alarmed(self) -> bool:
        return self.prediction.verdict is Verdict.FAILED

    @cached_property
    def labelled(self) -> str:
        return str(self.label.failure_class or self.label.verdict)

    @cached_property
    def predicted(self) -> str:
        prediction = self.prediction
        return str(prediction.failure_class if self.alarmed else prediction.verdict or prediction.status)

    @property
    def rooted(self) -> bool:
        return self.alarmed and self.prediction.root == self.label.root

    @property
    def windowed(self) -> bool:
        return self.alarmed and self.prediction.window == self.label.window

    @property
    def falsely_abstained(self) -> bool:
        return self.prediction.verdict is Verdict.ABSTAINED and self.label.verdict is not Verdict.ABSTAINED

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return self.prediction.hypotheses if self.answered else ()

    @property
    def right_hypotheses(self) -> list[Hypothesis]:
        truth = self.label.failure_class, self.label.root
        return [
            each for each in self.hypotheses if self.actionable and (each.failure_class, each.root) == truth
        ]

    @property
    def repairs(self) -> list[Hypothesis]:
        return [each for each in self.hypotheses if each.repair]

    @property
    def recoverable(self) -> bool:
        return self.actionable and self.workspace and self.label.recoverable is not False

    @property
    def claim(self) -> Claim | None:
        if not (self.answered and self.prediction.recovery and self.prediction.recovery.verified):
            return None
        if self.audit and self.audit.mended is not None:
            return Claim.UPHELD if self.audit.mended else Claim.REFUTED
        return Claim.REFUTED if self.label.recoverable is False else Claim.UNCHECKED

    def rank(self, stage: RetrievalStage) -> int | None:
        """Of the first case with the labelled class, from 1."""
        if not (self.answered and self.actionable):
            return None
        cases = enumerate(self.prediction.retrieval.get(stage, ())[:RANKED], 1)
        return next((rank for rank, case in cases if case.failure_class is self.label.failure_class), None)


def join(
    manifest: Manifest,
    labels: Mapping[str, Label],
    predictions: Iterable[Prediction],
    audits: Iterable[Audit],
) -> list[Trial]:
    """One for each test asset, by id. It refuses whatever would drop an asset, or count one twice."""
    predictions, audits = list(predictions), list(audits)
    tested = {asset.id: asset for asset in manifest.tested}
    for noun, lines in (("prediction", predictions), ("audit", audits)):
        counts = Counter(each.asset for each in lines)
        _refuse(f"more than one {noun}", (asset for asset, count in counts.items() if count > 1))
        _refuse(f"no place among the set's test assets, yet one {noun}", counts.keys() - tested.keys())
    predicted = {each.asset: each for each in predictions}
    audited = {each.asset: each for each in audits}
    _refuse("no label", tested.keys() - labels.keys())
    _refuse("no prediction", tested.keys() - predicted.keys())
    trials = [
        Trial(labels[name], predicted[name], audited.get(name), tested[name].workspace)
        for name in sorted(tested)
    ]
    _refuse(
        "the verdict `failed` and no class",
        (each.label.asset for each in trials if each.alarmed and not each.prediction.failure_class),
    )
    _refuse("a negative or endless cost", (each.asset for each in predictions if not _has_sound_costs(each)))
    return trials


def _has_sound_costs(prediction: Prediction) -> bool:
    costs = *prediction.seconds.values(), prediction.usage.input_tokens, prediction.usage.output_tokens
    return all(isfinite(each) and each >= 0 for each in costs)


def _refuse(fault: str, assets: Iterable[str]) -> None:
    if found := sorted(assets):
        verb = "has" if len(found) == 1 else "have"
        raise InvalidInputError(f"Nothing can be scored: {first_few(found)} {verb} {fault}")
