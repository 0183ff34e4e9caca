"""Requests that schemathesis makes from the API's schema, fitting or not, against a real stack."""

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from agentguard.console.app import openapi
from tests.console.failed_runs import rate_limited
from tests.console.support import running_console
from tests.hook.support import Agent, Guard
from tests.properties.seeded import examples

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
    failed, [request] = rate_limited(stack), console.get("/requests")["items"]
    upload = {"source": "wiki", "files": [{"path": "pool.md", "text": "# Pool\n\nRestart it."}]}
    return {
        "run_id": failed,
        "case_id": failed,
        "request_id": request["id"],
        "document_id": console.post("/documents", upload)["items"][0]["id"],
        "investigation_id": console.post("/investigations", {"question": {"text": "Is the pool full?"}})[
            "id"
        ],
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
