"""Fixtures for any cluster that has the chart installed. They never fall back on ~/.kube/config."""

import json
import os
import uuid
from base64 import b64encode
from contextlib import contextmanager
from functools import cache

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.cluster.support import GUARD_NAMESPACE, RULES, Agent, Kubectl, pod_spec, resource
from tests.eventually import eventually

# So that the clusters of scripts/cluster/test.sh finish together.
SLOWEST_FIRST = [
    "configured",
    "test_lifecycle",
    "test_contract",
    "test_evaluation",
    "test_recovery",
    "test_certificates",
    "test_emergency",
    "test_plugin",
    "test_backup",
    "test_upgrade",
    "test_runs",
    "test_approvals",
]


@pytest.hookimpl(tryfirst=True)  # xdist reads the groups in the same hook
def pytest_collection_modifyitems(items):
    """The tests that share fixtures go to one cluster, together."""
    places = {}
    for item in items:
        if item.get_closest_marker("cluster"):
            group = "configured" if item.path.parent.name == "configured" else item.path.stem
            item.add_marker(pytest.mark.xdist_group(group))
            item.add_marker(pytest.mark.timeout(1200))  # a group's first test also waits for its fixtures
            if group in SLOWEST_FIRST:
                places[item] = SLOWEST_FIRST.index(group)
    items.sort(key=lambda item: places.get(item, len(SLOWEST_FIRST)))


@pytest.fixture(scope="session")
def admin():
    """The cluster's administrator, in the guard's namespace."""
    kubeconfig = os.environ.get("AGENTGUARD_TEST_KUBECONFIG")
    if not kubeconfig:
        pytest.exit("Run `make test-cluster`, or set AGENTGUARD_TEST_KUBECONFIG to a disposable cluster's.")
    return Kubectl.of(kubeconfig, GUARD_NAMESPACE)


@pytest.fixture(scope="session")
def temporary_namespace(admin):
    """`with temporary_namespace() as kubectl` gives the administrator in a new `restricted` namespace."""

    @contextmanager
    def make():
        kubectl = admin.within(f"test-{uuid.uuid4().hex[:8]}")
        metadata = {"name": kubectl.namespace, "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}
        kubectl.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
        kubectl("wait", "serviceaccount/default", "--for=create")
        try:
            yield kubectl
        finally:
            kubectl("delete", "namespace", kubectl.namespace, "--wait=false")

    return make


@pytest.fixture(scope="module")
def kubectl(temporary_namespace):
    """The administrator, in a namespace that a module's tests share."""
    with temporary_namespace() as kubectl:
        yield kubectl


@pytest.fixture(scope="module")
def person(admin, kubectl, tmp_path_factory):
    """`person("on-call", "approver")` has a client certificate, and that role in the module's namespace."""

    @cache
    def make(name, role=None):
        config = json.loads(admin("config", "view", "--minify", "--flatten", "--output", "json"))
        config["users"][0]["user"] = _client_certificate(admin, name)
        path = tmp_path_factory.mktemp("person") / "kubeconfig"
        path.write_text(json.dumps(config))
        them = Kubectl(str(path), kubectl.namespace, name)
        if role:
            binding = f"{role}-{uuid.uuid4().hex[:8]}"
            kubectl("create", "rolebinding", binding, f"--clusterrole=agentguard-{role}", f"--user={name}")
            eventually(lambda: them.run("auth", "can-i", "list", "agentruns").returncode == 0)
        return them

    return make


@pytest.fixture(scope="module")
def agent(kubectl):
    """`agent(**spec)` is the agent of a new AgentRun with a running pod, under a policy of `RULES`."""

    @cache
    def apply_policy(kubectl):
        kubectl.apply(resource("AgentPolicy", "tests", rules=RULES))
        kubectl.wait("agentpolicy/tests", "Accepted")

    def make(*, kubectl=kubectl, **spec):
        apply_policy(kubectl)
        name = f"run-{uuid.uuid4().hex[:8]}"
        idle = pod_spec(resources={"requests": {"cpu": "60m"}})  # its share while the node is busy
        kubectl.apply(resource("AgentRun", name, **{"template": {"spec": idle}} | spec))
        kubectl.wait(f"agentrun/{name}", "Ready")
        pod = kubectl.status(f"agentrun/{name}")["podName"]
        kubectl.wait(f"pod/{pod}", "Ready")
        return Agent(kubectl, name, pod)

    return make


@cache
def _client_certificate(admin, user):
    key, name = ec.generate_private_key(ec.SECP256R1()), f"test-{uuid.uuid4().hex}"
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, user)])
    request = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
    spec = {
        "request": b64encode(request.public_bytes(serialization.Encoding.PEM)).decode(),
        "signerName": "kubernetes.io/kube-apiserver-client",
        "usages": ["client auth"],
    }
    kind = {"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest"}
    admin.apply(kind | {"metadata": {"name": name}, "spec": spec})
    admin("certificate", "approve", name)
    certificate = eventually(lambda: admin.status(f"csr/{name}").get("certificate"))
    admin("delete", f"csr/{name}")
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return {"client-certificate-data": certificate, "client-key-data": b64encode(private).decode()}
