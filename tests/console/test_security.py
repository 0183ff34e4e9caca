"""What stands between a laptop's console and other pages, other users and an agent."""

import json
import re
import signal
import socket
import subprocess
from http.client import HTTPConnection

import httpx2
import pytest

from agentguard.console.app import openapi
from agentguard.console.security import HEADERS, MAX_BODY_BYTES
from tests.conftest import BIN
from tests.console.support import running_console
from tests.eventually import eventually
from tests.gateway.process import bash

ROUTES = [
    (method.upper(), re.sub(r"\{\w+\}", "x", path))
    for path, methods in openapi()["paths"].items()
    for method in methods
]


@pytest.fixture(scope="module")
def console(gateway):
    with running_console(gateway) as console:
        yield console


@pytest.fixture
def stranger(console):
    with httpx2.Client(base_url=console.address, trust_env=False) as client:
        yield client


def refusal(response):
    return response.status_code, response.json()["code"]


def test_every_route_needs_the_token(stranger):
    assert ("GET", "/api/v1/changes") in ROUTES
    for method, path in ROUTES:
        assert refusal(stranger.request(method, path)) == (401, "not_signed_in"), path


@pytest.mark.parametrize("offer", ["Bearer", "Bearer {}x", "Basic {}", "{}", "Bearer é"])
def test_only_the_token_itself_will_do(console, stranger, offer):
    headers = {"Authorization": offer.format(console.token).encode()}
    assert stranger.get("/api/v1/session", headers=headers).status_code == 401


def test_the_token_counts_in_no_query_or_cookie_and_is_stored_nowhere(console, gateway, stranger):
    stranger.cookies["token"] = console.token
    assert stranger.get("/api/v1/session", params={"token": console.token}).status_code == 401
    assert "set-cookie" not in console.api.get("/session").headers
    for path in (console.log, *filter(lambda each: each.is_file(), gateway.home.path.rglob("*"))):
        assert console.token.encode() not in path.read_bytes()


@pytest.mark.parametrize("host", ["rebound.example", "localhost.rebound.example:80", "127.0.0.1.example", ""])
@pytest.mark.parametrize("path", ["/", "/api/v1/session"])
def test_another_name_for_its_address_is_refused_even_with_the_token(console, host, path):
    assert refusal(console.api.get(console.address + path, headers={"Host": host})) == (403, "not_permitted")


@pytest.mark.parametrize("host", ["LocalHost:9000", "[::1]:9000", "127.0.0.1"])
def test_a_tunnel_may_change_the_port(console, host):
    assert console.api.get("/session", headers={"Host": host}).is_success


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_no_other_page_may_call_the_api_but_it_may_link_to_ours(console, stranger, headers):
    for method, path in [*ROUTES, ("OPTIONS", "/api/v1/session"), ("POST", "/")]:
        answer = console.api.request(method, console.address + path, headers=headers)
        assert refusal(answer) == (403, "not_permitted"), path
        assert "access-control-allow-origin" not in answer.headers
    assert stranger.get("/", headers=headers).status_code != 403
    assert console.api.get("/session", headers={"Origin": console.address}).is_success


def test_every_answer_carries_the_policy(console, stranger):
    answers = [stranger.get("/"), stranger.get("/api/v1/session"), console.api.get("/session")]
    answers += [stranger.get("/nowhere"), stranger.get("/", headers={"Host": "rebound.example"})]
    for answer in answers:
        assert all(answer.headers[name] == value for name, value in HEADERS.items())
        assert answer.headers["Cache-Control"] in ("no-store", "no-cache")
    assert "unsafe" not in HEADERS["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/../app.py", "/%2e%2e/app.py", "//etc/passwd", "/%00"])
def test_no_path_leads_out_of_the_pages(console, path):
    connection = HTTPConnection(console.address.removeprefix("http://"))
    connection.request("GET", path)
    assert connection.getresponse().status == 404
    connection.close()


def test_a_large_body_is_refused_before_it_is_sent(console):
    connection = HTTPConnection(console.address.removeprefix("http://"), timeout=30)
    connection.request("POST", "/api/v1/session", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
    assert json.load(connection.getresponse())["code"] == "too_large"
    connection.close()
    assert "Content-Length" in console.api.post("/session", content=iter([b"{}"])).json()["message"]


@pytest.mark.parametrize(
    "body",
    [b"{", b"\xff", b"[]", b"[" * 200_000, b'{"reason": "\\ud800", "\\udfff": 1}'],
    ids=lambda b: b[:4],
)
def test_a_malformed_body_is_the_callers_fault_and_answers_nothing(console, gateway, body):
    held = gateway.open().submit(bash("deploy"))
    [path] = (path for method, path in ROUTES if method == "POST" and path.endswith("/verdict"))
    url = console.address + path.replace("/x/", f"/{held.request.id}/")
    for kind in ("application/json", "text/plain"):
        answer = console.api.post(url, content=body, headers={"Content-Type": kind})
        assert refusal(answer) == (400, "invalid")
    assert not gateway.people.hold(held.request.id).decided_by


def test_mistakes_are_worded(console):
    assert console.api.get("/session?namespace=../x").json()["message"].startswith("query.namespace: ")
    assert refusal(console.api.get("/nowhere")) == (404, "not_found")
    assert refusal(console.api.delete("/session")) == (405, "invalid")


def test_it_listens_on_loopback_alone(console):
    port = int(console.address.rpartition(":")[2])
    with pytest.raises(OSError, match=r"refused|timed out|assign"):
        socket.create_connection(("127.0.0.2", port), timeout=2)


def test_a_browser_is_started_with_a_link_that_works_once_and_ctrl_c_stops_it(gateway, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    command, env = [BIN / "agentguard", "console", "--port", "0"], gateway.env | {"BROWSER": str(browser)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            token = process.stdout.readline().strip().partition("#token=")[2]
            link = eventually(lambda: opened.exists() and opened.read_text().strip())
            assert token
            assert token not in link
            first, second = (httpx2.get(link, trust_env=False).headers["Location"] for _ in range(2))
            assert (first, second) == (f"/#token={token}", "/")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_it_says_why_it_cannot_start(console, gateway, tmp_path):
    def start(env, *flags):
        command = [BIN / "agentguard", "console", "--json", *flags]
        done = subprocess.run(command, env=gateway.env | env, capture_output=True, text=True, timeout=120)
        return done.returncode, done.stderr.splitlines()[-1]

    port = console.address.rpartition(":")[2]
    taken = f"error: Port {port} cannot be used (Address already in use). Choose another --port."
    assert start({}, "--port", port) == (1, taken)
    code, message = start({"AGENTGUARD_HOME": str(tmp_path)})
    assert (code, "agentguard up --detach" in message) == (3, True)
