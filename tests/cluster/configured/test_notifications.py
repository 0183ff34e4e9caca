"""The example receiver, in a pod, hears from the operator."""

import json

import pytest

from tests.cluster.configured.receiver import PATH
from tests.cluster.support import HELD, pod_spec, resource
from tests.cluster.test_diagnosis import unreachable
from tests.cluster.test_emergency import emergency
from tests.eventually import eventually

pytestmark = pytest.mark.cluster

OPERATOR = "deployment/agentguard-operator"


@pytest.fixture(scope="module")
def heard(kubectl):
    """`heard(type)` is the data of each such notification whose signature held, about our namespace."""

    def heard(kind, namespace=kubectl.namespace):
        lines = map(json.loads, kubectl("logs", "receiver").splitlines())
        return [
            each["data"] for each in lines if (each["type"], each["data"]["namespace"]) == (kind, namespace)
        ]

    return heard


@pytest.fixture(scope="module")
def worker(heard, agent):
    return agent()


def test_a_waiting_request_comes_redacted_with_a_command_that_releases_it(heard, worker, person):
    token = "ghp_" + "a1B2" * 9
    assert worker.call(f"{HELD} {token}")
    [request] = eventually(lambda: heard("request.waiting"))
    assert request["run"] == worker.run
    assert HELD in request["call"]
    assert token not in str(request)
    person("on-call", "approver")(*request["commands"]["approve"].split()[1:])
    assert worker.call(f"{HELD} {token}") is None


def test_drift(heard, worker, kubectl):
    worker.loop()
    [drift] = eventually(lambda: heard("run.drifted"))
    assert (drift["run"], drift["detector"]) == (worker.run, "loop")
    assert "loop" in kubectl(*drift["commands"]["inspect"].split()[1:])


def test_a_failed_run(heard, kubectl):
    kubectl.apply(resource("AgentRun", "fails", template={"spec": pod_spec(command=["sh", "-c", "exit 3"])}))
    [failure] = eventually(lambda: heard("run.failed"), seconds=120)
    assert failure["run"] == "fails"
    assert "exited with 3" in failure["message"]


def test_a_failed_diagnosis(heard, kubectl):
    kubectl.apply(unreachable("offline", "git.example.com"))
    [found] = eventually(lambda: heard("run.diagnosed"), seconds=120)
    assert (found["run"], found["failure_class"]) == ("offline", "tool_execution_failure")
    assert "Could not resolve host" in found["summary"]
    assert "FAILED" in kubectl(*found["commands"]["inspect"].split()[1:])


def test_an_emergency(heard, admin):
    with emergency(admin):
        [declared] = eventually(lambda: heard("emergency.declared", admin.namespace))
    assert declared["by"] == admin.user


def test_a_new_operator_repeats_nothing_and_none_logs_the_url(heard, worker, admin):
    def times(command):
        return sum(command in each["call"] for each in heard("request.waiting"))

    eventually(lambda: worker.call(f"{HELD} before"))  # once the emergency is over
    eventually(lambda: times("before"))
    log = admin("logs", OPERATOR)
    assert "notification sent" in log
    assert PATH not in log
    admin.scale(OPERATOR, 0)
    try:
        assert worker.call(f"{HELD} meanwhile")
    finally:
        admin.scale(OPERATOR, 1)
    eventually(lambda: times("meanwhile"))
    assert times("before") == 1
