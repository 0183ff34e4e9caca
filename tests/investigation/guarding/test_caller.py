"""The investigator's calls, through a real gateway to a real MCP server, with the gateway's database role."""

import asyncio
import json
import subprocess
import sys
import uuid
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from agentguard.client.asynchronous import AsyncClient
from agentguard.errors import ConflictError, InvalidInputError, NotPermittedError
from agentguard.gateway import investigator
from agentguard.gateway.core import Core
from agentguard.investigation.calls import Step
from agentguard.investigation.guarding.caller import Caller
from agentguard.investigation.record import Investigation, Phase, Question
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.registry import Registry
from agentguard.investigation.tools.settings import Settings
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.trace.events import ToolCall, investigators_run
from agentguard.trace.terms import INVESTIGATOR
from agentguard.v1.agent_pb2 import Inquiry
from tests.eventually import eventually
from tests.gateway.process import Gateway
from tests.guard.play import manifest

LOOK = Step(tool="desk.look", arguments={"topic": "latency"})
TOOLS = {
    "look": {"effect": "read"},
    "open_ticket": {"compensation": {"tool": "close_ticket", "arguments": {"ticket": "${result.ticket}"}}},
    "close_ticket": {"effect": "destructive"},
}
POLICY = """
rules:
- {name: everything, when: 'call.tool.startsWith("desk.")', decision: allow}
- name: no-payroll
  when: call.arguments.exists(name, call.arguments[name] == "payroll")
  decision: deny
  reason: Not payroll.
- name: ask-legal
  when: call.arguments.exists(name, call.arguments[name] == "legal")
  decision: hold
  reason: Ask first.
"""


def ticket(title):
    return Step(tool="desk.open_ticket", arguments={"title": title})


@pytest.fixture(scope="module")
def gateway(postgres):
    gateway = Gateway(postgres.new_database()).start()
    gateway.people.apply([manifest(POLICY)])
    yield gateway
    gateway.close()


@pytest.fixture(scope="module")
def workers_url(gateway):
    role = f"gateway_{uuid.uuid4().hex}"
    with psycopg.connect(gateway.url) as connection:
        connection.execute(f"CREATE ROLE {role}")
    asyncio.run(migrate(Database(gateway.url), gateway_role=role))
    return make_conninfo(gateway.url, options=f"-c role={role} -c search_path=agentguard")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    log = tmp_path_factory.mktemp("desk") / "log"
    with log.open("w") as output:
        command = [sys.executable, Path(__file__).with_name("desk.py"), "127.0.0.1", "0"]
        process = subprocess.Popen(command, stdout=output)
    port = eventually(log.read_text).strip()
    server = {
        "name": "desk",
        "namespaces": ["default"],
        "url": f"http://127.0.0.1:{port}/mcp",
        "tools": TOOLS,
    }
    yield SimpleNamespace(log=log, server=server)
    process.kill()
    process.wait()


class Scene:
    """One investigation. Each `worker()` knows nothing of the last, as after a crash."""

    def __init__(self, gateway, desk, database):
        self.gateway, self.database, self._desk = gateway, database, desk
        self._before = len(desk.log.read_text().splitlines())
        self.investigation = Investigation(
            id=f"inv_{uuid.uuid4().hex[:20]}",
            namespace="default",
            asked_by="on-call",
            asked=datetime.now(UTC),
            question=Question(text="Is the zanzibar launch at risk?"),
            phase=Phase.RUNNING,
        )
        self.run = SimpleNamespace(id=investigators_run(self.investigation.id))

    @asynccontextmanager
    async def worker(self, **server):
        settings = Settings(version="agentguard.tools.v1", servers=[self._desk.server | server])
        async with (
            Registry.open(Context(self.database, "default", settings=settings)) as registry,
            Caller.open(self.investigation, registry, self.database) as caller,
        ):
            yield caller

    async def call(self, step, **server):
        async with self.worker(**server) as caller:
            return await caller.call(step)

    def answer(self, call, **verdict):
        assert call.outcome == "waiting", call
        people = self.gateway.people
        people.give_verdict(people.hold(call.request_id), **{"approve": True} | verdict)

    async def approved(self, step, **server):
        self.answer(await self.call(step))
        return await self.call(step, **server)

    @property
    def changes(self):
        return [json.loads(each) for each in self._desk.log.read_text().splitlines()[self._before :]]

    @property
    def inbox(self):
        return [each for each in self.gateway.people.holds() if each.run_id == self.run.id]


@pytest.fixture
async def scene(gateway, desk, workers_url, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_HOME", str(gateway.home.path))
    monkeypatch.delenv("AGENTGUARD_NAMESPACE", raising=False)
    async with Database(workers_url) as database:
        yield Scene(gateway, desk, database)


async def test_a_read_is_recorded_without_the_question_or_what_it_showed(scene, gateway):
    async with scene.worker() as caller:
        assert caller.run_id == ""
        call = await caller.call(LOOK)
        await caller.close()
    assert (call.outcome, caller.run_id) == ("done", scene.run.id)
    assert "marmalade" in call.observation.findings[0].says
    run, events = gateway.people.run(scene.run.id), gateway.events(scene.run)
    assert (run.phase, run.enforcement, run.allowed) == ("ended", "mediated", 1)
    assert scene.investigation.id in run.goal
    assert call.decision_id in [each.id for each in events]
    assert not any(word in str(events) for word in ("marmalade", "zanzibar"))


async def test_its_run_is_never_diagnosed_or_recovered(scene, gateway):
    async with scene.worker() as caller:
        assert (await caller.call(Step(tool="read_run", arguments={"run": "run_zz"}))).outcome == "failed"
        await caller.close()
    assert gateway.sql("SELECT kind FROM jobs WHERE run_id = %s", [scene.run.id]) == []
    with pytest.raises(ConflictError, match="investigator's"):
        gateway.people.propose_plan(scene.run.id)


async def test_the_built_in_tools_are_not_held_and_fresh_starts_are_no_loop(scene, gateway):
    async with scene.worker() as caller:
        paths = {"repository": "absent", "paths": [".env", "/etc/shadow", ".git/config"]}
        steps = [Step(tool=name, arguments=paths) for name in ("git_diff", "git_blame", "find_tests")]
        for _ in range(6):
            assert [(await caller.call(each)).outcome for each in steps] == ["failed"] * 3
            await caller.close()
    run = gateway.people.run(scene.run.id)
    assert (run.allowed, run.held, run.denied, dict(run.drift)) == (18, 0, 0, {})


async def test_policies_deny_and_hold_its_calls(scene):
    for step in (Step(tool="desk.look", arguments={"topic": "payroll"}), ticket("payroll")):
        call = await scene.call(step)
        assert (call.outcome, call.problem, call.observation.findings) == ("denied", "Not payroll.", ())
    legal = Step(tool="desk.look", arguments={"topic": "legal"})
    assert (await scene.approved(legal)).outcome == "done"
    assert (scene.changes, scene.inbox) == ([], [])


async def test_a_held_read_that_nobody_answers_is_not_asked_about_again(scene, gateway):
    legal = Step(tool="desk.look", arguments={"topic": "legal"})
    held = await scene.call(legal)
    gateway.sql("UPDATE requests SET expires = now() WHERE id = %s", [held.request_id])
    assert (await scene.call(legal)).outcome == "denied"


async def test_a_change_waits_despite_an_exception_and_is_made_once(scene, gateway):
    held = await scene.call(ticket("Slow"))
    assert (await scene.call(ticket("Slow"))).request_id == held.request_id
    [hold] = scene.inbox
    assert (list(hold.rules), hold.investigation_id) == (["tool:writes"], scene.investigation.id)
    assert "desk.close_ticket can take it back" in hold.reason
    with pytest.raises(ConflictError, match="not a rule"):
        gateway.people.exception(hold.decision_id)
    assert scene.changes == []

    scene.answer(held)
    assert (await scene.call(ticket("Slow!"))).outcome == "waiting"  # other arguments
    done = await scene.call(ticket("Slow"))
    assert (done.outcome, done.observation.values) == ("done", {"ticket": "T-4"})
    async with scene.worker() as caller:
        await caller.call(LOOK)
        await caller.close()
    assert await scene.call(ticket("Slow")) == done
    assert scene.changes == [{"tool": "open_ticket", "key": held.idempotency_key, "title": "Slow"}]


async def test_two_workers_cannot_share_one_approval(scene):
    scene.answer(await scene.call(ticket("Twice")))
    async with scene.worker() as first, scene.worker() as second:
        await asyncio.gather(first.call(ticket("Twice")), second.call(ticket("Twice")))
    assert len(scene.changes) == 1
    assert (await scene.call(ticket("Twice"))).outcome == "done"


async def test_another_investigation_has_another_key_and_asks_for_itself(scene, desk):
    done = await scene.approved(ticket("Shared"))
    other = await Scene(scene.gateway, desk, scene.database).call(ticket("Shared"))
    assert other.outcome == "waiting"
    assert other.idempotency_key != done.idempotency_key


async def test_a_denial_or_an_expiry_ends_the_wait(scene, gateway):
    scene.answer(await scene.call(ticket("No")), approve=False, reason="Not tonight")
    late = await scene.call(ticket("Late"))
    gateway.sql("UPDATE requests SET expires = now() WHERE id = %s", [late.request_id])
    denied, expired = await scene.call(ticket("No")), await scene.call(ticket("Late"))
    assert (denied.outcome, expired.outcome) == ("denied", "denied")
    assert "Not tonight" in denied.problem
    assert "nobody answered" in expired.problem
    assert (scene.changes, scene.inbox) == ([], [])


async def test_a_change_that_gets_no_answer_is_unknown_and_not_made_again(scene):
    assert (await scene.approved(ticket("It hangs"), timeoutSeconds=2)).outcome == "unknown"
    async with scene.worker() as caller:
        await caller.call(LOOK)
        await caller.close()
    assert (await scene.call(ticket("It hangs"))).outcome == "unknown"
    assert (len(scene.changes), scene.inbox) == (1, [])


async def test_nor_is_one_during_which_the_worker_stopped(scene, gateway):
    scene.answer(await scene.call(ticket("This hangs")))
    calling = asyncio.create_task(scene.call(ticket("This hangs")))
    await asyncio.to_thread(eventually, lambda: scene.changes)
    calling.cancel()
    await asyncio.wait([calling])
    call = await scene.call(ticket("This hangs"))
    assert (call.outcome, len(scene.changes), scene.inbox) == ("unknown", 1, [])
    assert gateway.events(scene.run)[-1].status == "unknown"


async def test_a_change_that_plainly_failed_needs_a_fresh_start_and_a_new_approval(scene):
    assert (await scene.approved(ticket("refused"))).outcome == "failed"
    async with scene.worker() as caller:
        assert (await caller.call(ticket("refused"))).outcome == "failed"
        await caller.close()
    assert (await scene.call(ticket("refused"))).outcome == "waiting"
    assert len(scene.changes) == 1


async def test_nobody_is_asked_about_a_call_that_cannot_be_made(scene):
    for step in (Step(tool="desk.open_ticket", arguments={"title": 7}), Step(tool="desk.absent")):
        call = await scene.call(step)
        assert call.outcome == "failed"
        assert call.problem
    assert (scene.changes, scene.inbox) == ([], [])


async def test_compensations_are_held_too_and_go_backwards(scene):
    calls = [await scene.approved(ticket("A")), await scene.call(LOOK), await scene.approved(ticket("BB"))]
    for approve in (True, False):
        async with scene.worker() as caller:
            calls = await caller.compensate(calls)
        [hold] = scene.inbox
        assert "takes back a call of desk.open_ticket" in hold.reason
        scene.answer(calls[-1], approve=approve)
    async with scene.worker() as caller:
        calls = await caller.compensate(calls)
        assert await caller.compensate(calls) == calls
    assert [each.outcome for each in calls] == ["done", "done", "compensated", "done", "denied"]
    assert [each.get("ticket") for each in scene.changes] == [None, None, "T-2"]
    assert len({each["key"] for each in scene.changes}) == 3
    assert (await scene.call(ticket("BB"))).outcome == "compensated"


@pytest.mark.parametrize("by", ["the worker", "a person"])
async def test_the_end_withdraws_what_is_held_or_approved_and_a_fresh_start_asks_again(scene, by):
    async with scene.worker() as caller:
        first = [await caller.call(ticket(title)) for title in ("Pending", "Approved")]
        scene.answer(first[1])
        if by == "the worker":
            await caller.close()
        else:
            core = Core(scene.database, b"k" * 64)
            await core.applied.reload()
            writing = asyncio.create_task(core.ledger.writer.run())
            await investigator.end_run(core, scene.investigation.id, "Cancelled")
            await investigator.end_run(core, "inv_that_called_nothing", "Cancelled")
            writing.cancel()
    assert scene.inbox == []
    again = [await scene.call(ticket(title)) for title in ("Pending", "Approved")]
    assert {each.id for each in scene.inbox} == {each.request_id for each in again}
    assert {each.request_id for each in first}.isdisjoint(each.request_id for each in again)
    assert scene.changes == []


async def test_the_workers_role_cannot_withdraw_an_agents_request(scene, gateway):
    run = gateway.open()
    held = run.submit(ToolCall(tool="ask", arguments={"investigation_id": "legal"}))
    await scene.database.rows("SELECT withdraw_held_calls(%s)", [run.id])
    assert held.request.id in [each.id for each in gateway.people.holds()]


@pytest.mark.parametrize("has_key", [True, False])
async def test_with_no_gateway_nothing_is_called(scene, tmp_path, monkeypatch, has_key):
    scene.answer(await scene.call(ticket("Offline")))
    monkeypatch.setenv("AGENTGUARD_HOME", str(tmp_path))
    if has_key:
        (tmp_path / "digest.key").write_text("k" * 64)
    async with scene.worker() as caller:
        for call in [await caller.call(step) for step in (LOOK, ticket("Offline"))]:
            assert (call.outcome, call.observation.findings) == ("failed", ())
            assert call.problem.startswith("Not called, since no gateway")
        await caller.close()
    assert scene.changes == []


async def test_an_agent_cannot_pass_for_the_investigator(gateway):
    async with AsyncClient(gateway.home.agent_address) as client:
        with pytest.raises(NotPermittedError, match="worker"):
            await client.open_investigation(Inquiry(id="inv_1", namespace="default", key="0" * 64))
        with pytest.raises(InvalidInputError, match="AgentGuard's own"):
            await client.open_run(adapter=INVESTIGATOR)


async def test_an_emergency_does_not_let_a_change_through(scene):
    await scene.call(LOOK)
    core = Core(scene.database, b"k" * 64, emergency=lambda: "on-call: a bad policy")
    await core.applied.reload()
    writing = asyncio.create_task(core.ledger.writer.run())
    decision = await core.admission.submit(scene.run.id, ToolCall(tool="a.b", changes="It writes."), size=0)
    writing.cancel()
    assert decision.outcome == "hold"
