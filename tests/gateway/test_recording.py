"""An answered decision is in the ledger, in a chain with no gap or fork."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from agentguard.client import AsyncClient
from agentguard.errors import ConflictError
from agentguard.gateway.states import CHECKPOINT_EVERY
from agentguard.trace import events
from agentguard.trace.events import Prompt, ToolResult
from agentguard.trace.jsonl import BrokenChainError
from agentguard.trace.terms import Adapter, Budgets, Lever, Terms
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.guard.play import manifest


def test_a_call_its_decision_and_its_result_are_linked(gateway):
    run, call = gateway.open(), bash("ls")
    decision = run.submit(call)
    run.submit(ToolResult(call_id=call.call_id, status="ok", exit_code=0))
    start, recorded, decided, result = gateway.events(run)
    assert (start.capture, start.enforcement) == ("live", "cooperative")
    assert (decided.id, decided.parent, result.parent) == (decision.id, recorded.id, call.id)
    assert result.exit_code == 0
    assert gateway.sql("SELECT 1 FROM policy_revisions WHERE revision = %s", [decided.policy_revision])


def test_every_kind_of_event_arrives_as_it_was_sent(gateway):
    sent = [
        Prompt(text="", role="system", source=events.Source(name="file", index=0)),
        events.ModelCall(model="m", input_tokens=2**40),
        events.ProviderError(message="slow down", status=429),
        events.ToolCall(tool="t", arguments={"big": 2**63 + 1, "none": None}, agent="helper"),
        events.FileChange(path="a", change="delete"),
        events.Check(command="make", status="failed", output="no"),
        events.Claim(),
        events.Compaction(summary="s"),
        events.Rollback(target="HEAD"),
        events.Subagent(phase="end", agent="helper"),
        events.RunEnd(reason="bye"),
    ]
    run = gateway.open()
    for event in sent:
        run.submit(event)
    added = {"seq", "time", "mode", "digest"}
    kept = [event.model_dump(exclude=added) for event in gateway.events(run)[1:] if event.kind != "decision"]
    assert kept == [event.model_dump(exclude=added) for event in sent]
    assert gateway.people.run(run.id).phase == "ended"


def test_a_retry_gets_its_first_answer_though_the_policy_has_changed(gateway):
    run, call, prompt = gateway.open(), bash("frobnicate"), Prompt(text="go")
    first = [run.submit(call), run.submit(prompt).id]
    rule = """rules: [{name: r, when: 'effect.program == "frobnicate"', decision: deny, reason: x}]"""
    gateway.people.apply([manifest(rule, "later")])
    assert [run.submit(call), run.submit(prompt).id] == first
    assert len(gateway.events(run)) == 4
    assert not run.submit(bash("frobnicate")).allowed


def test_an_id_cannot_carry_an_old_answer_to_another_call(gateway):
    run = gateway.open()
    run.submit(bash("ls", id="one", call_id="c"))
    with pytest.raises(ConflictError, match="other content"):
        run.submit(bash("deploy", id="one", call_id="c"))


def test_a_retried_rewrite_never_runs_a_redaction_marker(gateway):
    rule = (
        """rules: [{name: r, when: 'effect.program == "sync"', rewrite: {command: 'call.command + " -n"'}}]"""
    )
    gateway.people.apply([manifest(rule, "rewrites")])
    run, call = (
        gateway.open(session="rewriting", adapter=Adapter(name="t", controls=tuple(Lever))),
        bash("sync --token=s3cret-value"),
    )
    assert run.submit(call).rewrite == run.submit(call).rewrite == {"command": "sync --token=s3cret-value -n"}
    assert gateway.open(session="rewriting").submit(bash("sync")).outcome == "deny"
    gateway.people.delete("AgentPolicy", "rewrites")
    assert run.submit(call).outcome == "deny"


def test_no_secret_reaches_any_table_or_the_log(gateway):
    secret = "ghp_" + "a1B2" * 9
    run = gateway.open(terms=Terms(goal=f"Use {secret}"), session=secret)
    gateway.answer(run.submit(bash(f"deploy {secret}")), reason=f"But rotate {secret}")
    for number in range(CHECKPOINT_EVERY // 2):
        run.submit(bash(f"echo {number} {secret}"))
    eventually(lambda: gateway.sql("SELECT seq FROM saved_states WHERE run_id = %s", [run.id]))
    tables = [
        name for [name] in gateway.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'agentguard'")
    ]
    stored = str([gateway.sql(f"SELECT * FROM {table}") for table in tables])
    assert "[REDACTED:github-token]" in stored
    assert secret not in stored + gateway.log.read_text()


def test_two_replicas_under_load_keep_one_chain_and_one_budget(start_gateway):
    replicas = [start_gateway(), start_gateway()]
    runs = [each.open(session="shared", terms=Terms(budgets=Budgets(calls=150))) for each in replicas]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: runs[n % 2].submit(bash(f"ls {n}")), range(200)))
    recorded = {event.id: event.outcome for event in replicas[0].events(runs[0]) if event.kind == "decision"}
    assert recorded == {answer.id: answer.outcome for answer in answers}
    assert sum(answer.allowed for answer in answers) == 150


@pytest.mark.parametrize("checkpoint", ["kept", "unreadable"])
def test_a_long_runs_history_survives_a_crash(start_gateway, checkpoint):
    gateway = start_gateway()
    run = gateway.open(terms=Terms(budgets=Budgets(calls=301)))
    for number in range(300):
        run.submit(bash(f"ls {number}"))
    eventually(lambda: gateway.sql("SELECT seq FROM saved_states WHERE run_id = %s", [run.id]))
    gateway.kill()
    if checkpoint == "unreadable":
        gateway.sql("UPDATE saved_states SET state = 'of another release'")
    gateway.start()
    assert [run.submit(bash(f"pwd {n}")).allowed for n in range(2)] == [True, False]


async def test_calls_that_arrive_during_a_commit_share_the_next(gateway):
    async with AsyncClient(gateway.home.agent_address) as client:
        runs = [await client.open_run() for _ in range(32)]
        with psycopg.connect(gateway.url) as slow_disk:
            slow_disk.execute("LOCK agentguard.runs")
            calls = asyncio.gather(*(run.submit(bash("ls")) for run in runs))
            await asyncio.sleep(1)
        await calls
    query = "SELECT count(*), count(DISTINCT xmin::text) FROM events WHERE seq = 2 AND run_id = ANY(%s)"
    [(recorded, commits)] = gateway.sql(query, [[run.id for run in runs]])
    assert commits < recorded == 32


@pytest.mark.parametrize("change", ["UPDATE events SET body = ''", "DELETE FROM events", "TRUNCATE events"])
def test_the_database_refuses_to_change_an_event(gateway, change):
    gateway.open()
    with pytest.raises(psycopg.Error, match="append-only"):
        gateway.sql(change)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE events SET body = replace(body, 'ls 0', 'ls 9') WHERE run_id = '{}'",
        "DELETE FROM events WHERE run_id = '{}' AND seq = 3",
        "DELETE FROM events WHERE run_id = '{}' AND seq > 3",
    ],
)
def test_tampering_by_a_superuser_does_not_verify(gateway, change):
    run = gateway.open()
    for number in range(2):
        run.submit(bash(f"ls {number}"))
    gateway.sql("SET session_replication_role = replica; " + change.format(run.id))
    with pytest.raises(BrokenChainError):
        gateway.events(run)
