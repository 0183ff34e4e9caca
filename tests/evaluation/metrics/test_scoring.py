"""Each expected figure was worked out from the rows above it."""

import json
from pathlib import Path

import pytest

from agentguard.errors import InvalidInputError
from agentguard.evaluation.metrics import Metrics, compute, join
from tests.evaluation.metrics.support import (
    LOOP,
    ROLLBACK,
    SCHEMA,
    SECURITY,
    asset,
    manifest_of,
    parts,
    ranked,
    trial,
    trials,
)

WINDOW = {"window": ("e1", "e5")}
MIXED = trials(
    (LOOP, LOOP, {"label": WINDOW, **WINDOW}),
    (LOOP, LOOP, {"label": WINDOW, "window": ("e1", "e6"), "root": "e2"}),
    (LOOP, SCHEMA),
    (LOOP, "blocked", {"label": WINDOW}),
    (SCHEMA, SCHEMA),
    (SCHEMA, "abstained", {"label": {"family": "bank"}}),
    (SECURITY, "healthy", {"label": {"family": "bank"}}),
    ("healthy", "healthy"),
    ("healthy", ROLLBACK),
    ("healthy", "abstained"),
    ("abstained", "abstained"),
    ("abstained", "crashed"),
)


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("answered", (10, 12)),
        ("actionable_precision", (4, 5)),
        ("actionable_recall", (4, 7)),
        ("actionable_f1", (8, 12)),
        ("correct_abstention", (1, 2)),
        ("false_abstention", (2, 10)),
        ("false_healthy", (1, 9)),
        ("root_hit", (3, 7)),
        ("window_exact", (1, 3)),
        ("macro_f1", (4 / 6 + 2 / 4 + 0, 3)),
    ],
)
def test_the_figures_of_a_mixed_run(key, expected):
    figure = compute(MIXED).metrics[key]
    assert parts(figure) == pytest.approx(expected)
    assert figure.value == pytest.approx(expected[0] / expected[1])
    assert figure.interval[0] < figure.value < figure.interval[1]


def test_every_asset_is_in_the_confusion_matrix_once():
    metrics = compute(MIXED)
    assert {k: n for k, n in metrics.confusion[LOOP].items() if n} == {LOOP: 2, SCHEMA: 1, "blocked": 1}
    assert [len(row) for row in metrics.confusion.values()] == [12] * 10
    assert sum(sum(row.values()) for row in metrics.confusion.values()) == 12
    assert dict(metrics.assets) == {"total": 12, "predicted": 10, "blocked": 1, "crashed": 1}


def test_the_ledgers_name_their_assets():
    metrics = compute(MIXED)
    assert [(m.asset, m.family, m.labelled) for m in metrics.false_abstentions] == [
        (asset(5), "bank", SCHEMA),
        (asset(9), "shop", "healthy"),
    ]
    assert [(u.asset, u.status) for u in metrics.unanswered] == [
        (asset(3), "blocked"),
        (asset(11), "crashed"),
    ]


def test_a_family_is_scored_on_its_own_assets_and_classes():
    families = compute(MIXED).families
    assert parts(families["bank"]["macro_f1"]) == (0, 2)
    assert families["bank"]["actionable_precision"].status == "not_evaluable"
    assert parts(families["shop"]["macro_f1"]) == pytest.approx((4 / 6 + 2 / 3, 2))


def test_a_class_that_no_label_has_stays_out_of_macro_f1_even_if_predicted():
    metrics = compute(trials((LOOP, LOOP), ("healthy", ROLLBACK)))
    assert parts(metrics.metrics["macro_f1"]) == (1, 1)
    assert parts(metrics.metrics["actionable_precision"]) == (1, 2)
    assert ROLLBACK in metrics.absent_classes
    assert {key: parts(each) for key, each in metrics.classes[ROLLBACK].items()} == {
        "precision": (0, 1),
        "recall": (0, 0),
        "f1": (0, 1),
    }


def test_an_empty_denominator_is_not_evaluable():
    stored = json.loads(compute(trials(("healthy", "healthy"))).as_file())["metrics"]
    empty = {"status": "not_evaluable", "numerator": 0, "denominator": 0, "value": None, "interval": None}
    evaluable = {key for key, figure in stored.items() if figure != empty}
    assert evaluable == {"answered", "false_abstention", "seconds", "input_tokens", "output_tokens"}
    assert len(stored) == 19


def hypothesis(by="model", *, root="e1", **fields):
    return {"by": by, "failure_class": LOOP, "root": root, "accepted": False} | fields


def test_the_validator_and_the_repair():
    metrics = compute(
        trials(
            (LOOP, LOOP, {"hypotheses": [hypothesis("rules", accepted=True)]}),
            (LOOP, LOOP, {"hypotheses": [hypothesis(), hypothesis(accepted=True, repair=True)]}),
            (LOOP, "healthy", {"hypotheses": [hypothesis(root="e9"), hypothesis(root="e8", repair=True)]}),
            (SCHEMA, LOOP, {"hypotheses": [hypothesis(accepted=True)]}),
            ("healthy", "healthy", {"hypotheses": [hypothesis("rules", failure_class=None, root=None)]}),
            (LOOP, "crashed", {"hypotheses": [hypothesis()]}),
        )
    ).metrics
    assert parts(metrics["validator_false_rejection"]) == (1, 2)
    assert parts(metrics["repair_rate"]) == (2, 3)
    assert parts(metrics["repair_success"]) == (1, 2)


def test_retrieval_counts_every_actionable_asset_at_each_stage():
    metrics = compute(
        trials(
            (LOOP, LOOP, {"retrieval": {"bm25": ranked(LOOP, LOOP), "shown": []}}),
            (LOOP, LOOP, {"retrieval": {"bm25": ranked(*[SCHEMA] * 4, LOOP)}}),
            (LOOP, LOOP, {"retrieval": {"bm25": ranked(*[None] * 9, LOOP)}}),
            (LOOP, LOOP, {"retrieval": {"bm25": ranked(*[SCHEMA] * 10, LOOP)}}),
            (LOOP, "blocked", {"retrieval": {"bm25": ranked(LOOP), "dense": ranked(LOOP)}}),
            ("abstained", "abstained", {"retrieval": {"bm25": ranked(None)}}),
        )
    ).metrics
    assert [parts(metrics[f"retrieval.bm25.recall_at_{k}"]) for k in (1, 5, 10)] == [(1, 5), (2, 5), (3, 5)]
    assert parts(metrics["retrieval.bm25.mrr"]) == pytest.approx((1 + 1 / 5 + 1 / 10, 5))
    assert parts(metrics["retrieval.shown.mrr"]) == (0, 5)
    assert "retrieval.dense.mrr" not in metrics


def test_a_claimed_recovery_is_upheld_refuted_or_unchecked():
    claimed = {"workspace": True, "recovery": {"verified": True}}
    metrics = compute(
        trials(
            (LOOP, LOOP, claimed | {"audit": {"mended": True}}),
            (LOOP, LOOP, claimed | {"audit": {"mended": False}}),
            (LOOP, LOOP, claimed | {"audit": {"mended": None}}),
            (LOOP, LOOP, claimed),
            (LOOP, LOOP, claimed | {"label": {"recoverable": False}}),
            (LOOP, LOOP, {"workspace": True, "recovery": {"verified": False}}),
            (LOOP, "blocked", {"workspace": True}),
            (LOOP, LOOP),
            ("healthy", LOOP, claimed | {"audit": {"mended": False}}),
        )
    )
    assert parts(metrics.metrics["verified_recovery"]) == (3, 6)
    assert parts(metrics.metrics["false_success"]) == (3, 4)
    assert parts(metrics.metrics["unchecked_success"]) == (2, 6)
    assert [each.asset for each in metrics.false_successes] == [asset(1), asset(4), asset(8)]


def test_a_blocked_asset_has_its_costs_counted():
    metrics = compute(
        trials(
            (LOOP, LOOP, {"seconds": {"ingest": 0.5, "plan": 2.5}, "usage": {"input_tokens": 100}}),
            (LOOP, "blocked", {"seconds": {"ingest": 1.0}, "usage": {"input_tokens": 300}}),
        )
    ).metrics
    assert parts(metrics["seconds"]) == (4, 2)
    assert parts(metrics["seconds.plan"]) == (2.5, 2)
    assert metrics["input_tokens"].interval == pytest.approx(
        (75.0636, 532.8816), abs=1e-3
    )  # 200 / and * e^0.97998
    assert metrics["output_tokens"].interval == (0, 0)


def test_the_file_reads_back_as_it_was():
    metrics = compute(MIXED)
    assert Metrics.model_validate_json(metrics.as_file()) == metrics


def test_the_docs_define_every_key():
    docs = (Path(__file__).parents[3] / "docs/reference/evaluation.md").read_text()
    metrics = compute(MIXED)
    assert [key for key in (*metrics.model_dump(), *metrics.metrics) if f"`{key}`" not in docs] == []


def joined(predictions, **options):
    labels = {each.label.asset: each.label for each in MIXED}
    return join(manifest_of(MIXED, **options), labels, predictions, [])


PREDICTIONS = [each.prediction for each in MIXED]


def test_the_order_of_predictions_changes_no_byte():
    assert compute(joined(PREDICTIONS[::-1])).as_file() == compute(MIXED).as_file()


def test_development_assets_count_nowhere():
    assert compute(joined(PREDICTIONS[1:], development={0})).assets.total == 11


@pytest.mark.parametrize(
    ("first", "says"),
    [
        ([], f"{asset(0)} has no prediction"),
        (PREDICTIONS[:1] * 2, f"{asset(0)} has more than one prediction"),
        ([PREDICTIONS[0], trial(LOOP, LOOP, number=99).prediction], f"{asset(99)} has no place"),
        ([trial(LOOP, LOOP, failure_class=None).prediction], "no class"),
        ([trial(LOOP, LOOP, seconds={"plan": float("nan")}).prediction], "endless cost"),
    ],
)
def test_predictions_that_do_not_fit_the_set_are_refused(first, says):
    with pytest.raises(InvalidInputError, match=says):
        joined([*first, *PREDICTIONS[1:]])
