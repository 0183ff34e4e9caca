"""The plugin's commands, the gateway's service and shards, on a real Postgres under the gateway's role.

There is no API server here, so everybody may do everything, and `Cluster.apply` stands in for the operator.
"""

import asyncio
import json
import os
import shutil
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest
from click.testing import CliRunner
from psycopg.conninfo import make_conninfo

from agentguard.cli.kubectl.main import plugin
from agentguard.client.cluster import people
from agentguard.evaluation.cluster.shard import Shard
from agentguard.evaluation.cluster.store import blocking_ledger
from agentguard.evaluation.pipeline.bench import Bench
from agentguard.evaluation.sets import open_set
from agentguard.gateway.cluster.evaluations import EvaluationService
from agentguard.ledger.database import Database
from agentguard.ledger.evaluations import Evaluations
from agentguard.ledger.migrate import migrate
from agentguard.resources.frozen_evaluation import FrozenEvaluationSpec
from tests.evaluation.cluster.support import frozen_set
from tests.evaluation.pipeline.support import no_postgres


@dataclass
class Anybody:
    namespace: str
    name: str = "author"

    async def require(self, right):
        pass


class Cluster:
    def __init__(self, owner, gateway, folder):
        self.owner, self.gateway, self.folder = owner, gateway, folder
        self.evaluations, self.room, self.calls = Evaluations(owner.database), 2**30, []

    def answer(self, namespace, method, request):
        self.calls.append(method)
        service = EvaluationService(self.gateway.database, self.room)
        return self.gateway.do(getattr(service, method)(request, Anybody(namespace)))

    def cli(self, *args, code=0, namespace="shop"):
        done = CliRunner().invoke(plugin, ["eval", *map(str, args), "-n", namespace], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    def json(self, *args, **options):
        return json.loads(self.cli(*args, "--json", **options).stdout)

    def add(self, frozen, *, name="nightly", namespace="shop", **fields):
        spec, uid = FrozenEvaluationSpec(set=frozen.digest, **fields), str(uuid.uuid4())
        needs = [spec.set, *filter(None, [spec.profile.cases])]
        self.owner.do(self.evaluations.add(uid, namespace, name, spec.model_dump_json(), needs))
        return uid

    def start(self, uid, at_once=9):
        return self.owner.do(self.evaluations.start(uid, at_once=at_once))

    def apply(self, frozen, **fields):
        uid = self.add(frozen, **fields)
        assert self.start(uid)
        return uid

    def delete(self, uid):
        self.owner.do(self.evaluations.close(uid, "deleted"))

    def get(self, uid):
        return self.owner.do(self.evaluations.get(uid))

    def shard(self, uid, index=0):
        """Its results, each made as it is asked for."""
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        return Shard(self.gateway, uid, index, scratch, lambda *_: Bench(no_postgres)).begin()

    def run(self, frozen, **fields):
        uid = self.apply(frozen, **fields)
        for index in reversed(range(fields.get("shards", 1))):
            list(self.shard(uid, index))
        return self.fetch(uid)

    def fetch(self, uid):
        evaluation, folder = self.get(uid), self.folder / uid
        self.cli("fetch", evaluation.name, folder, namespace=evaluation.namespace)
        return folder


@pytest.fixture
def cluster(database_url, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AGENTGUARD_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AGENTGUARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("AGENTGUARD_EMBEDDING_MODEL", "none")
    monkeypatch.setenv("AGENTGUARD_EVALUATION_NAMESPACE_MIB", "1024")
    role = f"gateway_{uuid.uuid4().hex}"
    with psycopg.connect(database_url) as connection:
        connection.execute(f"CREATE ROLE {role}")
    asyncio.run(migrate(Database(database_url), gateway_role=role))
    limited = make_conninfo(database_url, options=f"-c role={role}")
    with blocking_ledger(database_url) as owner, blocking_ledger(limited) as gateway:
        cluster = Cluster(owner, gateway, tmp_path)
        monkeypatch.setattr(
            people.ClusterPeople, "_one", lambda it, *call: cluster.answer(it.namespace, *call)
        )
        yield cluster


@pytest.fixture(scope="package")
def made(tmp_path_factory):
    return frozen_set(tmp_path_factory.mktemp("labelled"), traces=4)


@pytest.fixture
def frozen(made, tmp_path):
    return open_set(shutil.copytree(made[0].path, tmp_path / "set"))


@pytest.fixture
def case(made):
    """Of one of the set's runs."""
    return made[1]


@pytest.fixture
def pushed(cluster, frozen):
    cluster.cli("push", frozen.path)
    return frozen
