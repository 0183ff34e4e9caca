"""helm test, an external database and uninstall. Each puts the install back as it was."""

import secrets
from contextlib import contextmanager

import pytest

from tests.cluster.caller import Caller, assert_all_recorded
from tests.cluster.release import Release
from tests.cluster.support import DENIED, HELD, answer, approval, keys
from tests.eventually import eventually

pytestmark = pytest.mark.cluster
CLUSTER_WIDE = (
    "mutatingwebhookconfigurations,validatingadmissionpolicies,validatingadmissionpolicybindings,"
    "clusterroles,clusterrolebindings"
)


@pytest.fixture(scope="module")
def release(admin):
    return Release(admin)


def ours(admin, kinds):
    return [name for name in admin("get", kinds, "--output", "name").split() if "agentguard" in name]


def test_helm_test_passes_until_the_install_is_broken(admin, release):
    passed, log = release.test()
    assert passed, log
    assert log.count("ok: ") == 4

    with release.restored():
        admin("delete", "validatingadmissionpolicybinding/agentguard-approvals")
        admin("delete", "clusterrolebinding/agentguard-gateway")
        admin("wait", "configmap/agentguard-approvals-in-force", "--for=delete")
        passed, log = release.test()
    assert not passed
    assert "failed: forged approvals are refused" in log
    assert "failed: gateway tells pods from strangers" in log
    assert "ok: gateway is serving" in log


@contextmanager
def second_postgres(admin):
    """The chart's image in a pod of its own, with other passwords. Gives a function that runs a query."""
    spec = admin.get("statefulset/agentguard-postgres")["spec"]["template"]["spec"]
    passwords = {"owner": secrets.token_hex(), "gateway": secrets.token_hex()}
    spec["volumes"] = [{"name": volume["name"], "emptyDir": {}} for volume in spec["volumes"]]
    spec["containers"][0]["env"] = [
        {"name": f"{role.upper()}_PASSWORD", "value": password} for role, password in passwords.items()
    ]
    metadata = {"name": "elsewhere", "labels": {"app": "elsewhere"}}
    try:
        admin.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
        admin("expose", "pod/elsewhere")
        for role, user in (("owner", "agentguard"), ("gateway", "agentguard_gateway")):
            uri = f"postgresql://{user}:{passwords[role]}@elsewhere/agentguard"
            admin("create", "secret", "generic", f"elsewhere-{role}", f"--from-literal=uri={uri}")
        admin.wait("pod/elsewhere", "Ready")
        yield lambda query: admin("exec", "elsewhere", "--", "psql", "-U", "postgres", "-Atc", query).split()
    finally:
        made = ("pod/elsewhere", "service/elsewhere", "secret/elsewhere-owner", "secret/elsewhere-gateway")
        admin("delete", *made, "--ignore-not-found")


def test_an_external_database_takes_the_ledger(admin, kubectl, agent, release):
    with second_postgres(admin) as query, release.restored():
        release.install(
            "externalDatabase.secret=elsewhere-owner",
            "externalDatabase.gatewaySecret=elsewhere-gateway",
            "externalDatabase.gatewayRole=agentguard_gateway",
            "postgres.storageClass=",
        )
        assert ours(admin, "statefulsets,pvc") == ["persistentvolumeclaim/agentguard-postgres"]
        worker = agent()
        assert "The tests deny this" in worker.call(DENIED)
        hook, pending = worker.hold()
        kubectl.apply(approval(worker.run, pending, kubectl.user))
        assert answer(hook) is None
        assert query("SELECT id FROM agentguard.requests") == [pending["request"]]
        kubectl.patch(worker.name, cancel=True)
        kubectl.wait(worker.name, "Diagnosed")
        assert query("SELECT count(*) FROM agentguard.diagnoses") == ["1"]
        users = query("SELECT DISTINCT usename FROM pg_stat_activity WHERE client_addr IS NOT NULL")
        assert sorted(users) == ["agentguard", "agentguard_gateway"]


def test_uninstall_keeps_the_data_blocks_nothing_else_and_a_reinstall_goes_on(
    admin, kubectl, agent, release, temporary_namespace
):
    worker, kept, definitions = agent(), keys(admin), ours(admin, "crds")
    with Caller(worker) as caller:
        assert worker.call(HELD)
    pending = worker.pending(HELD)
    assert ours(admin, CLUSTER_WIDE)

    with release.restored(), temporary_namespace() as doomed:
        other = agent(kubectl=doomed)
        assert other.call(HELD)
        doomed.apply(approval(other.run, other.pending(HELD), admin.user, name="verdict"))
        doomed.wait("approval/verdict", "Accepted")

        release("uninstall", "agentguard", "--wait")
        assert ours(admin, CLUSTER_WIDE) == []
        eventually(lambda: not ours(admin, "pods,services,deployments,statefulsets,jobs,networkpolicies"))
        assert ours(admin, "crds") == definitions != []
        assert "blocked" in worker.call("ls")
        doomed("delete", "namespace", doomed.namespace, "--timeout=120s")
        doomed("create", "namespace", doomed.namespace)  # for the fixture to delete

    assert keys(admin) == kept
    assert_all_recorded(caller)
    with Caller(worker):
        kubectl.wait(worker.name, "Ready")
        kubectl.apply(approval(worker.run, pending, kubectl.user, name="after"))
        kubectl.wait("approval/after", "Accepted")
    assert worker.call(HELD) is None
