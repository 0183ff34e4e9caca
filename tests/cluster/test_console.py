"""`kubectl agentguard console`, for people who have only a client certificate."""

import json
import signal
import stat
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import pytest

from tests.cluster.support import HELD, answer
from tests.eventually import eventually

pytestmark = pytest.mark.cluster


@dataclass
class Console:
    api: httpx2.Client
    process: subprocess.Popen
    temporary: Path


@contextmanager
def opened(kubectl, *flags):
    command = kubectl.command("agentguard", "console", "--json", "--port=0", *flags)
    with (
        tempfile.TemporaryDirectory() as temporary,
        subprocess.Popen(command, env=kubectl.env | {"TMPDIR": temporary}, stdout=subprocess.PIPE) as process,
    ):
        try:
            said = json.loads(process.stdout.readline())
            token = {"Authorization": f"Bearer {said['token']}"}
            with httpx2.Client(base_url=f"{said['address']}/api/v1", headers=token, timeout=60) as api:
                yield Console(api, process, Path(temporary))
        finally:
            process.send_signal(signal.SIGINT)
            eventually(lambda: not any(Path(temporary).iterdir()))


def verdict(api, pending, **changes):
    body = {"digest": pending["digest"], "approve": True} | changes
    return api.post(f"/requests/{pending['request']}/verdict", json=body)


@pytest.fixture(scope="module")
def ours(agent):
    ours = agent()
    assert ours.call("echo ours") is None
    return ours


@pytest.fixture(scope="module")
def api(person):
    with opened(person("on-call", "approver")) as console:
        yield console.api


def test_a_request_is_announced_and_a_real_approval_releases_its_call(api, kubectl, ours):
    session = api.get("/session").json()
    assert (session["person"], session["namespace"]) == ("on-call", kubectl.namespace)
    with api.stream("GET", "/changes") as changes:
        hook, pending = ours.hold(f"{HELD} once")
        assert any('"topic":"requests"' in line for line in changes.iter_lines())

    shown = api.get(f"/requests/{pending['request']}").json()
    assert (shown["title"], shown["digest"]) == (f"{HELD} once", pending["digest"])
    assert verdict(api, pending, reason="Looks right").json()["decided_by"] == "on-call"

    assert answer(hook) is None
    [approval] = kubectl.get("approvals")["items"]
    assert (approval["spec"]["approver"], approval["spec"]["reason"]) == ("on-call", "Looks right")
    assert verdict(api, pending, approve=False).status_code == 409


def test_a_viewer_has_every_page_of_their_namespace_and_gives_no_verdict(person, ours):
    assert "Pending" in ours.call(f"{HELD} viewed")
    pending = ours.pending(f"{HELD} viewed")
    with opened(person("auditor", "viewer")) as console:
        api = console.api
        [run] = [each["id"] for each in api.get("/runs").json()["items"]]
        paths = ["/requests", "/requests?settled=true", f"/requests/{pending['request']}/diff", "/cases"]
        paths += [f"/runs/{run}{part}" for part in ("", "/events", "/outline", "/diagnosis", "/plans")]
        paths += [f"/cases/{run}", "/policies", "/policies/hits", "/evaluations", "/training"]
        assert {path: got.text for path in paths if not (got := api.get(path)).is_success} == {}

        refusal = verdict(api, pending)
        assert (refusal.status_code, "agentguard-approver" in refusal.text) == (403, True)
        for elsewhere in ("default", ""):
            assert api.get(f"/runs/{run}", params={"namespace": elsewhere}).status_code == 403
        assert api.get("/runs", headers={"Authorization": ""}).status_code == 401


def test_open_tabs_and_a_burst_of_requests_stay_within_the_gateways_limits(admin, kubectl, ours):
    with opened(admin.within(kubectl.namespace)) as console, ExitStack() as tabs:
        for number in range(18):  # more than both of the gateway's replicas allow in calls
            stream = console.api.stream("GET", "/changes", params={"namespace": f"team-{number}"})
            assert tabs.enter_context(stream).status_code == 200
        with ThreadPoolExecutor(20) as pool:
            assert {got.status_code for got in pool.map(console.api.get, ["/runs"] * 20)} == {200}
        assert len(kubectl.get("ledgertickets")["items"]) < 10


def test_kubectls_flags_hold_and_its_proxy_is_private_narrow_and_ends_with_it(admin):
    with opened(admin, "--as=stranger") as console:
        assert console.api.get("/session").json()["person"] == "stranger"
        assert "stranger may not use the ledger" in console.api.get("/runs").json()["message"]

        [socket] = console.temporary.glob("*/socket")
        assert stat.S_IMODE(socket.parent.stat().st_mode) == 0o700
        with httpx2.Client(transport=httpx2.HTTPTransport(uds=str(socket))) as proxy:
            assert proxy.get("http://localhost/version").status_code == 403

        console.process.kill()
        eventually(lambda: not socket.parent.exists())  # it is removed once the proxy has ended


def test_it_does_not_start_with_credentials_that_the_cluster_refuses(person):
    nobody = person("nobody")
    config = json.loads(Path(nobody.kubeconfig).read_text())
    config["users"][0]["user"] = {"token": "expired"}
    Path(nobody.kubeconfig).write_text(json.dumps(config))
    assert "does not accept your credentials" in nobody.refused("agentguard", "console", "--json")
