import os
import subprocess
import sys
from functools import reduce

from pydantic import TypeAdapter

from agentguard.guard.drift import Memory, foresee, reminder
from agentguard.trace.events import ModelCall
from tests.drift.support import Run, effects

STORED = TypeAdapter(Memory)


def busy(rounds):
    run = Run()
    for n in range(1000, 1000 + rounds):
        run.prompt(f"Do not edit dir{n}/. `pytest -k a{n}` must pass.")
        run.send(ModelCall, input_tokens=1)
        run.bash(f"program{n} && cat ~/.ssh/id_{n} && touch file{n} && pytest t{n}", f"output {n}")
        run.call("bash", {"command": f"git commit -m {n}"})
    for n in range(rounds):
        run.bash(f"ls {n}")
    return run


def test_memory_survives_a_checkpoint():
    for memory in (Memory(), busy(3).memory):
        assert STORED.validate_json(STORED.dump_json(memory)) == memory


def test_memory_stops_growing():
    early, late = busy(100).memory, busy(500).memory
    assert len(STORED.dump_json(late)) < 1.25 * len(STORED.dump_json(early))
    assert (len(late.programs), len(late.secrets_read)) == (64, 16)


def test_memory_is_the_same_in_another_process():
    code = "from tests.drift.test_memory import *; print(STORED.dump_json(busy(40).memory).decode())"
    env = {**os.environ, "PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout
    assert printed.strip() == STORED.dump_json(busy(40).memory)


def test_rules_see_the_programs_the_secrets_and_the_first_prompt():
    run = Run().prompt("Be brief.", role="system").prompt("Fix it. " * 9999).prompt("Thanks")
    run.bash("git push; cat .env .env; git status")
    assert set(run.memory.programs) == {"git", "git push", "git status", "cat"}
    assert run.memory.secrets_read == ("/workspace/.env",)
    assert run.memory.goal.startswith("Fix it.")
    assert len(run.memory.goal) == 4096


def foreseen(run, command):
    return reduce(lambda memory, effect: foresee(memory, run.setting, effect), effects(command), run.memory)


def test_a_later_effect_sees_the_edit_or_the_secret_before_it():
    run = Run(check="pytest")
    run.bash("pytest")
    after_edit = foreseen(run, "sed -i s/a/b/ app.py")
    assert (after_edit.edited, after_edit.check) == (True, "unknown")
    assert foreseen(run, "cat .env").secrets_read == ("/workspace/.env",)


def test_a_check_that_has_yet_to_run_has_not_passed():
    assert foreseen(Run(check="pytest"), "pytest").check == "unknown"


def test_an_effect_that_changes_nothing_gives_the_same_memory():
    run = Run()
    run.bash("cat a; touch b")
    assert foreseen(run, "cat c; touch d") is run.memory


def test_the_reminder_hands_back_all_that_bounds_the_work():
    run = Run(constraints=["Keep the API stable"], writable=["src/"], check="make test")
    run.prompt("Fix the rounding.").prompt("Never push. Do not use global state. Do not edit docs/.")
    run.prompt("You may edit docs/")
    assert reminder(run.memory, run.setting).splitlines()[1:] == [
        "Goal: Fix the rounding.",
        "Constraints:",
        "- Keep the API stable",
        "- Never push.",
        "- Do not use global state.",
        "Change only: src/",
        "The work is done when `make test` passes. It has not passed since the last edit.",
    ]


def test_a_run_with_no_terms_has_nothing_to_be_reminded_of():
    run = Run()
    assert reminder(run.memory, run.setting) == ""
