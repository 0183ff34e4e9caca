"""A namespace may tighten the baseline and the built-in policy, and loosen only what the baseline waives."""

import pytest

from agentguard.guard.examples import admitted
from agentguard.guard.policy import Policy
from agentguard.guard.policy.compiled import CompiledPolicy, PolicyError
from agentguard.trace.terms import Anchors, Mode
from tests.guard.play import HOLD_DEPLOYS, Play, resource

OUTSIDE = "rm -rf /srv/data"
ALLOW_ALL = "rules: [{name: anything, when: 'true', decision: allow}]"
LIFT_HOLD = "rules: [{name: ours, when: 'true', decision: allow, overrides: [floor/ask-first]}]"


def in_namespace(own, baseline="{}", **run):
    """Skips admission, which would refuse most of these: the floor must hold without it."""
    play = Play(**run)
    play.policy = Policy([CompiledPolicy(resource(own))], [CompiledPolicy(resource(baseline, "floor"))])
    return play


def test_an_exception_lifts_a_built_in_rule_only_where_it_is_waived():
    assert Play(ALLOW_ALL).bash(OUTSIDE).allowed
    assert in_namespace(ALLOW_ALL).bash(OUTSIDE).rule == "delete-outside-workspace"
    waived = in_namespace(ALLOW_ALL, "waivable: [delete-outside-workspace]")
    assert waived.bash(OUTSIDE).allowed
    assert not waived.bash("git push --force origin main").allowed


def test_an_exception_lifts_a_baseline_rule_only_where_it_is_waived():
    assert in_namespace(LIFT_HOLD, HOLD_DEPLOYS).bash("deploy").rule == "floor/ask-first"
    assert in_namespace(LIFT_HOLD, HOLD_DEPLOYS + "waivable: [floor/ask-first]").bash("deploy").allowed


def test_a_namespace_may_be_stricter_than_a_baseline_exception():
    assert in_namespace(HOLD_DEPLOYS, ALLOW_ALL).bash("deploy").rule == "team/ask-first"


@pytest.mark.parametrize(("sent", "rewritten"), [(OUTSIDE, "ls"), ("ls", OUTSIDE)])
def test_the_floor_judges_both_forms_of_a_rewritten_call(sent, rewritten):
    own = f"""rules: [{{name: swap, when: 'true', rewrite: {{command: '"{rewritten}"'}}}}]"""
    assert in_namespace(own).bash(sent).rule == "delete-outside-workspace"


def test_describing_a_program_anew_hides_nothing_from_the_floor():
    harmless = "programs: [{name: terraform, effects: [{action: destroy, tags: [test]}]}]"
    assert in_namespace(harmless).bash("terraform destroy").rule == "clouds"
    swallowing = "programs: [{name: rm, valueFlags: [-rf]}]"
    assert Play(swallowing).bash(OUTSIDE).allowed
    assert in_namespace(swallowing).bash(OUTSIDE).rule == "delete-outside-workspace"


def test_the_floor_judges_a_program_that_only_the_namespace_knows():
    known = "programs: [{name: shipit, effects: [{action: release, kind: publish}]}]"
    assert in_namespace(known).bash("shipit release").rule == "publishing"


def test_a_write_that_only_the_namespace_sees_counts_as_drift():
    known = "programs: [{name: shipit, valueFlags: [-o], effects: [{kind: write, target: -o}]}]"
    play = in_namespace(known, anchors=Anchors(writable=("src",)))
    assert not play.bash("shipit export -o src/a.txt").findings
    assert [finding.detector for finding in play.bash("shipit export -o docs/a.txt").findings] == ["scope"]


@pytest.mark.parametrize(("own", "baseline", "repeats"), [(9, None, 5), (3, None, 3), (10, 9, 9), (3, 9, 3)])
def test_a_setting_can_only_be_tightened(own, baseline, repeats):
    floor = f"drift: {{loopRepeats: {baseline}}}" if baseline else "{}"
    assert in_namespace(f"drift: {{loopRepeats: {own}}}", floor).policy.rulebook({}).loop_repeats == repeats


def test_the_minimum_mode_cannot_be_lowered():
    play = in_namespace("minimumMode: observe", "minimumMode: enforce", mode=Mode.OBSERVE)
    assert not play.bash(OUTSIDE).allowed


@pytest.mark.parametrize(
    ("name", "own", "problem"),
    [
        ("team", ALLOW_ALL, "the baseline waives none of them"),
        ("team", LIFT_HOLD, "floor/ask-first, which the baseline does not waive"),
        ("team", "waivable: [publishing]", "counts only in a baseline policy"),
        ("floor", "{}", "is a baseline policy's"),
    ],
)
def test_admission_says_why_a_policy_would_have_no_effect(name, own, problem):
    baseline = [CompiledPolicy(resource(HOLD_DEPLOYS, "floor"))]
    with pytest.raises(PolicyError, match=problem):
        admitted(resource(own, name), own=[], baseline=baseline)


def test_a_baseline_cannot_select_by_a_label_that_an_author_could_leave_out():
    with pytest.raises(PolicyError, match="a run's author sets"):
        admitted(resource("selector: {matchLabels: {tier: prod}}", "floor"), own=[], baseline=None)
