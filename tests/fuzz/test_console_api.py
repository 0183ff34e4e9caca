"""Requests that schemathesis makes from the API's schema, fitting or not, against a real stack."""

import json
from random import Random

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from agentguard.console.app import openapi
from tests.console.failed_runs import rate_limited
from tests.console.support import running_console
from tests.fuzz.mutation import mutated
from tests.hook.support import POLICY, Agent, Guard
from tests.properties.seeded import TIMES, examples

pytestmark = pytest.mark.fuzz

STREAMS = ("/changes", "/{investigation_id}/events")  # they do not end
OPERATIONS = {
    operation.label: operation
    for found in schemathesis.openapi.from_dict(openapi()).get_all_operations()
    if not (operation := found.ok()).path.endswith(STREAMS)
}
CHECKS = [
    checks.not_a_server_error,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
UPLOAD = {"source": "wiki", "files": [{"path": "pool.md", "text": "# Pool\n\nRestart it."}], "replace": True}
QUESTION = {"text": "Is the pool full?", "skill": "runbook", "run": "", "revision": "", "inputs": {}}
BODIES = {
    "POST /documents": UPLOAD,
    "PUT /documents/{document_id}": {"text": "Drain it.", "revision": 1},
    "POST /investigations": {"question": QUESTION, "breakpoints": []},
    "POST /investigations/{investigation_id}/restart": {"question": QUESTION},
    "POST /policies/backtest": {"yaml": POLICY.read_text(), "runs": 1},
    "POST /requests/{request_id}/verdict": {"digest": "0" * 64, "approve": False, "reason": "No."},
    "POST /runs/{run_id}/diagnosis/confirmation": {"case_id": "case_0", "revision": 1, "root": "event 1"},
}


@pytest.fixture(scope="module")
def console(stack):
    with running_console(stack) as console:
        yield console


@pytest.fixture(scope="module")
def ids(stack, console, tmp_path_factory):
    """Of things that exist, or most requests would end at a 404."""
    Guard(stack)
    agent = Agent(stack.env, tmp_path_factory.mktemp("workspace"))
    agent.send(agent.bash("echo held"))
    failed, [request, *_] = rate_limited(stack), console.get("/requests")["items"]
    return {
        "run_id": failed,
        "case_id": failed,
        "request_id": request["id"],
        "document_id": console.post("/documents", UPLOAD)["items"][0]["id"],
        "investigation_id": console.post("/investigations", {"question": QUESTION})["id"],
    }


@pytest.fixture(scope="module")
def session(console):
    with requests.Session() as session:
        session.trust_env, session.headers["Authorization"] = False, f"Bearer {console.token}"
        yield session


@pytest.mark.parametrize("label", sorted(OPERATIONS, key=lambda label: label.startswith("DELETE")))
def test_every_answer_fits_the_schema_and_none_is_a_fault(console, session, ids, label):
    strategies = (OPERATIONS[label].as_strategy(generation_mode=mode) for mode in GenerationMode)

    @settings(examples(5), phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(*strategies), st.integers(0, 3))
    def ask(case, made_up):
        if made_up < 3:
            case.path_parameters |= {name: ids[name] for name in ids.keys() & case.path_parameters}
            case.query.pop("namespace", None)
        case.call_and_validate(base_url=console.address, session=session, checks=CHECKS, timeout=60)

    ask()


@pytest.mark.parametrize("label", BODIES)
def test_no_odd_value_in_a_sound_body_causes_a_fault(console, ids, label):
    """Schemathesis seldom gets past the first check, and sends nothing that UTF-8 or a double cannot hold."""
    method, path = label.format(**ids).split()
    sound, dice, faults = json.dumps(BODIES[label]).encode(), Random(1), {}
    for body in filter(None, (mutated(sound, "json", dice, [sound]) for _ in range(8 * TIMES))):
        answer = console.api.request(method, path, content=body, headers={"Content-Type": "application/json"})
        if answer.is_server_error:
            faults[body[:300]] = answer.text
    assert not faults
