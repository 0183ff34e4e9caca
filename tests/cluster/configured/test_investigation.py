"""Questions on a cluster: under each person's roles, with a mounted repository and a real MCP server."""

import json

import pytest

from tests.cluster.support import resource
from tests.cluster.test_diagnosis import diagnosis_of, unreachable
from tests.eventually import eventually

pytestmark = pytest.mark.cluster

RUNBOOKS = {
    "QueueBacklog.md": "# QueueBacklog\n## Meaning\nThe order queue has grown for 10 minutes.\n"
    "## Mitigation\nAdd consumers with `kubectl scale deploy/consumer --replicas=6`.\n",
    "HostUnreachable.md": "# HostUnreachable\n## Meaning\nA git fetch fails: could not resolve host.\n"
    "## Mitigation\nRestart CoreDNS, and fetch again.\n",
}
ALERT = "QueueBacklog is firing. What do I do?"


@pytest.fixture(scope="module")
def runbooks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runbooks")
    for name, text in RUNBOOKS.items():
        (folder / name).write_text(text)
    (folder / "Long.md").write_text(
        "# Long\n" + f"{' ' * 99}\n" * 1000 + "So that the call is a large one.\n"
    )
    return folder


@pytest.fixture(scope="module")
def teacher(person, runbooks):
    teacher = person("writer", "teacher")
    teacher("agentguard", "kb", "add", runbooks)
    return teacher


@pytest.fixture(scope="module")
def asker(person, teacher):
    return person("engineer", "asker")


def record_of(done):
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def ask(who, *words):
    return record_of(who.run("agentguard", "ask", *words, "--json"))


def calls_of(record):
    return [*record["tool_calls"], *record["compensations"]]


def outcomes(record):
    return {call["tool"]: call["outcome"] for call in calls_of(record)}


def test_a_runbook_answers_an_alert_and_another_namespace_sees_nothing(asker, temporary_namespace):
    record = ask(asker, ALERT)
    assert (record["phase"], record["degraded"], record["asked_by"]) == ("answered", [], "engineer")
    assert "--replicas=6" in json.dumps(record["answer"])
    assert "QueueBacklog.md" in record["answer"]["citations"][0]["reference"]
    with temporary_namespace() as other:
        assert "may not" in asker.within(other.namespace).refused("agentguard", "ask", ALERT)
        assert other("agentguard", "kb", "list", "--json") == ""
        assert ask(other, ALERT)["phase"] == "declined"
        assert (
            "no investigation" in other.refused("agentguard", "investigations", "show", record["id"]).lower()
        )
        done = other.run("agentguard", "ask", "--repository=shop", "--revision=HEAD", "What does it touch?")
        assert done.returncode != 0
        assert "no repository shop" in " ".join((done.stdout + done.stderr).split())


def test_it_explains_a_run_and_its_own_run_is_no_failure(kubectl, asker):
    kubectl.apply(unreachable("broken", "git.example.com"))
    diagnosis_of(kubectl, "broken")
    record = ask(asker, "--run=broken", "Why did it fail, and what does our runbook say?")
    assert (record["phase"], set(outcomes(record).values())) == ("answered", {"done"})
    assert all(
        words in json.dumps(record["answer"]) for words in ("Could not resolve host", "Restart CoreDNS")
    )
    runs = {
        each["id"]: each
        for each in map(json.loads, asker("agentguard", "runs", "list", "--json").splitlines())
    }
    own = runs[record["guarded_run"]]
    assert (own["namespace"], own["allowed"], own["verdict"]) == (kubectl.namespace, 3, "")


def test_it_reads_a_mounted_repository_under_the_namespaces_policy(kubectl, asker, person):
    rule = {"name": "no-tests", "decision": "deny", "reason": "Not in this namespace."}
    when = 'run.client == "agentguard-investigator" && call.tool == "find_tests"'
    kubectl.apply(resource("AgentPolicy", "investigator", rules=[rule | {"when": when}]))
    kubectl.wait("agentpolicy/investigator", "Accepted")
    record = ask(asker, "--repository=shop", "--revision=HEAD", "What does this zanzibar change touch?")
    assert outcomes(record) == {"git_diff": "done", "find_importers": "done", "find_tests": "denied"}
    assert "checkout.py" in json.dumps(record["answer"])
    seen = person("auditor", "viewer")("agentguard", "runs", "export", record["guarded_run"])
    assert "git_diff" in seen
    assert not any(word in seen for word in ("zanzibar", "marmalade", "checkout.py"))
    refused = asker.run(
        "agentguard", "ask", "--repository=/mnt/code/shop/..", "--revision=HEAD", "What changed?"
    )
    assert "no repository" in " ".join((refused.stdout + refused.stderr).split())


def test_each_verb_takes_its_role_and_no_agent_teaches(kubectl, person, asker, teacher, runbooks):
    viewer = person("auditor", "viewer")
    assert "QueueBacklog.md" in viewer("agentguard", "kb", "search", "the order queue grows")
    assert "agentguard-asker" in teacher.refused("agentguard", "ask", ALERT)
    assert "agentguard-asker" in viewer.refused("agentguard", "investigations", "list")
    assert "agentguard-teacher" in asker.refused("agentguard", "kb", "remove", "Long.md")
    kubectl(
        "create",
        "rolebinding",
        "agent",
        "--clusterrole=agentguard-teacher",
        f"--serviceaccount={kubectl.namespace}:default",
    )
    agent = f"--as=system:serviceaccount:{kubectl.namespace}:default"
    eventually(lambda: kubectl.run("auth", "can-i", "list", "agentruns", agent).returncode == 0)
    assert "Only a person" in kubectl.refused("agentguard", "kb", "add", runbooks, "--source=planted", agent)


def test_the_gateways_database_role_is_enough_to_change_and_erase(asker, teacher):
    note = {"source_id": "note-1", "kind": "semantic", "text": "The order queue is drained by six consumers."}
    teacher("agentguard", "memory", "import", "-", stdin=note)
    assert "six consumers" in teacher("agentguard", "memory", "recall", "order queue consumers", "--json")
    teacher("agentguard", "memory", "forget", "note-1")
    teacher("agentguard", "kb", "remove", "--purge", "Long.md")
    assert "Long.md" not in teacher("agentguard", "kb", "list")
    paused = ask(asker, "--break=answer", ALERT)
    assert paused["phase"] == "paused"
    again = asker.run("agentguard", "investigations", "restart", paused["id"], "--no-break", "--json")
    assert record_of(again)["phase"] == "answered"
    asker("agentguard", "investigations", "delete", paused["id"])


def test_a_writing_tool_waits_for_an_approver_and_so_does_its_compensation(kubectl, asker, person):
    def changes():
        return [json.loads(line)["tool"] for line in kubectl("logs", "desk").splitlines()[1:]]

    def approved(record):
        assert record["phase"] == "awaiting_approval"
        approver("agentguard", "approve", calls_of(record)[-1]["request_id"])
        return record_of(asker.run("agentguard", "investigations", "show", record["id"], "--wait", "--json"))

    approver = person("on-call", "approver")
    record = ask(asker, "--skill=raise-ticket", "Raise a ticket for the backlog.")
    [hold] = map(json.loads, approver("agentguard", "approvals", "--json").splitlines())
    assert (hold["tool"], hold["investigation_id"], changes()) == ("desk.open_ticket", record["id"], [])
    assert "may not" in asker.refused("agentguard", "approve", hold["id"])

    record = approved(record)
    assert (record["phase"], changes()) == ("answered", ["open_ticket"])
    assert "T-7" in json.dumps(record["answer"])
    assert [each["spec"]["subject"]["kind"] for each in kubectl.get("approvals")["items"]] == [
        "Investigation"
    ]

    undoing = asker.run("agentguard", "investigations", "cancel", record["id"], "--undo", "--json")
    record = approved(record_of(undoing))
    assert outcomes(record) == {"desk.open_ticket": "compensated", "desk.close_ticket": "done"}
    assert changes() == ["open_ticket", "close_ticket"]
