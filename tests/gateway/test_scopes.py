"""A reader's scope is part of each query, so other runs do not even make an id ambiguous."""

from collections import Counter

import pytest

from agentguard.errors import InvalidInputError, NotFoundError
from agentguard.ledger.database import Database
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.run_filter import RunFilter
from agentguard.ledger.runs import Runs
from agentguard.ledger.scope import EVERYTHING, Scope
from agentguard.v1.people_pb2 import GetDecisionRequest
from tests.gateway.process import bash

TENANTS = 17  # so that two ids of each kind start with the same digit


@pytest.fixture(scope="module")
def ids(gateway):
    """By kind and then by namespace, each of which has one run with one held call."""
    found = {"run": {}, "req": {}, "dec": {}}
    for namespace in (f"team-{number}" for number in range(TENANTS)):
        run = gateway.open()
        decision = run.submit(bash("deploy"))
        gateway.sql("UPDATE runs SET namespace = %s, name = 'fix' WHERE id = %s", [namespace, run.id])
        for each in (run.id, decision.request.id, decision.id):
            found[each[:3]][namespace] = each
    return found


@pytest.fixture
async def ledger(gateway):
    async with Database(gateway.url) as database:
        yield Ledger(database)


@pytest.mark.parametrize("kind", ["run", "req", "dec"])
async def test_an_id_is_looked_up_within_the_scope_alone(ids, ledger, kind):
    find = {"run": ledger.runs.find, "req": ledger.requests.find, "dec": ledger.runs.decision}[kind]
    [(start, _)] = Counter(each[:5] for each in ids[kind].values()).most_common(1)
    ours, theirs, *_ = (namespace for namespace, each in ids[kind].items() if each.startswith(start))

    with pytest.raises(InvalidInputError, match="More than one"):
        await find(start, EVERYTHING)
    assert await find(start, Scope(ours)) == await find(ids[kind][ours], Scope(ours, "fix"))
    for whole, scope in ((ids[kind][theirs], Scope(ours)), (ids[kind][ours], Scope(ours, "another"))):
        with pytest.raises(NotFoundError):
            await find(whole, scope)
        assert await ledger.runs.name_behind(whole, scope) == ""
    assert await ledger.runs.name_behind(ids[kind][ours], Scope(ours)) == "fix"


async def test_lists_keep_to_the_scope_and_to_their_order_across_batches(ids, ledger, monkeypatch):
    async def listed(scope):
        runs = [run["id"] async for run in ledger.runs.latest(0, scope)]
        return runs, [hold["id"] async for hold in ledger.requests.oldest_first(scope, settled_too=False)]

    monkeypatch.setattr(Runs, "PAGE", 5)
    assert await listed(Scope("team-3")) == ([ids["run"]["team-3"]], [ids["req"]["team-3"]])
    assert await listed(Scope("team-3", "another")) == ([], [])
    assert await listed(Scope(name="fix")) == ([*reversed(ids["run"].values())], [*ids["req"].values()])


async def test_a_search_keeps_to_the_scope(ids, ledger):
    wanted = RunFilter(text="FIX run_", phase="running")
    assert [run["id"] async for run in ledger.runs.latest(0, Scope("team-3"), wanted)] == [
        ids["run"]["team-3"]
    ]


async def test_settled_requests_keep_to_the_scope_and_come_newest_first(gateway, ids, ledger):
    async def settled(scope):
        return [hold["id"] async for hold in ledger.requests.settled(scope, 0, 0)]

    assert await settled(Scope(name="fix")) == []
    gateway.sql("UPDATE requests SET expires = expires - interval '2 days'")
    try:
        assert await settled(Scope("team-3")) == [ids["req"]["team-3"]]
        assert await settled(Scope("team-3", "another")) == []
        assert await settled(Scope(name="fix")) == [*reversed(ids["req"].values())]
    finally:
        gateway.sql("UPDATE requests SET expires = expires + interval '2 days'")


def test_a_laptops_owner_reads_any_decision(gateway, ids):
    found = gateway.people._one("GetDecision", GetDecisionRequest(decision_id=ids["dec"]["team-0"]))
    assert (found.run.id, found.event.seq + 1) == (ids["run"]["team-0"], found.decision.seq)
