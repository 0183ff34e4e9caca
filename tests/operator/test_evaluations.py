"""The Job that a FrozenEvaluation gets, and what its status says."""

import json
import uuid
from dataclasses import replace

import pytest

from agentguard.evaluation.runner.record import begin
from agentguard.ledger.evaluations import Evaluation
from agentguard.operator.conditions import condition
from agentguard.operator.evaluations.jobs import JobSettings, delay_among, job_of
from agentguard.operator.evaluations.status import status_of
from agentguard.resources.evaluation_status import (
    AdjudicationStatus,
    Figure,
    FrozenEvaluationStatus,
    Headline,
    Outcome,
    Progress,
)
from tests.chart.support import environment, pods, render

RECORD = begin("a" * 64, "b" * 64, [], official=True)
NEW = Evaluation(str(uuid.uuid4()), "shop", "nightly", "{}", "running", "[]", "", "", *[None] * 5)
BEGUN = replace(NEW, attempt=RECORD.attempt.id, record=RECORD.model_dump_json(by_alias=True), earlier=0)


def sealed(holds):
    figures = dict.fromkeys(Headline.model_fields, Figure(numerator=0, denominator=0))
    outcome = Outcome(
        progress=Progress.of(2, {"predicted": 2}),
        metrics=Headline(**figures),
        adjudication=AdjudicationStatus(holds=holds, summary="So it is."),
    )
    return replace(BEGUN, seal="c" * 64, summary=outcome.model_dump_json())


@pytest.fixture(scope="module")
def chart():
    model = {"url": "http://llm/v1", "name": "small", "existingSecret": "llm"}
    return pods(render(worker={"languageModel": model}, evaluation={"parallelism": 3}))


@pytest.fixture(scope="module")
def settings(chart):
    return JobSettings.model_validate_json(environment(chart["operator"])["AGENTGUARD_EVALUATION"])


def test_a_shard_runs_in_the_guards_namespace_with_the_workers_settings(chart, settings):
    job = job_of(NEW, 8, settings)
    pod = job["spec"]["template"]["spec"]

    assert job["metadata"]["namespace"] == "guard"
    assert (job["spec"]["completions"], job["spec"]["parallelism"]) == (8, 3)
    lacking = dict(environment(chart["worker"]).items() - environment(pod).items())
    assert lacking.keys() == {"AGENTGUARD_TOOLS"}  # a shard answers no questions
    assert pod["containers"][0]["args"] == [NEW.uid]
    assert "args" not in settings.template["spec"]["containers"][0]


def test_the_longest_name_gives_a_host_name_and_the_same_name_again_another_job(settings):
    long = replace(NEW, name="a." * 31 + "a")
    name = settings.key_of(long).name
    assert len(f"{name}-63-abcde") <= 63
    assert "." not in name
    assert settings.key_of(replace(long, uid=str(uuid.uuid4()))).name != name


@pytest.mark.parametrize(
    ("evaluation", "tallies", "phase", "gates", "succeeded"),
    [
        (NEW, None, "Preflight", "Unknown", ("Unknown", "Preflight")),
        (replace(NEW, reason="GateRefused"), None, "Failed", "False", ("False", "GateRefused")),
        (BEGUN, {"predicted": 1, "": 5}, "Running", "True", ("Unknown", "Running")),
        (BEGUN, {"predicted": 1, "blocked": 1}, "Sealing", "True", ("Unknown", "Sealing")),
        (replace(BEGUN, reason="JobFailed"), {}, "Failed", "True", ("False", "JobFailed")),
        (sealed(True), {}, "Succeeded", "True", ("True", "Adjudicated")),
        (replace(sealed(True), reason="JobFailed"), {}, "Succeeded", "True", ("True", "Adjudicated")),
        (sealed(False), {}, "Failed", "True", ("False", "AdjudicationFailed")),
    ],
)
def test_it_has_succeeded_only_once_it_is_sealed_and_adjudicated(
    evaluation, tallies, phase, gates, succeeded
):
    progress = None if tallies is None else Progress.of(2, tallies)

    document = {"status": status_of({"metadata": {"generation": 1}}, evaluation, "guard/job", progress)}

    status, end = FrozenEvaluationStatus.model_validate(document["status"]), condition(document, "Succeeded")
    assert (status.phase, (end["status"], end["reason"])) == (phase, succeeded)
    assert condition(document, "GatesPassed")["status"] == gates
    assert (status.metrics is not None) == bool(evaluation.seal)


def test_a_status_stays_small_whatever_the_set_says_of_its_gates():
    gates = json.dumps([{"name": "<" * 4000, "result": "Passed", "detail": "<" * 4000}] * 500)
    status = status_of({"metadata": {"generation": 1}}, replace(BEGUN, gates=gates), "guard/job", None)
    assert len(json.dumps(status)) < 32 * 2**10


@pytest.mark.parametrize(
    "status",
    [
        {"conditions": [{"type": "PodScheduled", "status": "False", "message": "the cause"}]},
        {"initContainerStatuses": [{"state": {"waiting": {"message": "the cause"}}}]},
        {"containerStatuses": [{"state": {"waiting": {"message": "the cause"}}}]},
    ],
)
def test_a_tenant_is_told_why_a_pod_that_they_cannot_see_does_not_start(status):
    running = {"status": {"containerStatuses": [{"state": {"running": {}}}]}}
    assert delay_among([running]) == ""
    assert delay_among([running, {"status": status}]).endswith("the cause")
