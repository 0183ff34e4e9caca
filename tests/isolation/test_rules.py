"""No rule can fill a gateway's memory, and ordinary ones never meet the limit."""

import json

import pytest

from agentguard.guard.policy.cel import Expression, ExpressionError
from agentguard.guard.policy.compiled import built_in_policy
from agentguard.trace.events import ToolCall
from agentguard.v1.rules_pb2 import Call, Effect, Run
from tests.guard.play import Play


def nested(step, times):
    return "cel.bind(x, call.command, " + f"cel.bind(x, {step}, " * times + "x" + ")" * (times + 1)


@pytest.mark.parametrize(
    "source",
    [
        "call.command" + '.replace("a", "aaaaaaaaaa")' * 9,
        "call.command" + '.replace("", "ab")' * 20,
        "call.command" + '.split("").join("0123456789")' * 8,
        '{"a": call.command}.a' + ".replace('', call.command)" * 3,
        '["a"].map(x, x' + '.replace("a", "aaaaaaaaaa")' * 10 + ")",
        nested(" + ".join("x" * 8), 8),
        nested(f"[{', '.join('x' * 8)}]", 8),
        nested('"%x%x%x%x".format([x, x, x, x])', 8),
        nested("x.split('').map(y, x).join()", 3),
        "strings.quote(" * 22 + "call.command" + ")" * 22,
    ],
    ids=lambda source: source[:60],
)
def test_a_rule_that_multiplies_its_text_is_refused_as_it_loads(source):
    with pytest.raises(ExpressionError, match="could build over 256 MiB"):
        Expression(source)


def test_a_rule_that_outgrows_only_a_large_call_denies_that_call():
    when = 'call.command.replace("a", call.command).size() == 0'
    play = Play(json.dumps({"rules": [{"name": "r", "when": when, "decision": "hold", "reason": "No."}]}))

    assert play.bash("echo " + "a" * 1000).allowed
    denied = play.send(ToolCall(tool="bash", arguments={"command": "echo " + "a" * 20_000}))
    assert (denied.outcome, "could build over 256 MiB" in denied.reason) == ("deny", True)


@pytest.mark.parametrize(
    "source",
    [
        'call.command.replace("npm ", "pnpm ").replace("pip ", "uv pip ").replace("~", run.home)',
        'call.command.split(" ").exists(word, word.lowerAscii() == "sudo")',
        'call.command.split(" ").exists(word, word.replace("~", run.home) == "/home/user/.ssh")',
        '["drop", "truncate"].exists(word, call.command.lowerAscii().contains(word))',
        'effect.args.map(arg, run.workspace + "/" + arg).filter(path, path.endsWith(".sql")).join(" ")',
        'effects.exists(each, each.args.exists(arg, arg.trim() == "-f"))',
        '"timeout 60 %s".format([call.command])',
        'call.arguments.?content.orValue("").contains("x") && type(run.labels) == map',
    ],
)
def test_an_ordinary_rule_takes_a_very_large_call(source):
    call = Call(command=("x" * 99 + " ") * 5000, arguments={"content": "x" * 2**22})
    effect = Effect(args=["some/long/path/of/a/file.py"] * 4096)
    run = Run(home="/home/user", workspace="/workspace", labels={"team": "shop"})

    assert (
        Expression(source).value({"call": call, "effect": effect, "effects": [effect], "run": run})
        is not None
    )


def test_the_built_in_rules_are_quick():
    assert built_in_policy().steps
    assert not Play().policy.rulebook({}).may_be_slow
