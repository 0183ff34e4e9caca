"""`kubectl agentguard`, under the roles of those who run it."""

import json
import os
import pty
import queue
import shlex
import socket
import subprocess
import threading
import uuid
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

import pytest

from tests.cluster.support import DENIED, HELD, Agent, answer
from tests.eventually import eventually

pytestmark = pytest.mark.cluster


def objects(text):
    return [json.loads(line) for line in text.splitlines()]


def fails(kubectl, *args, code=1):
    done = kubectl.run("agentguard", *args)
    assert (done.returncode, done.stderr[:7]) == (code, "error: "), done.stderr
    return done.stderr


def held(agent, command=None):
    """The request for a new call, which does not wait."""
    assert "Pending" in agent.call(command or f"{HELD} {uuid.uuid4().hex}")
    return objects(agent.kubectl("agentguard", "approvals", "--json"))[-1]


def with_credentials(kubectl, user, path):
    config = json.loads(Path(kubectl.kubeconfig).read_text())
    config["users"][0]["user"] = user
    path.write_text(json.dumps(config))
    return replace(kubectl, kubeconfig=str(path))


@contextmanager
def following(kubectl, *args):
    """Gives a function that returns what is printed up to the next line with some text."""
    lines = queue.Queue()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        kubectl.command("agentguard", *args), env=kubectl.env, text=True, **pipes
    ) as process:
        threading.Thread(target=lambda: [*map(lines.put, chain(process.stdout, [None]))], daemon=True).start()

        def until(text):
            seen = ""
            while text not in seen:
                line = lines.get(timeout=120)
                assert line is not None, f"it ended, after: {seen[-1000:]}"
                seen += line
            return seen

        try:
            yield until
        finally:
            process.kill()


@pytest.fixture(scope="module")
def ours(agent):
    ours = agent()
    assert ours.call("echo ours") is None
    return ours


@pytest.fixture(scope="module")
def theirs(agent, temporary_namespace):
    with temporary_namespace() as kubectl:
        yield agent(kubectl=kubectl)


@pytest.fixture(scope="module")
def viewer(person):
    return person("auditor", "viewer")


@pytest.fixture(scope="module")
def approver(person):
    return person("on-call", "approver")


@pytest.fixture(scope="module")
def robot(kubectl, viewer, tmp_path_factory):
    """A service account's token, with the approver's role."""
    kubectl("create", "serviceaccount", "robot")
    account = f"--serviceaccount={kubectl.namespace}:robot"
    kubectl("create", "rolebinding", "robot", "--clusterrole=agentguard-approver", account)
    token = kubectl("create", "token", "robot").strip()
    return with_credentials(viewer, {"token": token}, tmp_path_factory.mktemp("robot") / "kubeconfig")


def test_an_approver_sees_the_call_and_releases_it_once(ours, approver):
    command = f"{HELD} once"
    hook, pending = ours.hold(command)
    listed = approver.run("agentguard", "approvals")
    assert f"| {command}\n" in listed.stdout
    assert f"{approver.namespace}/{ours.run}" in listed.stdout
    assert f"`kubectl agentguard approve ID -n {approver.namespace}`" in listed.stderr

    said = approver("agentguard", "approve", pending["request"][:12], "--reason", "Looks right")
    assert f"| {command}\n" in said
    assert f"Approved {pending['request']}" in said
    assert answer(hook) is None
    [used] = objects(approver("agentguard", "approvals", "--all", "--json"))[-1:]
    assert (used["state"], used["decided_by"], used["verdict_reason"]) == ("used", "on-call", "Looks right")
    assert "AlreadyDecided" in fails(approver, "deny", pending["request"])


def test_a_denial_reaches_the_agent_with_its_reason(ours, approver):
    hook, pending = ours.hold(f"{HELD} refused")
    [denied] = objects(approver("agentguard", "deny", pending["request"], "--reason=Not today", "--json"))
    assert denied["state"] == "denied"
    assert "Not today" in answer(hook)


def test_in_a_terminal_it_asks_first(ours, approver):
    request = held(ours)["id"]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    command = approver.command("agentguard", "approve", request)
    done = subprocess.run(command, env=approver.env, stdin=terminal, stdout=terminal, stderr=terminal)
    assert (done.returncode, b"Let it run, once?" in os.read(keyboard, 65536)) == (1, True)
    assert request not in approver("get", "approvals", "--output=json")


def test_a_viewer_and_a_service_account_read_but_cannot_answer_or_continue(ours, viewer, robot):
    request = held(ours)
    for reader in (viewer, robot):
        assert request["id"] in reader("agentguard", "approvals")
    assert "--clusterrole=agentguard-approver --user=auditor" in fails(viewer, "approve", request["id"])
    assert "may not approve agentruns" in fails(viewer, "runs", "continue", request["run_id"])
    assert "Only a person" in fails(robot, "approve", request["id"])
    assert "Only a person" in fails(robot, "runs", "continue", request["run_id"])
    assert request["id"] in viewer("agentguard", "approvals")


def test_an_approver_continues_a_run_under_their_own_name(ours, approver):
    run = objects(approver("agentguard", "runs", "list", "--json"))[0]["id"]
    assert "may go on" in approver("agentguard", "runs", "continue", run, "--reason", "Checked")
    last = objects(approver("agentguard", "events", run, "--json"))[-1]
    assert (last["kind"], last["by"], last["reason"]) == ("continuation", "on-call", "Checked")


def test_another_namespace_is_refused_and_leaves_no_trace(admin, ours, theirs, approver):
    secret = held(theirs)
    elsewhere = approver.within(theirs.kubectl.namespace)
    for command in (["approvals"], ["events", theirs.run], ["approve", secret["id"]]):
        assert "on-call may not" in fails(elsewhere, *command)
    assert "all namespaces" in fails(approver, "approvals", "-A")

    for *command, real in (
        ("approve", secret["id"]),
        ("events", secret["run_id"]),
        ("events", theirs.run),
        ("runs", "continue", secret["run_id"]),
        ("exception", secret["decision_id"]),
    ):
        made_up = f"{real[:4]}{'0' * 20}"
        assert fails(approver, *command, real).replace(real, made_up) == fails(approver, *command, made_up)
    assert theirs.run not in approver("agentguard", "runs", "list") + approver("agentguard", "approvals")
    everywhere = admin("agentguard", "runs", "list", "-A")
    assert ours.run in everywhere
    assert theirs.run in everywhere
    assert secret["id"] in admin("agentguard", "approvals", "--all-namespaces")


def test_a_role_may_name_one_agentrun(kubectl, agent, ours, person):
    other, owner = agent(), person("owner")
    rule = {"apiGroups": ["agentguard.dev"]}
    rules = [
        rule | {"resources": ["agentruns/ledger"], "resourceNames": [ours.run], "verbs": ["get"]},
        rule | {"resources": ["ledgertickets"], "verbs": ["create"]},
    ]
    kubectl.apply(
        {
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "Role",
            "metadata": {"name": "one"},
            "rules": rules,
        }
    )
    kubectl("create", "rolebinding", "one", "--role=one", "--user=owner")
    hidden = held(other)
    assert "echo ours" in owner("agentguard", "events", ours.run)
    session = objects(owner("agentguard", "events", ours.run, "--json"))[0]["id"]
    assert "ok " in owner("agentguard", "runs", "verify", session)
    assert "may not list" in fails(owner, "approvals")
    refusals = {fails(owner, "events", each) for each in (other.run, hidden["run_id"], f"run_{'0' * 20}")}
    assert ["may not get agentruns/ledger" in each for each in refusals] == [True]


def test_follow_shows_later_events_and_sessions_and_ends_with_the_right_to_read(kubectl, ours, person):
    reader = person("leaver")
    kubectl("create", "rolebinding", "leaver", "--clusterrole=agentguard-viewer", "--user=leaver")
    with following(reader, "events", ours.run, "--follow") as until:
        until("echo ours")
        ours.call(f"{DENIED} later")
        assert "echo ours" not in until("deny-me later")
        until("The tests deny this")

        kubectl("delete", "ledgertickets", "--all")  # as when one expires
        second = Agent(kubectl, ours.run, ours.pod)
        second.call("echo second-session")
        assert f"in pod {ours.pod}" in until("echo second-session")

        kubectl("delete", "rolebinding", "leaver")
        until("leaver may not get agentruns/ledger")


def test_a_run_is_followed_by_its_id(ours, viewer):
    run = held(ours)["run_id"]
    with following(viewer, "runs", "show", run, "-f") as until:
        until("echo ours")
        ours.call("echo by-id")
        assert "echo ours" not in until("echo by-id")


def test_a_viewer_diagnoses_an_agentrun_by_its_name_or_a_session_by_its_id(ours, theirs, viewer):
    found = objects(viewer("agentguard", "diagnose", ours.run, "--json"))[0]
    assert (found["name"], found["capture"]) == (ours.run, "live")
    assert "Recorded live" in viewer("agentguard", "diagnose", found["source"])
    assert "auditor may not" in fails(viewer.within(theirs.kubectl.namespace), "diagnose", theirs.run)


def test_an_agents_text_stays_text(ours, viewer):
    held(ours, f"{HELD} '\x1b[2J\x1b]0;title\x07\u202e\u2028\x9b\rsafe'")
    for command in (["approvals"], ["events", ours.run]):
        shown = viewer("agentguard", *command)
        assert "\\x1b[2J" in shown
        for text in (shown, viewer("agentguard", *command, "--json")):
            assert all(char.isprintable() for char in text.replace("\n", ""))


def test_a_viewer_exports_training_data_of_their_own_namespace(kubectl, ours, theirs, viewer, tmp_path):
    session = Agent(kubectl, ours.run, ours.pod)
    answer(session.start(session.payload("UserPromptSubmit", prompt="Greet the shop.")))
    session.call("echo hello")
    [summary] = objects(
        viewer("agentguard", "export", "training", ours.run, "--out", tmp_path / "a", "--json")
    )
    assert summary["frozen"]["ledger"]
    assert "Greet the shop." in (tmp_path / "a" / "trajectories.jsonl").read_text()
    outside = viewer.within(theirs.kubectl.namespace)
    assert "auditor may not" in fails(outside, "export", "training", "--out", tmp_path / "b")
    assert not (tmp_path / "b").exists()


def test_an_export_longer_than_one_answer_verifies(kubectl, ours, viewer, tmp_path):
    long = Agent(kubectl, ours.run, ours.pod)
    for _ in range(3):
        arguments = {f"part{number}": "word " * 12_000 for number in range(40)}
        answer(long.start(long.bash("", tool_name="mcp__notes__save", tool_input=arguments)))
    [run] = objects(viewer("agentguard", "runs", "list", "--limit=1", "--json"))
    viewer("agentguard", "runs", "export", run["id"], "--out", tmp_path / "run.jsonl")
    assert (tmp_path / "run.jsonl").stat().st_size > 6 * 2**20
    [verified] = objects(viewer("agentguard", "runs", "verify", tmp_path / "run.jsonl", "--json"))
    assert (verified["intact"], verified["head"]) == (True, run["head"])


def test_an_exception_lifts_a_namespaces_rule_and_never_the_baseline(ours, viewer, person):
    command = f"{HELD} excepted"
    request = held(ours, command)["id"]
    assert "tests/hold" in viewer("agentguard", "exception", request)
    assert "cannot create resource" in fails(viewer, "exception", request, "--apply")
    done = person("author", "author").run("agentguard", "exception", request, "--apply")
    eventually(lambda: ours.call(command) is None)
    ours.kubectl(*done.stderr.split("`")[1].split()[1:])

    assert "does not waive" in fails(viewer, "exception", held(ours, "git reset --hard")["id"])


def test_kubectls_flags_work_before_and_after_the_command(admin, ours, viewer, tmp_path):
    def run(*args):
        environment = os.environ | {"KUBECONFIG": str(tmp_path / "none")}
        return subprocess.run(
            ["kubectl", "agentguard", *args], env=environment, capture_output=True, text=True
        )

    config = json.loads(Path(viewer.kubeconfig).read_text())
    there = config["contexts"][0]["context"] | {"namespace": viewer.namespace}
    config["contexts"].append({"name": "there", "context": there})
    (tmp_path / "config").write_text(json.dumps(config))
    file = f"--kubeconfig={tmp_path / 'config'}"
    assert ours.run in run(file, "runs", "--context", "there", "list", "--request-timeout=30s").stdout
    assert ours.run in run("runs", "list", f"-n={viewer.namespace}", file, "--disable-compression").stdout
    assert "auditor may not" in run("runs", "list", file).stderr
    assert "nope" in run("runs", "list", file, "--context=nope").stderr

    as_admin = admin.within(viewer.namespace)
    assert ours.run in as_admin("agentguard", "runs", "list", "--as", "auditor")
    assert "stranger may not" in fails(as_admin, "runs", "list", "--as", "stranger")


def test_a_token_works_from_a_flag_and_from_a_login_program(admin, kubectl, ours, robot, tmp_path):
    token = kubectl("create", "token", "robot").strip()
    bare = with_credentials(robot, {}, tmp_path / "bare")
    assert ours.run in bare("agentguard", "runs", "list", "--token", token)
    assert "Log in" in fails(bare, "runs", "list", "--token", "wrong")

    version = "client.authentication.k8s.io/v1"
    credential = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "%s"}})
    fresh = shlex.join(kubectl.command("create", "token", "robot", f"--kubeconfig={admin.kubeconfig}"))
    login = {"apiVersion": version, "interactiveMode": "Never", "command": "sh"}
    login["args"] = ["-c", f"printf {shlex.quote(credential)} $({fresh})"]
    assert ours.run in with_credentials(robot, {"exec": login}, tmp_path / "login")(
        "agentguard", "runs", "list"
    )


def test_failures_say_what_to_do(admin, ours, viewer):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server = f"--server=https://127.0.0.1:{deaf.getsockname()[1]}"
        assert "kubectl cluster-info" in fails(viewer, "approvals", server, code=3)
    assert f"`kubectl agentguard approvals --all -n {viewer.namespace}`" in fails(
        viewer, "approve", "req_0000000000"
    )
    assert "kubectl get agentruns" in fails(viewer, "events", "absent")
    assert "neither" in fails(viewer, "events", "Not A Name", code=2)
    assert "cannot be a namespace" in fails(viewer.within("a/../b"), "approvals", code=2)
    assert "reason" in fails(viewer, "deny", held(ours)["id"], "--reason", "x" * 5000, code=2)
    assert (
        admin.within("gone-long-ago").run("agentguard", "approvals").stderr.startswith("No call is waiting")
    )


def test_with_the_gateway_down_it_says_so_and_a_follower_waits(admin, ours, viewer):
    gateway = "deployment/agentguard-gateway"
    replicas = admin.get(gateway)["spec"]["replicas"]
    with following(viewer, "events", ours.run, "-f") as until:
        until("echo ours")
        try:
            admin.scale(gateway, 0)
            assert "gateway does not answer" in fails(viewer, "approvals", code=3)
            until("Trying again")
        finally:
            admin.scale(gateway, replicas)
        eventually(lambda: ours.call("echo back-again") is None)
        until("echo back-again")
