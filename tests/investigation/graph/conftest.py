import asyncio
import json
import subprocess
import sys
import uuid
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from structlog.testing import capture_logs

from agentguard.client.investigations import InvestigationsClient
from agentguard.client.knowledge import KnowledgeClient
from agentguard.investigation.record import Investigation, News, Question
from agentguard.ledger.claims import Claims
from agentguard.ledger.database import Database
from agentguard.ledger.investigation_leases import queue_due
from agentguard.ledger.investigations import JOB
from agentguard.ledger.jobs import Lane
from agentguard.ledger.migrate import migrate
from agentguard.worker import indexing
from agentguard.worker.handlers import Tools
from agentguard.worker.investigating import investigate
from tests.eventually import eventually
from tests.gateway.process import Gateway
from tests.investigation.graph.scene import BACKLOG, RUNBOOKS, furnish


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    """`desk.changes(word)` gives the tools that it ran with that word in their arguments."""
    log = tmp_path_factory.mktemp("desk") / "log"
    with log.open("w") as output:
        script = Path(__file__).parents[1] / "guarding" / "desk.py"
        process = subprocess.Popen([sys.executable, script, "127.0.0.1", "0"], stdout=output)
    port = eventually(log.read_text).strip()

    def changes(word):
        return [json.loads(line)["tool"] for line in log.read_text().splitlines()[1:] if word in line]

    yield SimpleNamespace(url=f"http://127.0.0.1:{port}/mcp", changes=changes)
    process.kill()
    process.wait()


@pytest.fixture(scope="session")
def asking_gateway(postgres, desk):
    gateway = Gateway(postgres.new_database()).start()
    furnish(gateway.home.path, desk.url)
    for path, text in RUNBOOKS.items():
        KnowledgeClient(gateway.people).upload("runbooks", path, text)
    role = f"gateway_{uuid.uuid4().hex}"
    with psycopg.connect(gateway.url) as connection:
        connection.execute(f"CREATE ROLE {role}")
    asyncio.run(migrate(Database(gateway.url), gateway_role=role))
    gateway.workers_url = make_conninfo(gateway.url, options=f"-c role={role}")
    yield gateway
    gateway.close()


class Bench:
    """A real gateway, and the worker's handler in this process with a cluster's database role."""

    def __init__(self, gateway, database):
        self.gateway, self.database, self.tools = gateway, database, Tools(database)
        self.client, self.claims = InvestigationsClient(gateway.people), Claims(database)

    def ask(self, text=BACKLOG, *breakpoints, **fields):
        asked = self.client.ask(Question(text=text, **fields).model_dump_json(), breakpoints)
        return Investigation.model_validate_json(asked).id

    def escalate(self, title, *breakpoints):
        return self.ask(BACKLOG, *breakpoints, skill="escalate", inputs={"title": title})

    def news(self, id_):
        return News.model_validate_json(self.client.watch(id_))

    def record(self, id_):
        return self.news(id_).investigation

    async def claim(self):
        await queue_due(self.database)
        return await self.claims.claim(Lane.QUESTIONS, [JOB])

    async def work(self, id_):
        """Does every job that is due, and gives the record."""
        while job := await self.claim():
            await self.claims.finish(job, await investigate(job, self.tools))
        return self.record(id_)

    async def judge(self, id_, *, approve=True):
        people = self.gateway.people
        people.give_verdict(people.hold(self.record(id_).waiting_call.request_id), approve=approve, reason="")
        return await self.work(id_)

    def checkpoints(self, id_):
        return self.gateway.sql("SELECT count(*) FROM checkpoints WHERE thread_id = %s", [id_])[0][0]


@pytest.fixture
async def bench(asking_gateway, monkeypatch):
    monkeypatch.setenv("AGENTGUARD_HOME", str(asking_gateway.home.path))
    monkeypatch.setenv("AGENTGUARD_EMBEDDING_MODEL", "none")
    monkeypatch.delenv("AGENTGUARD_MODEL_URL", raising=False)
    async with Database(asking_gateway.workers_url) as database:
        bench = Bench(asking_gateway, database)
        with capture_logs() as logged:
            yield bench
        assert [each for each in logged if each["log_level"] == "error"] == []
        if opened := indexing._opened.pop(bench.tools, None):
            opened[1].cancel()
    asking_gateway.sql("DELETE FROM investigations; DELETE FROM jobs WHERE lane = 'questions'")


@pytest.fixture
def use_model(monkeypatch):
    def use(server):
        monkeypatch.setenv("AGENTGUARD_MODEL_URL", server.url)
        monkeypatch.setenv("AGENTGUARD_MODEL_NAME", "scripted")

    return use
