"""Leases, limits, rights and retention."""

import asyncio
import json
import threading
from dataclasses import dataclass
from datetime import timedelta

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from agentguard.errors import ConflictError, InvalidInputError, NotFoundError, NotPermittedError
from agentguard.gateway.core import Core
from agentguard.gateway.questions import admitted
from agentguard.investigation import keeping
from agentguard.investigation.graph.saver import LeasedSaver
from agentguard.investigation.record import MAX_ROUNDS, Node, Phase
from agentguard.ledger.claims import MAX_CRASHES, LostClaimError
from agentguard.ledger.investigation_leases import Lease
from agentguard.ledger.investigations import MAX_OPEN, Investigations
from agentguard.ledger.scope import Scope
from agentguard.worker.investigating import investigate
from tests.eventually import eventually
from tests.investigation.graph.scene import BACKLOG
from tests.llm.endpoint import answers, endpoint

TABLES = ("investigations", "investigation_events", "checkpoints", "checkpoint_writes", "memories")


async def lose_lease(bench):
    bench.gateway.sql("UPDATE jobs SET due = now() WHERE state = 'running' AND lane = 'questions'")
    assert await bench.claims.take_back()


def everything(bench):
    return [bench.gateway.sql(f"SELECT t::text FROM {table} AS t ORDER BY 1") for table in TABLES]


class TestLeases:
    async def test_a_worker_that_lost_its_lease_writes_nothing_and_the_next_goes_on(self, bench, use_model):
        woken = threading.Event()
        with endpoint(lambda handler: woken.wait(30) and answers(400)(handler)) as model:
            use_model(model)
            id_ = bench.ask()
            stale = asyncio.create_task(investigate(await bench.claim(), bench.tools))
            await asyncio.to_thread(eventually, lambda: model.requests)
            await lose_lease(bench)
            before = everything(bench)
            woken.set()
            await stale
            assert everything(bench) == before
            assert (await bench.work(id_)).phase is Phase.ANSWERED
        begun = [each.node for each in bench.news(id_).events if each.happened == "started"]
        assert (begun.count(Node.RETRIEVE), begun.count(Node.ANSWER)) == (1, 2)

    async def test_nor_does_it_write_a_checkpoint(self, bench):
        config = {"configurable": {"thread_id": (id_ := bench.ask()), "checkpoint_ns": ""}}
        saver = LeasedSaver(Lease(bench.database, bench.claims, await bench.claim()))
        await saver.aput(config, empty_checkpoint(), {}, {})
        await lose_lease(bench)
        with pytest.raises(LostClaimError):
            await saver.aput(config, empty_checkpoint(), {}, {})
        assert bench.checkpoints(id_) == 1

    async def test_a_job_that_is_given_up_fails_it_until_it_is_continued(self, bench):
        id_ = bench.ask()
        for _ in range(MAX_CRASHES):
            await bench.claim()
            await lose_lease(bench)
        record = await bench.work(id_)
        assert (record.phase, record.stop_reason) == (Phase.FAILED, "error")
        assert "given up after 3 attempts" in record.detail
        bench.client.proceed(id_)
        assert (await bench.work(id_)).phase is Phase.ANSWERED

    async def test_one_is_cancelled_with_no_worker(self, bench):
        bench.client.cancel(id_ := bench.ask())
        assert (bench.record(id_).phase, await bench.claim()) == (Phase.CANCELLED, None)


class TestLimits:
    @pytest.mark.parametrize(
        ("question", "complaint"),
        [
            ({"text": " \n"}, "not empty"),
            ({"text": "a\0"}, "plain text"),
            ({"text": "a" * 8001}, "at most 8000"),
            ({"text": "a", "inputs": {"log": "a" * 60_000}}, "over 60,000 bytes"),
            ({"text": "a", "revision": "HEAD\n--all"}, "revision: should be one line"),
            ({"text": "a", "skil": "runbook"}, "skil: is not a known field"),
            ({"text": "a", "follows": "../x"}, "not an id"),
        ],
    )
    async def test_a_bad_question_is_refused_and_not_stored(self, bench, question, complaint):
        with pytest.raises(InvalidInputError, match=complaint):
            bench.client.ask(json.dumps(question))
        assert not list(bench.client.latest())

    async def test_an_unknown_node(self, bench):
        with pytest.raises(InvalidInputError, match="no node think"):
            bench.ask(BACKLOG, "think")

    async def test_open_ones_in_a_namespace(self, bench):
        bench.gateway.sql(
            "INSERT INTO investigations (id, namespace, phase, body)"
            " SELECT 'inv_x' || n, 'default', 'paused', '' FROM generate_series(2, %s) AS n",
            [MAX_OPEN],
        )
        last = bench.ask()
        with pytest.raises(ConflictError, match="have not ended"):
            bench.ask()
        bench.client.cancel(last)
        assert bench.ask()

    async def test_fresh_starts(self, bench):
        id_ = bench.ask()
        for _ in range(MAX_ROUNDS - 1):
            bench.client.restart(id_)
        with pytest.raises(ConflictError, match="Ask a new question"):
            bench.client.restart(id_)
        assert bench.gateway.sql("SELECT count(*) FROM jobs WHERE lane = 'questions'") == [(1,)]


@dataclass
class ReaderOfOne:
    """As a Role with `resourceNames: [mine]` lets its holder."""

    run_id: str

    async def scope(self, verb, about=""):
        if about != self.run_id:
            raise NotPermittedError("may not get agentruns")
        return Scope("default", "mine")


class TestRights:
    async def test_a_question_is_bound_to_the_runs_that_its_asker_may_read(self, bench):
        mine, other = bench.gateway.open().id, bench.gateway.open().id
        bench.gateway.sql("UPDATE runs SET name = 'mine' WHERE id = %s", [mine])

        async def names(**question):
            core = Core(bench.database, b"key")
            return (await admitted(core, ReaderOfOne(mine), "default", json.dumps(question)))[1]

        assert await names(text="Why?", run=mine) == ["mine"]
        assert await names(text=f"Why did {other} fail?") == []
        with pytest.raises(NotPermittedError):
            await names(text="Why?", run=other)

        id_ = bench.ask(f"Why did {other} fail?")
        bench.gateway.sql("UPDATE investigations SET run_names = '{mine}'")
        record = await bench.work(id_)
        assert (record.phase, {call.outcome for call in record.tool_calls}) == (Phase.DECLINED, {"failed"})

    async def test_another_namespace_sees_none(self, bench):
        id_, investigations = bench.ask(), Investigations(bench.database)
        with pytest.raises(NotFoundError):
            await investigations.find(id_, "other")
        assert [each async for each in investigations.latest("other")] == []


async def test_idle_ones_are_removed_with_all_that_they_left(bench):
    answered, paused, waiting = bench.ask(), bench.ask(BACKLOG, "plan"), bench.escalate("Old")
    await bench.work(answered)
    bench.gateway.sql("UPDATE investigations SET updated = now() - interval '91 days'")
    await bench.work(recent := bench.ask("CertificateExpiry is firing"))
    assert await keeping.remove_idle(bench.database, timedelta(days=90)) == 2
    assert [json.loads(each)["id"] for each in bench.client.latest()] == [recent, waiting]
    assert bench.checkpoints(paused) == 0
    assert not bench.gateway.sql("SELECT 1 FROM memories WHERE source_id LIKE %s", [f"%{answered}%"])
    assert bench.gateway.sql("SELECT 1 FROM memories WHERE source_id LIKE %s", [f"%{recent}%"])
