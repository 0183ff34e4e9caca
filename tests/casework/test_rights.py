"""An agent only claims, and only on its own case. A person keeps to their scope."""

import json
from contextlib import nullcontext
from dataclasses import dataclass, replace

import pytest

from agentguard.client import AsyncClient
from agentguard.errors import AgentGuardError, InvalidInputError, NotFoundError, NotPermittedError
from agentguard.gateway.core import Core
from agentguard.gateway.people_service import PeopleService
from agentguard.ledger.database import Database
from agentguard.ledger.scope import Scope
from agentguard.v1 import casework_pb2 as pb
from tests.casework.support import answer, append, edge, entries_of, node, state, with_a_change
from tests.cli.saved_runs import objects


async def test_what_an_agent_records_is_its_own_word(gateway, cli):
    async with AsyncClient(gateway.home.agent_address) as client:
        run = await client.open_run()
        assert await run.record(node("fixed", author="oncall", voice="person")) == 1
    [shown] = objects(cli("case", "show", run.id, "fixed", "--json"))
    assert (shown["type"], shown["voice"], shown["author"]) == ("claim", "agent", run.id)


@pytest.mark.parametrize(
    "entry",
    [node("yes", "approval"), edge("restart", "approved_by", "case"), state("restart", "running")],
    ids=lambda entry: entry["kind"],
)
def test_an_agent_neither_approves_nor_starts_a_persons_step(gateway, entry):
    run = with_a_change(gateway)
    answer(gateway, run.id)
    with pytest.raises(AgentGuardError):
        run.record(entry)
    assert [each.state for each in gateway.people.read_casework(run.id).requests] == ["approved"]


def test_an_agents_edge_is_shown_as_its_own(gateway, cli):
    run = gateway.open()
    append(gateway, run.id, node("log", "evidence"), node("leak"))
    run.record(edge("log", "supports", "leak"))
    for words in ([], ["leak"]):
        assert "supports leak, says the agent" in cli("case", "show", run.id, *words).stdout


def test_an_approver_is_told_that_a_step_is_an_agents(gateway):
    run = with_a_change(gateway)
    run.record(node("purge", "step", targets=["queue/orders"]))
    told = [gateway.people.ask_about_step(run.id, each).reason for each in ("purge", "restart")]
    assert ["an agent wrote" in each for each in told] == [True, False]


def test_an_agent_cannot_close_even_a_case_that_it_began(gateway):
    run = gateway.open()
    run.record(node("fixed"))
    with pytest.raises(NotPermittedError, match="Only a person"):
        run.record(state("case", "closed"))


def test_an_agent_reaches_no_other_run(gateway, cli):
    run, other = gateway.open(), gateway.open()
    with pytest.raises(NotPermittedError):
        run.record({"kind": "link", "run_id": other.id})
    append(gateway, run.id, {"kind": "link", "run_id": other.id})
    [graph] = objects(cli("case", "show", other.id, "--json"))
    [theirs] = [each["id"] for each in graph["nodes"] if each["type"] == "run"]
    with pytest.raises(AgentGuardError):
        run.record(node("blame"), edge("blame", "explains", theirs))
    assert append(gateway, run.id, node("blame"), edge("blame", "explains", theirs)) == 2
    run._ticket = replace(run._ticket, run_id=other.id)
    with pytest.raises(NotPermittedError, match="does not open this run"):
        run.record(node("mine"))
    assert entries_of(gateway, other.id) == []


def test_an_agent_cannot_fill_its_case_and_keep_people_out(gateway):
    run = gateway.open()
    run.record(*(node(f"n{number}") for number in range(998)))
    with pytest.raises(InvalidInputError, match="at most 1,000 entries"):
        run.record(node("more"))
    assert append(gateway, run.id, node("more")) == 1


@dataclass
class Member:
    namespace: str
    agent_run: str = ""
    name: str = "oncall"

    async def scope(self, verb, about=""):
        return Scope(self.namespace, self.agent_run)


async def test_a_case_stays_within_its_namespace_and_a_role_for_one_agentrun(gateway):
    run, other = gateway.open(), gateway.open()
    gateway.sql("UPDATE runs SET name = 'mine' WHERE id = %s", [run.id])
    opening, link = (
        json.dumps({"kind": "open", "title": "T"}),
        json.dumps({"kind": "link", "run_id": other.id}),
    )
    case = gateway.people.open_casework([opening, link]).casework.id
    async with Database(gateway.url) as database:
        service = PeopleService(Core(database, b"key"), nullcontext)
        shop, narrow = Member("shop"), Member("default", "mine")
        assert [each async for each in service.ListCasework(pb.ListCaseworkRequest(), shop)] == []
        for person, reference in ((shop, case), (shop, run.id), (narrow, case), (narrow, other.id)):
            with pytest.raises(NotFoundError):
                await service.ReadCasework(pb.ReadCaseworkRequest(case_id=reference), person)
        with pytest.raises(NotFoundError):
            await service.OpenCasework(pb.OpenCaseworkRequest(entries=[opening, link]), shop)
        with pytest.raises(NotFoundError):
            await service.AppendToCasework(pb.AppendToCaseworkRequest(case_id=run.id, entries=[link]), narrow)
        own = pb.ReadCaseworkRequest(case_id=run.id)
        assert (await service.ReadCasework(own, narrow)).casework.id == run.id
        gateway.people.append_to_casework(run.id, [link])
        with pytest.raises(NotPermittedError, match="spans more"):
            await service.ReadCasework(own, narrow)
