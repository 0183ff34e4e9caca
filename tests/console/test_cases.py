"""The workbench's routes give what `agentguard case` gives."""

import json
from hashlib import sha256

import pytest

from agentguard.client.people import People
from agentguard.console import whole_runs
from agentguard.console.api.cases import get_case
from agentguard.console.api.diagnosis import get_diagnosis
from agentguard.errors import InvalidInputError
from tests.casework.support import node
from tests.console.worked_cases import opened, outage
from tests.hook.support import Agent


@pytest.fixture(scope="module")
def worked(guard, tmp_path_factory):
    return outage(guard, Agent(guard.stack.env, tmp_path_factory.mktemp("outage")))


def test_a_case_is_the_graph_and_the_findings_of_the_command_line(stack, console, worked):
    case, run = worked
    shown = console.get(f"/cases/{case[:12]}")
    assert shown["graph"] == json.loads(stack.cli("case", "show", case, "--json").stdout)
    linted = stack.cli("case", "lint", case, "--json").stdout
    assert shown["findings"] == [json.loads(line) for line in linted.splitlines()]
    assert {each["place"] for each in shown["findings"]} == {"hunch", "mend"}
    assert {"log", "mend", f"run:{run}"} < set(shown["brief"]) < {n["id"] for n in shown["graph"]["nodes"]}


@pytest.mark.parametrize(("form", "suffix"), [("json", "json"), ("mermaid", "mmd"), ("html", "html")])
def test_an_export_has_the_bytes_that_its_receipt_names(stack, console, worked, form, suffix):
    case, _ = worked
    exported = console.get(f"/cases/{case}/export", format=form)
    assert exported["filename"] == f"{case}.{suffix}"
    assert sha256(exported["content"].encode()).hexdigest() == exported["receipt"]["sha256"]
    assert exported["receipt"] == json.loads(
        stack.cli("case", "export", case, "--format", form, "--json").stderr
    )


def test_a_run_is_a_case_and_a_case_says_when_its_run_has_entries_of_its_own(guard, agent, console):
    case, run = outage(guard, agent)
    assert console.get(f"/cases/{case}")["recorded_elsewhere"] == []
    with People(guard.stack.home) as people:
        people.append_to_casework(run, [json.dumps(node("aside"))])
    assert console.get(f"/cases/{case}")["recorded_elsewhere"] == [run]
    own = console.get(f"/cases/{run}")
    assert ("aside" in own["brief"], own["recorded_elsewhere"]) == (True, [])


def test_too_many_events_are_left_to_the_command_line(stack, worked, monkeypatch):
    case, run = worked
    with People(stack.home) as people:
        monkeypatch.setattr(whole_runs, "MAX_EVENTS", people.run(run).events - 1)
        with pytest.raises(InvalidInputError, match=f"agentguard case export {case}"):
            get_case(case, people)
        with pytest.raises(InvalidInputError, match=f"agentguard diagnose {run}"):
            get_diagnosis(run, people, fresh=True)


def test_the_list_has_the_latest_first_and_says_when_there_are_more(stack, console):
    _, older, newer = (opened(stack, title, []) for title in ("First", "Second", "Third"))
    listed = console.get("/cases", limit=2)
    assert ([each["id"] for each in listed["items"]], listed["more"]) == ([newer, older], True)
    assert not console.get("/cases", limit=5000)["more"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/cases/inc_00000000000000000000", 404),
        ("/cases/%00%25", 400),
        (f"/cases/{'a' * 200}", 400),
        ("/cases/inc_0/export?format=pdf", 400),
        ("/cases?limit=0", 400),
    ],
)
def test_a_bad_address_is_refused_in_words(console, path, status):
    answer = console.api.get(path)
    assert (answer.status_code, bool(answer.json()["message"])) == (status, True)
