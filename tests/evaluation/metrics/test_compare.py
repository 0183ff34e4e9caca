"""`agentguard eval compare`."""

import json

import pytest

from agentguard.evaluation.runner.profile import Stages
from agentguard.evaluation.runner.seal import seal_of
from tests.evaluation.metrics.support import LOOP, PROFILE, SCHEMA, asset, ranked, run_eval, words

RIGHT, MISSED, ABSTAINED = (LOOP, LOOP), (LOOP, "healthy"), (LOOP, "abstained")


def compared(*arguments):
    return json.loads(run_eval("compare", *arguments, "--json").stdout)


def test_it_gives_differences_and_the_assets_behind_them(sealed):
    claimed = {"workspace": True, "recovery": {"verified": True}}
    retrieval = PROFILE.retrieval.model_copy(update={"stages": Stages(rerank=False)})
    before = sealed(
        MISSED,
        (LOOP, LOOP, {"retrieval": {"bm25": ranked(LOOP), "reranked": ranked(LOOP)}}),
        (LOOP, LOOP, claimed | {"audit": {"mended": True}}),
        ("healthy", LOOP),
    )
    after = sealed(
        RIGHT,
        (LOOP, LOOP, {"root": "e2", "retrieval": {"bm25": ranked(SCHEMA, LOOP)}}),
        (LOOP, LOOP, claimed | {"audit": {"mended": False}}),
        ("healthy", SCHEMA),
        profile=PROFILE.model_copy(update={"retrieval": retrieval, "notes": {"commit": "abc"}}),
    )
    found = compared(before, after)
    assert found["profile_changes"] == ["retrieval.stages.rerank"]
    assert found["ruling"] is None
    assert found["differences"]["macro_f1"]["difference"] == pytest.approx(1 - 4 / 6)
    assert found["differences"]["false_success"]["effect"] == "worse"
    assert found["differences"]["retrieval.reranked.mrr"]["status"] == "not_evaluable"
    assert [
        (c["asset"], c["what"], c["baseline"], c["candidate"], c["effect"]) for c in found["changes"]
    ] == [
        (asset(0), "outcome", "healthy", LOOP, "better"),
        (asset(0), "root", "none", "e1", "better"),
        (asset(1), "root", "e1", "e2", "worse"),
        (asset(1), "retrieval.bm25", "rank 1", "rank 2", "worse"),
        (asset(2), "recovery", "upheld", "refuted", "worse"),
        (asset(3), "outcome", LOOP, SCHEMA, "neither"),
    ]
    said = words(run_eval("compare", before, after).stdout)
    assert "actionable_recall 0.667 (2/3) 1.000 (3/3) +0.333" in said
    assert "Worse: 2, better: 1, neither: 1." in said
    assert said.index(f"{asset(2)} worse") < said.index(f"{asset(0)} better")


@pytest.mark.parametrize(
    ("wrong", "options", "code"),
    [
        ([MISSED], "", 0),
        ([], "--gate macro_f1", 0),
        ([MISSED], "--gate macro_f1", 1),
        ([MISSED], f"--gate f1.{LOOP}", 1),
        ([MISSED] * 2, "--gate actionable_recall=0.1", 0),
        ([MISSED] * 3, "--gate actionable_recall=0.1", 1),
        ([MISSED] * 3, "--gate actionable_recall --significant", 0),
        ([MISSED] * 9, "--gate actionable_recall --significant", 1),
        ([MISSED] * 9, "--gate actionable_recall=0.3 --significant", 0),
        ([ABSTAINED], "--gate false_abstention", 1),
        ([ABSTAINED] * 9, "--gate false_abstention --significant", 1),
        ([(LOOP, LOOP, {"usage": {"input_tokens": 100}})], "--gate input_tokens=5", 0),
        ([(LOOP, LOOP, {"usage": {"input_tokens": 101}})], "--gate input_tokens=5", 1),
        ([], "--gate false_success", 4),
        ([MISSED], "--gate false_success --gate macro_f1", 1),
        ([(LOOP, "blocked")], "--gate macro_f1", 4),
        ([(LOOP, "crashed")], "--gate false_abstention --significant", 1),
        ([(LOOP, "crashed")], "--gate false_abstention --gate answered=0.05", 0),
    ],
)
def test_the_exit_code_of_a_gate(sealed, wrong, options, code):
    before, after = sealed(*[RIGHT] * 20), sealed(*wrong, *[RIGHT] * (20 - len(wrong)))
    assert run_eval("compare", before, after, *options.split()).exit_code == code


def test_to_miss_a_fault_is_worse_than_to_misname_it(sealed):
    assert compared(sealed((LOOP, SCHEMA)), sealed(MISSED))["changes"][0]["effect"] == "worse"


def test_a_better_candidate_passes_and_a_blocked_baseline_proves_nothing(sealed):
    after, gates = sealed(RIGHT, RIGHT), ("--gate", "macro_f1", "--gate", "false_abstention")
    assert compared(sealed(RIGHT, ABSTAINED), after, *gates)["ruling"] == "passed"
    assert compared(sealed(RIGHT, (LOOP, "blocked")), after, *gates)["ruling"] == "undecided"


def test_the_log_says_why_when_the_report_goes_to_a_file(sealed):
    done = run_eval("compare", sealed(RIGHT), sealed(MISSED), "--gate", "macro_f1", "--markdown")
    assert "## Gates: failed" in done.stdout
    assert done.stderr == "The gate macro_f1=0 failed. It is worse by 1.000.\n"


def refusal(*arguments):
    done = run_eval("compare", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    return words(done.stderr)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--gate macro-f1", "Did you mean `macro_f1`?"),
        ("--gate macro_f1=2", "could never fail"),
        ("--gate macro_f1=2%", "as in macro_f1=0.02"),
        ("--gate macro_f1=", "as in macro_f1=0.02"),
        ("--gate macro_f1=nan", "0 or more"),
        ("--gate macro_f1=-0.1", "0 or more"),
        ("--gate root_hit --gate root_hit=0.5", "twice"),
        ("--significant", "needs a --gate"),
        ("--json --markdown", "not both"),
    ],
)
def test_a_gate_that_means_nothing_is_refused(sealed, options, says):
    assert says in refusal(sealed(RIGHT), sealed(RIGHT), *options.split())


def test_a_run_cannot_be_gated_on_itself(sealed):
    run = sealed(RIGHT)
    assert "same attempt" in refusal(run, run, "--gate", "macro_f1")


def test_runs_of_different_sets_are_refused_though_their_assets_are_the_same(sealed):
    assert "cannot be paired" in refusal(sealed(RIGHT), sealed((SCHEMA, LOOP)))


def test_a_broken_seal_is_refused_on_either_side_by_name(sealed):
    sound, broken = sealed(RIGHT), sealed(MISSED)
    (broken / "predictions.jsonl").write_bytes((sound / "predictions.jsonl").read_bytes())
    (broken / "usage.json").unlink()
    (broken / "set/notes.txt").touch()
    for said in (refusal(sound, broken), refusal(broken, sound)):
        assert "predictions.jsonl: was edited" in said
        assert "usage.json: is missing" in said
        assert "notes.txt: was added" in said


def test_a_seal_whose_list_was_edited_is_refused(sealed):
    run = sealed(RIGHT)
    (run / "report.md").write_text("All is well.")
    seal = json.loads((run / "seal.json").read_text()) | {"files": seal_of(run).files}
    (run / "seal.json").write_text(json.dumps(seal))
    assert "its own digest" in refusal(sealed(RIGHT), run)


@pytest.mark.parametrize(
    ("name", "change", "says"),
    [
        ("predictions.jsonl", lambda text: text.splitlines()[0], f"{asset(1)} has no prediction"),
        ("predictions.jsonl", lambda text: text + "{", "predictions.jsonl: line 3"),
        ("set/labels.jsonl", lambda text: text.replace(LOOP, SCHEMA), "labels.jsonl"),
        ("set/manifest.json", lambda text: text + "\n", "another set"),
    ],
)
def test_a_new_seal_does_not_make_a_damaged_run_sound(sealed, name, change, says):
    run = sealed(RIGHT, MISSED)
    (run / name).write_text(change((run / name).read_text()))
    (run / "seal.json").write_text(seal_of(run).model_dump_json(by_alias=True))
    assert says in refusal(sealed(RIGHT, MISSED), run)
