import json
import subprocess

import pytest

from agentguard.console import sampling
from tests.conftest import BIN
from tests.console.guarded_runs import CANDIDATE, gateway_with_hits
from tests.console.support import running_console

COUNTS = ("denied", "held", "observed", "allowed", "approved", "refused", "runs")


@pytest.fixture(scope="module")
def gateway(postgres):
    with gateway_with_hits(postgres) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def console(gateway):
    with running_console(gateway) as console:
        yield console


def backtest(console, yaml, runs=100):
    return console.post("/policies/backtest", {"yaml": yaml, "runs": runs})


def changes(result):
    return {(each["change"], each["rule"]): each["calls"] for each in result["changes"]}


def test_rules_are_named_as_decisions_cite_them(console):
    own, built_in = console.get("/policies")["items"]

    assert [(rule["name"], rule["does"]) for rule in own["rules"]] == [
        ("tests/forbidden", "deny"),
        ("tests/held", "hold"),
        ("tests/redirected", "rewrite"),
        ("tests/advised", "tell"),
    ]
    assert (built_in["standing"], built_in["rules"][0]["name"]) == ("built_in", "wipe-system")


def test_hits_are_counted_by_what_came_of_them(console):
    counted = console.get("/policies/hits")["items"]

    assert {each["rule"]: {key: each[key] for key in COUNTS if each[key]} for each in counted} == {
        "tests/forbidden": {"denied": 2, "observed": 1, "runs": 2},
        "tests/held": {"held": 1, "approved": 1, "runs": 1},
        "tests/redirected": {"allowed": 1, "runs": 1},
    }
    assert counted[0]["rule"] == "tests/forbidden"


def test_a_hit_leads_to_its_call(console, gateway):
    hits = console.get("/policies/hits/latest", rule="tests/forbidden")["items"]

    assert [each["effect"] for each in hits] == ["observed", "denied", "denied"]
    events = [json.loads(each.body) for each in gateway.people.events(hits[-1]["run_id"])]
    [call] = [each for each in events if each["id"] == hits[-1]["event_id"]]
    assert call["arguments"]["command"] == "echo forbidden"
    assert console.get("/policies/hits/latest", rule="no\0such'rule")["items"] == []


def test_the_applied_yaml_changes_nothing_but_what_was_only_observed(console):
    applied = console.get("/policies")["items"][0]["yaml"]
    assert changes(backtest(console, applied)) == {("observed", "tests/forbidden"): 1}


def test_a_backtest_agrees_with_the_command_and_applies_nothing(console, gateway):
    before = console.get("/policies")
    command = [BIN / "agentguard", "policy", "backtest", "--policy", "-", "--json"]
    done = subprocess.run(command, input=CANDIDATE, env=gateway.env, stdout=subprocess.PIPE, text=True)
    printed = json.loads(done.stdout)

    result = backtest(console, CANDIDATE)

    assert changes(result) == {(each["change"], each["rule"]): each["calls"] for each in printed["rules"]}
    assert changes(result)["denied", "candidate/no-listing"] == 1
    assert changes(result)["allowed", "tests/forbidden"] == 2  # the third cannot be analysed, and is held
    assert console.get("/policies") == before


def test_yaml_as_an_editor_saves_it_gives_the_same(console):
    saved = "\ufeff\r\n" + CANDIDATE.replace("\n", "\r\n")
    assert backtest(console, saved) == backtest(console, CANDIDATE)


@pytest.mark.parametrize(
    ("yaml", "said"),
    [
        (CANDIDATE.replace('== "ls"', "=="), "yaml:6"),
        (CANDIDATE.replace("decision:", "decison:"), "yaml:7"),
        (CANDIDATE.replace("    - name", "\t- name"), "Indent with spaces"),
        (f"{CANDIDATE}---\n{CANDIDATE}", "appears twice"),
        ("kind: AgentRun\nmetadata: {name: a}", "holds no AgentPolicy"),
        ("[" * 500, "yaml"),
    ],
)
def test_bad_yaml_is_refused_with_its_place(console, yaml, said):
    answer = console.api.post("/policies/backtest", json={"yaml": yaml, "runs": 1})
    assert (answer.status_code, said in answer.json()["message"]) == (400, True), answer.text


def test_an_example_that_fails_is_told_beside_the_result(console):
    result = backtest(console, CANDIDATE + "      examples: [{command: pwd, expect: deny}]\n")

    [failure] = result["failed_examples"]
    assert failure.startswith("yaml:9")
    assert result["changes"]


def test_an_answer_says_which_runs_it_rests_on(console, gateway, monkeypatch):
    def coverage():
        latest = sampling.LatestRuns(gateway.people, 100)
        assert len(list(latest)) == latest.coverage.runs
        return latest.coverage

    assert [backtest(console, "", runs)["coverage"]["more"] for runs in (1, 2)] == [True, False]
    monkeypatch.setattr(sampling, "MAX_EVENTS", 5)
    assert (coverage().runs, len(coverage().skipped)) == (1, 1)
    monkeypatch.setattr(sampling, "SECONDS", -1)
    assert (coverage().runs, coverage().out_of_time) == (0, True)
