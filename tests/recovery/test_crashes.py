"""Real workers, killed at each step and in the middle of one."""

import os
import signal
from collections import Counter

from agentguard.plans.record import Phase
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.recovery.support import APPLY, BROKEN, MENDED, REPAIR, VERIFY, Agent, states, step, story

STARTED = "SELECT name FROM sandbox_attempts WHERE started AND outcome IS NULL"


def test_a_worker_killed_before_and_after_each_transition_does_nothing_twice(site, agent):
    agent.breaks_it()
    attempts = site.sql("SELECT count(*) FROM sandbox_attempts")[0][0]
    (site.faults / "die").touch()
    plan = site.carried_out(agent.plan(*REPAIR))
    assert (plan.phase, agent.prices) == (Phase.VERIFIED, MENDED)
    each_step = [f"{each['name']} {state}" for each in REPAIR for state in ("running", "completed")]
    assert story(plan) == ["graded", "awaiting_approval", "running", *each_step, "verified"]
    eventually(lambda: len(list(site.faults.glob("died *"))) == 2 * len(plan.transitions))
    assert site.sql("SELECT count(*) FROM sandbox_attempts") == [(attempts + 1,)]
    assert site.sql("SELECT state FROM orders WHERE plan_id = %s", [plan.id]) == [("done",)]
    kinds = Counter(each.kind for each in site.events(agent.run))
    assert (kinds["plan_transition"], kinds["verdict"]) == (len(plan.transitions), 1)
    site.idle()


def test_an_attempt_that_died_with_its_worker_is_unknown_and_not_tried_again(site, agent):
    agent.breaks_it().run.submit(bash("sleep 20", call_id="slow"))
    slow = step("retry", "retry_call", ["."], call="slow")
    plan = site.verdict(agent.plan(slow, VERIFY, APPLY))
    eventually(lambda: site.sql(STARTED))
    site.kill_worker()
    site.start_worker()
    plan = site.ended(plan)
    assert (plan.phase, states(plan), agent.prices) == (Phase.UNKNOWN, {"retry": "unknown"}, BROKEN)
    assert [each.ending for each in plan.step("retry").attempts] == ["unknown"]


def test_a_check_whose_outcome_is_unknown_verifies_nothing(site, tmp_path):
    agent = Agent(site, tmp_path, check="sleep 20").breaks_it()
    with site.halted_before("check running"):
        plan = site.verdict(agent.plan(*REPAIR))
        handler = site.wait_for_halt()
    eventually(lambda: site.sql(STARTED))
    os.kill(handler, signal.SIGKILL)
    plan = site.ended(plan)
    assert (plan.phase, plan.verification.passed, agent.prices) == (Phase.UNKNOWN, None, BROKEN)


def test_an_apply_that_was_taken_and_never_answered_is_unknown(site, agent):
    site.kill_sidecar()
    plan = site.verdict(agent.breaks_it().plan(*REPAIR))
    take = "UPDATE orders SET state = 'taken', due = now() WHERE plan_id = %s RETURNING id"
    eventually(lambda: site.sql(take, [plan.id]))
    plan = site.ended(plan)
    assert (plan.phase, plan.step("apply").compensated) == (Phase.UNKNOWN, False)
    assert "a person must look" in plan.detail
    assert site.sql("SELECT count(*) FROM orders WHERE plan_id = %s", [plan.id]) == [(1,)]


def test_a_worker_that_has_lost_the_plan_moves_nothing(site, agent):
    with site.halted_before("apply running"):
        plan = site.verdict(agent.breaks_it().plan(*REPAIR))
        site.wait_for_halt()
        revision = site.people.plan(plan.id).revision
        # A verdict that came while a job held the plan has left it due, and another job would take it.
        site.sql("UPDATE plans SET job = NULL, claim = NULL, wake = NULL WHERE id = %s", [plan.id])
    site.idle()
    assert (site.people.plan(plan.id).revision, agent.prices) == (revision, BROKEN)


def test_a_plan_that_keeps_killing_its_worker_is_given_up(site, agent):
    (site.faults / "die-always").write_text("revert completed")
    plan = site.carried_out(agent.breaks_it().plan(*REPAIR))
    assert (plan.phase, agent.prices) == (Phase.UNKNOWN, BROKEN)
    assert "workers in a row were lost" in plan.detail
