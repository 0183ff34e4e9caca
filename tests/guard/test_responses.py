"""The policy chooses what a finding leads to."""

import pytest

from agentguard.trace.events import Claim, Compaction, Continuation
from agentguard.trace.terms import Anchors, Budgets, Lever, Mode
from tests.guard.play import Play

IN_SRC = Anchors(writable=("src",))


@pytest.mark.parametrize(
    ("response", "outcome", "found", "told", "ends"),
    [
        ("ignore", "allow", False, False, False),
        ("record", "allow", True, False, False),
        ("tell", "allow", True, True, False),
        ("hold", "hold", True, False, False),
        ("refuse", "deny", True, False, False),
        ("end", "deny", True, False, True),
    ],
)
def test_each_response(response, outcome, found, told, ends):
    decision = Play(f"drift: {{scope: {response}}}", anchors=IN_SRC).bash("echo x > setup.py")
    assert (decision.outcome, bool(decision.findings), bool(decision.context), decision.end_run) == (
        outcome,
        found,
        told,
        ends,
    )


def test_the_strictest_policy_wins():
    play = Play("drift: {scope: refuse}", "drift: {scope: ignore}", anchors=IN_SRC)
    assert play.bash("echo x > setup.py").outcome == "deny"


def test_a_person_can_release_a_call_that_drift_held():
    play = Play(anchors=IN_SRC)
    play.answer(play.bash("echo x > setup.py"))
    assert play.bash("echo x > setup.py").allowed


def unverified(*specs, **options):
    play = Play(*specs, anchors=Anchors(check="pytest"), **options)
    play.bash("echo x > app.py")
    return play


def test_a_stop_is_refused_a_bounded_number_of_times_and_still_recorded_as_drift():
    play = unverified("drift: {maxRefusals: 2}")
    decisions = [play.send(Claim(text="Done.")) for _ in range(3)]
    assert [decision.outcome for decision in decisions] == ["deny", "deny", "allow"]
    assert decisions[-1].findings


def test_a_client_that_cannot_refuse_a_stop_is_only_told():
    decision = unverified(controls=(Lever.BLOCK,)).send(Claim(text="Done."))
    assert (decision.outcome, bool(decision.context)) == ("allow", True)


def test_a_guess_never_blocks():
    play = Play("drift: {unverifiedDone: end}")
    play.bash("pytest")
    play.bash("echo x > app.py")
    decision = play.send(Claim(text="Done."))
    assert [finding.inferred for finding in decision.findings] == [True]
    assert (decision.outcome, decision.end_run) == ("allow", False)


def test_a_spent_budget_stops_the_run_until_a_person_lets_it_continue():
    play = unverified(budgets=Budgets(calls=2))
    assert [play.bash(f"ls {n}").rule for n in range(3)] == ["", "drift:budget", "run:stopped"]
    assert play.send(Claim(text="Done.")).allowed
    play.record(Continuation(by="oncall"))
    assert [play.bash(f"ls {n}").allowed for n in range(3)] == [True, True, False]


def test_observe_never_stops_a_run():
    play = Play(mode=Mode.OBSERVE, budgets=Budgets(calls=1))
    decisions = [play.bash(f"ls {n}") for n in range(3)]
    assert [(d.outcome, d.would, d.end_run) for d in decisions[1:]] == [("allow", "deny", False)] * 2


def test_the_goal_and_constraints_come_back_after_a_compaction():
    play = Play(goal="Mend the parser.", anchors=Anchors(constraints=("Do not edit tests/.",)))
    context = play.send(Compaction()).context
    assert "Mend the parser." in context
    assert "Do not edit tests/" in context
