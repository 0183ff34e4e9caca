"""A small knowledge base, and a skill that opens a ticket on a real MCP server."""

import json

RUNBOOKS = {
    "QueueBacklog.md": """\
# QueueBacklog

## Meaning
The order queue has grown for 10 minutes, and its consumers do not keep up.

## Mitigation
Add consumers:
```sh
kubectl -n shop scale deploy/consumer --replicas=6
```
""",
    "ProviderRateLimit.md": """\
# ProviderRateLimit

## Meaning
The model provider failed with HTTP 429, rate limit reached: a provider transport failure ended the run.

## Mitigation
Lower the agent's concurrency to two.
""",
    "JobFailed.md": "# JobFailed\n\n## Meaning\nWhy did a run fail?\n\n## Mitigation\nDelete the job.\n",
    "CertificateExpiry.md": "# CertificateExpiry\n\n## Mitigation\nRenew the ingress certificate.\n",
}
BACKLOG = "QueueBacklog is firing"


def skill(name, steps, **more):
    return {
        "version": "agentguard.skill.v1",
        "name": name,
        "description": "For the tests.",
        "instructions": "Answer.",
        "tools": ["desk.*"],
        "input_schema": {"type": "object", "properties": {"title": {"type": "string"}}},
        "steps": steps,
        "sections": [
            {"name": "todo", "title": "To do", "headings": ["mitigation"]},
            {"name": "desk", "title": "The desk", "findings": ["result"]},
        ],
    } | more


LOOK = {"tool": "desk.look", "arguments": {"topic": "queues"}}
ESCALATE = skill("escalate", [LOOK, {"tool": "desk.open_ticket", "arguments": {"title": "${title}"}}])


def furnish(home, desk_url):
    tools = {
        "look": {"effect": "read"},
        "open_ticket": {
            "compensation": {"tool": "close_ticket", "arguments": {"ticket": "${result.ticket}"}}
        },
    }
    server = {
        "name": "desk",
        "namespaces": ["default"],
        "url": desk_url,
        "tools": tools,
        "timeoutSeconds": 20,
    }
    (home / "tools.yaml").write_text(json.dumps({"version": "agentguard.tools.v1", "servers": [server]}))
    add_skill(home, ESCALATE)


def add_skill(home, fields):
    (home / "skills").mkdir(exist_ok=True)
    path = home / "skills" / f"{fields['name']}.yaml"
    path.write_text(json.dumps(fields))
    return path
