"""Hits by rule, and who may read which policies on a cluster. tests/cluster has the API server's part."""

import json
from contextlib import asynccontextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest

from agentguard.errors import InvalidInputError, NotPermittedError
from agentguard.gateway.applied import Applied
from agentguard.gateway.cluster.rights import ClusterPerson
from agentguard.gateway.policy_service import PolicyService
from agentguard.ledger import hits
from agentguard.ledger.database import Database
from agentguard.ledger.ledger import Ledger
from agentguard.ledger.scope import EVERYTHING
from agentguard.resources.ledger_ticket import LedgerTicketSpec
from agentguard.v1 import policies_pb2 as pb
from tests.gateway.process import bash

WEEK = pb.CountHitsRequest(days=7)


@pytest.fixture(scope="module")
def runs(gateway):
    """By namespace, each with one held call. Each namespace has a policy of its own name."""
    found = {}
    for namespace in ("shop", "bank", "guard"):
        found[namespace] = run = gateway.open()
        run.submit(bash("deploy"))
        gateway.sql("UPDATE runs SET namespace = %s WHERE id = %s", [namespace, run.id])
        gateway.people.apply([json.dumps({"kind": "AgentPolicy", "metadata": {"name": namespace}})])
        gateway.sql("UPDATE resources SET namespace = name WHERE name = %s", [namespace])
    return found


@pytest.fixture
async def service(gateway, runs):
    """A cluster's, whose baseline is in `guard`."""
    async with Database(gateway.url) as database:
        service = PolicyService()
        service._ledger, service._person = Ledger(database), asynccontextmanager(_as_given)
        service._applied = Applied(service._ledger, "guard")
        await service._applied.reload()
        yield service


async def _as_given(person):
    yield person


def person(namespace, *, views, resources=("agentruns", "agentpolicies")):
    async def review(asked):
        about = asked.spec.resourceAttributes
        allowed = about.namespace in views and about.resource in resources
        return SimpleNamespace(status=SimpleNamespace(allowed=allowed))

    return ClusterPerson(
        SimpleNamespace(create=review), None, LedgerTicketSpec(username="on-call"), namespace
    )


def names(policies):
    return [json.loads(each.manifest_json)["metadata"]["name"] for each in policies]


async def test_the_baseline_is_shown_only_to_those_who_may_list_it(service):
    team = await service.GetPolicies(pb.GetPoliciesRequest(), person("shop", views={"shop"}))
    admin = await service.GetPolicies(pb.GetPoliciesRequest(), person("shop", views={"shop", "guard"}))

    assert (names(team.own), names(team.baseline), team.baseline_withheld) == (["shop"], [], True)
    assert (names(admin.own), names(admin.baseline), admin.baseline_withheld) == (["shop"], ["guard"], False)


async def test_reading_the_ledger_gives_no_right_to_policies_nor_the_reverse(service):
    with pytest.raises(NotPermittedError, match="may not list agentpolicies in shop"):
        await service.GetPolicies(
            pb.GetPoliciesRequest(), person("shop", views={"shop"}, resources=["agentruns"])
        )
    with pytest.raises(NotPermittedError, match="agentruns/ledger"):
        await service.CountHits(WEEK, person("shop", views={"shop"}, resources=["agentpolicies"]))


async def test_hits_keep_to_the_namespace(service, runs):
    caller = person("shop", views={"shop"})
    [counted] = (await service.CountHits(WEEK, caller)).rules
    listed = [each async for each in service.ListHits(pb.ListHitsRequest(days=7, rule=counted.rule), caller)]

    assert (counted.held, [each.run_id for each in listed]) == (1, [runs["shop"].id])
    with pytest.raises(NotPermittedError):
        await service.CountHits(WEEK, person("bank", views={"shop"}))


async def test_a_period_has_bounds(service):
    with pytest.raises(InvalidInputError, match="from 1 to 365"):
        await service.CountHits(pb.CountHitsRequest(), person("shop", views={"shop"}))


async def test_past_the_limit_the_oldest_runs_are_left_out_and_counted(service, runs, monkeypatch):
    monkeypatch.setattr(hits, "MAX_EVENTS", 1)
    counter = hits.Hits(service._ledger.database, EVERYTHING, timedelta(days=1))
    [counted] = await counter.by_rule()

    assert await counter.coverage() == {"runs": 1, "runs_left_out": 2}
    assert [each["run_id"] for each in await counter.latest(counted["rule"])] == [runs["guard"].id]


async def test_an_old_hit_of_a_run_that_goes_on_is_outside_the_period(service, gateway):
    gateway.sql("UPDATE runs SET updated = updated + interval '1 hour'")
    counter = hits.Hits(service._ledger.database, EVERYTHING, timedelta(microseconds=1))

    assert ((await counter.coverage())["runs"], await counter.by_rule()) == (3, [])
