import pytest

from agentguard.guard.state import MAX_OPEN_REQUESTS
from agentguard.trace.events import Prompt
from tests.guard.play import HOLD_DEPLOYS, Play, policy_of


@pytest.fixture
def play():
    return Play(HOLD_DEPLOYS)


def test_the_same_call_waits_on_the_same_request(play):
    first, second = play.bash("deploy"), play.bash("deploy", description="in other words")
    assert first.request == second.request
    assert "Pending, not run" in second.reason
    assert first.request.id in second.reason


def test_an_approval_is_used_once(play):
    held = play.bash("deploy")
    play.answer(held)
    released, again = play.bash("deploy"), play.bash("deploy")
    assert (released.outcome, released.request.state) == ("allow", "used")
    assert again.outcome == "hold"
    assert again.request.id != held.request.id


@pytest.mark.parametrize("other", [{"command": "deploy prod"}, {"command": "deploy", "cwd": "/workspace/b"}])
def test_an_approval_releases_no_other_call(play, other):
    play.bash(**other)
    play.answer(play.bash("deploy"))
    assert play.bash(**other).outcome == "hold"


def test_calls_that_differ_only_in_a_redacted_secret_are_different_calls(play):
    play.answer(play.bash("deploy --token=first-secret-1"))
    assert play.bash("deploy --token=other-secret-2").outcome == "hold"


def test_a_verdict_with_another_digest_releases_nothing(play):
    play.answer(play.bash("deploy"), digest="0" * 64)
    assert play.bash("deploy").outcome == "hold"


def test_the_first_verdict_stands(play):
    held = play.bash("deploy")
    play.answer(held, approved=False)
    play.answer(held)
    assert play.bash("deploy").outcome == "deny"


def test_an_approval_lapses(play):
    play.answer(play.bash("deploy"))
    play.wait(hours=1)
    assert play.bash("deploy").outcome == "hold"


def test_silence_is_no_refusal_and_the_call_may_ask_again(play):
    first = play.bash("deploy")
    play.wait(days=1)
    second = play.bash("deploy")
    assert (second.outcome, second.request.state) == ("hold", "pending")
    assert second.request.id != first.request.id


def test_a_denial_is_told_with_its_reason_until_a_person_speaks_again(play):
    play.answer(play.bash("deploy"), approved=False, reason="Not on a Friday.")
    denied = play.bash("deploy")
    assert (denied.outcome, denied.request.state) == ("deny", "denied")
    assert "Not on a Friday." in denied.reason
    play.send(Prompt(text="It is Monday now."))
    assert play.bash("deploy").outcome == "hold"


@pytest.mark.parametrize("decision", ["hold", "deny"])
def test_an_approval_does_not_lift_a_rule_that_came_later(play, decision):
    play.answer(play.bash("deploy"))
    play.policy = policy_of(
        HOLD_DEPLOYS, f"rules: [{{name: freeze, when: 'true', decision: {decision}, reason: x}}]"
    )
    assert play.bash("deploy").outcome == decision


def test_a_run_cannot_flood_the_queue(play):
    outcomes = [play.bash(f"deploy {number}").outcome for number in range(MAX_OPEN_REQUESTS + 1)]
    assert outcomes == ["hold"] * MAX_OPEN_REQUESTS + ["deny"]
