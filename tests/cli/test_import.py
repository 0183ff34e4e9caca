"""`import`, and `diagnose` on the ledger."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import click
import pytest
from click.testing import CliRunner

from agentguard.cli.connection import CONNECT
from agentguard.cli.kubectl.diagnose import diagnose
from agentguard.client import Client
from agentguard.client.people import People
from agentguard.errors import InvalidInputError
from agentguard.gateway import importing
from agentguard.gateway.cluster.people import _offer_of
from agentguard.kube.people_calls import PATH, Call, Ticket
from agentguard.trace.events import Origin, Pod, Prompt, ProviderError, RunEnd, RunStart
from agentguard.trace.limits import MAX_EVENT_BYTES
from agentguard.trace.terms import Adapter
from tests.cli.saved_runs import TOKEN, call, healthy, looping, objects, save
from tests.gateway.process import bash

START = RunStart(id="start", seq=1, adapter=Adapter(name="test"))


@pytest.fixture
def people(stack):
    with People(stack.home) as people:
        yield people


def test_a_run_is_stored_once_redacted_and_chained_and_diagnosed_as_its_file_is(stack, tmp_path):
    messages = looping(output=f"waiting\0 for {TOKEN}")
    paths = [save(tmp_path / name, messages) for name in ("run.json", "copy.json")]
    first, again = objects(stack.cli("import", *paths, "--json"))
    assert (first["created"], again["created"], again["id"]) == (True, False, first["id"])
    shown = stack.cli("runs", "show", first["id"], "--json")
    run, *events = objects(shown)
    assert (run["phase"], run["allowed"], run["goal"]) == ("ended", 8, "Finish the release.")
    assert {each["capture"] for each in [run, *events]} == {"reconstructed"}
    assert ("ghp_" in shown.stdout, "[REDACTED:github-token]" in shown.stdout) == (False, True)
    assert stack.cli("runs", "verify", run["id"]).returncode == 0
    stored, saved = objects(stack.cli("diagnose", run["id"][:12], paths[0], "--json"))
    assert (stored["source"], stored["verdict"]) == (run["id"], "failed")
    assert [stored[name] for name in ("root", "signature")] == [saved[name] for name in ("root", "signature")]
    assert "imported from a file" in stack.cli("runs", "continue", run["id"]).stderr


def test_a_live_run_is_diagnosed_and_an_import_of_its_export_has_no_authority(stack, tmp_path):
    with Client(stack.home.agent_address) as client:
        run = client.open_run(cwd="/workspace", home="/home/user")
        held = run.submit(bash("git reset --hard"))
        run.submit(ProviderError(status=503, message="Overloaded"))
        run.submit(RunEnd())
    done = stack.cli("diagnose", "run_" + "0" * 20, run.id)
    assert (done.returncode, "There is no run" in done.stderr) == (2, True)
    assert ("Recorded live" in done.stdout, "provider_transport_failure" in done.stdout) == (True, True)

    [copy] = objects(stack.cli("import", "-", "--json", input=stack.cli("runs", "export", run.id).stdout))
    assert objects(stack.cli("diagnose", copy["id"], "--json"))[0]["capture"] == "reconstructed"
    assert [each["run_id"] for each in objects(stack.cli("approvals", "--json"))] == [run.id]
    assert stack.cli("exception", held.id).returncode == 0


def test_a_run_larger_than_a_message_is_stored_whole_and_one_too_large_is_named(stack, tmp_path):
    calls = [message for number in range(300) for message in call(number, f"cat {number}", "a b " * 8000)]
    huge = save(tmp_path / "huge.json", healthy("a" * MAX_EVENT_BYTES))
    done = stack.cli("import", huge, save(tmp_path / "long.json", healthy()[:1] + calls), "--json")
    [stored] = objects(done)
    assert (done.returncode, "huge.json: event" in done.stderr) == (2, True)
    [verified] = objects(stack.cli("runs", "verify", stored["id"], "--json"))
    assert verified["events"] > 600


def test_imports_at_the_same_time_store_one_run(people):
    events = [START, Prompt(id="p", seq=2, text="Race.")]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(people.import_run, [events] * 4))
    assert sorted(each.created for each in answers) == [False, False, False, True]
    assert {(each.run.id, each.run.events) for each in answers} == {(answers[0].run.id, 2)}


def test_a_file_cannot_place_itself_under_an_agentrun(people):
    place = {
        "origin": Origin(name="prod", uid="u", generation=1, namespace="shop"),
        "pod": Pod(name="p", uid="u"),
    }
    run = people.import_run([START.model_copy(update=place)]).run
    assert (run.name, run.pod, run.namespace) == ("", "", "default")
    assert json.loads(next(people.events(run.id)).body)["capture"] == "reconstructed"


@pytest.mark.parametrize(
    ("events", "problem"),
    [
        ([], "should be a run_start"),
        ([Prompt(seq=1, text="")], "should be a run_start"),
        ([START, Prompt(seq=3, text="")], "has the seq 3"),
        ([START, Prompt(id="start", seq=2, text="")], "same id"),
    ],
)
def test_a_malformed_run_leaves_nothing(people, events, problem):
    before = people.status().runs
    with pytest.raises(InvalidInputError, match=problem):
        people.import_run(events)
    assert people.status().runs == before


def test_the_size_limit_counts_bytes_and_not_characters(monkeypatch):
    async def bodies():
        yield "é" * 2**19
        yield "é"

    monkeypatch.setattr(importing, "MAX_IMPORT_BYTES", 2**20)
    with pytest.raises(InvalidInputError, match="over 1 MiB"):
        asyncio.run(importing.import_run(None, bodies()))


def test_the_plugins_diagnose_takes_an_agentruns_name_for_all_of_its_sessions(stack, tmp_path):
    """Against a laptop's gateway. The way through a cluster is in tests/cluster/test_plugin.py."""
    run = {"apiVersion": "agentguard.dev/v1alpha1", "kind": "AgentRun", "metadata": {"name": "nightly"}}
    run["spec"] = {"anchors": {"workspace": str(tmp_path)}}
    assert stack.cli("apply", "-f", "-", input=json.dumps(run)).returncode == 0
    with Client(stack.home.agent_address) as client:
        sessions = {client.open_run(cwd=str(tmp_path)).id for _ in range(2)}

    def in_a_namespace():
        people = People(stack.home)
        people.namespace = "default"
        return people

    parent = click.Context(click.Group())
    parent.meta[CONNECT] = in_a_namespace
    done = CliRunner().invoke(diagnose, ["agentrun/nightly", "absent", "--json"], parent=parent)
    assert {each["source"] for each in objects(done)} == sessions
    assert (done.exit_code, "no session of an AgentRun absent" in done.stderr) == (2, True)


def test_a_clusters_gateway_refuses_it():
    ticket = Ticket(namespace="shop", secret="s" * 32)
    with pytest.raises(InvalidInputError, match="does not offer ImportRun"):
        _offer_of(Call(ticket=ticket, namespace="shop", method="ImportRun", request={}), PATH)
