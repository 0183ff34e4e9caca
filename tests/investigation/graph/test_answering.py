"""The way from a question to its answer, and what a failing part does to it."""

from itertools import pairwise

import pytest

from agentguard.investigation.record import Node, Phase
from agentguard.investigation.workflow import MAX_REFLECTIONS, MAX_REWRITES, WORKFLOW
from agentguard.ledger.jobs import Lane
from agentguard.trace.events import Claim, Prompt, ProviderError, RunEnd, ToolResult
from agentguard.worker.diagnosing import diagnose_run
from tests.gateway.process import bash
from tests.investigation.graph.scene import BACKLOG, LOOK, add_skill, skill
from tests.llm.endpoint import answers, endpoint, says

COOKING = "How long should I simmer the order of risotto with saffron?"


def said(record):
    return " ".join(each.text for section in record.answer.sections for each in section.statements)


async def diagnosed(bench, *events):
    run = bench.gateway.open()
    for event in (Prompt(text="Sync."), *events, RunEnd()):
        run.submit(event)
    await diagnose_run(job := await bench.claims.claim(Lane.SLOW, ["diagnose"]), bench.tools)
    await bench.claims.finish(job, {})
    return run


async def test_an_alert_is_answered_from_its_runbook(bench):
    record = await bench.work(id_ := bench.ask())
    assert (record.phase, record.stop_reason) == (Phase.ANSWERED, "answered")
    assert " ".join(record.path) == "route recall plan retrieve verify answer"
    assert "--replicas=6" in said(record)
    assert record.answer.citations[0].reference.startswith("runbooks/QueueBacklog.md:")
    assert (record.reranker, record.evidence_quality.sufficient) == ("words", True)
    told = [(each.seq, each.node, each.happened) for each in bench.news(id_).events]
    expected = [(node, happened) for node in record.path for happened in ("started", "finished")]
    assert told == [(seq, *each) for seq, each in enumerate(expected, 1)]
    assert bench.checkpoints(id_) == 0


async def test_a_declined_question_reaches_no_model_and_no_tool(bench, use_model):
    with endpoint(answers(500)) as model:
        use_model(model)
        record = await bench.work(bench.ask(COOKING, skill="escalate", inputs={"title": "Dinner"}))
    assert (record.phase, record.stop_reason) == (Phase.DECLINED, "insufficient_evidence")
    assert (model.requests, record.tool_calls, record.guarded_run) == ([], (), "")
    assert 1 <= record.path.count(Node.REWRITE) <= MAX_REWRITES


async def test_a_misspelt_question_is_rewritten_and_then_answered(bench):
    record = await bench.work(bench.ask("renew the ingres certficate"))
    assert record.queries == ("renew the ingres certficate", "renew the ingress certificate")
    assert record.phase is Phase.ANSWERED


async def test_a_diagnosis_steers_the_search_to_the_runbook(bench):
    run = await diagnosed(bench, ProviderError(status=429, message="Rate limit reached"))
    record = await bench.work(bench.ask("Why did it fail, and what does our runbook say?", run=run.id[:12]))
    assert [call.outcome for call in record.tool_calls] == ["done"] * 3
    assert "429" in said(record)
    assert "concurrency to two" in said(record)
    assert {"tool", "document"} <= {each.kind for each in record.answer.citations}
    assert set(pairwise(record.path)) <= {(edge.source, edge.target) for edge in WORKFLOW.edges}
    assert bench.gateway.people.run(record.guarded_run).phase != "running"

    later = await bench.work(bench.ask("How do we verify it?", follows=record.id[:10]))
    assert (later.question.run, later.as_asked.run) == (run.id, "")


async def test_a_healthy_run_gets_no_runbook_for_the_questions_mere_words(bench):
    result = ToolResult(call_id="a", status="ok", output="notes.txt")
    run = await diagnosed(bench, bash("ls", call_id="a"), result, Claim(text="There is one file."))
    record = await bench.work(bench.ask("Why did this run fail?", run=run.id))
    assert "healthy" in said(record)
    assert {each.kind for each in record.answer.citations} == {"tool"}


async def test_nothing_more_is_called_once_its_subject_cannot_be_read(bench):
    steps = [{"tool": "read_run", "arguments": {"run": "run_0000"}, "essential": True}, LOOK]
    add_skill(bench.gateway.home.path, skill("needless", steps, tools=["read_run", "desk.*"]))
    record = await bench.work(bench.ask(skill="needless"))
    assert [(call.tool, call.outcome) for call in record.tool_calls] == [("read_run", "failed")]
    assert record.phase is Phase.DECLINED


async def test_reflection_is_bounded_and_says_what_it_left_out(bench, monkeypatch):
    assert MAX_REFLECTIONS > 0
    monkeypatch.setattr("agentguard.investigation.graph.acting.MAX_REFLECTIONS", 0)
    steps = [LOOK | {"essential": True}, {"tool": "desk.open_ticket", "arguments": {"title": "Never"}}]
    add_skill(bench.gateway.home.path, skill("long", steps))
    record = await bench.work(bench.ask(skill="long"))
    assert (record.phase, record.stop_reason) == (Phase.ANSWERED, "step_limit")
    assert any("did not call desk.open_ticket" in each for each in record.degraded)


async def test_a_model_may_choose_a_further_call(bench, use_model):
    add_skill(bench.gateway.home.path, skill("curious", []))
    choice = {"calls": [{"tool": "desk.look", "arguments_json": '{"topic": "queues"}'}]}
    with endpoint(says(choice), answers(400)) as model:
        use_model(model)
        record = await bench.work(bench.ask(skill="curious"))
    assert " ".join(record.path[4:]) == "verify reflect act observe reflect answer"
    assert record.answer.model_requests == len(model.requests) == 2


class TestDegrading:
    async def test_a_failing_tool(self, bench):
        add_skill(bench.gateway.home.path, skill("lost", [{"tool": "desk.gone"}]))
        record = await bench.work(bench.ask(skill="lost"))
        assert "--replicas=6" in said(record)
        assert any(each.startswith("desk.gone failed") for each in record.degraded)

    @pytest.mark.parametrize(
        ("table", "lacks", "phase"),
        [
            ("memories", ["Nothing was recalled", "will not be remembered"], Phase.ANSWERED),
            ("collections", ["was not searched"], Phase.DECLINED),
        ],
    )
    async def test_a_failing_store(self, bench, table, lacks, phase):
        id_ = bench.ask(BACKLOG, follows=bench.ask())
        bench.gateway.sql(f"ALTER TABLE {table} RENAME TO away")
        try:
            record = await bench.work(id_)
        finally:
            bench.gateway.sql(f"ALTER TABLE away RENAME TO {table}")
        assert record.phase is phase
        assert [lack for lack in lacks if lack not in " ".join(record.degraded)] == []


async def test_a_secret_in_a_question_is_stored_nowhere(bench):
    token = "ghp_" + "a1B2" * 9
    id_ = bench.ask(f"{BACKLOG} with {token}", "answer", skill="escalate", inputs={"title": f"Use {token}"})
    record = await bench.work(id_)
    assert "[REDACTED:" in record.question.text
    for table in ("investigations", "investigation_events", "jobs", "checkpoints"):
        assert not bench.gateway.sql(f"SELECT 1 FROM {table} AS t WHERE t::text LIKE %s", [f"%{token}%"])
    assert not bench.gateway.sql(
        "SELECT 1 FROM checkpoint_blobs WHERE position(%s in blob) > 0", [token.encode()]
    )


async def test_any_json_passes_through_a_checkpoint(bench):
    value = [10**30, "a\0b", {"lc": 2, "type": "constructor", "id": ["os", "getcwd"]}]
    add_skill(bench.gateway.home.path, skill("open", [], input_schema={"type": "object"}))
    await bench.work(id_ := bench.ask(BACKLOG, "plan", skill="open", inputs={"odd": value}))
    bench.client.proceed(id_)
    record = await bench.work(id_)
    assert (record.phase, record.question.inputs) == (Phase.ANSWERED, {"odd": value})
