"""Work beside deciding is done in turns. Jobs take theirs in tests/worker/test_claims.py."""

import asyncio

import pytest

from agentguard.gateway import snapshot_service
from agentguard.gateway.agent_service import AgentService
from agentguard.gateway.core import Core
from agentguard.gateway.opening import Opener
from agentguard.gateway.shares import AT_ONCE, AT_ONCE_A_NAMESPACE, Sharer, Turns
from agentguard.investigation.writing.proposing import Choices
from agentguard.ledger.traces import Delivery, Traces
from agentguard.llm.client import FAILURES_IN_A_ROW, Usage
from agentguard.operator.objects import Key
from agentguard.operator.queue import Lane, Queue
from agentguard.snapshots.objects import BLOB
from agentguard.trace.events import ToolCall
from agentguard.v1 import agent_pb2, snapshots_pb2
from agentguard.wire import event_to_wire
from agentguard.worker import handlers
from tests.llm.endpoint import endpoint, hangs


@pytest.fixture
async def service(database):
    core = Core(database, b"k" * 32)
    async with core.running(None):
        yield AgentService(core, Opener(core, ""))


async def ticket(service, session):
    request = agent_pb2.OpenRunRequest(session=session, cwd="/workspace", adapter={"name": "test"})
    opened = await service.OpenRun(request, None)
    return {"run_id": opened.run_id, "run_token": opened.run_token}


async def test_a_pod_has_one_turn_and_a_namespace_half_of_all():
    turns, begun, finish = Turns(), [], asyncio.Event()

    async def work(namespace, pod):
        async with turns.taken_by(Sharer(namespace, pod)):
            begun.append(namespace)
            await finish.wait()

    sharers = [("one pod", "a")] * 20 + [("many pods", str(number)) for number in range(20)]
    working = asyncio.gather(*(work(*each) for each in [*sharers, ("quiet", "a"), ("late", "a")]))
    await asyncio.sleep(0)

    assert begun == ["one pod", *["many pods"] * AT_ONCE_A_NAMESPACE, "quiet"]
    finish.set()
    await working
    assert begun[AT_ONCE] == "late"


async def test_uploads_that_stall_hold_up_no_other_run(service, monkeypatch):
    monkeypatch.setattr(snapshot_service, "_UPLOAD_SECONDS", 120)
    noisy, quiet, go_on = await ticket(service, "noisy"), await ticket(service, "quiet"), asyncio.Event()

    async def upload(run):
        yield snapshots_pb2.PutObjectsRequest(**run, objects=[BLOB + b"text"])
        if run is noisy:
            await go_on.wait()

    stalled = [asyncio.create_task(service.PutObjects(upload(noisy), None)) for _ in range(10)]
    await asyncio.sleep(0)
    await service.PutObjects(upload(quiet), None)

    assert not any(each.done() for each in stalled)
    go_on.set()
    await asyncio.gather(*stalled)


async def test_a_run_with_many_waiters_leaves_the_database_to_others(service):
    async def waiters(session, count):
        run, call = await ticket(service, session), ToolCall(tool="deploy", changes="It deploys.")
        held = await service.Submit(agent_pb2.SubmitRequest(**run, event=event_to_wire(call)), None)
        return [agent_pb2.WaitForVerdictRequest(**run, request_id=held.decision.request.id)] * count

    requests = [*await waiters("noisy", 200), *await waiters("quiet", 1)]
    waiting = [asyncio.create_task(service.WaitForVerdict(each, None)) for each in requests]
    await waiting[-1]

    assert sum(each.done() for each in waiting) < 100
    await asyncio.gather(*waiting)


async def test_senders_of_spans_take_turns(database):
    traces = Traces(database)
    for sender, count in (("noisy", 20), ("quiet", 1)):
        deliveries = [
            Delivery(f"run_{sender}{number}", sender, {"span": "{}"}, {}) for number in range(count)
        ]
        await traces.keep(sender, "{}", deliveries, due_in=0)

    assert [(await traces.lease()).trace for _ in range(3)] == ["noisy", "quiet", "noisy"]


async def test_namespaces_take_turns_at_the_operator():
    queue, seen = Queue("test"), asyncio.Queue()
    queue.add(Key("idle", "unchanged"), Lane.ROUTINE)
    for number in range(50):
        queue.add(Key("noisy", str(number)))
    queue.add(Key("quiet", "new"), Lane.NEW)

    working = asyncio.create_task(queue.work(seen.put, at_once=1))
    order = [(await seen.get()).namespace for _ in range(52)]
    working.cancel()

    assert order == ["noisy", "quiet", *["noisy"] * 49, "idle"]


def test_a_hanging_model_costs_a_lane_one_time_out_for_a_few_jobs_and_then_none(monkeypatch):
    def job():
        usage = Usage()
        assert tools.chat.ask("Choose.", "{}", Choices, usage).unanswered
        return usage.timeouts

    tools = handlers.Tools(None)
    with endpoint(hangs) as model:
        for name, value in {"URL": model.url, "NAME": "scripted", "TIMEOUT_SECONDS": "0.05"}.items():
            monkeypatch.setenv(f"AGENTGUARD_MODEL_{name}", value)

        assert [job() for _ in range(FAILURES_IN_A_ROW + 2)] == [1] * FAILURES_IN_A_ROW + [0, 0]
        monkeypatch.setattr(handlers, "_CHAT_REST_SECONDS", 0)
        assert job() == 1
