"""A real gateway process, and the ways in which tests look at it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import grpc
import psycopg
from grpc_health.v1 import health_pb2, health_pb2_grpc

from agentguard.client import Client
from agentguard.client.people import People
from agentguard.home import Home
from agentguard.trace.chain import Head
from agentguard.trace.events import ToolCall
from agentguard.trace.jsonl import event_line, header_line, read_verified
from tests.eventually import eventually
from tests.guard.play import HOLD_DEPLOYS, manifest


def bash(command, **fields):
    return ToolCall(tool="bash", arguments={"command": command}, **fields)


class Gateway:
    def __init__(self, url, **environment):
        self._folder = tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp")
        self.url, self.home = url, Home(Path(self._folder.name))
        self.home.sockets.mkdir()
        self.home.people_token.write_text("t" * 64)
        self.home.digest_key.write_text("k" * 64)
        self.log = self.home.path / "log"
        self.env = os.environ | {
            "AGENTGUARD_HOME": str(self.home.path),
            "AGENTGUARD_DATABASE_URL": url,
            **environment,
        }
        self.client, self.people = Client(self.home.agent_address), People(self.home)

    def launch(self):
        with self.log.open("a") as log:
            command = [sys.executable, "-m", "agentguard.gateway"]
            self.process = subprocess.Popen(command, env=self.env, stderr=log)
        return self

    def start(self):
        return self.launch().ready()

    def ready(self):
        eventually(lambda: self.health() == "SERVING" or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def health(self):
        with grpc.insecure_channel(
            self.home.agent_address, [("grpc.use_local_subchannel_pool", 1)]
        ) as channel:
            try:
                answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=5)
            except grpc.RpcError:
                return None
        return answer.ServingStatus.Name(answer.status)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.kill()
        self.client.close()
        self._folder.cleanup()

    def holding_deploys(self):
        self.people.apply([manifest(HOLD_DEPLOYS)])
        return self

    def open(self, **options):
        return self.client.open_run(**{"cwd": "/workspace", "home": "/home/user", **options})

    def answer(self, held, *, approve=True, reason=""):
        return self.people.give_verdict(self.people.hold(held.request.id), approve=approve, reason=reason)

    def events(self, run):
        """Reading them verifies the chain."""
        head = self.people.run(run.id)
        lines = [event_line(stored.body, stored.hash) for stored in self.people.events(run.id)]
        return list(
            read_verified([header_line(run.id, Head(head.events, head.head)), *lines], name=run.id)[1]
        )

    def sql(self, query, parameters=None):
        with psycopg.connect(self.url, options="-c search_path=agentguard") as connection:
            cursor = connection.execute(query, parameters)
            return cursor.fetchall() if cursor.description else None
