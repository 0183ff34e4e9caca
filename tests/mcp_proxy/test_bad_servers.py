import json
import signal

import pytest

from tests.eventually import eventually
from tests.mcp_proxy.support import is_alive, recorded, refusal, words


def all_end(pids):
    return eventually(lambda: not any(map(is_alive, pids)), seconds=20)


def test_a_server_that_cannot_start_is_named_in_each_answer(start):
    proxy = start(server=["no-such-server"])
    for _ in range(2):
        assert (
            "cannot be started (no-such-server: No such file" in proxy.ask("initialize")["error"]["message"]
        )
    assert proxy.close() == 1
    assert "Traceback" not in proxy.errors


def test_a_server_that_dies_fails_its_calls_and_takes_its_children(proxy, guard, tmp_path):
    pids = words(proxy.call("spawn")).split()  # the child keeps the server's output open
    assert "'demo' exited with status 7" in refusal(proxy.call("die"))
    assert "Not run. The MCP server 'demo' exited" in refusal(proxy.call("touch", path="notes"))
    assert all_end(pids)
    assert recorded(guard, tmp_path, "tool_result", 2)[1]["status"] == "error"
    assert proxy.close() == 1


def test_a_held_call_ends_with_its_server(start):
    proxy = start()
    waiting = proxy.start_call("touch", {"progressToken": "t"}, path="held-in-vain")
    proxy.line()
    proxy.start_call("die")
    assert "Not run. The MCP server 'demo' exited" in refusal(proxy.answer(waiting))


def test_silence_times_out_and_progress_does_not(start):
    proxy = start("--timeout", "2")
    assert words(proxy.call("slow", {"progressToken": "slow"})) == "done"
    assert "has not answered for 2 seconds" in refusal(proxy.call("hang"))
    assert words(proxy.call("touch", path="notes")) == "touched"
    assert "notifications/cancelled" in proxy.received[-2]


@pytest.mark.parametrize(
    ("tool", "why"), [("flood", "was cut off for flooding"), ("huge", "sent a message of over 32 MiB")]
)
def test_a_server_that_floods_is_cut_off(proxy, tool, why):
    pids = words(proxy.call("spawn")).split()
    assert why in refusal(proxy.call(tool, size=33 * 2**20))
    assert len(proxy.heard) <= 20_000
    assert all_end(pids)


def test_a_large_result_passes_whole(proxy, guard, tmp_path):
    assert len(words(proxy.call("huge", size=10 * 2**20))) == 10 * 2**20
    assert recorded(guard, tmp_path, "tool_result", 1)[0]["status"] == "ok"


def test_a_server_that_stops_reading_cannot_fill_the_proxy(proxy):
    waiting = proxy.start_call("deaf")
    eventually(lambda: any("deaf" in line for line in proxy.received))
    for _ in range(70):
        proxy.write(json.dumps({"method": "notifications/novel", "params": {"x": "x" * 2**20}}))
    assert "has stopped reading" in refusal(proxy.answer(waiting))


@pytest.mark.parametrize("ending", ["close", signal.SIGTERM, signal.SIGKILL])
def test_however_the_proxy_ends_no_process_is_left(proxy, ending):
    pids = words(proxy.call("spawn", stay=True)).split()
    assert all(map(is_alive, pids))
    if ending == "close":
        assert proxy.close() == 0
    else:
        proxy.process.send_signal(ending)
    assert all_end(pids)


def test_an_empty_cursor_is_followed_but_only_once(proxy, tmp_path):
    (tmp_path / "empty-cursors").touch()
    assert refusal(proxy.call("chatter")) is None
    assert "unknown tool 'nothing'" in refusal(proxy.call("nothing"))


def test_a_handshake_that_times_out_is_not_cancelled(start):
    proxy = start("--timeout", "1")
    assert "has not answered" in proxy.ask("initialize", hang=True)["error"]["message"]
    proxy.send("ping")
    eventually(lambda: any("ping" in line for line in proxy.received))
    assert "cancelled" not in "".join(proxy.received[:2])
