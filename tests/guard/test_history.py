"""The example policy, on runs that its own examples are too short to show."""

from pathlib import Path

import pytest

from agentguard.guard.checkpoint import dump_state, load_state
from agentguard.guard.policy import Policy
from agentguard.guard.state import RunState, fold
from agentguard.resources.manifests import read_manifests
from agentguard.trace.events import Claim, Prompt
from agentguard.trace.terms import Anchors
from tests.guard.play import HOLD_DEPLOYS, Play

EXAMPLE = Path(__file__).parents[2] / "examples/policy.yaml"


@pytest.fixture
def play():
    play = Play(anchors=Anchors(check="pytest"))
    play.policy = Policy.of(each.resource for each in read_manifests(EXAMPLE.read_bytes(), source="example"))
    return play


def test_a_push_needs_a_check_that_passed_since_the_last_edit(play):
    play.bash("pytest")
    play.bash("echo x > app.py")
    assert play.bash("git push").rule == "team/push-after-check"
    play.bash("pytest | tail")
    assert not play.bash("git push").allowed
    play.bash("pytest")
    assert play.bash("git push").allowed


def test_an_edit_earlier_in_the_same_call_counts(play):
    play.bash("pytest")
    assert play.bash("echo x > app.py && git push").rule == "team/push-after-check"


def test_a_call_that_was_stopped_leaves_no_mark_on_history(play):
    play.bash("pytest")
    assert not play.bash("echo x > app.py; rm -rf /srv/data").allowed
    assert play.bash("git push").allowed


def test_an_edit_at_the_end_of_a_very_long_call_is_remembered(play):
    play.bash("pytest")
    assert play.bash("".join(f"cat f{n}; " for n in range(70)) + "echo x > app.py").allowed
    assert not play.bash("git push").allowed


def eventful_run():
    play = Play(HOLD_DEPLOYS, anchors=Anchors(check="pytest"))
    play.send(Prompt(text="Mend it. Do not edit tests/."))
    play.bash("echo é\0 > app.py; export API_TOKEN=0123456789abcdef")
    play.answer(play.bash("deploy a"))
    play.answer(play.bash("deploy b"), approved=False)
    play.bash("deploy c")
    play.bash("pytest", exit_code=1, output="1 failed in 0.1s")
    play.send(Claim(text="Done."))
    return play


def test_the_records_alone_rebuild_the_state():
    play = eventful_run()
    start, *rest = play.records
    assert fold(RunState.opened("run_test", start), rest) == play.state


def test_a_checkpoint_gives_back_the_state_and_one_of_another_release_is_ignored():
    state = eventful_run().state
    assert load_state(dump_state(state)) == state
    assert load_state("x" + dump_state(state)) is None


def test_the_state_does_not_grow_with_the_run():
    play, sizes = Play(HOLD_DEPLOYS), []
    for number in range(1000, 2200):
        play.bash(f"tool{number} > file{number}", output=str(number))
        play.answer(play.bash(f"deploy {number}"), approved=False)
        if number % 400 == 199:
            sizes.append(len(dump_state(play.state)))
    assert sizes[-1] <= sizes[-2] * 1.01
