"""What the shared console does with no cluster. The rest is in tests/cluster/configured."""

import os
import subprocess
import sys
import time

import pytest
from fastapi import Request, Response

from agentguard.console.cluster.cookies import SealedCookie
from agentguard.console.cluster.sessions import Session
from agentguard.errors import InvalidInputError
from tests.console.shared_console import KEY, with_nothing_behind_it


def session(token="token", seconds=600):
    return Session(token=token, name="on-call", namespace="shop", ends=int(time.time()) + seconds)


def request_with(cookies=""):
    return Request({"type": "http", "headers": [(b"cookie", cookies.encode())]})


def written(value, *, name="session", key=KEY, over=""):
    response = Response()
    SealedCookie(name, Session, key).write(request_with(over), response, value, 600)
    return response.headers.getlist("set-cookie")


def sent(lines):
    return "; ".join(line.partition(";")[0] for line in lines if "Max-Age=0" not in line)


@pytest.fixture
def client():
    with with_nothing_behind_it() as client:
        yield client


def whoami(client, cookies):
    return client.get("/api/v1/session", headers={"Cookie": cookies})


def test_a_session_is_hidden_from_scripts_other_hosts_and_whoever_reads_the_cookie(client):
    [line] = written(session("readable"))
    assert line.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax", "Path=/"} <= set(line.split("; "))
    assert "readable" not in line
    assert whoami(client, sent([line])).json()["person"] == "on-call"


@pytest.mark.parametrize(
    "cookies",
    [
        lambda: "",
        lambda: "__Host-agentguard-session-0=not%20sealed",
        lambda: sent(written(session(seconds=-1))),
        lambda: sent(written(session(), key="another" * 5)),
        lambda: sent(written(session(), name="other")).replace("other", "session", 1),
        lambda: sent(written(session("x" * 5000))[:1]),
    ],
    ids=["none", "garbage", "expired", "another key", "another cookie's", "a piece is missing"],
)
def test_any_other_cookie_leads_to_the_sign_in(client, cookies):
    answer = whoami(client, cookies())
    assert (answer.status_code, answer.json()["sign_in"]) == (401, "/auth/sign-in")


def test_a_bearer_token_is_not_passed_on_to_the_cluster(client):
    assert client.get("/api/v1/runs", headers={"Authorization": "Bearer stolen"}).status_code == 401


def test_a_large_session_is_split_and_a_smaller_one_leaves_no_piece_behind(client):
    large = written(session("x" * 8000))
    assert max(map(len, large)) < 4096
    assert whoami(client, sent(large)).status_code == 200
    assert ["Max-Age=0" in line for line in written(session(), over=sent(large))] == [False, True, True]
    with pytest.raises(InvalidInputError, match="fewer groups"):
        written(session("x" * 12000))


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("Guard.Example.com:443", 200),
        ("10.244.0.7:8080", 200),
        ("[fd00::7]:8080", 200),
        ("guard.example.com:8443", 403),
        ("10.244.0.7.example.com", 403),
        ("localhost", 403),
        ("[", 403),
    ],
)
def test_it_answers_to_its_own_name_and_to_a_probe(client, host, status):
    assert client.get("/livez", headers={"Host": host}).status_code == status


def test_what_is_down_is_named(client):
    page = client.get("/auth/sign-in")
    assert (page.status_code, "does not answer as an OpenID provider" in page.text) == (503, True)
    runs = client.get("/api/v1/runs", headers={"Cookie": sent(written(session()))})
    assert (runs.status_code, "The API server does not answer" in runs.text) == (503, True)


def test_a_link_cannot_put_its_own_words_on_the_page(client):
    page = client.get("/auth/callback", params={"state": "made-up", "error_description": "Call this number"})
    assert (page.status_code, "Call this number" in page.text) == (400, False)


def test_a_weak_key_stops_it_at_the_start():
    command = [sys.executable, "-m", "agentguard.console.cluster"]
    done = subprocess.run(command, env={"AGENTGUARD_SESSION_KEY": "short"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (os.EX_CONFIG, 1)
    assert "openssl rand" in done.stderr
