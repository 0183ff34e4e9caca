"""Runs that come to ask a person: with a held call, a recovery plan or a case's step."""

import json
from contextlib import contextmanager

from agentguard.client import Client
from agentguard.client.people import People
from agentguard.trace.events import ToolCall
from tests.casework.support import with_a_change
from tests.eventually import eventually
from tests.recovery.support import Agent

POLICY = {
    "kind": "AgentPolicy",
    "metadata": {"name": "asking"},
    "spec": {
        "rules": [
            {
                "name": "files",
                "when": 'call.tool in ["write", "edit", "patch"]',
                "decision": "hold",
                "reason": "Edits need a person.",
            },
            {
                "name": "rehearsal",
                "when": 'call.command == "echo held"',
                "rewrite": {"command": '"echo held --dry-run"'},
            },
        ]
    },
}


class Asking:
    """As much of a recovery test's site as its agent needs, on a whole stack."""

    def __init__(self, client, people):
        self.client, self.people = client, people

    def open(self, **options):
        return self.client.open_run(**{"cwd": "/workspace", "home": "/home/user", **options})

    def agent(self, folder):
        return Agent(self, folder)

    def held(self, run, tool="bash", **arguments):
        return run.submit(ToolCall(tool=tool, arguments=arguments)).request.id

    def step(self):
        return self.people.ask_about_step(with_a_change(self).id, "restart")

    def waiting_plan(self, agent):
        """The one that follows from its failing."""
        agent.breaks_it().stops()
        plans = self.people.plans
        return eventually(lambda: next((it for it in plans(agent.run.id) if it.request_id), None), 240)

    def apply(self, manifest):
        self.people.apply([json.dumps(manifest)])


@contextmanager
def asking_on(stack):
    with Client(stack.home.agent_address) as client, People(stack.home) as people:
        asking = Asking(client, people)
        asking.apply(POLICY)
        yield asking
