"""What a real Prometheus, and a reader of the logs, sees of an agent at work."""

import json
import re

import pytest

from tests.chart.support import CHART, ROOT
from tests.cluster.prometheus import prometheus_of
from tests.cluster.support import DENIED, HELD, approval, resource
from tests.eventually import eventually

pytestmark = pytest.mark.cluster

DASHBOARD = json.loads((CHART / "monitoring/dashboard.json").read_text())
POSTGRES = "statefulset/agentguard-postgres"


@pytest.fixture(scope="module")
def prometheus(admin, tmp_path_factory):
    with prometheus_of(admin, tmp_path_factory.mktemp("prometheus")) as prometheus:
        yield prometheus


@pytest.fixture(scope="module")
def worker(prometheus, agent, kubectl):
    """It was silent for a while, and has since been denied a call and left another waiting."""
    worker, here = agent(), f'namespace="{kubectl.namespace}"'
    eventually(lambda: prometheus.alerts("AgentGuardAgentNotConnected", namespace=kubectl.namespace))
    assert worker.call(DENIED)
    assert worker.call(HELD)
    eventually(lambda: prometheus.query(f"agentguard_oldest_pending_request_seconds{{{here}}} > 0"))
    eventually(lambda: prometheus.query(f'agentguard_hook_calls_total{{{here}, outcome="hold"}} == 1'))
    eventually(lambda: not prometheus.alerts("AgentGuardAgentNotConnected", namespace=kubectl.namespace))
    return worker


@pytest.fixture(scope="module")
def exported(prometheus, worker, kubectl):
    """Our metrics' names, once a failing policy has brought the last of them about."""
    rule = {"name": "broken", "when": "call.no_such_field", "decision": "deny", "reason": "Never."}
    kubectl.apply(resource("AgentPolicy", "broken", rules=[rule]))
    eventually(lambda: prometheus.alerts("AgentGuardPolicyFailing", namespace=kubectl.namespace))
    return {name for name in prometheus.api("label/__name__/values") if name.startswith("agentguard_")}


def test_a_looping_agent_fires_the_drift_alert(prometheus, worker, kubectl):
    def fired():
        return prometheus.alerts("AgentGuardDrift", namespace=kubectl.namespace)

    assert not fired()
    worker.loop()
    [alert] = eventually(fired)
    assert (alert["state"], alert["labels"]["detector"]) == ("firing", "loop")
    assert f"kubectl get agentruns -n {kubectl.namespace}" in alert["annotations"]["description"]
    assert {rule["health"] for group in prometheus.api("rules")["groups"] for rule in group["rules"]} == {
        "ok"
    }
    assert not [
        each for each in prometheus.api("alerts")["alerts"] if each["labels"]["severity"] == "critical"
    ]


def test_each_series_that_a_rule_or_a_panel_selects_is_exported(prometheus, exported):
    queries = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
    text = (CHART / "monitoring/rules.yaml").read_text() + " ".join(queries).replace("$namespace", ".*")
    selectors = set(re.findall(r"(?<![:\w])(?:agentguard_\w+|up)\{[^}]*\}", text))
    assert len(selectors) > 20
    assert [selector for selector in selectors if not prometheus.query(selector)] == []


def test_each_panel_gets_data(prometheus, exported, kubectl):
    for panel in DASHBOARD["panels"]:
        for target in panel["targets"]:
            query = target["expr"].replace("$namespace", kubectl.namespace).replace("$__rate_interval", "1m")
            eventually(lambda query=query: prometheus.query(query), seconds=20)


def test_the_manual_lists_every_metric_and_no_other(exported):
    listed = re.findall(
        r"^\| `(agentguard_\w+)`", (ROOT / "docs/reference/metrics.md").read_text(), re.MULTILINE
    )
    assert set(listed) == {re.sub("_(bucket|sum|count)$", "", name) for name in exported}


def test_logs_are_json_and_name_the_run_and_the_decision(admin, worker, kubectl, person):
    approver, pending = person("on-call", "approver"), worker.pending(HELD)
    approver.apply(approval(worker.run, pending, approver.user, decision="Deny"))
    eventually(lambda: not kubectl.status(worker.name).get("pending"))

    def of(component):
        return admin("logs", "--tail=-1", "--selector", f"app.kubernetes.io/component={component}")

    texts = [of("gateway"), kubectl("logs", worker.pod, "--container", "agentguard"), of("operator")]
    gateway, sidecar, operator = ([json.loads(line) for line in text.splitlines()] for text in texts)
    assert all({"event", "level", "timestamp"} <= line.keys() for line in gateway + sidecar + operator)

    run = kubectl.status(worker.name)["sessions"][0]["id"]
    events = map(json.loads, kubectl("agentguard", "events", worker.run, "--json").splitlines())
    [denial] = [each["id"] for each in events if each.get("outcome") == "deny"]
    for log in (gateway, sidecar):
        [line] = [line for line in log if line.get("decision") == denial]
        assert (line["run"], line["outcome"]) == (run, "deny")
    assert any(pending["request"] in str(line) for line in operator if line["event"] == "approval judged")


def test_a_gateway_that_is_unready_for_want_of_postgres_is_still_scraped_and_says_so(admin, prometheus):
    def ledger_down():
        return prometheus.alerts("AgentGuardFailingClosed", cause="ledger")

    gateways = ("wait", "pods", "--selector", "app.kubernetes.io/component=gateway", "--timeout=120s")
    try:
        admin.scale(POSTGRES, 0)
        admin(*gateways, "--for=condition=Ready=False")
        eventually(ledger_down)
        eventually(
            lambda: any(
                each["discoveredLabels"].get("__meta_kubernetes_endpoint_ready") == "false"
                and (each["labels"]["job"], each["health"]) == ("agentguard-gateway", "up")
                for each in prometheus.api("targets", state="active")["activeTargets"]
            )
        )
        assert ledger_down()
    finally:
        admin.scale(POSTGRES, 1)
        admin(*gateways, "--for=condition=Ready")
    eventually(lambda: not ledger_down())
