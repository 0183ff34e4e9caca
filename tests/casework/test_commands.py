"""`agentguard case`, as a person types it."""

import json
from hashlib import sha256

import pytest

from agentguard.trace.events import ToolResult
from tests.cases.test_commands import run_in
from tests.cli.saved_runs import TOKEN, looping, objects, save
from tests.gateway.process import bash


def frontier(cli, case):
    return {each["node"]: each["state"] for each in objects(cli("case", "next", case, "--json"))}


def test_an_incident_from_opening_to_closing(gateway, cli):
    first, second = gateway.open(), gateway.open()
    first.submit(call := bash("dig api"))
    first.submit(ToolResult(call_id=call.call_id, exit_code=9, output="no servers could be reached"))
    [opened] = objects(cli("case", "open", "Checkout is down", "--run", first.id[:12], "--json"))
    case = opened["id"]
    cli("case", "link", case[:10], second.id)
    cli("case", "add", case, "claim", "dns", "DNS is blocked", "--text", "-", stdin=b"\xef\xbb\xbfa\r\nb\r\n")
    assert objects(cli("case", "show", case, "dns", "--json"))[0]["text"] == "a\nb"
    assert "dns" in cli("case", "lint", case, "--strict", code=1).stdout
    [graph] = objects(cli("case", "show", case, "--json"))
    [result] = [each["id"] for each in graph["nodes"] if "no servers" in each["text"]]
    cli("case", "link", case, result, "supports", "dns")
    assert f"{result} supports dns" in cli("case", "show", case, "dns").stdout
    assert result in cli("case", "show", case).stdout

    cli("case", "add", case, "step", "look", "Read the policy")
    cli("case", "add", case, "step", "mend", "Allow port 53", "--target", "netpol/egress", "--after", "look")
    assert frontier(cli, case) == {"look": "ready", "mend": "blocked"}
    cli("case", "state", case, "look", "running")
    cli("case", "state", case, "look", "completed")
    assert "approval" in cli("case", "state", case, "mend", "running", code=1).stderr
    [asked], [again] = (objects(cli("case", "ask", case, "mend", "--json")) for _ in range(2))
    assert asked["id"] == again["id"]
    assert all(words in cli("approvals").stdout for words in (case, "Allow port 53", "netpol/egress"))
    assert "the step may start" in cli("approve", asked["id"]).stdout
    assert frontier(cli, case)["mend"] == "ready"
    cli("case", "state", case, "mend", "running")
    cli("case", "state", case, "mend", "completed")
    cli("case", "state", case, "case", "closed")
    cli("case", "lint", case, "--strict")
    cli("case", "lint", first.id, "--strict")
    [listed] = [each for each in objects(cli("case", "list", "--json")) if each["id"] == case]
    assert (listed["closed"], listed["runs"]) == (True, sorted([first.id, second.id]))


@pytest.mark.parametrize("form", ["json", "mmd", "html"])
def test_a_file_is_exported_with_nothing_running_redacted_and_the_same_each_time(tmp_path, form):
    saved = save(tmp_path / "run.json", looping(f"probe --token {TOKEN}"))
    paths = [tmp_path / f"{name}.{form}" for name in "ab"]
    said = [run_in(tmp_path, "case", "export", saved, "--out", str(each)).stdout for each in paths]
    content = paths[0].read_bytes()
    assert content == paths[1].read_bytes()
    assert sha256(content).hexdigest() in said[0]
    assert b"probe" in content
    assert TOKEN.encode() not in content


def test_an_imported_folder_is_reconstructed_and_is_stored_once(cli, tmp_path):
    (tmp_path / "README.md").write_text(f"# The outage\n\n## Evidence\n\n- The log showed {TOKEN}\n")
    [first], [second] = (objects(cli("case", "import", str(tmp_path), "--json")) for _ in range(2))
    assert (second["id"], second["added"], first["capture"]) == (first["id"], 0, "reconstructed")
    exported = cli("case", "export", first["id"]).stdout
    assert {each["capture"] for each in json.loads(exported)["nodes"]} == {"reconstructed"}
    assert TOKEN[4:].lower() not in exported.lower()


def test_text_stays_text_in_a_terminal(gateway, cli):
    run = gateway.open()
    run.record({"kind": "node", "node": "x", "type": "claim", "title": "a\x1b[2J\u202e", "text": "\x1b]0;\0"})
    for words in (["show", run.id], ["show", run.id, "x"], ["lint", run.id]):
        assert not set("\x1b\u202e\0") & set(cli("case", *words).output)


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        (["show", "inc_0000"], 1, "There is no case"),
        (["show", "case_0000"], 2, "agentguard cases show"),
        (["show", "missing.json"], 2, "missing.json"),
        (["add", "run.json", "claim", "a", "A"], 2, "import it first"),
        (["add", "inc_0000", "claim", "Not a name", "A"], 2, "NAME: should be lower-case"),
        (["link", "inc_0000", "a", "causes", "b"], 2, "RELATION: should be 'supports'"),
        (["link", "inc_0000", "a", "b"], 2, "FROM RELATION TO"),
        (["open", ""], 2, "TITLE"),
        (["open", "\udc80"], 2, "TITLE"),
        (["open", "T", "--run", "run_0000"], 1, "There is no run"),
    ],
)
def test_bad_input_is_told_its_place(cli, words, code, said):
    assert said in cli("case", *words, code=code).stderr


def test_a_files_id_follows_its_content_however_long_that_is(tmp_path):
    def graph(command):
        saved = save(tmp_path / "run.json", looping(command)[:4])
        return run_in(tmp_path, "case", "export", saved).stdout

    long = "echo " + "word " * 15_000
    assert graph(long) == graph(long)
    assert json.loads(graph("probe a"))["id"] != json.loads(graph("probe b"))["id"]
