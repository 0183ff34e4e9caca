"""`kubectl agentguard case`: who may read and write a case, and how its steps are approved."""

import json

import pytest

from tests.cluster.support import approval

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


def test_a_step_starts_once_a_real_approval_names_it(kubectl, agent, person):
    approver, viewer, ours = person("on-call", "approver"), person("auditor", "viewer"), agent()
    assert ours.call("echo ours") is None
    case = json.loads(approver("agentguard", "case", "open", "DNS is down", "--run", ours.run, "--json"))[
        "id"
    ]
    approver("agentguard", "case", "add", case, "step", "mend", "Allow port 53", "--target", "policy/egress")
    start = ("agentguard", "case", "state", case, "mend", "running")

    request = json.loads(approver("agentguard", "case", "ask", case, "mend", "--json"))
    assert request["id"] in viewer("agentguard", "approvals")
    assert "may not answer" in viewer.refused("agentguard", "approve", request["id"])
    pending = {"request": request["id"], "digest": "0" * len(request["digest"])}
    approver.apply(approval(ours.run, pending, "on-call", name="another-digest"))
    kubectl.wait("approval/another-digest", "Accepted=False")
    assert "approval" in approver.refused(*start)

    approver.apply(approval(ours.run, pending, "on-call", name="mend", digest=request["digest"]))
    kubectl.wait("approval/mend", "Accepted")
    approver(*start)
    approver("agentguard", "case", "state", case, "mend", "completed")

    used = json.loads(viewer("agentguard", "approvals", "--all", "--json"))
    assert (used["id"], used["state"], used["decided_by"]) == (request["id"], "used", "on-call")
    assert [event["request_id"] for event in ours.events("verdict")] == [request["id"]]
    viewer("agentguard", "case", "lint", case)


def test_a_step_can_be_answered_after_its_run_has_ended(kubectl, agent, person):
    approver, ours = person("on-call", "approver"), agent()
    assert ours.call("echo ours") is None
    kubectl("delete", f"pod/{ours.pod}", "--wait=false")
    kubectl.wait(ours.name, "Succeeded=False")

    for step, verdict in (("revert", "approve"), ("drop", "deny")):
        approver("agentguard", "case", "add", ours.run, "step", step, step, "--target", "deployment/shop")
        request = json.loads(approver("agentguard", "case", "ask", ours.run, step, "--json"))
        approver("agentguard", verdict, request["id"])

    approver("agentguard", "case", "state", ours.run, "revert", "running")
    assert "no approval" in approver.refused("agentguard", "case", "state", ours.run, "drop", "running")
