import asyncio
import json

import pytest

from agentguard.gateway import admission
from agentguard.gateway.core import Core
from agentguard.gateway.opening import create_run
from agentguard.resources.manifests import read_manifests
from agentguard.trace.events import RunStart, new_id
from agentguard.trace.terms import Adapter
from tests.gateway.process import bash


class Tenants:
    """A cluster's gateway in this process, on real Postgres. Its writer starts when a test says so."""

    def __init__(self, database):
        self.core, self.writing = Core(database, b"k" * 32, baseline_namespace="system"), None

    async def apply(self, namespace, kind, **spec):
        metadata = {"name": "own", "namespace": namespace, "uid": f"{namespace}-{kind}"}
        text = json.dumps({"kind": kind, "metadata": metadata, "spec": spec})
        await self.core.ledger.resources.take_in(read_manifests(text.encode(), source=kind)[0].resource)
        await self.core.applied.reload()

    async def runs(self, namespace, count=1):
        await self.apply(namespace, "AgentRun")
        applied = self.core.applied.run_named(namespace, "own")
        terms, adapter = applied.terms("/workspace"), Adapter(name="test")
        start = RunStart(
            seq=1, time=self.core.ledger.now(), origin=applied.origin, terms=terms, adapter=adapter
        )
        ids = [f"run_{new_id()[:20]}" for _ in range(count)]
        for run_id in ids:
            await create_run(self.core, run_id, start)
            await self.core.states.get(run_id)
        return ids

    def start_writing(self):
        self.writing = asyncio.create_task(self.core.ledger.writer.run())

    def send(self, run_id, event=None):
        event = event or bash("ls")
        return asyncio.create_task(
            self.core.admission.submit(run_id, event, size=len(event.model_dump_json()))
        )


@pytest.fixture
async def tenants(database, monkeypatch):
    monkeypatch.setattr(admission, "COMMIT_SECONDS", 120)  # these tests go by order, however slow the machine
    yield (tenants := Tenants(database))
    if tenants.writing:
        tenants.writing.cancel()
        await asyncio.wait([tenants.writing])
