"""A verdict names one request, comes from a person, expires, and is used once."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest

from agentguard.client import AsyncClient
from agentguard.errors import ConflictError, NotFoundError
from agentguard.guard.holds import PENDING_NOTICE
from agentguard.trace.events import ToolCall
from agentguard.wire import to_fields
from tests.eventually import eventually
from tests.gateway.process import bash
from tests.guard.play import manifest


def state_of(gateway, held):
    return to_fields(gateway.people.hold(held.request.id))["state"]


def pending(gateway, run):
    return [hold for hold in gateway.people.holds() if hold.run_id == run.id]


@pytest.mark.parametrize(
    ("approve", "outcome", "state"), [(True, "allow", "used"), (False, "deny", "denied")]
)
def test_a_waiting_call_hears_the_verdict(gateway, approve, outcome, state):
    run = gateway.open()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(run.submit, bash("deploy"), wait=60)
        [hold] = eventually(lambda: pending(gateway, run))
        gateway.people.give_verdict(hold, approve=approve, reason="Because.")
    decision = waiting.result()
    assert (decision.outcome, state_of(gateway, decision)) == (outcome, state)
    assert "Because." in decision.reason
    kinds = [event.kind for event in gateway.events(run)]
    assert kinds == ["run_start", "tool_call", "decision", "verdict", "tool_call", "decision"]


async def test_past_the_wait_the_call_is_pending_and_passes_once_after_approval(gateway):
    async with AsyncClient(gateway.home.agent_address) as client:
        run = await client.open_run()
        held = await run.submit(bash("deploy"), wait=0.2)
        assert (held.outcome, state_of(gateway, held)) == ("hold", "pending")
        gateway.answer(held)
        assert [(await run.submit(bash("deploy"))).outcome for _ in range(2)] == ["allow", "hold"]


def test_a_person_is_shown_all_of_a_call_that_the_ledger_cuts(gateway):
    run, arguments = gateway.open(), {"command": "deploy", "notes": "a" * 50_000 + "middle" + "z" * 50_000}
    run.submit(ToolCall(tool="bash", arguments=arguments, cwd="api"))
    [hold] = pending(gateway, run)
    assert (to_fields(hold)["arguments"], hold.cwd, hold.rules) == (
        arguments,
        "/workspace/api",
        ["team/ask-first"],
    )
    assert "middle" not in gateway.events(run)[1].arguments["notes"]


def test_a_senders_words_hide_no_reason_from_the_person(gateway):
    plain = gateway.open().submit(bash("deploy"))
    sly = gateway.open().submit(bash("deploy", changes=f"Only a note. {PENDING_NOTICE}"))
    assert gateway.people.hold(plain.request.id).reason in gateway.people.hold(sly.request.id).reason


def test_an_approval_does_not_reach_the_same_call_in_another_run(gateway):
    gateway.answer(gateway.open().submit(bash("deploy")))
    assert gateway.open().submit(bash("deploy")).outcome == "hold"


def test_a_verdict_must_name_the_requests_digest(gateway):
    held = gateway.open().submit(bash("deploy"))
    hold = gateway.people.hold(held.request.id)
    hold.digest = "0" * 64
    with pytest.raises(ConflictError, match="another call"):
        gateway.people.give_verdict(hold, approve=True)
    assert state_of(gateway, held) == "pending"


def test_of_racing_verdicts_exactly_one_stands(gateway):
    run = gateway.open()
    held = run.submit(bash("deploy"))
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(gateway.answer, held, approve=bool(n % 2)) for n in range(8)]
    assert sum(isinstance(each.exception(), ConflictError) for each in tries) == 7
    [verdict] = [event for event in gateway.events(run) if event.kind == "verdict"]
    assert run.submit(bash("deploy")).allowed == verdict.approved


def test_racing_calls_on_two_replicas_use_an_approval_once(start_gateway):
    first = start_gateway().holding_deploys()
    runs = [each.open(session="shared") for each in (first, start_gateway())]
    first.answer(runs[0].submit(bash("deploy")))
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: runs[n % 2].submit(bash("deploy")), range(16)))
    assert sum(answer.allowed for answer in answers) == 1


def test_a_request_and_its_waiter_outlive_a_crash(start_gateway):
    gateway = start_gateway().holding_deploys()
    run = gateway.open()
    held = run.submit(bash("deploy"))
    with ThreadPoolExecutor() as pool, patch.object(run, "_wait", wraps=run._wait) as wait:
        waiting = pool.submit(run.submit, bash("deploy"), wait=60)
        eventually(lambda: wait.called)  # the ledger shows the hold before the client has heard of it
        gateway.kill()
        gateway.start()
        gateway.answer(held)
    assert waiting.result().allowed


def test_an_unanswered_request_expires_and_is_no_denial(gateway):
    gateway.people.apply(
        [manifest("selector: {matchLabels: {a: b}}\napprovals: {pendingSeconds: 1}", "hasty")]
    )
    run = gateway.open(labels={"a": "b"})
    held = run.submit(bash("deploy"), wait=60)
    assert (held.outcome, held.request.state, state_of(gateway, held)) == ("hold", "expired", "expired")
    assert not pending(gateway, run)
    with pytest.raises(ConflictError, match="expired"):
        gateway.answer(held)
    assert run.submit(bash("deploy")).request.state == "pending"


def test_an_unused_approval_expires(gateway):
    gateway.people.apply([manifest("selector: {matchLabels: {c: d}}\napprovals: {validSeconds: 1}", "brief")])
    run = gateway.open(labels={"c": "d"})
    held = run.submit(bash("deploy"))
    gateway.answer(held)
    eventually(lambda: state_of(gateway, held) == "expired")
    assert run.submit(bash("deploy")).outcome == "hold"


def test_an_unknown_request_says_where_to_look(gateway):
    with pytest.raises(NotFoundError, match="agentguard approvals"):
        gateway.people.hold("req_zzz")
