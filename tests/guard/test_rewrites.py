from agentguard.trace.terms import Lever, Mode
from tests.guard.play import Play, policy_of


def rewriting(to, extra=""):
    return f"""
    rules:
    - name: dry
      when: effect.program == "deploy" && !("--dry-run" in effect.args)
      rewrite: {{command: '{to}'}}
      {extra}
    """


DRY_RUN = rewriting('call.command + " --dry-run"')


def test_both_forms_are_recorded_and_history_follows_the_one_that_runs():
    play = Play(rewriting('"preview --dry-run"'))
    decision = play.bash("deploy")
    assert (decision.outcome, decision.rewrite) == ("allow", {"command": "preview --dry-run"})
    assert (play.records[1].arguments, play.records[2].rewrite) == ({"command": "deploy"}, decision.rewrite)
    assert list(play.state.memory.programs) == ["preview"]


def test_the_new_call_is_judged_again():
    decision = Play(rewriting('"rm -rf /srv/data"')).bash("deploy")
    assert not decision.allowed
    assert not decision.rule.startswith("team/")


def test_a_call_is_rewritten_once():
    assert Play(rewriting('call.command + " x"')).bash("deploy").rewrite == {"command": "deploy x"}


def test_a_client_that_cannot_rewrite_is_denied_and_told_the_new_call():
    decision = Play(DRY_RUN, controls=(Lever.BLOCK,)).bash("deploy")
    assert (decision.outcome, decision.rewrite) == ("deny", None)
    assert "deploy --dry-run" in decision.reason


def test_observe_changes_no_call():
    decision = Play(DRY_RUN, mode=Mode.OBSERVE).bash("deploy")
    assert (decision.outcome, decision.rewrite) == ("allow", None)
    assert "deploy --dry-run" in decision.reason


def test_a_rewrite_that_fails_denies():
    assert Play(rewriting("call.arguments.missing")).bash("deploy").outcome == "deny"


def test_an_approval_covers_the_rewrite_that_was_shown_and_no_other():
    hold = "decision: hold\n      reason: Ask."
    play = Play(rewriting('"deploy staging"', hold))
    play.answer(play.bash("deploy"))
    shown, play.policy = play.policy, policy_of(rewriting('"deploy prod"', hold))
    assert play.bash("deploy").outcome == "hold"
    play.policy = shown
    assert play.bash("deploy").allowed


def test_a_rewrite_cannot_undo_another_policys_denial():
    denying = """rules: [{name: never, when: 'call.command == "deploy"', decision: deny, reason: x}]"""
    assert Play(DRY_RUN, denying).bash("deploy").rule == "other/never"
