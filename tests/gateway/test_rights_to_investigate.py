"""Who may ask and teach, and which calls may be large. tests/cluster has the API server's part."""

import json
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from agentguard.gateway.cluster.people import PeopleRoutes
from agentguard.gateway.core import Core
from agentguard.kube.people_calls import METHODS, OFFERED, PATH, TEACH_PATH, Call, Ticket
from agentguard.ledger.database import Database
from agentguard.resources.ledger_ticket import LedgerTicketSpec

PIPELINE, AGENT = "system:serviceaccount:ci:runbooks", "system:serviceaccount:shop:agent"
VERBS = {"viewer": {"get", "list"}, "asker": {"get", "list", "ask"}, "system:serviceaccount:ci:idle": set()}
TEACHING = ("AddDocuments", "RemoveDocuments", "ImportMemories", "ForgetMemories")
ASKING = [each for each in OFFERED if each == "Ask" or "Investigation" in each]


class Cluster:
    """A ticket's secret names its holder. Whoever `VERBS` leaves out has a wildcard."""

    async def holder(self, ticket):
        return LedgerTicketSpec(username=ticket.secret.strip())

    async def create(self, review):
        verb = review.spec.resourceAttributes.verb
        return SimpleNamespace(status=SimpleNamespace(allowed=verb in VERBS.get(review.spec.user, {verb})))


@pytest.fixture
async def failure(gateway, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_EVALUATION_NAMESPACE_MIB", "1")
    monkeypatch.setenv("AGENTGUARD_TEACHING_ACCOUNTS", "ci/runbooks ci/idle")
    application, database = web.Application(), Database(gateway.url)
    application.add_routes(PeopleRoutes(Core(database, b"key"), Cluster(), Cluster()).routes())

    async def failure(user, method, path=PATH, **request):
        ticket = Ticket(namespace="shop", secret=user.ljust(32))
        body = Call(ticket=ticket, namespace="shop", method=method, request=request).model_dump_json()
        async with client.post(path, data=body) as response:
            return json.loads((await response.text()).splitlines()[-1]).get("failure", {})

    async with database, TestClient(TestServer(application)) as client:
        yield failure


def test_only_what_goes_through_the_api_server_or_is_a_laptops_is_left_out():
    assert OFFERED.keys() <= METHODS.keys()
    assert METHODS.keys() - OFFERED.keys() == {
        *("GetStatus", "ImportRun", "GiveVerdict", "SubmitPlan"),
        *("ApplyResources", "ListResources", "DeleteResource"),
    }


@pytest.mark.parametrize("method", TEACHING)
async def test_teaching_takes_the_verb_and_a_person_or_a_named_account(failure, method):
    for path in {PATH, OFFERED[method].path}:
        for user in (*VERBS, AGENT):
            refusal = await failure(user, method, path)
            assert refusal["reason"] == "Forbidden"
            assert ("teachingAccounts" if user == AGENT else "agentguard-teacher") in refusal["message"]
        for user in ("on-call", PIPELINE):
            assert (await failure(user, method, path)).get("reason") != "Forbidden"


async def test_a_named_account_gains_nothing_else_of_a_persons(failure):
    assert "Only a person" in (await failure(PIPELINE, "ImportCases"))["message"]


@pytest.mark.parametrize("method", ASKING)
async def test_a_viewer_can_neither_ask_nor_read_what_was_asked(failure, method):
    assert "agentguard-asker" in (await failure("viewer", method))["message"]
    assert (await failure("asker", method)).get("reason") != "Forbidden"


async def test_a_large_call_comes_by_its_own_path_and_no_other_call_does(failure):
    lines = [json.dumps({"source_id": f"n{n}", "kind": "semantic", "text": "x" * 1000}) for n in range(100)]
    assert "is over 64 KiB" in (await failure("on-call", "ImportMemories", memories=lines))["message"]
    assert await failure("on-call", "ImportMemories", TEACH_PATH, memories=lines) == {}
    assert "does not offer" in (await failure("on-call", "WatchInvestigation", TEACH_PATH))["message"]
