"""One run, while the operator, a gateway replica and Postgres are killed in turn."""

import pytest

from tests.cluster.caller import Caller, assert_all_recorded
from tests.cluster.support import DENIED, HELD, answer, approval, resource
from tests.eventually import eventually

pytestmark = pytest.mark.cluster
OPERATOR, POSTGRES = "deployment/agentguard-operator", "statefulset/agentguard-postgres"


def pods(admin, component):
    found = admin.get("pods", "--selector", f"app.kubernetes.io/component={component}")["items"]
    return [pod["metadata"]["name"] for pod in found if "deletionTimestamp" not in pod["metadata"]]


def kill(admin, pod):
    """With one second's grace the kubelet sends SIGKILL before any drain is over."""
    admin("delete", f"pod/{pod}", "--grace-period=1")


@pytest.fixture(scope="module")
def worker(agent):
    return agent()


def test_decisions_go_on_without_the_operator_and_an_approval_waits_for_it(admin, kubectl, worker):
    hook, pending = worker.hold(f"{HELD} operator")
    with Caller(worker) as caller:
        admin.scale(OPERATOR, 0)
        try:
            caller.goes_on()
            assert "The tests deny this" in worker.call(DENIED)
            kubectl.apply(approval(worker.run, pending, kubectl.user))
            caller.goes_on()
            assert hook.poll() is None
        finally:
            admin.scale(OPERATOR, 1)
    assert answer(hook) is None
    assert caller.blocked == []
    eventually(lambda: kubectl.status(worker.name)["counts"]["denied"] == 1)
    assert_all_recorded(caller)


def test_the_sidecar_moves_to_the_other_replica_even_while_it_waits(admin, kubectl, worker):
    replicas = pods(admin, "gateway")
    assert len(replicas) == 2
    hook, pending = worker.hold(f"{HELD} gateway")
    with Caller(worker) as caller:
        for replica in replicas:  # one of them is the sidecar's
            kill(admin, replica)
            caller.goes_on()
            admin("rollout", "status", "deployment/agentguard-gateway", "--timeout=180s")
    kubectl.apply(approval(worker.run, pending, kubectl.user))
    assert answer(hook) is None
    assert caller.blocked == []
    assert_all_recorded(caller)


def test_calls_block_while_postgres_is_away_and_nothing_answered_is_lost(admin, kubectl, worker):
    assert worker.call(f"{HELD} postgres")
    pending = worker.pending("postgres")
    with Caller(worker) as caller:
        # An immediate shutdown is a crash: the next start has to replay the log.
        admin.run("exec", *pods(admin, "postgres"), "--", "pg_ctl", "stop", "--mode=immediate", "--no-wait")
        admin.scale(POSTGRES, 0)
        try:
            assert "blocked" in worker.call("ls")
            kubectl.apply(approval(worker.run, pending, kubectl.user, name="meanwhile"))
            kubectl.apply(resource("AgentRun", "meanwhile"))
            assert kubectl.wait("agentrun/meanwhile", "Ready=False")["reason"] == "LedgerUnavailable"
        finally:
            admin.scale(POSTGRES, 1)
        caller.goes_on()
    kubectl.wait("agentrun/meanwhile", "Ready")
    kubectl.wait("approval/meanwhile", "Accepted")
    assert worker.call(f"{HELD} postgres") is None
    admin("rollout", "status", "deployment/agentguard-gateway", "--timeout=180s")
    assert_all_recorded(caller)
