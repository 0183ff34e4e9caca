"""Who the gateway takes a caller for. The tests speak to it directly, with tokens that the cluster issues."""

import re
import subprocess
import uuid

import grpc
import pytest

from agentguard.v1 import agent_pb2 as pb
from agentguard.v1.agent_pb2_grpc import AgentServiceStub
from agentguard.wire import event_to_wire
from tests.cluster.support import GUARD_NAMESPACE, HELD, RULES, labelled_pod, resource
from tests.eventually import eventually
from tests.gateway.process import bash

pytestmark = pytest.mark.cluster
DENIED = grpc.StatusCode.PERMISSION_DENIED


@pytest.fixture(scope="module")
def gateway(admin):
    authority = admin.get("configmap/agentguard-trust")["data"]["ca.crt"].encode()
    forward = admin.command("port-forward", "service/agentguard-gateway", ":7443")
    with subprocess.Popen(forward, env=admin.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0]
            name = [("grpc.ssl_target_name_override", f"agentguard-gateway.{GUARD_NAMESPACE}.svc")]
            with grpc.secure_channel(address, grpc.ssl_channel_credentials(authority), name) as channel:
                yield AgentServiceStub(channel)
        finally:
            process.terminate()


class Caller:
    def __init__(self, gateway, token, run):
        self.gateway, self.token, self.run = gateway, token, run

    def _call(self, method, request):
        metadata = [("agentguard-run", self.run)]
        metadata += [("authorization", f"Bearer {self.token}")] if self.token else []
        return getattr(self.gateway, method)(request, metadata=metadata, timeout=30)

    def open(self, session="session", **fields):
        adapter = {"name": "tests", "controls": ["block"]}
        return self._call("OpenRun", pb.OpenRunRequest(session=session, cwd="/", adapter=adapter, **fields))

    def submit(self, opened, command="ls"):
        ticket = {"run_id": opened.run_id, "run_token": opened.run_token}
        return self._call("Submit", pb.SubmitRequest(**ticket, event=event_to_wire(bash(command)))).decision

    def wait(self, opened, request):
        ticket = {"run_id": opened.run_id, "run_token": opened.run_token}
        return self._call("WaitForVerdict", pb.WaitForVerdictRequest(**ticket, request_id=request))


def failure(call, *args, **fields):
    try:
        call(*args, **fields)
    except grpc.RpcError as error:
        return error.code(), error.details()
    return None, ""


def token_of(kubectl, pod, audience="agentguard", account="default"):
    bound = ["--bound-object-kind=Pod", f"--bound-object-name={pod}"] if pod else []
    return kubectl("create", "token", account, *bound, *[f"--audience={audience}"] * bool(audience)).strip()


def new_run(kubectl, name=None, **spec):
    name = name or f"run-{uuid.uuid4().hex[:8]}"
    kubectl.apply(resource("AgentRun", name, **spec))
    kubectl.wait(f"agentrun/{name}", "Ready")
    return name


def new_pod(kubectl, run):
    """It is never scheduled: a token needs only the object."""
    pod = labelled_pod(f"pod-{uuid.uuid4().hex[:8]}", run)
    pod["spec"]["schedulingGates"] = [{"name": "agentguard.dev/tests"}]
    kubectl.apply(pod)
    return pod["metadata"]["name"]


@pytest.fixture(scope="module")
def run(kubectl):
    kubectl.apply(resource("AgentPolicy", "tests", rules=RULES))
    kubectl.wait("agentpolicy/tests", "Accepted")
    return new_run(kubectl)


@pytest.fixture(scope="module")
def pod_of(gateway, kubectl):
    return lambda run, kubectl=kubectl: Caller(gateway, token_of(kubectl, new_pod(kubectl, run)), run)


def test_a_pod_cannot_read_or_write_anothers_run_even_with_its_account_and_run_token(pod_of, run):
    owner, other = pod_of(run), pod_of(run)
    theirs, ours = owner.open(), other.open()
    request = owner.submit(theirs, HELD).request.id
    assert failure(owner.wait, theirs, request)[0] is None
    assert ours.run_id != theirs.run_id
    assert failure(other.submit, theirs)[0] is DENIED
    assert failure(other.wait, theirs, request)[0] is DENIED
    assert failure(other.wait, ours, request)[0] is grpc.StatusCode.NOT_FOUND


def test_a_namespace_cannot_reach_anothers(gateway, pod_of, run, temporary_namespace):
    theirs = pod_of(run).open()
    with temporary_namespace() as elsewhere:
        stranger = pod_of(new_run(elsewhere), elsewhere)
        stranger.submit(stranger.open())
        stranger.run = run
        assert failure(stranger.submit, theirs)[0] is DENIED
        assert f"knows no AgentRun {run} in {elsewhere.namespace}" in failure(stranger.open)[1]


def test_only_a_pods_token_for_our_audience_is_taken(gateway, kubectl, run):
    pod = new_pod(kubectl, run)
    good = token_of(kubectl, pod)
    opened = Caller(gateway, good, run).open()
    others = [token_of(kubectl, pod, audience) for audience in ("other", "")]
    for token in ("", "not-a-token", good[:-8], token_of(kubectl, None), *others):
        caller = Caller(gateway, token, run)
        for code, said in (failure(caller.open), failure(caller.submit, opened)):
            assert (code, "does not vouch" in said) == (DENIED, True)


def test_a_pod_cannot_choose_its_terms(pod_of, run):
    caller = pod_of(run)
    assert "cannot choose its own terms" in failure(caller.open, terms={"goal": "Mine."})[1]
    assert "cannot choose its own terms" in failure(caller.open, labels={"team": "a"})[1]
    assert caller.open(mode="MODE_OBSERVE").mode == pb.OpenRunResponse(mode="MODE_ENFORCE").mode


def test_only_the_worker_opens_an_investigators_run(gateway, kubectl, pod_of, run):
    inquiry = {"id": "inv_1", "namespace": "elsewhere"}
    assert failure(pod_of(run).open, investigation=inquiry)[0] is DENIED
    kubectl("create", "serviceaccount", "agentguard-worker")  # its name alone is not enough
    pod = labelled_pod("namesake", run)
    pod["spec"] |= {
        "schedulingGates": [{"name": "agentguard.dev/tests"}],
        "serviceAccountName": "agentguard-worker",
    }
    kubectl.apply(pod)
    namesake = Caller(gateway, token_of(kubectl, "namesake", account="agentguard-worker"), run)
    assert "Only AgentGuard's worker" in failure(namesake.open, investigation=inquiry)[1]


def test_attach_is_checked_at_each_call(kubectl, pod_of, run):
    narrowed = new_run(kubectl, attach={"serviceAccountNames": ["default"]})
    caller = pod_of(narrowed)
    opened = caller.open()
    caller.submit(opened)
    kubectl.patch(f"agentrun/{narrowed}", attach={"serviceAccountNames": ["other"]})
    eventually(lambda: "does not admit the service account default" in failure(caller.submit, opened)[1])
    assert failure(caller.open, "another")[0] is DENIED
    caller.run = run  # which does admit it
    assert failure(caller.submit, opened)[0] is DENIED


def test_a_deleted_pods_token_lapses(gateway, kubectl, run):
    pod = new_pod(kubectl, run)
    caller = Caller(gateway, token_of(kubectl, pod), run)
    opened = caller.open()
    kubectl("delete", f"pod/{pod}")
    eventually(lambda: "does not vouch" in failure(caller.wait, opened, "run:suspended")[1], seconds=90)
