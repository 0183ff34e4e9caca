"""What one namespace or run sends cannot keep another's call from its decision."""

import asyncio
import math
import threading
from types import SimpleNamespace

import pytest

from agentguard.gateway import admission, shares, states
from agentguard.ledger import writer
from agentguard.trace.events import Prompt

LARGE = "x" * 2**15


@pytest.fixture
def short_queue(monkeypatch):
    monkeypatch.setattr(writer, "MAX_QUEUED", 8)
    monkeypatch.setattr(admission, "COMMITS_A_NAMESPACE", 4)
    monkeypatch.setattr(shares, "SLOW_SECONDS", math.inf)


@pytest.fixture
def decisions(monkeypatch):
    """Where each was made. Off the event loop, those of `noisy` last until `go` is set."""
    seen, decide = SimpleNamespace(places=[], go=threading.Event()), admission.decide
    loop = threading.current_thread()

    def watched(policy, state, *rest):
        on_loop = threading.current_thread() is loop
        seen.places.append((state.namespace, "loop" if on_loop else "thread"))
        if state.namespace == "noisy" and not on_loop:
            seen.go.wait()
        return decide(policy, state, *rest)

    monkeypatch.setattr(admission, "decide", watched)
    monkeypatch.setattr(shares, "SLOW_SECONDS", math.inf)
    yield seen
    seen.go.set()


@pytest.mark.parametrize(("runs", "calls", "most_ahead"), [(1, 30, 1), (30, 1, 4)])
async def test_a_flood_cannot_fill_the_queue_for_the_ledger(short_queue, tenants, runs, calls, most_ahead):
    noisy, [quiet], answered = await tenants.runs("noisy", runs), await tenants.runs("quiet"), []
    sent = [*(tenants.send(run) for run in noisy for _ in range(calls)), tenants.send(quiet)]
    for each in sent:
        each.add_done_callback(answered.append)
    await asyncio.sleep(0)

    tenants.start_writing()

    assert all(decision.allowed for decision in await asyncio.gather(*sent))
    assert answered.index(sent[-1]) <= most_ahead


async def test_large_events_take_one_thread_and_wait_only_for_their_own_namespace(tenants, decisions):
    noisy, [quiet] = await tenants.runs("noisy", 40), await tenants.runs("quiet")
    tenants.start_writing()
    flood = [tenants.send(run, Prompt(text=LARGE)) for run in noisy]

    assert (await tenants.send(quiet, Prompt(text=LARGE))).allowed
    assert (await tenants.send(quiet)).allowed

    assert not any(each.done() for each in flood)
    assert decisions.places.count(("noisy", "thread")) <= 1
    decisions.go.set()
    await asyncio.gather(*flood)
    assert decisions.places.count(("noisy", "thread")) == len(noisy)


async def test_a_costly_rule_never_runs_on_the_event_loop(tenants, decisions):
    for namespace, pattern in (("noisy", "(a.{300}|.{400}b| .{999})c" * 2), ("quiet", "^git push")):
        rule = {
            "name": "r",
            "when": f'call.command.matches("{pattern}")',
            "decision": "deny",
            "reason": "No.",
        }
        await tenants.apply(namespace, "AgentPolicy", rules=[rule])
    [noisy], [quiet] = await tenants.runs("noisy"), await tenants.runs("quiet")
    tenants.start_writing()
    costly = tenants.send(noisy)

    assert (await tenants.send(quiet)).allowed
    decisions.go.set()
    assert (await costly).allowed
    assert sorted(decisions.places) == [("noisy", "thread"), ("quiet", "loop")]


async def test_after_a_slow_decision_the_namespace_leaves_the_event_loop(tenants, decisions, monkeypatch):
    [first, second], [quiet] = await tenants.runs("noisy", 2), await tenants.runs("quiet")
    tenants.start_writing()
    decisions.go.set()
    with monkeypatch.context() as slow:
        slow.setattr(shares, "SLOW_SECONDS", 0)
        slow.setattr(shares, "_REST_RATIO", math.inf)
        await tenants.send(first)

    await tenants.send(second)
    await tenants.send(quiet)

    assert decisions.places == [("noisy", "loop"), ("noisy", "thread"), ("quiet", "loop")]


async def test_the_namespace_with_the_most_runs_gives_up_its_place_in_memory(tenants, monkeypatch):
    monkeypatch.setattr(states, "_CACHED_RUNS", 6)
    [quiet] = await tenants.runs("quiet")
    cached = await tenants.core.states.get(quiet)
    [oldest] = await tenants.runs("noisy")
    evicted = await tenants.core.states.get(oldest)

    await tenants.runs("noisy", 12)

    assert await tenants.core.states.get(quiet) is cached
    assert await tenants.core.states.get(oldest) is not evicted
