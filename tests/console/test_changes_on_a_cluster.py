"""The wait for changes, as a cluster's gateway serves it."""

import asyncio
import json
from types import SimpleNamespace

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from agentguard.gateway.cluster.people import PeopleRoutes
from agentguard.gateway.core import Core
from agentguard.kube.people_calls import PATH, Call, Ticket
from agentguard.ledger.database import Database
from agentguard.resources.ledger_ticket import LedgerTicketSpec
from tests.gateway.process import bash


class Cluster:
    """Its one person has rights in `default` alone."""

    async def holder(self, ticket):
        return LedgerTicketSpec(username="on-call")

    async def create(self, review):
        allowed = review.spec.resourceAttributes.namespace == "default"
        return SimpleNamespace(status=SimpleNamespace(allowed=allowed))


async def test_it_takes_the_right_to_list_and_keeps_no_reader_waiting(gateway, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_EVALUATION_NAMESPACE_MIB", "1")
    application, database, run = web.Application(), Database(gateway.url), gateway.open()
    application.add_routes(PeopleRoutes(Core(database, b"key"), Cluster(), Cluster()).routes())

    async def call(method, namespace="default", **request):
        ticket = Ticket(namespace="default", secret="s" * 32)
        body = Call(ticket=ticket, namespace=namespace, method=method, request=request).model_dump_json()
        async with client.post(PATH, data=body) as response:
            return json.loads((await response.text()).splitlines()[0])

    async with database, TestClient(TestServer(application)) as client:
        for namespace in ("bank", None):
            assert (await call("WaitForChanges", namespace))["failure"]["reason"] == "Forbidden"
        cursor = (await call("WaitForChanges"))["message"]["cursor"]
        waits = asyncio.gather(*(call("WaitForChanges", cursor=cursor, wait_seconds=20) for _ in range(5)))
        await call("WaitForChanges")
        assert (await call("ListRuns"))["message"]["id"] == run.id
        await asyncio.to_thread(run.submit, bash("deploy"))
        assert [each["message"]["changes"][0]["topic"] for each in await waits] == ["requests"] * 5
