"""The console's calls, as a cluster's gateway serves them."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from agentguard.gateway.cluster.people import PeopleRoutes
from agentguard.gateway.core import Core
from agentguard.kube.people_calls import OFFERED, PATH, Call, Ticket
from agentguard.ledger.database import Database
from agentguard.resources.ledger_ticket import LedgerTicketSpec
from tests.gateway.process import bash


class Cluster:
    """Its one person is a viewer, in `default` alone."""

    async def holder(self, ticket):
        return LedgerTicketSpec(username="on-call")

    async def create(self, review):
        asked = review.spec.resourceAttributes
        allowed = (asked.namespace, asked.subresource) == ("default", "ledger")
        return SimpleNamespace(status=SimpleNamespace(allowed=allowed))


@pytest.fixture
async def call(gateway, monkeypatch):
    """Gives the first reply."""
    monkeypatch.setenv("AGENTGUARD_EVALUATION_NAMESPACE_MIB", "1")
    application, database = web.Application(), Database(gateway.url)
    application.add_routes(PeopleRoutes(Core(database, b"key"), Cluster(), Cluster()).routes())

    async def call(method, namespace="default", **request):
        ticket = Ticket(namespace="default", secret="s" * 32)
        body = Call(ticket=ticket, namespace=namespace, method=method, request=request).model_dump_json()
        async with client.post(PATH, data=body) as response:
            return json.loads((await response.text()).splitlines()[0])

    async with database, TestClient(TestServer(application)) as client:
        yield call


async def test_a_wait_takes_the_right_to_list_and_keeps_no_reader_waiting(gateway, call):
    run = gateway.open()
    for namespace in ("bank", None):
        assert (await call("WaitForChanges", namespace))["failure"]["reason"] == "Forbidden"
    cursor = (await call("WaitForChanges"))["message"]["cursor"]
    waits = asyncio.gather(*(call("WaitForChanges", cursor=cursor, wait_seconds=20) for _ in range(5)))
    await call("WaitForChanges")
    assert (await call("ListRuns"))["message"]["id"] == run.id
    await asyncio.to_thread(run.submit, bash("deploy"))
    assert [each["message"]["changes"][0]["topic"] for each in await waits] == ["requests"] * 5


async def test_no_call_is_answered_in_a_namespace_where_the_caller_has_no_role(call):
    needed = {"StartReplay": {"decisions": {}}}
    replies = {method: await call(method, "bank", **needed.get(method, {})) for method in OFFERED}
    reasons = {method: reply.get("failure", {}).get("reason") for method, reply in replies.items()}
    assert reasons == dict.fromkeys(OFFERED, "Forbidden")


async def test_an_id_from_another_namespace_is_not_found(gateway, call):
    run = gateway.open()
    decision = run.submit(bash("deploy"))
    asked = {
        "ReadEvents": {"run_id": run.id, "limit": 1},
        "FindEvents": {"run_id": run.id, "text": "deploy"},
        "GetDiagnosis": {"run_id": run.id},
        "GetDecision": {"decision_id": decision.id},
    }
    for method, request in asked.items():
        assert "message" in await call(method, **request)
    gateway.sql("UPDATE runs SET namespace = 'bank' WHERE id = %s", [run.id])
    for method, request in asked.items():
        assert (await call(method, **request))["failure"]["reason"] == "NotFound"


async def test_a_viewer_gets_nothing_that_is_made_of_snapshots(gateway, call):
    run = gateway.open()
    asked = {"ReadObjects": {}, "StartReplay": {"bisect": {}}, "PollReplay": {"token": "bisect.1.x"}}
    for method, request in asked.items():
        refusal = (await call(method, run_id=run.id, **request))["failure"]
        assert "may not get agentruns/snapshots" in refusal["message"]
