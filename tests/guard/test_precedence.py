import pytest

from agentguard.trace.events import ToolCall
from agentguard.trace.limits import MAX_ARGUMENT_DEPTH
from agentguard.trace.terms import Mode
from tests.guard.play import HOLD_DEPLOYS, Play

DENY_PROD = """
rules:
- {name: no-prod, when: '"prod" in effect.args', decision: deny, reason: Use staging.}
"""


def allow(when, overrides="[]"):
    return f"rules: [{{name: fine, when: '{when}', decision: allow, overrides: {overrides}}}]"


def test_a_call_that_no_rule_matches_is_allowed():
    decision = Play(HOLD_DEPLOYS).bash("ls")
    assert (decision.outcome, decision.rule) == ("allow", "")


@pytest.mark.parametrize("specs", [(HOLD_DEPLOYS, DENY_PROD), (DENY_PROD, HOLD_DEPLOYS)])
def test_deny_beats_hold_in_either_order(specs):
    decision = Play(*specs).bash("deploy prod")
    assert (decision.outcome, decision.request) == ("deny", None)
    assert decision.reason.startswith("Use staging.")


@pytest.mark.parametrize(
    "command", ["env A=1 deploy", "true && (cd /tmp; deploy)", "bash -c 'timeout 5 deploy'"]
)
def test_a_rule_sees_through_wrappers_and_chains(command):
    assert Play(HOLD_DEPLOYS).bash(command).rule == "team/ask-first"


def test_an_allow_lifts_a_built_in_rule_for_its_own_effect_only():
    play = Play(allow('within(effect.target, "/srv/cache")'))
    assert play.bash("rm -rf /srv/cache/old").rule == "team/fine"
    assert not play.bash("rm -rf /srv/cache/old /srv/data").allowed


def test_an_allow_lifts_a_users_rule_only_by_naming_it():
    assert not Play(HOLD_DEPLOYS, allow("true")).bash("deploy").allowed
    assert Play(HOLD_DEPLOYS, allow("true", "[team/ask-first]")).bash("deploy").allowed


def test_an_allow_with_overrides_lifts_nothing_else():
    assert not Play(HOLD_DEPLOYS, allow("true", "[team/ask-first]")).bash("deploy; rm -rf /srv/data").allowed


@pytest.mark.parametrize("does", ["decision: allow", "decision: hold, reason: x", "context: x"])
def test_a_rule_that_fails_denies_whatever_it_would_have_done(does):
    failing = f"""rules: [{{name: big, when: 'call.tool == "pay" && call.arguments.amount > 500', {does}}}]"""
    play = Play(failing, allow("true", "[team/big]"))
    decision = play.send(ToolCall(tool="pay", arguments={"amount": "900"}))
    assert (decision.outcome, decision.rule) == ("deny", "team/big")
    assert "could not be evaluated" in decision.reason
    assert play.send(ToolCall(tool="pay", arguments={"amount": 9})).allowed


def test_a_value_that_is_not_true_or_false_denies():
    play = Play("rules: [{name: r, when: call.arguments.urgent, context: x}]")
    assert play.send(ToolCall(tool="page", arguments={"urgent": "yes"})).outcome == "deny"


def test_a_nul_hides_nothing_from_a_rule():
    play = Play(
        """rules: [{name: r, when: 'call.arguments.q.contains("drop")', decision: deny, reason: x}]"""
    )
    assert play.send(ToolCall(tool="sql", arguments={"q": "a\0drop"})).reason == "x"


def test_a_selector_limits_a_policy_to_runs_with_its_labels():
    spec = "selector: {matchLabels: {tier: prod}}" + HOLD_DEPLOYS
    assert Play(spec, labels={"tier": "dev"}).bash("deploy").allowed
    assert not Play(spec, labels={"tier": "prod", "team": "a"}).bash("deploy").allowed


def test_context_reaches_the_agent_with_an_allowed_call():
    decision = Play("""rules: [{name: r, when: 'effect.program == "npm"', context: We use pnpm.}]""").bash(
        "npm ls"
    )
    assert (decision.outcome, decision.context) == ("allow", "We use pnpm.")


def test_observe_blocks_nothing_and_records_what_it_would_do():
    play = Play(HOLD_DEPLOYS, DENY_PROD, mode=Mode.OBSERVE)
    held, denied = play.bash("deploy"), play.bash("deploy prod")
    assert [(d.outcome, d.would, d.request) for d in (held, denied)] == [
        ("allow", "hold", None),
        ("allow", "deny", None),
    ]


@pytest.mark.parametrize(("run", "event"), [(Mode.OBSERVE, Mode.ENFORCE), (Mode.ENFORCE, Mode.OBSERVE)])
def test_the_stricter_mode_wins(run, event):
    assert Play(DENY_PROD, mode=run).bash("deploy prod", mode=event).outcome == "deny"


def test_the_revision_follows_the_policys_content():
    revisions = [Play(spec).bash("ls").policy_revision for spec in (HOLD_DEPLOYS, HOLD_DEPLOYS, DENY_PROD)]
    assert revisions[0] == revisions[1] != revisions[2]


@pytest.mark.parametrize(
    "when",
    [
        'effect.kind == "delete" || effect.target.endsWith("api")',
        '!(effect.kind == "exec" && size(effect.args) == 0) && effect.program == "deploy"',
        "has(effect.args) && effect == effects[0]",
        'effect.?target.orValue("") != "" && effect.program != "x"',
        'effect.program == "deploy" ? run.workspace == "/workspace" : false',
        '["now"].exists(word, word in effect.args)',
    ],
)
def test_screening_by_an_effects_sort_never_hides_a_match(when):
    play = Play(f"rules: [{{name: r, when: '{when}', decision: deny, reason: x}}]")
    play.bash("deploy")
    assert play.bash("deploy now", cwd="api").reason.startswith("x")


@pytest.mark.parametrize(
    "when",
    [
        'call.tool == "bash" && call.command.endsWith("now")',
        'call.tool == "read" || call.arguments.command.endsWith("now")',
        '!(call.tool == "bash" && !has(call.arguments.command))',
        'has(call.tool) && call.?agent.orValue("") == ""',
        '[call].exists(each, each.tool == "bash")',
        'cel.bind(call, {"tool": "other"}, call.tool == "other")',
        '[{"tool": "other"}].exists(call, call.tool == "other")',
    ],
)
def test_screening_by_a_calls_tool_never_hides_a_match(when):
    play = Play(f"rules: [{{name: r, when: '{when}', decision: deny, reason: x}}]")
    play.send(ToolCall(tool="Bash", arguments={"command": "ls"}))
    assert play.send(ToolCall(tool="Bash", arguments={"command": "ls now"})).reason.startswith("x")


def test_a_rule_can_read_arguments_as_deep_as_the_limit():
    arguments = {"a": 1}
    for _ in range(MAX_ARGUMENT_DEPTH - 1):
        arguments = {"a": arguments}
    play = Play("rules: [{name: r, when: has(call.arguments.a), context: seen}]")
    assert play.send(ToolCall(tool="deep", arguments=arguments)).context == "seen"
