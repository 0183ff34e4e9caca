"""Today's code takes over what each release stored, and runs that release's script on it."""

import json
from hashlib import sha256

import click
import pytest

from agentguard.client import Client
from agentguard.client.people import People
from agentguard.ledger.migrate import SCHEMA_VERSION
from agentguard.trace.events import Outcome, ToolCall
from scripts.surface.commands import commands
from tests.compatibility import tour
from tests.compatibility.release import releases

NOT_TOURED = {
    "console": "it serves until it is stopped",
    "plan undo": "it changes a live workspace, and prints what `plan show` does",
    "investigations state": "its fields may change",
}


class Restored:
    def __init__(self, release, stack, database_url):
        self.release, self.stack, self.ids = release, stack, release.read("ids")
        self.files = release.restore(stack, database_url)
        # First, as when it was recorded: what the other tests do would show in its lists.
        self.toured = tour.take(release.read("tour"), self.ids, stack, self.files)

    def cli(self, *arguments, code=0):
        done = self.stack.cli(*arguments, "--json", cwd=self.files)
        assert done.returncode == code, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module", params=releases(), ids=lambda each: each.path.name)
def old(request, temporary_stack, postgres):
    with temporary_stack() as stack:
        yield Restored(request.param, stack, postgres.new_database())


def test_it_is_migrated_and_every_chain_verifies(old):
    with People(old.stack.home) as people:
        assert people.status().schema_version == SCHEMA_VERSION
    intact = {each["id"] for each in old.cli("runs", "verify")}
    assert intact >= {value for name, value in old.ids.items() if name.endswith("_run")}


def test_an_exported_trace_verifies_unless_it_is_edited(old):
    text = (old.files / "broken.jsonl").read_text()
    (old.files / "edited.jsonl").write_text(text.replace("coffee 4", "coffee 5"))
    verdicts = old.cli("runs", "verify", "broken.jsonl", "edited.jsonl", code=1)
    assert [each["intact"] for each in verdicts] == [True, False]


def test_a_snapshot_checks_out(old, tmp_path):
    old.cli("runs", "checkout", old.ids["broken_run"], tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "README.md": "Prices include tax.\n",
        "check.sh": "grep -q tea prices.txt\n",
        "prices.txt": "coffee 4\n",
    }


def test_the_pending_approval_releases_its_call_once(old):
    with Client(old.stack.home.agent_address) as client:
        run = client.open_run(**old.ids["waiting"])

        def ask():
            return run.submit(ToolCall(tool="bash", arguments={"command": old.ids["held"]}))

        assert (run.id, ask().request.id) == (old.ids["waiting_run"], old.ids["request"])
        old.cli("approve", old.ids["request"])
        assert [ask().outcome, ask().outcome] == [Outcome.ALLOW, Outcome.HOLD]


def test_the_paused_question_goes_on_and_cites_the_document(old):
    [answered] = old.cli("investigations", "continue", old.ids["paused"], "--no-break")
    assert answered["phase"] == "answered"
    assert "put back the last good prices.txt" in json.dumps(answered["answer"])


def test_the_memory_is_recalled(old):
    recalled = old.cli("memory", "recall", "where are the prices kept")
    assert "prices" in [each["memory"]["source_id"] for each in recalled]


def test_the_exported_case_is_still_the_case(old):
    exported = (old.files / "case.json").read_bytes()
    assert sha256(exported).hexdigest() == old.ids["receipt"]["sha256"]
    [shown] = old.cli("case", "show", old.ids["casework"])
    assert {node["id"] for node in shown["nodes"]} >= {node["id"] for node in json.loads(exported)["nodes"]}


def test_the_frozen_set_keeps_its_digest(old):
    [shown] = old.cli("eval", "show", "set")
    assert shown["digest"] == old.ids["set"]


def test_its_script_gets_the_same_fields_and_exit_codes(old):
    assert list(tour.broken(old.release.read("tour"), old.toured)) == []


def test_the_script_has_each_command_that_prints_json():
    lines = (tour.ROOT / "tests/compatibility/scene/tour.txt").read_text().splitlines()
    printing = [
        path.removeprefix("agentguard ")
        for path, command in commands().items()
        if path.startswith("agentguard ") and not isinstance(command, click.Group)
        if any("--json" in each.opts for each in command.params)
    ]
    left_out = {name for name in printing if not any(f"{line} ".startswith(f"{name} ") for line in lines)}
    assert left_out == NOT_TOURED.keys()


RUN = {"id": "run_1", "started": "2027-01-01T00:00:00Z", "root": None, "drift": [{"seq": 1}]}


@pytest.mark.parametrize(
    ("code", "printed", "told"),
    [
        (0, [RUN | {"cost": 1, "root": {"seq": 1}}], None),
        (0, [RUN | {"drift": []}], None),
        (1, [RUN], "exits 1"),
        (0, [], "its output is gone"),
        (0, [RUN | {"id": 1}], ".id is number, and was string"),
        (0, [RUN | {"id": None}], ".id is null"),
        (0, [RUN | {"started": "yesterday"}], ".started is string, and was time"),
        (0, [RUN | {"drift": [{"event": 1}]}], ".drift[].seq is gone"),
    ],
)
def test_a_change_to_an_output_is_judged(code, printed, told):
    was, now = {"exit": 0, "fields": tour.fields_of([RUN])}, {"exit": code, "fields": tour.fields_of(printed)}
    found = list(tour.broken({"runs list": was}, {"runs list": now}))
    assert any(told in each for each in found) if told else not found
