"""Verified recoveries become procedural memory, and nothing else does."""

import asyncio
import json

from agentguard.client.memories import MemoriesClient
from agentguard.diagnosis.cases.fingerprints import fingerprint_of
from agentguard.diagnosis.cases.frozen import FrozenRuns
from agentguard.investigation.memory.recall import Memories
from agentguard.investigation.memory.record import Memory
from agentguard.ledger.database import Database
from agentguard.plans.record import Phase
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import Models
from agentguard.worker.remembering import learn_from_recoveries
from tests.eventually import eventually
from tests.recovery.support import APPLY, REPAIR, VERIFY, Agent, step

ON_DISK = "SELECT body FROM memories WHERE source_id = %s"


def learned(site, plan):
    memories = map(Memory.model_validate_json, MemoriesClient(site.people).latest(["procedural"]))
    return [each for each in memories if each.source_id == plan.id]


def as_a_worker(site, work):
    async def run():
        async with Database(site.worker_url) as database:
            return await work(database)

    return asyncio.run(run())


def learn_again(site):
    as_a_worker(site, lambda database: learn_from_recoveries(database, "default"))


def recalled(site, run):
    async def recall(database):
        memories = Memories(database, Index(database, Models()))
        return await memories.recall("default", "Why did it fail?", task="incident-triage", run=run)

    return as_a_worker(site, recall)


def test_a_recovery_is_recalled_for_a_like_failure_until_it_is_undone(site, agent, tmp_path):
    plan = site.carried_out(agent.breaks_it().stops().proposed())
    [memory] = eventually(lambda: learned(site, plan))
    assert (memory.origin, memory.run_id, memory.is_evidence) == ("recovery", agent.run.id, True)
    assert all(each in memory.text for each in ("revert_call in prices.txt", "`sh check.sh`", "was applied"))

    later = Agent(site, tmp_path / "later").breaks_it().stops()
    site.idle()
    assert recalled(site, later.run.id)[0].memory == memory
    assert recalled(site, "") == []

    with site.halted_before("undone"):
        site.people.undo_plan(plan.id)
        site.wait_for_halt()
        assert (len(site.sql(ON_DISK, [plan.id])), learned(site, plan)) == (1, [])
    eventually(lambda: not site.sql(ON_DISK, [plan.id]))
    assert MemoriesClient(site.people).take_in([memory.model_dump_json()]).skipped == 1
    assert memory not in [each.memory for each in recalled(site, later.run.id)]


def test_a_crash_after_the_verdict_loses_nothing_and_what_is_forgotten_stays_so(site, agent):
    with site.halted_before("verified"):
        plan = site.verdict(agent.breaks_it().plan(*REPAIR))
        site.wait_for_halt()
        site.kill_worker()
        (site.faults / "die").touch()
    site.start_worker()
    eventually(lambda: learned(site, plan))
    assert (site.faults / "died after verified").exists()
    learn_again(site)
    assert len(learned(site, plan)) == 1
    MemoriesClient(site.people).forget([plan.id])
    learn_again(site)
    assert learned(site, plan) == []


def test_a_plan_whose_check_failed_teaches_nothing(site, agent):
    agent.breaks_it().shell("touch notes.txt", "idle")
    plan = site.carried_out(agent.plan(step("revert", "revert_call", ["."], call="idle"), VERIFY, APPLY))
    learn_again(site)
    assert (plan.phase, plan.verification.passed, site.sql(ON_DISK, [plan.id])) == (Phase.FAILED, False, [])


def test_a_frozen_run_leaves_memory_and_never_enters_it_again(site, agent):
    agent.shell("echo a run like no other")
    plan = site.carried_out(agent.breaks_it().plan(*REPAIR))
    eventually(lambda: learned(site, plan))
    FrozenRuns(site.home).add("f" * 64, [fingerprint_of(site.events(agent.run))])
    assert learned(site, plan) == []
    found = json.loads(MemoriesClient(site.people).recall("recovery revert_call prices.txt", limit=50))
    assert plan.id not in [each["memory"]["source_id"] for each in found["recalled"]]
    site.sql("DELETE FROM learned_plans WHERE plan_id = %s", [plan.id])
    learn_again(site)
    assert site.sql(ON_DISK, [plan.id]) == []
