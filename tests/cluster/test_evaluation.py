"""A frozen set goes in, and a sealed folder comes out. tests/evaluation/cluster has the finer points."""

import json
import subprocess

import pytest
import yaml

from tests.cluster.support import AGENT_IMAGE, resource
from tests.evaluation.cluster.support import frozen_set, metrics_but_time, read
from tests.evaluation.pipeline.support import CHECK
from tests.eventually import eventually

pytestmark = pytest.mark.cluster
NAME, SHARDS = "frozenevaluation/nightly", "app.kubernetes.io/component=evaluation"


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def author(person):
    return person("author", "author")


@pytest.fixture(scope="module")
def viewer(person):
    return person("auditor", "viewer")


def ended(kubectl, name):
    eventually(lambda: kubectl.condition(name, "Succeeded").get("status", "Unknown") != "Unknown", 400)
    return kubectl.status(name)


def ours(admin, kubectl, kind, label=SHARDS):
    selector = f"{label},agentguard.dev/evaluation-namespace={kubectl.namespace}"
    return admin.get(kind, "--selector", selector)["items"]


def checking(sandboxes):
    """The pods that run the asset's check, which preflight's trial does not."""
    return {pod["metadata"]["name"] for pod in sandboxes.get("pods")["items"] if CHECK in json.dumps(pod)}


def adjudicated(folder, seal):
    command = ["agentguard", "eval", "adjudicate", folder, "--seal", seal]
    return subprocess.run(command, capture_output=True).returncode == 0


def test_it_survives_a_killed_pod_and_operator_ends_sealed_and_adjudicated_and_is_official_once(
    admin, kubectl, author, viewer, person, tmp_path
):
    frozen, _ = frozen_set(tmp_path, traces=7, workspace=True)
    spec = {"set": frozen.digest, "checkImage": AGENT_IMAGE}
    author.apply(resource("FrozenEvaluation", "nightly", shards=2, **spec))
    assert kubectl.wait(NAME, "Succeeded=Unknown")["reason"] == "SetNotPushed"

    sandboxes = admin.within("agentguard-sandbox")
    strangers = checking(sandboxes)
    author("agentguard", "eval", "push", frozen.path)
    kubectl.wait(NAME, "GatesPassed", 300)
    [job] = ours(admin, kubectl, "jobs")
    assert (job["spec"]["completionMode"], job["spec"]["completions"]) == ("Indexed", 2)
    assert "metrics" not in kubectl.status(NAME)

    [(place, recovered)] = [each for each in enumerate(frozen.manifest.tested) if each[1].workspace]
    orphans = eventually(lambda: checking(sandboxes) - strangers, 120)
    [pod] = ours(admin, kubectl, "pods", f"batch.kubernetes.io/job-completion-index={place % 2}")
    admin("delete", "pod", pod["metadata"]["name"], "--grace-period=1", "--wait=false")
    admin("delete", "pod", "--selector=app.kubernetes.io/component=operator", "--grace-period=1")

    status = ended(kubectl, NAME)
    sandboxes("delete", "pod", *orphans, "--ignore-not-found")  # or they count against later tests' quota
    assert (status["phase"], status["attempt"]["kind"]) == ("Succeeded", "official"), status
    assert [each["metadata"]["uid"] for each in ours(admin, kubectl, "jobs")] == [job["metadata"]["uid"]]
    assert {each["status"] for each in status["conditions"]} == {"True"}
    assert status["progress"] == {"done": "8/8", "assets": 8, "predicted": 8, "blocked": 0, "crashed": 0}
    assert {"name": "sandbox", "result": "Passed", "detail": ""} in status["gates"]
    assert status["metrics"]["verifiedRecovery"]["value"] == 1
    assert (status["metrics"]["falseSuccess"]["value"], status["adjudication"]["holds"]) == (0, True)

    first, fetch = tmp_path / "first", ("agentguard", "eval", "fetch", "nightly")
    assert "agentguard-snapshot-reader" in viewer.refused(*fetch, first)
    person("analyst", "snapshot-reader")(*fetch, first)
    assert adjudicated(first, status["seal"])
    assert (read(first, "run.json")["shards"], read(first, "run.json")["resumptions"]) == (2, 1)
    predictions = [json.loads(line) for line in (first / "predictions.jsonl").read_text().splitlines()]
    assert [(each["asset"], each["recovery"]["sandbox"]) for each in predictions if each["recovery"]] == [
        (recovered.id, "pod")
    ]

    author("delete", NAME)
    author.apply(resource("FrozenEvaluation", "nightly", withoutInputs=True, **spec))
    again, second = ended(kubectl, NAME), tmp_path / "second"
    assert (again["phase"], again["profile"]) == ("Succeeded", status["profile"]), again
    assert (again["attempt"]["kind"], again["attempt"]["earlier"]) == ("development", 1)

    author("delete", NAME)
    eventually(lambda: not ours(admin, kubectl, "jobs,pods"))
    viewer(*fetch, second)
    assert adjudicated(second, again["seal"])
    assert metrics_but_time(second) == metrics_but_time(first)
    assert status["attempt"]["id"] in (second / "report.md").read_text()
    assert viewer("agentguard", "runs", "list", "--json") == ""


def test_a_gate_that_refuses_spends_no_attempt(kubectl, author, tmp_path):
    frozen, _ = frozen_set(tmp_path, traces=1)
    manifest, name = yaml.safe_load(author("agentguard", "eval", "push", frozen.path)), "frozenevaluation/set"
    manifest["spec"]["profile"] = {"predictor": "keywords", "digest": "0" * 64}
    author.apply(manifest)
    assert "cannot change" in author.refused_apply(manifest | {"spec": manifest["spec"] | {"shards": 2}})

    status = ended(kubectl, name)

    assert (status["phase"], kubectl.condition(name, "GatesPassed")["reason"]) == ("Failed", "GateRefused")
    assert [each["name"] for each in status["gates"] if each["result"] == "Failed"] == ["profile digest"]
    attempts = json.loads(author("agentguard", "eval", "list", "--json"))["attempts"]
    assert frozen.digest not in {each["set_digest"] for each in attempts}
    author("delete", name)


def test_only_an_author_pushes_and_a_pushed_run_stays_out_of_the_case_index(
    kubectl, author, viewer, person, tmp_path
):
    (frozen, case), approver = frozen_set(tmp_path, traces=1), person("on-call", "approver")
    (cases := tmp_path / "cases.jsonl").write_text(json.dumps(case))
    push, remove = (
        ("agentguard", "eval", "push", frozen.path),
        ("agentguard", "eval", "remove", frozen.digest),
    )
    assert "may not create frozenevaluations/sets" in viewer.refused(*push)
    assert "may not use the ledger" in author.refused(*push, "-n", "default")

    author(*push)

    assert "frozen as test data" in approver.refused("agentguard", "cases", "import", cases)
    assert frozen.digest in viewer("agentguard", "eval", "list")
    assert "may not delete frozenevaluations/sets" in viewer.refused(*remove)
    author(*remove)
    assert frozen.digest not in viewer("agentguard", "eval", "list")
