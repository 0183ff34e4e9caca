"""The commands of docs/guides/backup.md, around the loss of the volume and the keys."""

import json
import subprocess

import pytest

from tests.cluster.release import Release
from tests.cluster.support import HELD, ROOT, Agent, answer, approval, keys, pod_spec
from tests.docs.pages import blocks
from tests.eventually import eventually

pytestmark = pytest.mark.cluster
BACK_UP, *RESTORE = (each.text for each in blocks("docs/guides/backup.md", "sh")[:5])


def follow(admin, folder, *scripts):
    command = ["bash", "-euo", "pipefail", "-c", "".join(scripts)]
    done = subprocess.run(command, cwd=folder, env=admin.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lose_the_ledger(admin):
    admin("delete", "statefulset/agentguard-postgres", "pvc/agentguard-postgres", "secret/agentguard-keys")
    Release(admin)("upgrade", "agentguard", ROOT / "charts/agentguard", "--reuse-values")
    admin("rollout", "status", "statefulset/agentguard-postgres", "--timeout=180s")


def writes(worker, name):
    command, call = f"echo {name} > {name}", {"tool_use_id": name}
    assert answer(worker.start(worker.bash(command, **call))) is None
    worker.kubectl("exec", worker.pod, "--container=agent", "--", "sh", "-c", command)
    answer(worker.start(worker.bash(command, "PostToolUse", tool_response={"stdout": ""}, **call)))


def files_of(kubectl, session, folder):
    kubectl("agentguard", "runs", "checkout", session, folder)
    return {each.name: each.read_text() for each in folder.iterdir()}


def approve(worker, command):
    verdict = approval(worker.run, worker.pending(command), worker.kubectl.user)
    worker.kubectl.apply(verdict)
    worker.kubectl.wait(f"approval/{verdict['metadata']['name']}", "Accepted")


def test_after_a_restore_chains_verify_snapshots_check_out_agents_go_on_and_no_approval_is_used_twice(
    admin, kubectl, agent, tmp_path
):
    (tmp_path / "charts").symlink_to(ROOT / "charts")
    pod = pod_spec(volumeMounts=[{"name": "work", "mountPath": "/workspace"}])
    pod["volumes"] = [{"name": "work", "emptyDir": {}}]
    worker, key = agent(template={"spec": pod}, anchors={"workspace": "/workspace"}), keys(admin)[0]
    approved, pending, later = (f"{HELD} {word}" for word in ("approved", "pending", "later"))
    writes(worker, "before")
    assert worker.call(approved)
    assert worker.call(pending)
    approve(worker, approved)
    [session] = (each["id"] for each in kubectl.status(worker.name)["sessions"])

    follow(admin, tmp_path, BACK_UP)

    assert worker.call(later)
    approve(worker, pending)
    approve(worker, later)
    assert [worker.call(each) for each in (approved, pending, later)] == [None] * 3
    writes(worker, "lost")
    newcomer = agent()
    assert newcomer.call("ls") is None
    lose_the_ledger(admin)
    assert keys(admin)[0]["digest-key"] != key["digest-key"]
    assert "blocked" in worker.call("ls")

    said = follow(admin, tmp_path, *RESTORE)

    assert f"ok {session}" in said
    assert keys(admin)[0]["digest-key"] == key["digest-key"]
    assert files_of(kubectl, session, tmp_path / "restored") == {"before": "before\n"}
    requests = map(json.loads, kubectl("agentguard", "approvals", "--all", "--json").splitlines())
    assert [each["state"] for each in requests] == ["expired"] * 2
    for each in (worker, newcomer, Agent(kubectl, worker.run, worker.pod)):
        eventually(lambda each=each: each.call("pwd") is None)
    assert ["restored from a backup" in each["reason"] for each in worker.events("gap")] == [True]

    assert all("Pending, not run" in worker.call(each) for each in (approved, pending, later))
    eventually(lambda: len(kubectl.status(worker.name).get("pending", ())) == 3)
    approve(worker, approved)
    assert worker.call(approved) is None
    writes(worker, "after")
    assert files_of(kubectl, session, tmp_path / "since").keys() == {"before", "lost", "after"}
    assert kubectl("agentguard", "runs", "verify").count("ok ") == 3
