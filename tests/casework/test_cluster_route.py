"""The calls as the plugin posts them. tests/cluster has the API server's part."""

import json
from types import SimpleNamespace

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from agentguard.gateway.cluster.people import PeopleRoutes
from agentguard.gateway.core import Core
from agentguard.kube.people_calls import OFFERED, Call, Ticket
from agentguard.ledger.database import Database
from agentguard.resources.ledger_ticket import LedgerTicketSpec
from tests.casework.support import node


class Cluster:
    """A ticket's secret names its holder. Everyone has every verb, but for a viewer."""

    async def holder(self, ticket):
        return LedgerTicketSpec(username=ticket.secret.strip())

    async def create(self, review):
        allowed = review.spec.user != "viewer" or review.spec.resourceAttributes.verb in ("get", "list")
        return SimpleNamespace(status=SimpleNamespace(allowed=allowed))


async def test_only_a_person_with_the_verb_writes_and_in_their_own_name(gateway, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_EVALUATION_NAMESPACE_MIB", "1")
    application, database = web.Application(), Database(gateway.url)
    application.add_routes(PeopleRoutes(Core(database, b"key"), Cluster(), Cluster()).routes())

    async def call(user, method, **request):
        ticket = Ticket(namespace="shop", secret=user.ljust(32))
        body = Call(ticket=ticket, namespace="shop", method=method, request=request).model_dump_json()
        async with client.post(OFFERED[method].path, data=body) as response:
            return json.loads((await response.text()).splitlines()[0])

    opening = [json.dumps({"kind": "open", "title": "T", "text": "é" * 60_000})]
    async with database, TestClient(TestServer(application)) as client:
        case = (await call("on-call", "OpenCasework", entries=opening))["message"]["casework"]["id"]
        writes = {
            "OpenCasework": {"entries": opening},
            "AppendToCasework": {"case_id": case, "entries": [json.dumps(node("a"))]},
            "AskAboutStep": {"case_id": case, "step": "a"},
        }
        for user in ("viewer", "system:serviceaccount:shop:agent"):
            for method, request in writes.items():
                assert (await call(user, method, **request))["failure"]["reason"] == "Forbidden"
        await call("lead", "AppendToCasework", **writes["AppendToCasework"])
        assert (await call("viewer", "ListCasework"))["message"]["id"] == case
        entries = (await call("viewer", "ReadCasework", case_id=case))["message"]["entries"]
    assert [json.loads(each["body"])["author"] for each in entries] == ["on-call", "lead"]
