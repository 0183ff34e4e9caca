"""The real stack, and a cluster's routes over its database. Only the API server's verdicts are scripted."""

import asyncio
import json
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from click.testing import CliRunner

from agentguard.cli.kubectl.main import plugin
from agentguard.cli.main import main
from agentguard.client import Client
from agentguard.client.cluster.api_server import ApiServer
from agentguard.client.people import People
from agentguard.gateway.cluster.people import PeopleRoutes
from agentguard.gateway.core import Core
from agentguard.ledger.database import Database
from agentguard.resources.ledger_ticket import LedgerTicketSpec
from agentguard.trace.events import Prompt, RunEnd, ToolResult
from agentguard.trace.terms import INVESTIGATOR, Anchors, Terms
from tests.evaluation.training.support import FAILED, Folder
from tests.evaluation.training.test_command import frozen_set
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.investigation.memory.support import FAILOVER, QUESTION

VERBS = {"viewer": {"get", "list"}, "teacher": {"get", "list", "teach"}, "asker": {"get", "list", "ask"}}


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def cli(stack, *arguments, stdin=None):
    home = {"AGENTGUARD_HOME": str(stack.home.path)}
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, env=home, catch_exceptions=False)


def failed_run(stack, prompt):
    with Client(stack.home.agent_address) as client:
        run = client.open_run(cwd="/workspace", terms=Terms(anchors=Anchors(check="pytest")))
        run.submit(Prompt(text=prompt))
        run.submit(call := bash("pytest"))
        run.submit(ToolResult(call_id=call.call_id, status="error", **FAILED))
        run.submit(RunEnd(reason="max_turns"))
    with People(stack.home) as people:
        eventually(lambda: people.diagnosis(run.id).diagnosis_json)
    return run.id


@pytest.fixture(scope="module")
def site(temporary_stack, postgres):
    """It has one imported fact, one failed run, and three investigations."""
    with temporary_stack() as stack:
        stack.env["AGENTGUARD_DATABASE_URL"] = postgres.new_database()
        assert cli(stack.up(), "memory", "import", "-", stdin=json.dumps(FAILOVER)).exit_code == 0
        stack.run = failed_run(stack, "Mend calc.py.")
        questions = (QUESTION, f"Why did {stack.run} fail?", "How do I bake sourdough bread?")
        stack.asked = [json.loads(cli(stack, "ask", each, "--json").stdout) for each in questions]
        assert [each["phase"] for each in stack.asked] == ["answered", "answered", "declined"]
        yield stack


class Cluster(ApiServer):
    """As the plugin reaches it, and as the gateway does."""

    default_namespace, user, url = staticmethod(lambda: "default"), "", ""

    def whoami(self):
        return {"username": self.user}

    def get(self, path):
        return {"webhooks": [{"clientConfig": {"service": {"namespace": "agentguard"}}}]}

    def post(self, path, body):
        if path.endswith("ledgertickets"):
            return "{}"
        with build_opener(ProxyHandler({})).open(
            self.url + path.partition("/proxy")[2], body.encode()
        ) as reply:
            return reply.read().decode()

    async def holder(self, ticket):
        return LedgerTicketSpec(username=self.user)

    async def review(self, review):
        allowed = review.spec.resourceAttributes.verb in VERBS[self.user]
        return SimpleNamespace(status=SimpleNamespace(allowed=allowed))


@pytest.fixture
async def kubectl(site, monkeypatch, tmp_path):
    cluster, application = Cluster(), web.Application()
    monkeypatch.setenv("AGENTGUARD_EVALUATION_NAMESPACE_MIB", "1")
    monkeypatch.setenv("AGENTGUARD_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("agentguard.client.cluster.kubectl.Kubectl", lambda _: cluster)
    core = Core(database := Database(site.env["AGENTGUARD_DATABASE_URL"]), b"key")
    application.add_routes(PeopleRoutes(core, SimpleNamespace(create=cluster.review), cluster).routes())

    async def kubectl(user, *arguments):
        cluster.user = user
        return await asyncio.to_thread(CliRunner().invoke, plugin, [*map(str, arguments)], None, None, False)

    async with database, TestServer(application) as server:
        cluster.url = str(server.make_url("")).rstrip("/")
        yield kubectl


def test_an_answer_cites_an_imported_fact_and_recall_shows_every_part(site):
    assert [each["kind"] for each in site.asked[0]["answer"]["citations"]] == ["memory"]
    shown = cli(site, "memory", "recall", QUESTION).stdout
    parts = ("relevance", "recency", "task", "importance", "may be cited", "never evidence")
    assert all(each in shown for each in parts)
    nothing = cli(site, "memory", "recall", "Who won the cup?")
    assert (nothing.exit_code, nothing.stdout) == (1, "")


def test_one_bad_line_imports_nothing(site):
    refused = cli(site, "memory", "import", "-", stdin='{"id": "new", "text": "x"}\n\n{"id": "bad"}\n')
    assert (refused.exit_code, "line 3: text: is required" in refused.stderr) == (2, True)
    counted = json.loads(cli(site, "memory", "stats", "--json").stdout)
    assert {each["kind"]: each["count"] for each in counted["kinds"]} == {
        "working": 3,
        "episodic": 3,
        "semantic": 1,
        "procedural": 0,
    }


async def test_whoever_may_not_ask_reads_no_question_through_memory(site, kubectl):
    async def origins(user, *arguments):
        found = lines((await kubectl(user, "memory", *arguments, "--json")).stdout)
        return {each.get("memory", each)["origin"] for each in found}

    for arguments in (["list"], ["recall", QUESTION]):
        assert await origins("asker", *arguments) == {"person", "investigation"}
        assert await origins("viewer", *arguments) == {"person"}
    earlier = site.asked[0]["id"]
    assert "may not ask" in (await kubectl("viewer", "memory", "recall", "x", "--follows", earlier)).stderr
    assert "No memory has" in (await kubectl("teacher", "memory", "forget", earlier)).stderr
    assert "may not teach" in (await kubectl("asker", "memory", "forget", "wiki-1")).stderr
    assert json.loads((await kubectl("viewer", "memory", "stats", "--json")).stdout)["total"] == 1
    assert "Name one" in (await kubectl("asker", "memory", "list", "-A")).stderr


async def test_the_export_has_investigations_for_whoever_may_ask_and_the_rest_for_all(
    site, kubectl, tmp_path
):
    done = {user: await kubectl(user, "export", "training", "--out", tmp_path / user) for user in VERBS}
    asker, viewer = Folder(tmp_path / "asker"), Folder(tmp_path / "viewer")
    assert asker.summary["investigations"]["outcomes"] == {"answered": 2, "declined": 1}
    assert (done["viewer"].exit_code, "Investigations are left out" in done["viewer"].stderr) == (0, True)
    assert (viewer.rows("investigations"), "may not `ask`" in viewer.files["README.md"].decode()) == (
        [],
        True,
    )
    assert viewer.rows("trajectories") == asker.rows("trajectories")


def test_the_investigators_own_run_is_in_no_file(site, tmp_path):
    assert site.asked[1]["guarded_run"]
    assert cli(site, "export", "training", "--out", tmp_path / "data").exit_code == 0
    folder = Folder(tmp_path / "data")
    assert [each["source"] for each in folder.rows("trajectories")] == [site.run]
    assert (folder.summary["left_out"]["runs"], INVESTIGATOR.name in folder.summary["adapters"]) == (
        {"investigator": 1},
        False,
    )
    called = [
        each["name"] for row in folder.rows("investigations") for each in row["prompt"] if "name" in each
    ]
    assert "read_diagnosis" in called


def test_a_question_about_a_run_that_is_frozen_later_leaves_memory_and_the_export(site, tmp_path):
    """Last, since freezing is for good."""
    other = failed_run(site, "Mend cart.py.")
    (file := tmp_path / "runs" / "run.jsonl").parent.mkdir()
    cli(site, "runs", "export", site.run, "--out", file)
    frozen_set(file, site.home.path)
    assert site.run not in cli(site, "memory", "list", "--json").stdout
    assert cli(site, "export", "training", "--out", tmp_path / "data").exit_code == 0
    folder = Folder(tmp_path / "data")
    assert [each["source"] for each in folder.rows("trajectories")] == [other]
    assert folder.summary["left_out"]["investigations"] == {"test_data": 1}
    assert not any(site.run.encode() in each for each in folder.files.values())
