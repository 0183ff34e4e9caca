"""Entries as a caller sends them, and a case as it is stored."""

import json


def node(name, kind="claim", **fields):
    return {"kind": "node", "node": name, "type": kind, "title": f"About {name}", **fields}


def edge(source, relation, target):
    return {"kind": "edge", "from_node": source, "relation": relation, "to_node": target}


def state(name, status):
    return {"kind": "state", "node": name, "state": status}


def append(gateway, case, *entries):
    return gateway.people.append_to_casework(case, map(json.dumps, entries)).added


def entries_of(gateway, case):
    return [json.loads(each.body) for each in gateway.people.read_casework(case).entries]


def with_a_change(gateway):
    """A run whose own case has the step `restart`, which needs an approval."""
    run = gateway.open()
    append(gateway, run.id, node("restart", "step", targets=["deployment/api"]))
    return run


def answer(gateway, case, *, approve=True):
    hold = gateway.people.ask_about_step(case, "restart")
    return gateway.people.give_verdict(hold, approve=approve)
