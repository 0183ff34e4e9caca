"""Who may read and write the cases of `kubectl agentguard case`."""

import json

import pytest

pytestmark = pytest.mark.cluster


def test_an_approver_writes_a_viewer_only_reads_and_a_case_stays_in_its_namespace(admin, person):
    approver, viewer = person("on-call", "approver"), person("auditor", "viewer")
    case = json.loads(approver("agentguard", "case", "open", "Checkout is down", "--json"))["id"]
    approver("agentguard", "case", "add", case, "claim", "dns", "DNS is blocked")

    assert case in viewer("agentguard", "case", "list")
    assert json.loads(viewer("agentguard", "case", "show", case, "dns", "--json"))["author"] == "on-call"
    for change in (("open", "Mine"), ("state", case, "dns", "confirmed"), ("ask", case, "dns")):
        assert "may not confirm agentruns" in viewer.refused("agentguard", "case", *change)
    assert "may not use" in viewer.refused("agentguard", "case", "show", case, "-n", "default")
    assert "There is no case" in admin.refused("agentguard", "case", "show", case, "-n", "default")
