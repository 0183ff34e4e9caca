"""Profiles, and the checks that hold a run to one."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import agentguard
from agentguard.errors import InvalidInputError
from agentguard.evaluation.pipeline.pipeline import Pipeline
from agentguard.evaluation.runner.pinning import pin
from agentguard.evaluation.runner.preflight import differences
from agentguard.evaluation.runner.profile_files import profile_text, read_profile
from agentguard.evaluation.sets import open_set
from benchmarks.scripted_agent import BIN
from tests.cases.support import case_of


def failures(desk, *flags, **options):
    lines = desk.cli("preflight", desk.set, "--json", *flags, code=1, **options).stdout.splitlines()
    return {each["name"]: each["detail"] for each in map(json.loads, lines) if each["outcome"] == "failed"}


def exported_case(desk, **fingerprint):
    """Made from a failed asset of the set, whose id it also gives."""
    frozen = open_set(desk.set)
    asset = next(name for name, label in frozen.labels().items() if label.failure_class)
    case = case_of(frozen.input(asset).recording).model_dump(mode="json")
    case |= {"state": "confirmed", "confirmed": {"by": "on-call", "at": case["created"]}}
    case["run"]["fingerprint"] |= fingerprint
    (desk.folder / "cases.jsonl").write_text(json.dumps(case))
    return desk.folder / "cases.jsonl", case["id"], asset


def test_preflight_predicts_nothing_and_is_no_attempt(desk, monkeypatch):
    monkeypatch.setattr(Pipeline, "predict", lambda *_: pytest.fail("it predicted"))

    assert "unspent" in desk.cli("preflight", desk.set, "--official").stdout
    assert desk.attempts() == []


def test_an_edited_rule_changes_the_profile_and_a_move_does_not(desk):
    copy = desk.folder / "elsewhere/src/agentguard"
    shutil.copytree(Path(agentguard.__file__).parent, copy)
    with (copy / "diagnosis/rules/vocabulary.yaml").open("a") as rules:
        rules.write("# tuned\n")
    env = os.environ | {"PYTHONPATH": str(copy.parent)}
    tuned = desk.folder / "tuned.json"

    subprocess.run([BIN / "agentguard", "eval", "profile", "--out", tuned], env=env, check=True)

    assert differences(pin(), read_profile(tuned.read_bytes(), "")).keys() == {
        "code.source",
        "rules.diagnosis",
    }
    assert "rules.diagnosis" in failures(desk, "--profile", tuned)["profile"]


def test_a_pinned_model_must_be_the_configured_one(desk):
    env = {"AGENTGUARD_MODEL_URL": "http://127.0.0.1:9/v1", "AGENTGUARD_MODEL_NAME": "big"}
    with_model, without = desk.profile(env=env), desk.profile("--without", "model", name="no.json", env=env)

    assert "model big, not none" in failures(desk, "--profile", with_model)["profile"]
    desk.cli("preflight", desk.set, "--profile", without, env=env)


def test_a_missing_embedding_model_is_never_done_without_in_silence(desk):
    env = {"AGENTGUARD_EMBEDDING_MODEL": str(desk.folder / "absent")}

    assert "AGENTGUARD_EMBEDDING_MODEL" in desk.run("--official", env=env, code=3).stderr
    assert (desk.attempts(), desk.out.exists()) == ([], False)


def test_own_cases_are_pinned_and_searched(desk):
    cases, case, _ = exported_case(desk, content="a" * 64, opening="b" * 64)
    profile = desk.profile("--cases", cases)

    assert "--cases" in failures(desk, "--profile", profile)["profile"]
    desk.run("--profile", profile, "--cases", cases)

    assert case in (desk.out / "predictions.jsonl").read_text()


def test_a_case_made_from_a_test_asset_is_refused(desk):
    cases, _, asset = exported_case(desk)

    assert asset in failures(desk, "--cases", cases)["corpus"]


def test_an_edited_set_is_named_before_anything_is_spent(desk):
    edited = next((desk.set / "inputs").iterdir())
    edited.write_text("{}")

    assert edited.name in desk.run("--official", code=2).stderr
    assert not (desk.folder / "set.history").exists()


def test_profile_does_not_write_over_another_file(desk):
    path = desk.profile()
    before = path.read_text()

    desk.profile()
    desk.profile("--without", "recovery", code=1)
    desk.cli("profile", "--out", desk.set / "labels.jsonl", code=2)

    assert path.read_text() == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("  ", "\t").encode("utf-16"),
        lambda text: yaml.safe_dump(json.loads(text)).encode(),
    ],
)
def test_a_profile_means_the_same_however_it_was_saved(desk, saved):
    assert read_profile(saved(profile_text(pin())), "p") == pin()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"recovery": true', '"recovery": "perhaps"', "p: recovery: "),
        ('"predictor"', '"predicter"', "p: predicter: is not a known field"),
        ("profile.v1", "profile.v2", "p: is no agentguard.profile.v1"),
        ('"code": {', '"code": {{', r"p:\d+: is not valid YAML"),
        ("{", "[" * 5000, "p"),
    ],
)
def test_a_bad_profile_names_the_place(desk, old, new, message):
    with pytest.raises(InvalidInputError, match=message):
        read_profile(profile_text(pin()).replace(old, new, 1).encode(), "p")
