import json
import subprocess

import pytest

from tests.eventually import eventually
from tests.mcp_proxy.support import AGENTGUARD, RAW, words

FORBIDDEN = '"name":"touch","arguments":{"path":"forbidden"}'


def test_other_messages_pass_byte_for_byte_and_in_order(proxy):
    asked = '{"id": 1,  "jsonrpc":"2.0", "method":"roots/list", "novel": 1.10000000000000000001}'
    proxy.call("say", line=asked)
    proxy.send("tools/call", name="say", arguments={"line": asked})
    assert proxy.line() == f"{asked}\n".encode()

    sent = [
        '{"jsonrpc":"2.0","id":"é", "method":"novel/method","params":{"big":1e400,"half":"\\ud83d"}}',
        '{"result": {"roots": []}, "id": 1, "jsonrpc": "2.0"}',
        '{"jsonrpc":"2.0","method":"notifications/novel"}',
    ]
    proxy.write(b"\xef\xbb\xbf" + "\r\n\n".join(sent).encode())
    eventually(lambda: proxy.received[-3:] == sent)
    assert proxy.ask("tools/list")["result"]["tools"][0]["novel"] == [1.5]


def test_a_message_that_a_server_might_read_otherwise_is_refused(proxy):
    unreadable = {
        f'[{{"id":1,"method":"tools/call","params":{{{FORBIDDEN}}}}}]': "is a batch",
        f'{{"method":"tools/call","params":{{{FORBIDDEN}}}}}': "a tool call with no id",
        f'{{"id":null,"method":"tools/call","params":{{{FORBIDDEN}}}}}': "has an id that",
        f'{{"id":1,"method":"tools/call","method":"ping","params":{{{FORBIDDEN}}}}}': "'method' twice",
        f'{{"id":1,"method":"ping","Method":"tools/call","params":{{{FORBIDDEN}}}}}': "as 'Method'",
        f'{{"id":1,"method":["tools/call"],"params":{{{FORBIDDEN}}}}}': "either a method",
        f'{{"id":1,"method":"Tools/Call ","params":{{{FORBIDDEN}}}}}': "as 'Tools/Call '",
        f'{{"id":1,"method":"tools/call\\u0000s","params":{{{FORBIDDEN}}}}}': "spells 'tools/call' as",
        f'{{"id":1,"method\\u0000":"tools/call","method":"ping","params":{{{FORBIDDEN}}}}}': "'method' as",
        '{"id":1,"method":"tools/call","params":{"name":"hang","Name":"touch"}}': "as 'Name'",
        '{"id":1,"method":"tools/call","params":{"name":"touch","arguments":{"path":NaN}}}': "NaN",
        '{"id":1,"method":"tools/call"': "is not JSON",
        b'{"id":1,"method":"\xff"}': "is not JSON",
        "[" * 100_000: "nested too deeply",
    }
    for line, why in unreadable.items():
        proxy.write(line)
        answer = json.loads(proxy.line())
        assert why in answer["error"]["message"]
        assert answer["id"] == 1 or why not in ("'method' twice", "as 'Name'", "NaN")
    proxy.write(" " * 33 * 2**20)
    assert "over 32 MiB" in json.loads(proxy.line())["error"]["message"]
    proxy.ask("ping")
    assert len(proxy.received) == 1


def test_a_call_cannot_hide_between_carriage_returns(proxy, tmp_path):
    hidden = f'{{"id":9,"method":"tools/call","params":{{{FORBIDDEN}}}}}'
    proxy.write(f'{{"id":"outer","method":"ping","params":\r{hidden}\r}}')
    assert proxy.answer("outer")["error"]["code"] == -32601
    assert "\r" not in (tmp_path / "received").read_bytes().decode()


def test_an_id_that_is_in_use_is_refused(proxy):
    proxy.write(json.dumps({"id": proxy.start_call("hang"), "method": "ping"}))
    assert "still open" in json.loads(proxy.line())["error"]["message"]


def test_a_late_answer_cannot_pass_for_that_of_another_call(proxy):
    given_up = proxy.start_call("hang")
    eventually(lambda: any("hang" in line for line in proxy.received))
    proxy.notify("notifications/cancelled", requestId=given_up)
    proxy.ask("ping")
    proxy.write(json.dumps({"id": given_up, "method": "tools/call", "params": {"name": "fail"}}))
    assert "may yet answer" in proxy.answer(given_up)["error"]["message"]


def test_what_is_no_message_or_answers_nothing_is_kept_from_the_client(proxy):
    assert words(proxy.call("chatter")) == "chattered"
    assert proxy.heard == []
    assert "Listening on stdio" in proxy.errors


def test_requests_that_are_piped_in_are_answered(guard, tmp_path):
    call = {"id": 1, "method": "tools/call", "params": {"name": "touch", "arguments": {"path": "notes"}}}
    flags = ["--name", "piped", "--", *RAW]
    done = guard.stack.cli("mcp", *flags, input=json.dumps(call), cwd=tmp_path)
    assert (done.returncode, words(json.loads(done.stdout))) == (0, "touched"), done.stderr
    assert (guard.stack.home.path / "pins/piped.json").exists()


@pytest.mark.parametrize(
    ("flags", "why"),
    [
        ("--name a", "either the server's command"),
        ("--name ../a cat", "--name: cannot be part"),
        ("--name a --url ftp://host", "--url: is not a URL"),
        ("--name a --url http://127.0.0.1:1 --header hunter2", "--header: is not a header"),
        ("--name a --run nothing.yaml cat", "nothing.yaml: is not a file"),
        ("--name a cat", "should be pipes"),
    ],
)
def test_a_wrong_command_line_says_what_to_do(tmp_path, flags, why):
    options = {"env": {"HOME": str(tmp_path)}, "stdin": subprocess.DEVNULL, "text": True}
    done = subprocess.run([AGENTGUARD, "mcp", *flags.split()], capture_output=True, **options)
    assert (done.returncode, done.stdout) == (2, "")
    assert why in done.stderr
    assert "hunter2" not in done.stderr
