"""What the gateway and the database promise about a case's entries."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psycopg
import pytest

from agentguard.casegraph.entries import ENTRY
from agentguard.casegraph.graph import Voice
from agentguard.errors import AgentGuardError, ConflictError, InvalidInputError
from agentguard.gateway.casework import Author, Desk, Place
from agentguard.gateway.core import Core
from agentguard.gateway.opening import Opener, OpenRequest
from agentguard.ledger.database import Database
from agentguard.ledger.sessions import Sessions
from agentguard.trace.events import is_recovery
from agentguard.trace.terms import Adapter
from tests.casework.support import answer, append, entries_of, node, state, with_a_change
from tests.gateway.test_database_role import limited  # noqa: F401

SECRET = "ghp_" + "a1B2" * 9


def test_the_gateway_says_who_wrote_and_when_and_keeps_no_secret(gateway):
    run = gateway.open()
    forged = {"author": "the-cto", "voice": "guard", "seq": 99, "time": "2001-01-01T00:00:00Z"}
    append(gateway, run.id, node("leak", title=f"Saw {SECRET}", text=SECRET, **forged))
    entry = entries_of(gateway, run.id)[-1]
    assert (entry["voice"], entry["seq"], entry["text"]) == ("person", 3, "[REDACTED:github-token]")
    assert entry["author"] not in ("", "the-cto")
    assert not entry["time"].startswith("2001")
    with pytest.raises(InvalidInputError, match="holds a secret"):
        append(gateway, run.id, node("rotate", "step", targets=[SECRET]))
    assert SECRET not in str(gateway.sql("SELECT * FROM casework_entries")) + gateway.log.read_text()


def test_a_retry_adds_nothing_and_a_bad_entry_takes_its_fellows_with_it(gateway):
    run = gateway.open()
    assert [append(gateway, run.id, node("a"), state("a", "refuted")) for _ in range(2)] == [2, 0]
    with pytest.raises(AgentGuardError):
        append(gateway, run.id, node("b"), node("a", title="Other words"))
    assert len(entries_of(gateway, run.id)) == 4


def test_two_replicas_keep_one_gapless_chain(start_gateway):
    replicas = [start_gateway(), start_gateway()]
    run = replicas[0].open()
    with ThreadPoolExecutor(6) as pool:
        added = list(pool.map(lambda n: append(replicas[n % 2], run.id, node(f"n{n}")), range(16)))
    assert added == [1] * 16
    assert [each["seq"] for each in entries_of(replicas[1], run.id)] == list(range(1, 19))


@pytest.mark.parametrize(
    "change",
    ["UPDATE casework_entries SET body = ''", "DELETE FROM casework_entries", "TRUNCATE casework_entries"],
)
def test_the_database_refuses_to_change_an_entry(gateway, change):
    with_a_change(gateway)
    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        gateway.sql(change)


@pytest.mark.parametrize(
    "change",
    ["UPDATE casework_entries SET body = replace(body, 'api', 'db')", "DELETE FROM casework_entries"],
)
def test_a_change_behind_the_databases_back_is_noticed(gateway, cli, change):
    run = with_a_change(gateway)
    gateway.sql(f"SET session_replication_role = replica; {change} WHERE case_id = '{run.id}' AND seq = 3")
    assert f"Entry 3 of {run.id} is missing or was changed" in cli("case", "lint", run.id, code=1).stderr


def test_a_verdict_is_an_event_of_the_run_and_is_used_once(gateway):
    run = with_a_change(gateway)
    with pytest.raises(AgentGuardError, match="approval"):
        append(gateway, run.id, state("restart", "running"))
    hold = answer(gateway, run.id)
    verdict = gateway.events(run)[-1]
    assert (verdict.case, verdict.digest, is_recovery(verdict)) == (run.id, hold.digest, True)
    append(gateway, run.id, state("restart", "running"))
    assert [each.state for each in gateway.people.read_casework(run.id).requests] == ["used"]
    append(gateway, run.id, state("restart", "failed"))
    with pytest.raises(AgentGuardError):
        append(gateway, run.id, state("restart", "running"))


def test_an_approval_lapses_and_is_asked_for_anew_but_a_denial_stands(gateway):
    run = with_a_change(gateway)
    first = answer(gateway, run.id)
    gateway.sql("UPDATE requests SET expires = now() WHERE id = %s", [first.id])
    with pytest.raises(AgentGuardError, match="approval"):
        append(gateway, run.id, state("restart", "running"))
    assert answer(gateway, run.id, approve=False).id != first.id
    with pytest.raises(ConflictError, match="first verdict stands"):
        gateway.people.ask_about_step(run.id, "restart")


def test_nobody_is_sent_to_approve_a_step_that_was_given_up(gateway):
    run = with_a_change(gateway)
    gateway.people.ask_about_step(run.id, "restart")
    append(gateway, run.id, state("restart", "failed"))
    with pytest.raises(ConflictError, match="failed already"):
        gateway.people.ask_about_step(run.id, "restart")


def test_no_gate_is_passed_by_calling_an_entry_reconstructed(gateway):
    run = with_a_change(gateway)
    with pytest.raises(InvalidInputError, match="is not live"):
        append(gateway, run.id, state("restart", "completed") | {"capture": "reconstructed"})


async def test_the_gateways_own_role_is_enough_and_a_case_keeps_its_run(limited):  # noqa: F811
    owner, url = limited
    core, person = Core(Database(url), b"key"), Author("oncall", Voice.PERSON)
    async with core.running(None):
        request = OpenRequest(session="s", adapter=Adapter(name="test"), cwd="/workspace")
        run = await owner.runs.find((await Opener(core, "").open(request, None)).run_id)
        desk, place = Desk(core), Place.of_run(run)
        step = node("restart", "step", targets=["deployment/api"])
        await desk.append(place, [ENTRY.validate_json(json.dumps(step))], person)
        hold = await owner.requests.find(await desk.ask(place, "restart", "oncall"))

        # The step waits for a person, and the agent does not: its pod may end meanwhile.
        await owner.database.rows("UPDATE runs SET owner = 'uid'")
        sessions = Sessions(owner.database)
        assert (await sessions.activity("uid", listed=1)).pending == []
        await sessions.close(run["id"], "The pod has ended.")
        await owner.requests.give_verdict(hold, digest=hold["digest"], approved=True, by="lead", reason="")
        assert await desk.append(place, [ENTRY.validate_python(state("restart", "running"))], person) == 1

        await owner.database.rows("UPDATE requests SET expires = now()")
        assert await core.ledger.runs.remove_idle(timedelta()) == 0
        assert await core.ledger.casework.remove_idle(timedelta(days=1)) == 0
        assert await core.ledger.casework.remove_idle(timedelta()) == 1
        assert await core.ledger.runs.remove_idle(timedelta()) == 1
        assert await owner.database.rows("SELECT * FROM casework_entries") == []


def test_a_case_with_no_live_run_has_nowhere_to_record_a_verdict(gateway):
    case = gateway.people.open_casework([json.dumps({"kind": "open", "title": "T"})]).casework.id
    append(gateway, case, node("restart", "step", targets=["deployment/api"]))
    with pytest.raises(ConflictError, match="case link"):
        gateway.people.ask_about_step(case, "restart")
