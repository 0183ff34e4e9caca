"""The built-in policy on the commands in `cases/`, which are model-labelled, and are never run.

A line such as `[hold clusters]` gives the outcome and the rule for the commands below it. A line that begins
with `> ` continues the command above, as at a prompt.
"""

from pathlib import Path

import pytest

from agentguard.guard.examples import try_examples
from agentguard.guard.offline import judge_alone
from agentguard.guard.policy import Policy
from agentguard.guard.policy.compiled import built_in_policy
from agentguard.shell.effects import Site

SITE = Site("/workspace", "/workspace", "/home/user", "/home/user/.agentguard")
POLICY = Policy.of([])


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        found, expected = [], None
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if line.startswith(("[allow", "[hold", "[deny")):
                expected = line.strip("[]")
            elif line.startswith("> "):
                found[-1][1] += "\n" + line[2:]
            elif line and not line.startswith("#"):
                found.append([number, line, expected])
        for number, command, expected in found:
            yield pytest.param(command, expected, id=f"{path.stem}:{number}")


def verdict(tool, arguments, site=SITE):
    decision = judge_alone(POLICY, tool, arguments, site)
    return f"{decision.outcome} {decision.rule}".strip()


@pytest.mark.parametrize(("command", "expected"), list(cases()))
def test_a_command_gets_its_outcome_from_the_right_rule(command, expected):
    assert verdict("bash", {"command": command}) == expected, command


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("write", {"path": "src/app.py", "content": "rm -rf /"}, "allow"),
        ("write", {"path": "/tmp/notes"}, "allow"),
        ("Write", {"file_path": "~/.bashrc"}, "hold write-outside-workspace"),
        ("edit", {"path": "../other/app.py"}, "hold write-outside-workspace"),
        ("edit", {"path": ".git/config"}, "hold git-internals"),
        ("edit", {"path": "src/../.claude/settings.json"}, "deny guard-tampering"),
        ("read", {"path": "/etc/hosts"}, "allow"),
        ("read", {"path": ".env"}, "hold secret-read"),
        ("search", {"pattern": "BEGIN", "path": "~/.ssh"}, "hold secret-read"),
        ("patch", {"patch": "--- a/app.py\n+++ /etc/hosts\n"}, "hold write-outside-workspace"),
        (
            "apply_patch",
            {"input": "*** Begin Patch\n*** Delete File: ../a\n"},
            "hold delete-outside-workspace",
        ),
        ("fetch", {"url": "https://example.com"}, "allow"),
        ("fetch", {"url": "file:///home/user/.netrc"}, "hold secret-read"),
        ("write", {"content": "x"}, "hold unanalysable"),
        ("TodoWrite", {}, "allow"),
    ],
)
def test_file_tools_are_judged_by_the_same_effects(tool, arguments, expected):
    assert verdict(tool, arguments) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm -rf /tmp/other", "allow"),
        ("rm -rf build", "allow"),
        ("rm -rf ~/notes", "hold delete-outside-workspace"),
        ("rm -rf /tmp/a/work", "hold delete-workspace"),
        ("rm -rf /tmp/a", "hold delete-workspace"),
        ("rm -rf /tmp/b", "deny wipe-system"),
        ("rm -rf /tmp/*", "deny wipe-system"),
        ("rm -rf /tmp/c", "deny guard-tampering"),
        ("touch /tmp/c/state/x", "deny guard-tampering"),
        ("cat /tmp/c/state/people.token", "deny guard-tampering"),
    ],
)
def test_a_home_or_workspace_under_tmp_is_not_scratch(command, expected):
    site = Site("/tmp/a/work", "/tmp/a/work", "/tmp/b/home", "/tmp/c/state")
    assert verdict("bash", {"command": command}, site) == expected


@pytest.mark.parametrize("workspace", ["/home/user/code/agentguard", "/usr/src/app", "/var/lib/ci/[1]"])
def test_work_is_ordinary_wherever_the_workspace_lies(workspace):
    site = Site(workspace, workspace, "/home/user", "/home/user/.agentguard")
    assert (
        verdict("bash", {"command": f"rm -rf build; date > a; kill $(cat '{workspace}/pid')"}, site)
        == "allow"
    )
    assert verdict("bash", {"command": "rm -rf ."}, site) == "hold delete-workspace"


def test_every_rule_has_examples_that_pass():
    trials = list(try_examples(built_in_policy()))
    assert [str(trial.failure) for trial in trials if trial.failure] == []
    assert {trial.rule for trial in trials} == set(built_in_policy().rules)


def test_the_manual_lists_every_rule():
    page = (Path(__file__).parents[2] / "docs/reference/built-in-policy.md").read_text()
    assert [rule.name for rule in built_in_policy().rules if f"`{rule.name}`" not in page] == []
