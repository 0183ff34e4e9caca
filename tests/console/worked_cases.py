"""Cases for the workbench, recorded through a real gateway."""

import json
import uuid

from agentguard.client.people import People
from tests.casework.support import edge, node, state

HOSTILE = '<img src="x" onerror="document.title=1"> \x1b[31m \u202egnp.exe'


def edges(*sentences):
    return [edge(*each.split()) for each in sentences]


def opened(stack, title, entries):
    with People(stack.home) as people:
        bodies = map(json.dumps, [{"kind": "open", "title": title}, *entries])
        return people.open_casework(bodies, key=uuid.uuid4().hex).casework.id


def outage(guard, agent):
    """Of a live run. One step is done, one is ready, and one needs an approval."""
    agent.send(agent.bash("dig api", tool_use_id="dig"))
    agent.send(agent.bash("dig api", "PostToolUse", tool_use_id="dig", tool_response={"stdout": "timed out"}))
    with People(guard.stack.home) as people:
        [run] = [each for each in people.runs() if each.workspace == str(agent.folder)]
    entries = [
        {"kind": "link", "run_id": run.id},
        node("log", "evidence", title="dig times out", text=HOSTILE),
        node("probe", "evidence", title="Port 53 is filtered"),
        node("dns", title="Names do not resolve"),
        node("policy", title="The egress policy blocks DNS"),
        node("hunch", title="The cache is stale"),
        node("look", "step", title="Read the policy"),
        node("constructor", "step", title="Tell the team"),
        node("mend", "step", title="Allow port 53", targets=["networkpolicy/egress"]),
        *edges("log supports dns", "dns supports policy", "probe checks policy", "policy checks dns"),
        *edges("look precedes mend", "look precedes constructor"),
        state("look", "completed"),
    ]
    return opened(guard.stack, "Checkout is down", entries), run.id


def migration(stack):
    """1,001 nodes: 300 steps in four chains, their states, 300 pieces of evidence and 100 claims."""
    entries = [node(f"step-{n}", "step", title=f"Migrate tenant {n}") for n in range(300)]
    entries += [edge(f"step-{n}", "precedes", f"step-{n + 4}") for n in range(296)]
    entries += [node(f"shard-{n}", title=f"Shard {n} lost no rows") for n in range(100)]
    for n in range(300):
        entries += [node(f"rows-{n}", "evidence"), edge(f"rows-{n}", "supports", f"shard-{n // 3}")]
    entries += [state(f"step-{n}", "completed") for n in range(120)]
    return opened(stack, "Migrate 300 tenants", entries)
