import json
import re

import pytest
import yaml

from tests.chart.support import CHART, ROOT, render

RULES = yaml.safe_load((CHART / "monitoring/rules.yaml").read_text())


def alerts_in(rules):
    return [rule for group in rules["groups"] for rule in group["rules"] if "alert" in rule]


@pytest.fixture(scope="module")
def objects():
    on = {"enabled": True}
    rule = on | {"runbookUrl": "https://wiki.example.com/guard"}
    return render(
        monitoring={
            "labels": {"release": "watcher"},
            "serviceMonitor": on,
            "prometheusRule": rule,
            "dashboard": on,
        }
    )


def test_they_are_left_out_by_default_and_carry_the_labels_asked_for(objects):
    added = objects.keys() - render().keys()
    assert added == {
        "ServiceMonitor/agentguard",
        "PodMonitor/agentguard",
        "PrometheusRule/agentguard",
        "ConfigMap/agentguard-dashboard",
    }
    assert {objects[name]["metadata"]["labels"]["release"] for name in added} == {"watcher"}


def test_the_rules_are_the_files_with_this_namespace_and_runbook(objects):
    alerts = alerts_in(objects["PrometheusRule/agentguard"]["spec"])
    assert [each["expr"] for each in alerts] == [each["expr"] for each in alerts_in(RULES)]
    for each in alerts:
        assert each["annotations"]["runbook_url"] == f"https://wiki.example.com/guard#{each['alert'].lower()}"
    assert "-n guard" in str(alerts)
    assert "agentguard-system" not in str(alerts)


def test_the_monitors_give_the_jobs_that_the_rules_select(objects):
    monitor = objects["ServiceMonitor/agentguard"]["spec"]
    [endpoint], [among] = monitor["endpoints"], monitor["selector"]["matchExpressions"]
    jobs = {
        each["metadata"]["name"]
        for each in objects.values()
        if each["kind"] == "Service"
        and monitor["selector"]["matchLabels"].items() <= each["metadata"]["labels"].items()
        and each["metadata"]["labels"][among["key"]] in among["values"]
        and endpoint["port"] in [port["name"] for port in each["spec"]["ports"]]
    }
    [sidecars] = objects["PodMonitor/agentguard"]["spec"]["podMetricsEndpoints"]
    jobs.add(sidecars["relabelings"][0]["replacement"])
    assert jobs == set(re.findall(r'job="([^"]+)"', str(RULES)))
    assert endpoint["honorLabels"]
    assert not sidecars.get("honorLabels")


def test_the_dashboard_is_the_file_under_the_label_that_grafanas_sidecar_looks_for(objects):
    config_map = objects["ConfigMap/agentguard-dashboard"]
    assert config_map["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert json.loads(config_map["data"]["agentguard.json"]) == json.loads(
        (CHART / "monitoring/dashboard.json").read_text()
    )


def test_each_alert_has_its_runbook_and_its_row_and_no_other_does():
    names = {each["alert"] for each in alerts_in(RULES)}
    assert (
        set(re.findall(r"^## (\w+)$", (ROOT / "docs/guides/runbooks.md").read_text(), re.MULTILINE)) == names
    )
    assert set(re.findall(r"\[(AgentGuard\w+)\]", (ROOT / "docs/guides/monitoring.md").read_text())) == names
