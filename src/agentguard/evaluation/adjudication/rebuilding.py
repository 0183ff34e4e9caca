"""metrics.json, made again from docs/reference/evaluation.md. scikit-learn does the classification.

A metric that is added or redefined needs a new `schema`, or the runs that are already sealed would fail.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import (
    confusion_matrix,
    f1_score,
    multilabel_confusion_matrix,
    precision_recall_fscore_support,
)

from agentguard.evaluation.adjudication import estimates
from agentguard.evaluation.adjudication.estimates import Figure, mean, ratio, share
from agentguard.evaluation.adjudication.formats import CLASSES, Asset, Audit, Hypothesis, Label, Prediction

Figures = dict[str, Figure]
_LABELLED = [*CLASSES, "healthy", "abstained"]
_PREDICTED = [*_LABELLED, "blocked", "crashed"]
_BY_FAMILY = (
    *("answered", "macro_f1", "actionable_precision", "actionable_recall", "actionable_f1"),
    *("correct_abstention", "false_abstention", "root_hit"),
)


@dataclass(frozen=True)
class Row:
    """All that is known of one asset of the test split."""

    asset: Asset
    label: Label
    prediction: Prediction
    audit: Audit | None

    @property
    def actionable(self) -> bool:
        return self.label.verdict == "failed"

    @cached_property
    def answer(self) -> Prediction:
        """The prediction. The hypotheses and rankings of a blocked or crashed one do not count."""
        if self.prediction.status == "predicted":
            return self.prediction
        return self.prediction.model_copy(update={"hypotheses": [], "retrieval": {}})

    @property
    def labelled(self) -> str:
        return self.label.failure_class or self.label.verdict

    @property
    def predicted(self) -> str:
        return self.answer.failure_class or self.answer.verdict or self.answer.status

    @property
    def claim(self) -> str | None:
        if not self.prediction.claims_success:
            return None
        if self.audit and self.audit.mended is not None:
            return "upheld" if self.audit.mended else "refuted"
        return "refuted" if self.label.recoverable is False else "unchecked"


def rebuild(rows: Sequence[Row]) -> dict[str, Any]:
    """Takes at least one row."""
    rows = sorted(rows, key=lambda row: row.asset.id)
    labelled, predicted = [row.labelled for row in rows], [row.predicted for row in rows]
    statuses = Counter(row.prediction.status for row in rows)
    confusion = confusion_matrix(labelled, predicted, labels=_PREDICTED).tolist()
    return {
        "schema": "agentguard.metrics.v1",
        "assets": {"total": len(rows)}
        | {each: statuses[each] for each in ("predicted", "blocked", "crashed")},
        "metrics": _diagnosis(rows)
        | _validator(rows)
        | dict(_retrieval(rows))
        | _recovery(rows)
        | _cost(rows),
        "classes": _one_against_the_rest(labelled, predicted, CLASSES),
        "absent_classes": sorted(set(CLASSES) - set(labelled)),
        "confusion": {
            name: dict(zip(_PREDICTED, counts, strict=True))
            for name, counts in zip(_LABELLED, confusion, strict=False)
        },
        "families": dict(_families(rows)),
        "false_abstentions": [
            _entry(row) for row in rows if row.predicted == "abstained" and row.labelled != "abstained"
        ],
        "false_successes": [_entry(row) for row in rows if row.claim == "refuted"],
        "unanswered": [
            {"asset": row.asset.id, "status": row.answer.status} for row in rows if not row.answer.verdict
        ],
    }


def _diagnosis(rows: Sequence[Row]) -> Figures:
    verdicts = [row.label.verdict for row in rows], [row.answer.verdict or "none" for row in rows]
    alarms = _one_against_the_rest(*verdicts, ["failed"])["failed"]
    faults = [row for row in rows if row.actionable]
    return {
        "answered": share(row.answer.status == "predicted" for row in rows),
        "macro_f1": _macro_f1(rows),
        **{f"actionable_{name}": figure for name, figure in alarms.items()},
        "correct_abstention": share(r.predicted == "abstained" for r in rows if r.labelled == "abstained"),
        "false_abstention": share(r.predicted == "abstained" for r in rows if r.labelled != "abstained"),
        "false_healthy": share(r.predicted == "healthy" for r in rows if r.labelled != "healthy"),
        "root_hit": share(row.answer.root == row.label.root for row in faults),
        "window_exact": share(row.answer.window == row.label.window for row in faults if row.label.window),
    }


def _one_against_the_rest(
    labelled: Sequence[str], predicted: Sequence[str], names: Sequence[str]
) -> dict[str, Figures]:
    matrices = multilabel_confusion_matrix(labelled, predicted, labels=names).tolist()
    precision, recall, f1, _ = precision_recall_fscore_support(
        labelled, predicted, labels=names, zero_division=np.nan
    )
    return {
        name: {
            "precision": ratio(hits, hits + false_alarms, float(precision[i])),
            "recall": ratio(hits, hits + missed, float(recall[i])),
            "f1": estimates.f1(hits, false_alarms + missed, float(f1[i])),
        }
        for i, (name, ((_, false_alarms), (missed, hits))) in enumerate(zip(names, matrices, strict=True))
    }


def _macro_f1(rows: Sequence[Row]) -> Figure:
    support = Counter(row.labelled for row in rows if row.actionable)
    if not support:
        return estimates.not_evaluable()
    outcomes = [row.labelled for row in rows], [row.predicted for row in rows]
    value = float(f1_score(*outcomes, labels=list(support), average="macro"))
    size = len(support) ** 2 / math.fsum(1 / count for count in support.values())
    return estimates.figure(value * len(support), len(support), value, estimates.wilson(value, size))


def _validator(rows: Sequence[Row]) -> Figures:
    right = [_right_hypotheses(row) for row in rows if row.actionable]
    offered = [row.answer.hypotheses for row in rows]
    asked = [each for each in offered if any(one.by == "model" for one in each)]
    repairs = [[one for one in each if one.repair] for each in offered]
    return {
        "validator_false_rejection": share(any(not one.accepted for one in each) for each in right if each),
        "repair_rate": share(any(one.repair for one in each) for each in asked),
        "repair_success": share(any(one.accepted for one in each) for each in repairs if each),
    }


def _right_hypotheses(row: Row) -> list[Hypothesis]:
    truth = row.label.failure_class, row.label.root
    return [each for each in row.answer.hypotheses if (each.failure_class, each.root) == truth]


def _retrieval(rows: Sequence[Row]) -> Iterator[tuple[str, Figure]]:
    for stage in sorted({stage for row in rows for stage in row.answer.retrieval}):
        ranks = [_first_relevant(row, stage) for row in rows if row.actionable]
        for depth in (1, 5, 10):
            yield f"retrieval.{stage}.recall_at_{depth}", share(rank <= depth for rank in ranks)
        yield f"retrieval.{stage}.mrr", ratio(math.fsum(1 / rank for rank in ranks), len(ranks))


def _first_relevant(row: Row, stage: str) -> float:
    classes = [case.failure_class for case in row.answer.retrieval.get(stage, [])[:10]]
    return classes.index(row.label.failure_class) + 1 if row.label.failure_class in classes else math.inf


def _recovery(rows: Sequence[Row]) -> Figures:
    mendable = [r for r in rows if r.actionable and r.asset.workspace and r.label.recoverable is not False]
    claims = [row.claim for row in rows if row.claim]
    return {
        "verified_recovery": share(row.claim in ("upheld", "unchecked") for row in mendable),
        "false_success": share(claim == "refuted" for claim in claims if claim != "unchecked"),
        "unchecked_success": share(claim == "unchecked" for claim in claims),
    }


def _cost(rows: Sequence[Row]) -> Figures:
    times, usages = [row.prediction.seconds for row in rows], [row.prediction.usage for row in rows]
    stages = sorted({stage for each in times for stage in each})
    return {
        "seconds": mean([math.fsum(each.values()) for each in times]),
        **{f"seconds.{stage}": mean([each.get(stage, 0.0) for each in times]) for stage in stages},
        "input_tokens": mean([usage.input_tokens for usage in usages]),
        "output_tokens": mean([usage.output_tokens for usage in usages]),
    }


def _families(rows: Sequence[Row]) -> Iterator[tuple[str, Figures]]:
    members = defaultdict(list)
    for row in rows:
        members[row.label.family].append(row)
    for family in sorted(members):
        figures = _diagnosis(members[family])
        yield family, {key: figures[key] for key in _BY_FAMILY}


def _entry(row: Row) -> dict[str, str]:
    return {"asset": row.asset.id, "family": row.label.family, "labelled": row.labelled}
