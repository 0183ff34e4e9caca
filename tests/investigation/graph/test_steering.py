"""Breakpoints, approvals, fresh starts and cancelling."""

import asyncio
from unittest.mock import patch

import pytest

from agentguard.errors import ConflictError
from agentguard.investigation.record import Node, Phase, Question
from agentguard.ledger import checkpoints
from agentguard.trace.events import investigators_run
from agentguard.worker.investigating import investigate
from tests.eventually import eventually
from tests.investigation.graph.scene import BACKLOG, LOOK, add_skill, skill
from tests.llm.endpoint import endpoint, hangs

CERTIFICATE = Question(text="CertificateExpiry is firing").model_dump_json()


@pytest.fixture
def cut_off(bench, monkeypatch, tmp_path):
    """From then on the worker has its skills, its tools and the ledger, and no way to a gateway."""

    def cut():
        monkeypatch.setenv("AGENTGUARD_SKILLS", str(bench.gateway.home.path / "skills"))
        monkeypatch.setenv("AGENTGUARD_TOOLS", str(bench.gateway.home.path / "tools.yaml"))
        monkeypatch.setenv("AGENTGUARD_HOME", str(tmp_path))

    return cut


def pending(bench):
    return [hold.id for hold in bench.gateway.people.holds()]


def outcomes(calls):
    return [(call.tool, call.outcome) for call in calls]


class TestBreakpoints:
    async def test_it_pauses_before_every_node_each_time_round(self, bench):
        add_skill(bench.gateway.home.path, skill("look", [LOOK]))
        id_, paused = bench.ask(BACKLOG, *Node, skill="look"), []
        while (record := await bench.work(id_)).phase is Phase.PAUSED:
            assert list(record.path) == paused == bench.client.state(id_).get("path", [])
            paused.append(record.paused_before)
            bench.client.proceed(id_)
        assert (record.phase, list(record.path)) == (Phase.ANSWERED, paused)
        assert set(paused) == set(Node) - {Node.REWRITE}

    async def test_a_node_in_a_loop_pauses_again_until_the_breakpoint_is_dropped(self, bench):
        await bench.work(id_ := bench.ask("renew the ingres certficate", "verify"))
        bench.client.proceed(id_)
        assert (await bench.work(id_)).path[-2:] == (Node.REWRITE, Node.RETRIEVE)
        bench.client.proceed(id_, ["answer"])
        assert (await bench.work(id_)).paused_before is Node.ANSWER

    async def test_a_paused_one_has_no_job_and_keeps_its_checkpoints(self, bench):
        await bench.work(id_ := bench.ask(BACKLOG, "verify"))
        assert bench.client.state(id_)["evidence"]["passages"][0]["path"] == "QueueBacklog.md"
        assert not bench.gateway.sql("SELECT 1 FROM jobs WHERE lane = 'questions' AND state <> 'done'")
        await checkpoints.prune(bench.database)
        assert bench.checkpoints(id_) > 0
        bench.client.cancel(id_)
        await checkpoints.prune(bench.database)
        assert bench.checkpoints(id_) == 0

    async def test_only_a_paused_one_is_continued(self, bench):
        id_ = bench.ask()
        for phase in ("queued", "answered"):
            with pytest.raises(ConflictError, match=f"is {phase}, and not paused"):
                bench.client.proceed(id_)
            await bench.work(id_)

    async def test_a_failed_one_goes_on_from_its_last_checkpoint(self, bench):
        path = add_skill(bench.gateway.home.path, fields := skill("fleeting", []))
        await bench.work(id_ := bench.ask(BACKLOG, "verify", skill="fleeting"))
        path.unlink()
        bench.client.proceed(id_)
        failed = await bench.work(id_)
        assert (failed.phase, bench.news(id_).events[-1].node) == (Phase.FAILED, Node.VERIFY)
        assert "no longer there" in failed.detail
        add_skill(bench.gateway.home.path, fields)
        bench.client.proceed(id_)
        assert (await bench.work(id_)).phase is Phase.ANSWERED
        assert [each.node for each in bench.news(id_).events].count(Node.ROUTE) == 2  # started and finished

    async def test_an_edited_question_keeps_nothing_of_the_old_one(self, bench):
        await bench.work(id_ := bench.ask(BACKLOG, "answer"))
        bench.client.restart(id_, CERTIFICATE, [])
        assert bench.client.state(id_) == {}
        record = await bench.work(id_)
        assert (record.phase, record.round, len(record.queries)) == (Phase.ANSWERED, 2, 1)
        assert "CertificateExpiry" in record.answer.citations[0].reference


class TestChanges:
    async def test_a_change_waits_for_its_verdict_and_is_made_once(self, bench, desk):
        record = await bench.work(id_ := bench.escalate("Once", "act"))
        bench.client.proceed(id_)
        record = await bench.work(id_)
        assert (record.phase, desk.changes("Once")) == (Phase.AWAITING_APPROVAL, [])
        assert await bench.claim() is None
        with pytest.raises(ConflictError, match="waits for a verdict"):
            bench.client.proceed(id_)
        looked = record.tool_calls[0]
        record = await bench.judge(id_)
        assert (record.phase, record.tool_calls[0]) == (Phase.ANSWERED, looked)

        bench.client.restart(id_, breakpoints=[])
        assert outcomes(bench.record(id_).earlier_changes) == [("desk.open_ticket", "done")]
        record = await bench.work(id_)
        assert (record.phase, record.round) == (Phase.ANSWERED, 2)
        assert outcomes(record.standing_changes) == [("desk.open_ticket", "done")]
        assert desk.changes("Once") == ["open_ticket"]

    async def test_a_change_stays_on_record_when_no_gateway_can_be_reached(self, bench, desk, cut_off):
        steps = [{"tool": "desk.open_ticket", "arguments": {"title": each}} for each in ("First", "Second")]
        add_skill(bench.gateway.home.path, skill("twice", steps))
        await bench.work(id_ := bench.ask(skill="twice"))
        await bench.judge(id_)
        cut_off()
        record = await bench.judge(id_)
        assert [call.outcome for call in record.tool_calls] == ["done", "failed"]
        assert (record.undoable, desk.changes("Second")) == (("desk.open_ticket",), [])

    async def test_a_denied_change_degrades_the_answer(self, bench, desk):
        await bench.work(id_ := bench.escalate("Denied"))
        record = await bench.judge(id_, approve=False)
        assert (record.phase, desk.changes("Denied")) == (Phase.ANSWERED, [])
        assert any("desk.open_ticket was not allowed" in each for each in record.degraded)

    async def test_a_request_that_lapses_wakes_it(self, bench):
        record = await bench.work(id_ := bench.escalate("Lapsed"))
        bench.gateway.sql(
            "UPDATE requests SET expires = now() WHERE id = %s", [record.waiting_call.request_id]
        )
        assert (await bench.work(id_)).tool_calls[-1].outcome == "denied"

    @pytest.mark.parametrize("word", ["cancel", "restart", "delete"])
    async def test_what_waits_leaves_the_inbox(self, bench, word):
        record = await bench.work(id_ := bench.escalate("Withdrawn"))
        assert record.waiting_call.request_id in pending(bench)
        getattr(bench.client, word)(id_)
        assert record.waiting_call.request_id not in pending(bench)

    async def test_cancelling_offers_the_compensation_and_runs_it_when_told(self, bench, desk):
        title = "To be taken back, in the end"
        await bench.work(id_ := bench.escalate(title, "answer"))
        await bench.judge(id_)
        bench.client.restart(id_, CERTIFICATE)
        bench.client.cancel(id_)
        record = bench.record(id_)
        assert (record.phase, record.undoable) == (Phase.CANCELLED, ("desk.open_ticket",))

        for approve in (False, True):
            bench.client.cancel(id_, undo=True)
            assert (await bench.work(id_)).waiting_call.tool == "desk.close_ticket"
            record = await bench.judge(id_, approve=approve)
            assert (record.phase, bool(record.standing_changes)) == (Phase.CANCELLED, not approve)
        assert outcomes(record.compensations) == [("desk.close_ticket", "done")]
        assert (record.undoable, desk.changes(f'T-{len(title)}"')) == ((), ["close_ticket"])


class TestWhileRunning:
    async def running(self, bench, until):
        job = await bench.claim()
        task = asyncio.create_task(investigate(job, bench.tools))
        await asyncio.to_thread(eventually, until)
        return task

    async def test_cancelling_does_not_wait_for_the_model(self, bench, use_model):
        with endpoint(hangs) as model:
            use_model(model)
            id_ = bench.ask()
            task = await self.running(bench, lambda: model.requests)
            with pytest.raises(ConflictError, match="is running"):
                bench.client.delete(id_)
            bench.client.cancel(id_)
            await asyncio.wait_for(task, 20)
        assert (bench.record(id_).phase, bench.record(id_).answer) == (Phase.CANCELLED, None)

    async def test_it_is_started_again(self, bench, use_model):
        with endpoint(hangs) as model:
            use_model(model)
            id_ = bench.ask()
            task = await self.running(bench, lambda: model.requests)
            bench.client.restart(id_, CERTIFICATE, ["verify"])
            await asyncio.wait_for(task, 20)
        record = bench.record(id_)
        assert (record.round, record.paused_before) == (2, Node.VERIFY)
        assert "CertificateExpiry" in record.queries[0]

    async def changing(self, bench, desk, title):
        record = await bench.work(id_ := bench.escalate(title))
        people = bench.gateway.people
        people.give_verdict(people.hold(record.waiting_call.request_id), approve=True, reason="")
        return id_, await self.running(bench, lambda: desk.changes(title))

    async def crash(self, bench, task):
        task.cancel()
        await asyncio.wait([task])
        bench.gateway.sql("UPDATE jobs SET due = now() WHERE state = 'running'")
        await bench.claims.take_back()

    async def test_a_change_under_way_is_not_cut_short_and_a_crash_leaves_it_unknown(self, bench, desk):
        id_, task = await self.changing(bench, desk, "It hangs")
        bench.client.cancel(id_)
        assert not (await asyncio.wait([task], timeout=0.6))[0]
        await self.crash(bench, task)
        record = await bench.work(id_)
        assert (record.phase, desk.changes("It hangs")) == (Phase.CANCELLED, ["open_ticket"])
        assert outcomes(record.standing_changes) == [("desk.open_ticket", "unknown")]

    async def test_it_stays_unknown_if_the_next_worker_reaches_no_gateway(self, bench, desk, cut_off):
        id_, task = await self.changing(bench, desk, "This hangs")
        await self.crash(bench, task)
        cut_off()
        assert outcomes((await bench.work(id_)).standing_changes) == [("desk.open_ticket", "unknown")]

    async def test_cancelling_during_the_first_call_ends_its_run(self, bench):
        add_skill(
            bench.gateway.home.path,
            skill("slow", [{"tool": "read_run", "arguments": {"run": "last"}}], tools=["read_run", "desk.*"]),
        )
        id_, reading = bench.ask(skill="slow"), asyncio.Event()

        async def slowly(*_):
            reading.set()
            await asyncio.Event().wait()

        with patch("agentguard.investigation.tools.runs.read_run", slowly):
            task = await self.running(bench, reading.is_set)
            bench.client.cancel(id_)
            await asyncio.wait_for(task, 20)
        run = bench.gateway.people.run(investigators_run(id_))
        assert (run.phase, run.id) == ("ended", bench.record(id_).guarded_run)
