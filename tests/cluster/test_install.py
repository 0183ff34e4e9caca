"""What the installed chart allows, as the API server judges it."""

import pytest

from tests.cluster.support import GUARD_NAMESPACE

pytestmark = pytest.mark.cluster
GATEWAY, WORKER, OPERATOR = (
    f"system:serviceaccount:{GUARD_NAMESPACE}:agentguard-{n}" for n in ("gateway", "worker", "operator")
)
HERE = f"--namespace={GUARD_NAMESPACE}"

# Each subject has something that it may do, or a misspelt name would pass every "no".
RIGHTS = {
    GATEWAY: {
        "create tokenreviews": True,
        f"get secrets/agentguard-tls {HERE}": True,
        f"get secrets/agentguard-ca {HERE}": False,
        f"get secrets/agentguard-keys {HERE}": False,
        f"list secrets {HERE}": False,
        "create pods": False,
        "create approvals": False,
        "approve agentruns": False,
        "patch agentpolicies": False,
        "patch agentruns --subresource=status": False,
        f"create configmaps {HERE}": False,
    },
    WORKER: {
        f"get configmaps/agentguard-trust {HERE}": True,
        f"get secrets/agentguard-tls {HERE}": False,
        "create tokenreviews": False,
        "create pods": False,
        "get agentruns": False,
        f"create jobs {HERE}": False,
    },
    OPERATOR: {
        "create pods": True,
        "patch agentruns --subresource=status": True,
        "patch mutatingwebhookconfigurations/agentguard": True,
        "patch mutatingwebhookconfigurations/another": False,
        "delete validatingadmissionpolicies/agentguard-approvals": False,
        "approve agentruns": False,
        "approve recoveryplans": False,
        "patch agentruns": False,
        "patch agentpolicies": False,
        "get secrets": False,
        f"get secrets/agentguard-keys {HERE}": False,
        "create pods --subresource=exec": False,
        "create rolebindings": False,
        f"create jobs {HERE}": True,
        "create jobs": False,
    },
    "viewer": {
        "list agentruns": True,
        "get agentruns --subresource=ledger": True,
        "create agentruns": False,
        "create approvals": False,
        "list agentruns --all-namespaces": False,
    },
    "author": {
        "create agentruns": True,
        "create recoveryplans": True,
        "approve recoveryplans": False,
        "patch agentpolicies": True,
        "approve agentruns": False,
        "create approvals": False,
        "patch agentruns --subresource=status": False,
        "create pods": False,
        f"create agentpolicies {HERE}": False,
    },
    "approver": {
        "approve agentruns": True,
        "approve recoveryplans": True,
        "create recoveryplans": False,
        "create approvals": True,
        "delete approvals": False,
        "patch approvals --subresource=status": False,
        "patch agentruns": False,
        "patch agentpolicies": False,
    },
    "stranger": {
        f"get configmaps/agentguard-trust {HERE}": True,
        f"update configmaps/agentguard-emergency {HERE}": False,
        f"list configmaps {HERE}": False,
        f"get secrets/agentguard-tls {HERE}": False,
        "list agentruns": False,
    },
}


@pytest.mark.parametrize("subject", RIGHTS)
def test_each_has_only_the_rights_of_its_job(kubectl, person, subject):
    if subject in ("viewer", "author", "approver"):
        person(subject, subject)

    def may(action):
        return {"yes": True, "no": False}[
            kubectl.run("auth", "can-i", f"--as={subject}", *action.split()).stdout.split()[0]
        ]

    assert {action: may(action) for action in RIGHTS[subject]} == RIGHTS[subject]


def test_its_pods_meet_the_restricted_standard(admin):
    """The API server warns of each pod that the label would refuse."""
    label = "pod-security.kubernetes.io/enforce=restricted"
    done = admin.run("label", f"namespace/{GUARD_NAMESPACE}", label, "--overwrite", "--dry-run=server")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_network_policies_select_the_real_pods(admin):
    """Only the objects are checked: whether they are enforced is up to the cluster's network."""

    def selected(selector):
        labels = ",".join(f"{name}={value}" for name, value in selector["matchLabels"].items())
        pods = admin.get("pods", "--selector", labels)["items"]
        return {pod["metadata"]["labels"]["app.kubernetes.io/component"]: pod["spec"] for pod in pods}

    for component in ("gateway", "worker", "operator", "postgres"):
        policy = admin.get(f"networkpolicy/agentguard-{component}")["spec"]
        pods = selected(policy["podSelector"])
        assert pods.keys() == {component}
        listening = {port["containerPort"] for port in pods[component]["containers"][0]["ports"]}
        assert {port["port"] for rule in policy["ingress"] for port in rule["ports"]} == listening

    agents = admin.get("networkpolicy/agentguard-gateway")["spec"]["ingress"][0]["from"]
    ours = [peer["podSelector"] for peer in agents if "namespaceSelector" not in peer]
    assert {name for each in ours for name in selected(each)} - {"test"} == {"worker"}

    postgres = admin.get("networkpolicy/agentguard-postgres")["spec"]
    callers = {name for peer in postgres["ingress"][0]["from"] for name in selected(peer["podSelector"])}
    assert callers - {"evaluation"} == {"gateway", "worker", "operator", "migrate"}
    assert "Egress" in postgres["policyTypes"]
    assert "egress" not in postgres
