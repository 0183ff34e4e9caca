import json

import pytest

from agentguard.client import Client
from agentguard.trace.events import Prompt
from agentguard.trace.terms import Budgets, Terms
from tests.gateway.process import bash
from tests.guard.play import HOLD_DEPLOYS, manifest


@pytest.fixture(scope="module")
def client(stack):
    assert stack.cli("apply", "-f", "-", input=manifest(HOLD_DEPLOYS)).stdout == "agentpolicy/team created\n"
    with Client(stack.home.agent_address) as client:
        yield client


@pytest.fixture
def run(client):
    return client.open_run(cwd="/workspace", home="/home/user")


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_request_is_listed_approved_by_the_start_of_its_id_and_answered_once(stack, run):
    request_id = run.submit(bash("deploy api")).request.id
    [listed] = [line for line in lines(stack.cli("approvals", "--json")) if line["run_id"] == run.id]
    assert (listed["id"], listed["arguments"], listed["reason"]) == (
        request_id,
        {"command": "deploy api"},
        "Deploys need a person. (deploy)",
    )
    assert "| deploy api" in stack.cli("approve", request_id[:12]).stdout
    late = stack.cli("deny", request_id)
    assert (late.returncode, "first verdict stands" in late.stderr) == (1, True)
    assert run.submit(bash("deploy api")).allowed
    assert request_id not in stack.cli("approvals").stdout
    assert f"{request_id}  used" in stack.cli("approvals", "--all").stdout


def test_an_agents_text_cannot_steer_the_terminal(stack, run):
    trick = "\x1b[2K\r\x9b1A\u202e[bold]ls"
    run.submit(Prompt(text=trick))
    run.submit(bash(f"deploy '{trick}'\nwhy      harmless", agent=trick))
    for command in (["approvals"], ["runs", "list"], ["runs", "show", run.id]):
        shown = stack.cli(*command).stdout
        assert "\\x1b[2K" in shown
        assert "\\u202e[bold]ls" in shown
        assert all(line.isprintable() for line in shown.split("\n"))
    assert "    | why      harmless" in stack.cli("approvals").stdout


def test_an_export_verifies_with_nothing_running_until_it_is_changed(stack, run, tmp_path):
    run.submit(bash("echo one"))
    file, nowhere = tmp_path / "run.jsonl", {"AGENTGUARD_HOME": str(tmp_path)}
    stack.cli("runs", "export", run.id, "--out", file)
    [live] = lines(stack.cli("runs", "verify", run.id, "--json"))
    [exported] = lines(stack.cli("runs", "verify", file, "--json", env=nowhere))
    assert (exported["events"], exported["head"]) == (3, live["head"])
    file.write_text(file.read_text().replace("echo one", "echo two"))
    done = stack.cli("runs", "verify", file, env=nowhere)
    assert (done.returncode, "run.jsonl:3: event 2 does not match its hash" in done.stdout) == (1, True)


def test_a_person_lets_a_stopped_run_continue(stack, client):
    run = client.open_run(terms=Terms(budgets=Budgets(calls=1)))
    assert [run.submit(bash("ls")).end_run for _ in range(2)] == [False, True]
    [listed] = lines(stack.cli("runs", "list", "--limit", "1", "--json"))
    assert (listed["id"], listed["phase"], listed["drift"]) == (run.id, "stopped", {"budget": 1})
    assert lines(stack.cli("runs", "continue", run.id, "--json"))[0]["phase"] == "running"
    assert run.submit(bash("ls")).allowed


@pytest.mark.parametrize(
    ("stopped", "same", "other"),
    [
        ("rm -rf /srv/cache", "cd /srv && nice rm -fr 'cache'", "rm -rf /srv/cache /srv/data"),
        ("cd a && git reset --hard", "(cd /workspace/a; git reset --hard)", "cd b && git reset --hard"),
        ("terraform destroy", "terraform destroy", "AWS_PROFILE=other terraform destroy"),
        ("deploy staging", "A=1 timeout 9 deploy staging", "deploy staging prod"),
        ('rm -rf "$(cat list)"', 'rm -rf "$(cat list)"', 'rm -rf "$(cat other)"'),
    ],
)
def test_an_exception_covers_the_same_effect_in_the_same_workspace_and_no_more(
    stack, client, run, stopped, same, other
):
    [written] = lines(stack.cli("exception", run.submit(bash(stopped)).id, "--apply", "--json"))
    assert [run.submit(bash(command)).allowed for command in (stopped, same, other)] == [True, True, False]
    assert not client.open_run(cwd="/elsewhere").submit(bash(stopped)).allowed
    stack.cli("delete", "policy", written["metadata"]["name"])
    assert not run.submit(bash(stopped)).allowed


def test_an_allowed_call_needs_no_exception(stack, run):
    done = stack.cli("exception", run.submit(bash("ls")).id)
    assert (done.returncode, "needs no exception" in done.stderr) == (1, True)


def test_what_get_prints_applies_unchanged(stack, client):
    printed = stack.cli("get", "policy", "team", "-o", "yaml").stdout
    assert stack.cli("apply", "-f", "-", input=printed).stdout == "agentpolicy/team unchanged\n"


def test_a_bad_reload_keeps_the_last_good_revision_and_says_so(stack, run):
    done = stack.cli("apply", "-f", "-", input=manifest(HOLD_DEPLOYS.replace("==", "=")))
    assert done.returncode == 2
    assert "stdin:6: spec.rules[0].when" in done.stderr
    assert "last good revision stays" in done.stderr
    assert run.submit(bash("deploy")).outcome == "hold"


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["runs", "show", "run_zz"], 1),
        (["approve", "%"], 2),
        (["delete", "policy", "x"], 1),
        (["get", "pods"], 2),
        (["runs", "verify", "no.jsonl"], 2),
    ],
)
def test_a_wrong_name_is_one_line_and_an_exit_code(stack, command, code):
    done = stack.cli(*command)
    assert (done.returncode, done.stderr.count("\n"), done.stderr[:7]) == (code, 1, "error: ")


def test_a_constraint_that_is_not_understood_is_said_to_be_unenforced(stack):
    anchors = {"workspace": "/srv/shop", "constraints": ["Do not edit tests/", "Be tasteful"]}
    run = {"kind": "AgentRun", "metadata": {"name": "shop"}, "spec": {"anchors": anchors}}
    [warning] = stack.cli("apply", "-f", "-", input=json.dumps(run)).stderr.splitlines()
    assert warning.startswith('warning: "Be tasteful" is not enforced')
