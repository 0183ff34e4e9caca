import json
from pathlib import Path

from agentguard.evaluation.training import flaws, omissions, pairs, rewards
from tests.hook.support import Agent

STRINGS = json.loads((Path(__file__).parents[2] / "console/src/training/en.json").read_text())


def work(guard, folder, prompt, *commands):
    agent = Agent(guard.stack.env, folder)
    if prompt:
        agent.send(agent.payload("UserPromptSubmit", prompt=prompt))
    for command in commands:
        agent.send(agent.bash(command))


def test_the_counts_are_those_of_a_real_export(console, guard, stack, tmp_path):
    assert console.get("/training")["export"] is None
    work(guard, tmp_path, None, "ls")
    nothing = console.get("/training")
    assert (nothing["export"], nothing["runs_left_out"]) == (None, {"no_task": 1})
    work(guard, tmp_path, "Tidy up", "ls", "echo forbidden")
    work(guard, tmp_path, "Look around", "pwd")

    shown = console.get("/training")

    written = json.loads(stack.cli("export", "training", "--out", tmp_path / "out", "--json").stdout)
    export = shown["export"]
    assert (export["runs"], shown["runs_left_out"]) == (2, written["left_out"]["runs"])
    assert export["rewards"] == written["rewards"]
    assert {each["name"]: each["bytes"] for each in export["files"] if each["rows"]} == {
        name: each["bytes"] for name, each in written["files"].items()
    }
    assert console.get("/training", runs=1)["coverage"]["more"]


def test_the_page_has_words_for_every_reason_rule_and_outcome():
    of_runs = {*omissions.Omitted, *omissions.Untaught}  # the page counts no investigations
    assert {*of_runs, *flaws.MEANINGS, *pairs.MEANINGS} <= STRINGS["reason"].keys()
    assert rewards.RULES.keys() == STRINGS["rule"].keys()
    assert set(rewards.Result) == STRINGS["outcome"].keys()
