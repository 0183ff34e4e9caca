"""The shared console: two replicas, a real OpenID provider, and each person's own roles."""

import time

import httpx2
import pytest
from playwright.sync_api import expect

from tests.cluster.oidc.shared_console import ISSUER, PODS, behind_an_ingress
from tests.cluster.support import GUARD_NAMESPACE, HELD, answer
from tests.console.chromium import axe, chromium, watched_context

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.skipif(
        not ISSUER, reason="only the API server of scripts/cluster trusts the tests' provider"
    ),
]
SESSION = "/api/v1/session"


@pytest.fixture(scope="module")
def console(admin, kubectl, values):
    for group, role in (("on-call", "approver"), ("auditor", "viewer"), ("many-groups", "viewer")):
        kubectl("create", "rolebinding", group, f"--clusterrole=agentguard-{role}", f"--group=oidc:{group}")
    with behind_an_ingress(admin, values["console"]["url"]) as console:
        yield console


@pytest.fixture(scope="module")
def ours(agent):
    return agent()


@pytest.fixture(scope="module")
def pending(ours):
    assert "Pending" in ours.call(f"{HELD} waiting")
    return ours.pending(f"{HELD} waiting")


def approve(client, pending, **options):
    body = {"digest": pending["digest"], "approve": True}
    return client.post(f"/api/v1/requests/{pending['request']}/verdict", json=body, **options)


def test_from_a_link_through_the_provider_to_a_released_call_and_out(console, kubectl, ours):
    hook, pending = ours.hold(f"{HELD} in a browser")
    link = f"{console.url}/?namespace={kubectl.namespace}#/inbox/{pending['request']}"
    with chromium() as browser, watched_context(browser, ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(link)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Account").fill("on-call")
        page.keyboard.press("Enter")
        page.wait_for_url(link)
        expect(page.get_by_text(f"{HELD} in a browser").last).to_be_visible()
        assert page.evaluate("document.cookie") == ""

        page.get_by_role("button", name="Approve").click()
        page.get_by_role("dialog").get_by_role("button", name="Approve").click()
        assert answer(hook) is None
        [approval] = kubectl.get("approvals")["items"]
        assert approval["spec"]["approver"] == "on-call@example.com"

        page.get_by_role("button", name="Settings").click()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("button", name="Sign in").click()
        page.get_by_label("Account").fill("refused")  # it asks, though it still knows the last person
        page.keyboard.press("Enter")
        expect(page.get_by_text("<b>Not on the team</b>")).to_be_visible()
        axe(page)


def test_each_person_has_their_own_roles_on_either_replica(console, kubectl, pending):
    with console.signed_in("auditor") as auditor, console.signed_in("stranger") as stranger:
        assert auditor.get(SESSION).json()["namespace"] == kubectl.namespace
        seen = [auditor.get("/api/v1/requests") for _ in range(2)]
        assert len({each.headers["x-pod"] for each in seen}) == 2
        assert all(pending["request"] in each.text for each in seen)
        for _ in range(2):
            assert "stranger@example.com may not use the ledger" in stranger.get("/api/v1/requests").text
        assert "auditor@example.com may not answer" in approve(auditor, pending).text
        assert auditor.get("/api/v1/requests", params={"namespace": ""}).status_code == 403


def test_one_who_may_read_every_namespace_starts_there(console, admin, pending):
    name, grant = f"everywhere-{time.time_ns()}", ("--clusterrole=agentguard-viewer", "--group=oidc:lead")
    admin("create", "clusterrolebinding", name, *grant)
    try:
        with console.signed_in("lead") as lead:
            assert lead.get(SESSION).json()["namespace"] == ""
            assert pending["request"] in lead.get("/api/v1/requests", params={"limit": 200}).text
    finally:
        admin("delete", "clusterrolebinding", name)


def test_a_token_too_large_for_one_cookie_works(console, pending):
    with console.signed_in("many-groups") as client:
        assert "__Host-agentguard-session-2" in client.cookies
        assert pending["request"] in client.get("/api/v1/requests").text


def test_a_session_and_its_stream_end_with_the_token(console, kubectl):
    kubectl("create", "rolebinding", "brief", "--clusterrole=agentguard-viewer", "--group=oidc:short-lived")
    with console.signed_in("short-lived") as client:
        kept = {"Cookie": client.build_request("GET", "/").headers["Cookie"]}  # past its Max-Age
        with client.stream("GET", "/api/v1/changes") as changes:
            assert changes.status_code == 200
            changes.read()
        problem = client.get(SESSION, headers=kept).json()
    assert (problem["code"], problem["sign_in"]) == ("not_signed_in", "/auth/sign-in")


def test_a_token_that_the_api_server_refuses_opens_no_session(console):
    with console.client() as client:
        assert "the cluster does not accept" in client.get(console.way_back(client, "unverified")).text
        assert client.get(SESSION).status_code == 401


def test_the_way_back_works_once_and_only_in_the_browser_that_set_out(console):
    with console.client() as client, console.client() as other:
        way_back = console.way_back(client, "on-call", next="//example.com/")
        own = httpx2.URL(console.way_back(other, "auditor"))
        assert other.get(way_back).status_code == 400
        swapped = own.copy_set_param("code", httpx2.URL(way_back).params["code"])
        assert "invalid_grant" in other.get(swapped).text  # PKCE
        assert other.get(SESSION).status_code == 401

        assert client.get(way_back).headers["location"] == "/"
        assert client.get(way_back).status_code == 400


def test_another_sites_page_cannot_use_the_cookie(console, pending):
    with console.signed_in("on-call") as client:
        for headers in ({"Origin": "https://example.com"}, {"Sec-Fetch-Site": "same-site"}):
            assert approve(client, pending, headers=headers).status_code == 403
            assert client.post("/auth/sign-out", headers=headers).status_code == 403
        assert client.get(SESSION, headers={"Host": "example.com"}).status_code == 403
        assert client.get(f"/api/v1/requests/{pending['request']}").json()["state"] == "pending"


def test_the_console_has_no_rights_and_nothing_of_ours_may_impersonate(console, admin):
    def rights(account, namespace=GUARD_NAMESPACE):
        subject = f"--as=system:serviceaccount:{GUARD_NAMESPACE}:{account}"
        return set(admin.within(namespace)("auth", "can-i", "--list", subject, "--no-headers").splitlines())

    assert rights("agentguard-console") == rights("default")
    pod = admin.get("pods", "--selector", PODS)["items"][0]
    assert not any("projected" in volume for volume in pod["spec"]["volumes"])

    ours = admin.get("serviceaccounts", "--selector", "app.kubernetes.io/name=agentguard")["items"]
    accounts = {each["metadata"]["name"] for each in ours}
    assert {f"agentguard-{name}" for name in ("console", "gateway", "operator", "worker")} <= accounts
    for namespace in (GUARD_NAMESPACE, "agentguard-sandbox"):
        verbs = {line.rpartition("[")[2] for each in accounts for line in rights(each, namespace)}
        assert [each for each in verbs if "impersonate" in each or "*" in each] == []


def test_no_log_holds_a_token_or_a_code(console, admin):
    with console.client() as client:
        way_back = console.way_back(client, "logged")
        client.get(way_back)
    log = admin("logs", "--selector", PODS, "--tail=-1")
    assert "logged@example.com" in log
    assert httpx2.URL(way_back).params["code"] not in log
    assert "eyJ" not in log  # how every JWT begins
    assert '"level": "error"' not in log
