from tests.guard.play import HOLD_DEPLOYS, Play


def test_a_call_stamped_with_an_emergency_is_only_observed_and_the_record_says_why():
    play = Play(HOLD_DEPLOYS, "minimumMode: enforce")
    decision = play.bash("deploy", emergency="oncall: bad policy")
    assert (decision.outcome, decision.would, decision.request) == ("allow", "hold", None)
    assert play.records[1].emergency == "oncall: bad policy"
    assert play.bash("deploy").outcome == "hold"
