"""The chart's values, under its NetworkPolicies, bring spans to a collector in another namespace."""

import json

import pytest

from tests.cluster.support import DENIED, HOOK
from tests.eventually import eventually
from tests.telemetry.support import SPAN, TRACE, TRACEPARENT

pytestmark = pytest.mark.cluster


def test_a_pods_decision_and_its_diagnosis_join_its_trace(admin, kubectl, agent):
    worker = agent()
    hook = (
        "exec",
        worker.pod,
        "--stdin",
        "--container=agent",
        "--",
        "env",
        f"TRACEPARENT={TRACEPARENT}",
        HOOK,
    )
    for payload in (worker.bash(DENIED), worker.payload("SessionEnd", reason="other")):
        kubectl(*hook, "claude-code", stdin=payload)

    def heard():
        return {tuple(json.loads(line)) for line in kubectl("logs", "collector").splitlines()}

    expected = {(f"agentguard.{kind}", TRACE, SPAN, "of-the-collector") for kind in ("decision", "diagnosis")}
    eventually(lambda: expected <= heard())

    pods = admin("get", "pods", "--selector=app.kubernetes.io/component=gateway", "--output=name").split()
    files = [
        admin.run("exec", pod, "--", "cat", f"/telemetry/{pod[4:]}/gateway.jsonl").stdout for pod in pods
    ]
    lines = map(json.loads, "".join(files).splitlines())
    [line] = (each for each in lines if each.get("agent_run") == worker.run)
    assert (line["namespace"], line["outcome"], line["subject"]) == (kubectl.namespace, "deny", DENIED)
