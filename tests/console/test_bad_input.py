"""No route answers odd input, from a person or an agent, with a fault of its own."""

import json
import re
from urllib.parse import quote

import pytest

from agentguard.console.app import openapi
from tests.console.support import running_console
from tests.gateway.process import bash

ODD = ["\0", "é\u202e%_\\", "-1", "9" * 30, "x" * 5000]
FROM_A_WORKER = ("/knowledge/search", "/skills", "/tools")  # this gateway has none
READS = {
    path.removeprefix("/api/v1"): [
        each["name"] for each in route.get("parameters", ()) if each["in"] == "query"
    ]
    for path, methods in openapi()["paths"].items()
    if (route := methods.get("get")) and not path.endswith(("/changes", *FROM_A_WORKER))
}


@pytest.fixture(scope="module")
def console(gateway):
    with running_console(gateway) as console:
        yield console


@pytest.fixture(scope="module")
def ids(gateway):
    run = gateway.open()
    held = run.submit(bash("deploy '\0 \x1b[2J \u202e <script>'"))
    return {"run_id": run.id, "case_id": run.id, "request_id": held.request.id}


@pytest.mark.parametrize("route", READS)
def test_a_read_is_answered_or_refused_in_words(console, ids, route):
    def filled(value_of):
        return re.sub(r"\{(\w+)\}", lambda name: quote(value_of(name[1]), safe=""), route)

    real = filled(lambda name: ids.get(name, "x"))
    asked = {real, *(f"{real}?{name}={quote(odd)}" for name in READS[route] for odd in ODD)}
    asked |= {filled(lambda _, odd=odd: odd) for odd in ODD}
    answers = {path[:100]: console.api.get(path) for path in asked}
    assert not {path: answer.text for path, answer in answers.items() if answer.is_server_error}


@pytest.mark.parametrize("odd", ["\0", "\ud800", "x" * 100_000], ids=["nul", "surrogate", "long"])
def test_a_verdict_with_an_odd_reason_is_refused_and_can_be_given_again(console, gateway, odd):
    hold = gateway.people.hold(gateway.open().submit(bash("deploy")).request.id)
    path, verdict = f"/requests/{hold.id}/verdict", {"digest": hold.digest, "approve": False}
    for field in ("reason", "digest"):
        body = json.dumps(verdict | {field: odd})
        answer = console.api.post(path, content=body, headers={"Content-Type": "application/json"})
        assert answer.is_client_error, answer.text
    console.post(path, verdict)
