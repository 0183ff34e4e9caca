"""AgentGuard beside its peers, on the same rules and calls. A wrong answer from either side ends the run."""

import json
import sys

from agentguard.client.people import People


def expect(who, subject, answer, expected):
    if answer != expected:
        sys.exit(f"{who} answered {answer!r} and not {expected!r} to: {subject}")


def apply_rules(home, name, conditions, *others):
    """Each condition denies, in the runs whose label `benchmark` is `name`."""
    rules = [
        {"name": rule, "when": when, "decision": "deny", "reason": "Ask a person."}
        for rule, when in conditions.items()
    ]
    manifest = {
        "apiVersion": "agentguard.dev/v1alpha1",
        "kind": "AgentPolicy",
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"benchmark": name}}, "rules": [*rules, *others]},
    }
    with People(home) as people:
        people.apply([json.dumps(manifest)])
