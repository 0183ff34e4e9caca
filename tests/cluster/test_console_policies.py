"""The console's policies, hits and backtests, under a viewer's RBAC."""

import pytest

from tests.cluster.support import DENIED
from tests.cluster.test_console import opened

pytestmark = pytest.mark.cluster
LOOSENING = """\
kind: AgentPolicy
metadata: {name: loose}
spec:
  rules:
    - {name: anything, when: "true", decision: allow, overrides: [wipe-system]}
"""


def test_a_viewer_sees_hits_and_backtests_what_the_cluster_would_take(agent, person):
    assert agent().call(DENIED)
    with opened(person("auditor", "viewer")) as console:

        def backtest(yaml):
            return console.api.post("/policies/backtest", json={"yaml": yaml, "runs": 20}).json()

        own = console.api.get("/policies").json()["items"][0]
        [hits] = console.api.get("/policies/hits").json()["items"]
        assert (hits["rule"], hits["denied"]) == (f"{own['name']}/deny", 1)
        assert backtest(own["yaml"])["changes"] == []
        assert [(each["change"], each["rule"]) for each in backtest("")["changes"]] == [
            ("allowed", hits["rule"])
        ]
        assert "which the baseline does not waive" in backtest(LOOSENING)["message"]
        assert console.api.get("/policies", params={"namespace": "default"}).status_code == 403
