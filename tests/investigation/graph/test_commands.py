"""`ask` and `investigations`, on a real laptop stack."""

import json
import os
import signal
from pathlib import Path

import jsonschema
import pytest

from agentguard.client.investigations import InvestigationsClient
from agentguard.client.people import People
from agentguard.investigation.record import SCHEMA
from agentguard.investigation.workflow import WORKFLOW, Investigator
from tests.investigation.graph.scene import BACKLOG, RUNBOOKS, furnish


@pytest.fixture(scope="module")
def cli(stack, desk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents") / "runbooks"
    folder.mkdir()
    for path, text in RUNBOOKS.items():
        (folder / path).write_text(text)
    furnish(stack.home.path, desk.url)
    assert stack.cli("kb", "add", folder).returncode == 0
    return stack.cli


def record_of(done, code):
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def test_the_answer_goes_to_stdout_and_the_nodes_to_stderr(cli):
    done = cli("ask", *BACKLOG.split())
    assert done.returncode == 0, done.stderr
    assert "kubectl -n shop scale deploy/consumer --replicas=6" in map(str.strip, done.stdout.splitlines())
    assert "[1] runbooks/QueueBacklog.md:" in done.stdout
    assert " retrieve  " in done.stderr
    assert " retrieve  " not in done.stdout


def test_events_are_lines_of_json_and_the_last_fits_the_schema(cli, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "src").mkdir()
    done = cli(
        "ask", "--events", "-", input=f"\ufeff\x1b[31m{BACKLOG}\x1b[0m\xa0\r\n\r\n", cwd=tmp_path / "src"
    )
    *events, record = map(json.loads, done.stdout.splitlines())
    assert [each["node"] for each in events[1::2]] == record["path"]
    assert (record["question"]["text"], record["question"]["repository"]) == (BACKLOG, str(tmp_path))
    schema = Path(__file__).parents[3] / "docs" / "schemas" / f"{SCHEMA}.json"
    jsonschema.validate(record, json.loads(schema.read_text()))


@pytest.mark.parametrize(
    ("arguments", "code", "says"),
    [
        (["How do I bake sourdough?"], 1, "too little evidence"),
        (["--skill", "runbok", BACKLOG], 2, "Did you mean `runbook`?"),
        (["--input", "title", BACKLOG], 2, "NAME=TEXT"),
        (["--repository", "no/such", BACKLOG], 2, "no/such: is not a folder"),
        ([b"caf\xe9"], 2, "question"),
    ],
)
def test_exit_codes(cli, arguments, code, says):
    done = cli("ask", *arguments)
    assert (done.returncode, "Traceback" in done.stderr) == (code, False)
    assert says in done.stdout + done.stderr


def test_paused_and_waiting_ones_outlive_a_killed_worker_and_down_and_up(cli, stack, desk):
    paused = record_of(cli("ask", "--json", "--break", "verify", BACKLOG), 4)
    waiting = record_of(cli("ask", "--json", "--skill", "escalate", "--input", "title=Lasting", BACKLOG), 4)
    parts = json.loads(cli("status", "--json").stdout)["parts"]
    os.kill(next(part["pid"] for part in parts if part["name"] == "worker"), signal.SIGKILL)
    stack.down()
    stack.up()

    assert json.loads(cli("investigations", "state", paused["id"][:10], "next").stdout) == "verify"
    done = cli("investigations", "continue", paused["id"])
    assert (done.returncode, " route " in done.stderr, "--replicas=6" in done.stdout) == (0, False, True)
    assert cli("approve", waiting["tool_calls"][-1]["request_id"]).returncode == 0
    done = cli("investigations", "show", waiting["id"], "--wait")
    assert (done.returncode, desk.changes("Lasting")) == (0, ["open_ticket"])
    assert f"agentguard investigations cancel {waiting['id']} --undo" in done.stdout

    edited = cli(
        "investigations", "restart", paused["id"], "CertificateExpiry is firing", "--no-break", "--json"
    )
    assert "CertificateExpiry.md" in record_of(edited, 0)["answer"]["citations"][0]["reference"]
    assert cli("investigations", "delete", paused["id"]).returncode == 0
    listed = cli("investigations", "list").stdout
    assert (waiting["id"] in listed, paused["id"] in listed) == (True, False)


@pytest.mark.usefixtures("cli")
def test_the_workflow_skills_and_tools_are_listed(stack):
    with People(stack.home) as people:
        described = Investigator.model_validate_json(InvestigationsClient(people).describe())
    assert described.workflow == WORKFLOW
    assert {"escalate", "runbook"} <= {each.name for each in described.skills}
    assert {each.name: each.compensation for each in described.tools}[
        "desk.open_ticket"
    ] == "desk.close_ticket"
