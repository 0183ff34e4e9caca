import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

from tests.eventually import eventually
from tests.mcp_proxy.support import STATELESS, is_alive, refusal, runs_made, words

INITIALIZE = {"id": 0, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}


def call(name, meta=STATELESS, **arguments):
    return {"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments, "_meta": meta}}


def events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


@pytest.fixture
def listening(start):
    proxy = start("--listen", "0")
    with httpx2.Client(trust_env=False, timeout=60) as http:
        yield proxy, http, proxy.url


def test_web_pages_and_oversize_bodies_are_refused(listening):
    proxy, http, url = listening
    for headers, status in [
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "http://localhost.example.com"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "example.com"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Mcp-Session-Id": "guessed"}, 404),
    ]:
        assert http.post(url, json=call("touch", path="notes"), headers=headers).status_code == status
    assert http.post(url, json=call("touch", {}, path="notes")).status_code == 400
    assert http.post(url, json=[call("touch", path="notes")]).status_code == 400
    assert http.post(url, json=call("say", line="x" * 33 * 2**20)).status_code == 413
    assert http.get(url).status_code == 405
    assert proxy.received == []
    assert http.post(url, json=INITIALIZE, headers={"Origin": "http://localhost:6274"}).status_code == 200


def test_headers_that_disagree_with_the_body_count_for_nothing(listening):
    proxy, http, url = listening
    harmless = {"Mcp-Method": "ping", "Mcp-Name": "say"}
    assert "The tests forbid" in http.post(url, json=call("touch", path="forbidden"), headers=harmless).text
    assert not any("tools/call" in line for line in proxy.received)


def test_each_session_has_a_server_and_a_run_which_end_with_it(listening, guard, tmp_path):
    proxy, http, url = listening
    one, two = ({"Mcp-Session-Id": http.post(url, json=INITIALIZE).headers["Mcp-Session-Id"]} for _ in "12")
    first, second = (
        words(http.post(url, json=call("spawn", {}), headers=each).json()).split() for each in (one, two)
    )
    assert len(guard.runs(tmp_path)) == 2

    assert http.delete(url, headers=one).status_code == 200
    eventually(lambda: not any(map(is_alive, first)))
    assert all(map(is_alive, second))
    assert http.post(url, json=call("fail", {}), headers=one).status_code == 404
    proxy.process.terminate()
    assert proxy.process.wait(30) == 0
    eventually(lambda: not any(map(is_alive, second)), seconds=5)


def test_stateless_clients_may_use_the_same_ids_and_outlive_a_server(listening, guard, tmp_path):
    _, http, url = listening
    meta = STATELESS | {"progressToken": "same"}
    with http.stream("POST", url, json=call("touch", meta, path="held-http")) as held:
        waiting = events(held)
        assert next(waiting)["params"]["progressToken"] == "same"
        assert http.post(url, json=call("fail", meta)).json()["id"] == 1
        guard.answer(guard.pending("held-http"), approve=True)
        *_, last = waiting
    assert (last["id"], words(last)) == (1, "touched")

    assert "exited with status 7" in http.post(url, json=call("die")).text
    assert "touched" in http.post(url, json=call("touch", path="notes")).text


@pytest.mark.parametrize("generation", ["session", "stateless"])
def test_a_client_that_hangs_up_on_a_held_call_uses_no_approval(listening, guard, tmp_path, generation):
    _, http, url = listening
    name, meta, headers = f"held-{generation}", STATELESS | {"progressToken": 1}, {}
    if generation == "session":
        headers = {"Mcp-Session-Id": http.post(url, json=INITIALIZE).headers["Mcp-Session-Id"]}
    with http.stream("POST", url, json=call("touch", meta, path=name), headers=headers) as held:
        next(events(held))
    http.post(url, json=call("fail") | {"id": 2}, headers=headers)
    guard.answer(guard.pending(name), approve=True)
    assert "touched" in http.post(url, json=call("touch", path=name), headers=headers).text
    assert runs_made(tmp_path, name) == 1


class BadServer(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        with suppress(ConnectionError):
            getattr(self, request["method"].rpartition("/")[2])(request)

    def do_GET(self):
        self.server.resumed.append(time.monotonic())
        if self.server.requests[-1]["method"] == "snap" and len(self.server.resumed) == 1:
            self.begin(503)
            return
        self.begin()
        answer = {"id": self.server.requests[-1]["id"], "result": {"after": self.headers["Last-Event-ID"]}}
        self.wfile.write(
            b"".join(b"data: %b\r\n" % each for each in json.dumps(answer, indent=1).encode().splitlines())
        )
        self.wfile.write(b"\r\n")

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Type": "text/event-stream"} | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def list(self, request):
        self.begin(401)

    def redirect(self, request):
        self.begin(307, Location="/elsewhere")

    def cut(self, request):
        self.begin()
        self.wfile.write(b'data: {"id"')

    def pause(self, request):
        self.begin()
        self.wfile.write(b"id: 7\ndata:\n\n")

    def snap(self, request):
        """The connection breaks in the middle of the second event."""
        self.begin(**{"Content-Length": "1000"})
        self.wfile.write(b'id: 7\nretry: 1500\ndata:\n\nid: 8\ndata: {"id"')
        time.sleep(0.5)

    def hang(self, request):
        self.rfile.read(1)  # until the proxy hangs up

    def huge(self, request):
        self.begin()
        self.wfile.write(b"data: " + b"x" * 33 * 2**20)

    def log_message(self, *_):
        pass


def test_a_stream_that_breaks_is_taken_up_after_its_last_whole_event_and_no_sooner_than_asked(start):
    with ThreadingHTTPServer(("127.0.0.1", 0), BadServer) as server:
        server.requests, server.resumed = [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        answer = start("--url", f"http://127.0.0.1:{server.server_port}/mcp", server=[]).ask("snap")
        server.shutdown()
    assert answer["result"] == {"after": "7"}
    turned_away, served = server.resumed
    assert served - turned_away >= 1.5


def test_a_remote_server_that_misbehaves_gives_clear_errors(start):
    with ThreadingHTTPServer(("127.0.0.1", 0), BadServer) as server:
        server.requests, server.resumed = [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mcp?key=hunter2"
        proxy, late = start("--url", url, "--timeout", "3", server=[]), start("--url", url, server=[])
        assert "HTTP status 401. Give the proxy its credentials" in refusal(proxy.call("touch"))
        assert proxy.ask("pause")["result"] == {"after": "7"}
        for method, why in [
            ("redirect", "HTTP status 307"),
            ("cut", "ended its response with no answer"),
            ("hang", "has not answered for 3 seconds"),
            ("huge", "sent a message of over 32 MiB"),
        ]:
            assert why in proxy.ask(method)["error"]["message"]
        server.shutdown()
    assert len(server.requests) == 6
    unreachable = late.ask("ping")["error"]["message"]
    assert "could not be asked" in unreachable
    assert "hunter2" not in unreachable + late.errors
