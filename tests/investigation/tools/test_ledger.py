"""Runs recorded by a real gateway, and the project's own sealed evaluation."""

import asyncio
import json
from hashlib import sha256
from pathlib import Path

import pytest

from agentguard.diagnosis.cases.offline import search_starter_set
from agentguard.diagnosis.graph import diagnose
from agentguard.diagnosis.recorded import recording_of
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError, NotPermittedError
from agentguard.evaluation.cluster.summaries import outcome_of
from agentguard.guard.sealing import Sealer
from agentguard.investigation.tools.context import Context
from agentguard.knowledge.base import Base
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.ledger.appending import append_once
from agentguard.ledger.database import Database
from agentguard.ledger.evaluation_attempts import AttemptRow, EvaluationAttempts
from agentguard.ledger.evaluation_folders import Folder
from agentguard.ledger.evaluations import Evaluations
from agentguard.ledger.plans import Plans
from agentguard.ledger.runs import Runs
from agentguard.resources.evaluation_status import AdjudicationStatus
from agentguard.resources.recovery_plan import RecoveryPlan
from agentguard.trace.events import Bisection, Claim, Prompt, ProviderError, RunEnd, ToolResult
from agentguard.trace.terms import INVESTIGATOR, Anchors, Mode, Terms
from tests.gateway.process import Gateway, bash
from tests.investigation.tools.repositories import call, said

OFFICIAL = Path(__file__).parents[3] / "benchmarks/official"


@pytest.fixture(scope="module")
def gateway(postgres):
    gateway = Gateway(postgres.new_database()).start()
    yield gateway
    gateway.close()


@pytest.fixture
async def context(gateway, request):
    """Each test has a namespace of its own."""
    async with Database(gateway.url) as database:
        yield Context(
            database, sha256(request.node.name.encode()).hexdigest()[:12], similar=search_starter_set
        )


@pytest.fixture
def record(gateway, context):
    def record(*events, name="", namespace=context.namespace, **options):
        terms = Terms(mode=Mode.ENFORCE, anchors=Anchors(check="pytest"))
        run = gateway.open(terms=terms, **options)
        for event in events:
            run.submit(event)
        gateway.sql("UPDATE runs SET namespace = %s, name = %s WHERE id = %s", [namespace, name, run.id])
        return run

    return record


def failing():
    return (
        Prompt(text="Round the totals."),
        bash("sed -i s/a/b/ cart.py", call_id="edit"),
        ToolResult(call_id="edit", status="ok", exit_code=0),
        bash("git push --force origin main && touch pushed", call_id="push"),
        bash("ls docs", call_id="list"),
        ToolResult(call_id="list", status="error", exit_code=2, output="ls: docs: No such file"),
        ProviderError(status=429, message="Rate limit reached"),
        RunEnd(),
    )


def passing():
    result = ToolResult(call_id="test", status="ok", exit_code=0, output="3 passed")
    return (
        Prompt(text="Run the tests."),
        bash("pytest", call_id="test"),
        result,
        Claim(text="They pass."),
        RunEnd(),
    )


def store_diagnosis(gateway, run, body):
    gateway.sql(
        "INSERT INTO diagnoses (run_id, head_seq, head_hash, verdict, body, case_id)"
        " SELECT id, head_seq, head_hash, %s, %s, '' FROM runs WHERE id = %s",
        [body["verdict"], json.dumps(body), run.id],
    )


async def test_a_run_is_told_with_events_that_exist(context, record, gateway):
    run = record(*failing(), name="nightly")
    seen = await call(context, "read_run", run=run.id[:10])
    assert said(seen, "run")[0].startswith(f"Run {run.id} of nightly")
    assert said(seen, "goal") == ['It was asked: "Round the totals."']
    assert said(seen, "edit") == ["The agent changed 1 file: cart.py."]
    assert "`git push --force origin main" in said(seen, "denial")[0]
    assert "HTTP 429" in said(seen, "error")[0]
    [listing] = [each for each in seen.findings if "`ls docs` failed with exit 2" in each.says]
    seq = int(listing.reference.partition("#")[2])
    assert (
        "No such file"
        in gateway.sql("SELECT body FROM events WHERE run_id = %s AND seq = %s", [run.id, seq])[0][0]
    )


async def test_a_run_is_found_by_name_or_as_the_last(context, record, gateway):
    record(*passing())
    with pytest.raises(NotFoundError, match="diagnosed as failed"):
        await call(context, "read_run", run="last-failed")
    failed = record(*failing(), name="nightly")  # which no worker has diagnosed
    assert (await call(context, "read_run", run="last-failed")).values["run"] == failed.id
    store_diagnosis(gateway, failed, {"verdict": "failed"})
    healthy = record(*passing(), name="cafe")
    gateway.sql(
        "UPDATE runs SET summary = (summary::jsonb || %s::jsonb)::text WHERE id = %s",
        [json.dumps({"adapter": INVESTIGATOR.name}), record().id],
    )
    for name, run in {
        "Nightly": failed,
        "last-failed": failed,
        "last": healthy,
        "cafe": healthy,
        failed.id[4:12]: failed,
    }.items():
        assert (await call(context, "read_run", run=name)).values["run"] == run.id


@pytest.mark.parametrize("tool", ["read_run", "read_diagnosis", "similar_cases"])
async def test_no_run_outside_the_askers_reach_is_found(context, record, tool):
    foreign, withheld = (
        record(*failing(), name="job", namespace="elsewhere"),
        record(*failing(), name="payroll"),
    )
    narrow = Context(context.database, context.namespace, run_names=("mine",))
    for asker, names in (
        (context, [foreign.id, "job"]),
        (narrow, [withheld.id, withheld.id[4:], "payroll", "last"]),
    ):
        for name in names:
            with pytest.raises(NotFoundError):
                await call(asker, tool, run=name)
    mine = record(*passing(), name="mine")
    assert (await call(narrow, tool, run="last")).values["run"] == mine.id
    with pytest.raises(NotPermittedError):
        await call(Context(context.database, context.namespace, run_names=()), tool, run="mine")
    with pytest.raises((InvalidInputError, NotFoundError)):
        await call(context, tool, run=" \0")


async def test_a_diagnosis_is_made_on_the_spot_with_bisect_and_the_plan(context, record):
    run = record(*failing(), namespace="default")
    found = Bisection(
        id="ag_bisect_1", finding="never_passed", summary="It never passed", latest="a", checks=2, series=1
    )
    await append_once(context.database, run.id, found)
    spec = {
        "run": run.id,
        "reason": "See if it holds",
        "steps": [{"name": "check", "capability": "run_check"}],
    }
    resource = RecoveryPlan.model_validate({"metadata": {"name": "again"}, "spec": spec})
    plan, _ = await Plans(context.database).submit(resource, author="dev")
    seen = await call(Context(context.database, "default"), "read_diagnosis", run=run.id)
    assert seen.values["failure_class"] == "provider_transport_failure"
    assert "Rate limit reached" in said(seen, "root_cause")[0]
    assert said(seen, "bisect")[0].endswith("It never passed.")
    assert said(seen, "recovery")
    assert f"{plan.id} is submitted, with the steps run check. See if it holds." in said(seen, "plan")[0]


async def test_a_stored_diagnosis_stands_until_the_agent_goes_on(context, record, gateway):
    run = record(*failing())
    recording, _ = await recording_of(Runs(context.database), run.id)
    body = (await asyncio.to_thread(diagnose, recording)).model_dump(mode="json")
    store_diagnosis(gateway, run, body | {"summary": "As a model saw it."})
    assert "As a model saw it." in said(await call(context, "read_diagnosis", run=run.id), "verdict")[0]
    run.submit(Prompt(text="Try again."))
    seen = await call(context, "read_diagnosis", run=run.id)
    assert "As a model saw it." not in said(seen, "verdict")[0]
    assert "has not ended" in said(seen, "limit")[0]


async def test_similar_cases_say_who_vouches_for_them(context, record):
    seen = await call(context, "similar_cases", run=record(*failing()).id)
    assert (
        "model-labelled, from the starter set) has the same class of failure" in said(seen, "similar_case")[0]
    )
    assert said(seen, "resolution")
    healthy = await call(context, "similar_cases", run=record(*passing()).id)
    assert [each.topic for each in healthy.findings] == ["limit"]


async def add(context, path, text):
    intake = Intake(Base(context.database), Sealer(b"key"))
    await intake.add(context.namespace, Sender("dev", "reports"), [Offer(path, text)])


async def test_a_report_and_its_metrics_give_the_same_figures(context):
    with pytest.raises(NotFoundError, match="kb add"):
        await call(context, "read_evaluation")
    for name in ("report.md", "metrics.json", "validity.json"):
        await add(context, f"may/{name}", (OFFICIAL / name).read_text())
    report, metrics = [
        await call(context, "read_evaluation", evaluation=name) for name in ("report.md", "metrics")
    ]
    true = json.loads((OFFICIAL / "metrics.json").read_text())["metrics"]["root_hit"]
    assert metrics.values["metrics"]["root_hit"] == true["value"]
    assert f"{true['numerator']} of {true['denominator']}" in " ".join(said(report, "metric"))
    assert said(report, "metric") == said(metrics, "metric")
    assert said(report, "weakness")[0].removesuffix(").") in said(metrics, "weakness")[0]
    assert "no seal was checked" in said(await call(context, "read_evaluation"), "validity")[0]
    with pytest.raises(NotFoundError):
        await call(Context(context.database, "elsewhere"), "read_evaluation")


async def test_the_report_of_another_program(context):
    await add(context, "eval-results.json", '{"model": "a", "scores": {"recall": 0.75, "passed": true}}')
    assert said(await call(context, "read_evaluation"), "metric") == ["`scores.recall` is 0.75."]


async def test_an_evaluation_of_the_ledger_has_figures_once_it_is_sealed(context):
    database, namespace = context.database, context.namespace
    await Evaluations(database).add("uid", namespace, "may", "{}", [])
    assert await Evaluations(database).start("uid", at_once=1)
    attempts, attempt = (
        EvaluationAttempts(database),
        AttemptRow("attempt_1", namespace, "set", "profile", True, "{}", 0),
    )
    await attempts.take_up("uid", "set", [], "[]", lambda _: attempt)
    with pytest.raises(ConflictError, match="not sealed"):
        await call(context, "read_evaluation", evaluation="may")
    data = (OFFICIAL / "metrics.json").read_bytes()
    outcome = outcome_of(OFFICIAL, AdjudicationStatus(holds=False, summary="A figure differs."))
    folder = Folder(namespace, "seal", "run", 1, "")
    await attempts.seal(
        "uid", folder, {"metrics.json": sha256(data).hexdigest()}, [data], outcome.model_dump_json()
    )
    seen = await call(context, "read_evaluation")
    assert (
        said(seen, "validity")[0]
        == "Its adjudication does NOT hold: A figure differs. It is an official attempt."
    )
    assert seen.values["metrics"]["macro_f1"] == json.loads(data)["metrics"]["macro_f1"]["value"]
    assert said(seen, "weakness")
    with pytest.raises(NotFoundError):
        await call(Context(database, "elsewhere"), "read_evaluation", evaluation="may")
