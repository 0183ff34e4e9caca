"""Freezing beside a real gateway, worker and Postgres."""

import pytest

from agentguard.client.people import People
from tests.cases.test_commands import cases_of
from tests.cli.saved_runs import looping, objects
from tests.evaluation.sets.support import LOOP
from tests.evaluation.sets.test_folder import contents
from tests.snapshots.support import lay
from tests.snapshots.test_through_the_hook import Session


@pytest.fixture
def desk(desk, stack):
    desk.home = stack.home
    return desk


def candidate(desk, command):
    """Labels a looping run, and gives the id of its case."""
    desk.add(f"{command}.json", looping(f"{command} --poll"), failure_class=LOOP, root=3)
    [run] = objects(desk.cli("import", desk.folder / f"{command}.json", "--json"))
    with People(desk.home) as people:
        return cases_of(people, run["id"])[0]["id"]


def freeze(desk, *options, code=0):
    return desk.cli("eval", "freeze", desk.labels, "--out", desk.out, *options, code=code)


def test_a_confirmed_run_is_refused_and_a_frozen_one_cannot_be_confirmed(desk, tmp_path):
    retired, waiting = candidate(desk, "quota"), candidate(desk, "billing")
    desk.cli("cases", "confirm", retired)
    (exported := tmp_path / "cases.jsonl").write_text(desk.cli("cases", "export", retired).stdout)
    assert f"line 1: quota.json: is already in the case index, as {retired}" in freeze(desk, code=2).stderr
    desk.cli("cases", "retire", retired)
    assert "in the exported cases" in freeze(desk, "--cases", exported, code=2).stderr

    done = freeze(desk, "--json")
    assert ({gate["status"] for gate in objects(done)[0]["gates"]}, done.stderr) == ({"passed"}, "")
    assert "frozen" in desk.cli("cases", "confirm", waiting, code=1).stderr
    assert "frozen" in desk.cli("cases", "import", exported, code=1).stderr
    desk.cli("cases", "retire", "--undo", retired)
    assert retired not in desk.cli("cases", "export").stdout


def test_what_is_frozen_while_nothing_runs_leaves_the_index_and_stays_out(desk, stack):
    indexed, waiting = candidate(desk, "zeppelin"), candidate(desk, "gondola")
    desk.cli("cases", "confirm", indexed)
    assert indexed in desk.cli("cases", "search", "zeppelin poll").stdout
    stack.down()
    try:
        assert "case index was not checked" in freeze(desk).stderr
    finally:
        stack.up()
    assert indexed not in stack.cli("cases", "search", "zeppelin poll").stdout
    assert indexed not in desk.cli("cases", "export").stdout
    assert "frozen" in desk.cli("cases", "export", indexed, code=1).stderr
    assert "frozen" in desk.cli("cases", "confirm", waiting, code=1).stderr


def test_a_live_run_and_its_export_give_the_same_asset_with_its_workspace(desk, stack, tmp_path):
    session = Session(stack, lay(tmp_path / "project", {"app.py": "one\n", ".env": "KEY=hunter2\n"}))
    label = {"failure_class": "validation_closure_failure", "root": session.call("echo two >> app.py")}
    desk.label(session.run, **label)
    freeze(desk)
    from_ledger = contents(desk.out)
    desk.cli(
        "runs", "export", session.run, "--out", desk.folder / "a.jsonl", "--objects", desk.folder / "objects"
    )
    desk.rows = []
    desk.label("a.jsonl", **label)
    from_files = desk.freeze("v2")
    assert from_files.manifest.assets[0].workspace
    for name in from_files.manifest.files.keys() - {"labels.jsonl"}:
        assert from_files.read(name) == from_ledger[name]
    held = b"".join(from_ledger.values())
    assert (b"one\ntwo\n" in held, b"hunter2" in held) == (True, False)


def test_a_run_that_the_ledger_lacks_is_named_with_its_line(desk):
    desk.label("run_00000000")
    assert f"{desk.labels}: line 1: " in freeze(desk, code=2).stderr


def test_a_frozen_file_is_known_in_the_ledger_which_sorts_its_arguments(desk):
    messages = looping("sundial --poll")
    for call in (call for each in messages for call in each.get("tool_calls", ())):
        call["function"] = {"name": "get_order", "arguments": '{"order": "sundial", "detail": true}'}
    desk.add("orders.json", messages, failure_class=LOOP, root=3)
    [run] = objects(desk.cli("import", desk.folder / "orders.json", "--json"))
    with People(desk.home) as people:
        case = cases_of(people, run["id"])[0]["id"]
    freeze(desk)
    assert "frozen" in desk.cli("cases", "confirm", case, code=1).stderr
    for target in (run["id"], desk.out / "inputs"):
        assert (
            "frozen: 1"
            in desk.cli("export", "training", target, "--out", desk.folder / "data", code=1).stderr
        )


def test_while_the_frozen_runs_cannot_be_read_no_case_goes_in_or_out(desk, stack, tmp_path):
    indexed, retired, waiting = (candidate(desk, name) for name in ("kayak", "canoe", "punt"))
    for case in (indexed, retired):
        desk.cli("cases", "confirm", case)
    (exported := tmp_path / "cases.jsonl").write_text(desk.cli("cases", "export", retired).stdout)
    unreadable = desk.home.frozen_runs / ("0" * 64)
    unreadable.mkdir(parents=True)  # a mode would not stop root
    try:
        desk.cli("cases", "retire", retired)
        for words in (["confirm", waiting], ["import", exported], ["retire", "--undo", retired], ["export"]):
            assert f"{unreadable}: cannot be read" in desk.cli("cases", *words, code=1).stderr
        Session(stack, lay(tmp_path / "project", {"app.py": ""})).call("true")
        desk.cli("approvals")
        assert indexed in desk.cli("cases", "list", "--json").stdout
    finally:
        unreadable.rmdir()
    desk.cli("cases", "confirm", waiting)
