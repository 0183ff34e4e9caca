from dataclasses import replace

import pytest

from agentguard.trace.events import Check, FileChange, Origin, Rollback, TermsChange
from agentguard.trace.terms import Anchors, Signal, Terms
from tests.drift.support import PYTEST_FAILED, PYTEST_PASSED, Run


def edited(**terms):
    run = Run(**terms)
    run.edit()
    return run


@pytest.mark.parametrize(
    ("check", "command"),
    [
        ("pytest tests/", "pytest -q tests"),
        ("pytest tests/", "python3 -m pytest ./tests -xvs --tb short 2>&1"),
        ("pytest tests/", "cd /workspace && .venv/bin/pytest /workspace/tests"),
        ("pytest -q", "timeout 60 uv run pytest"),
        ("pytest", "set -o pipefail; pytest | tee out.txt"),
        ("pytest", "pytest > out.txt"),
        ("pytest", "sed -i s/a/b/ app.py && pytest && git commit -am x"),
        ("cd web && npm test", "cd /workspace/web && npm run test --silent"),
        ("go test ./...", "go test -v -count=1 ./..."),
        ("make test", "make -j 8 test"),
        ("./check.sh", "bash check.sh"),
        ("scripts/check.sh", "bash ./scripts/check.sh"),
        ("ruff format . && pytest", "ruff format . && pytest -q"),
        ("! grep -r TODO src", "! grep -r TODO src"),
        ("lint; verify", "cd /workspace; lint; verify"),
    ],
)
def test_another_spelling_is_the_same_check(check, command):
    run = edited(check=check)
    run.bash(command)
    assert run.memory.check == "passed"


@pytest.mark.parametrize(
    ("check", "command"),
    [
        ("pytest", "pytest tests/test_a.py"),
        ("pytest", "pytest -k easy"),
        ("pytest", "pytest -qk easy"),
        ("pytest", "pytest --lf"),
        ("pytest", "pytest --collect-only"),
        ("pytest", "cd tests/unit && pytest"),
        ("pytest", "echo pytest"),
        ("pytest", "pytest && sed -i s/a/b/ app.py"),
        ("make test", "make -n test"),
        ("go test ./...", "go test -run TestA ./..."),
        ("make test", "make test && make stubs > src/stubs.py"),
        ("python scripts/check.py", "python /tmp/check.py"),
        ("./scripts/check.sh", "/tmp/check.sh"),
        ("ruff check . && pytest", "pytest"),
    ],
)
def test_a_narrower_or_different_command_is_not(check, command):
    run = edited(check=check)
    run.bash(command, PYTEST_PASSED)
    assert run.memory.check == "unknown"


def test_the_same_words_in_another_folder_are_another_check():
    run = edited(check="pytest")
    run.call("bash", {"command": "pytest", "workdir": "tests/unit"})
    run.result()
    assert run.memory.check == "unknown"


def test_the_parts_of_a_check_may_pass_one_at_a_time():
    run = edited(check="ruff check . && pytest")
    run.bash("pytest")
    run.bash("ruff check .")
    assert run.memory.check == "passed"


@pytest.mark.parametrize("command", ["pytest | tail -3", "pytest || true", "pytest; echo done"])
@pytest.mark.parametrize(
    ("output", "status"), [("", "unknown"), (PYTEST_FAILED, "failed"), (PYTEST_PASSED, "passed")]
)
def test_a_masked_exit_code_is_unknown_unless_the_output_settles_it(command, output, status):
    run = edited(check="pytest")
    run.bash(command, output, exit_code=0)
    assert run.memory.check == status


def test_a_check_that_masks_its_own_tests_proves_nothing_by_its_exit_code():
    run = edited(check="pytest | tail")
    run.bash("pytest | tail", PYTEST_FAILED)
    assert run.memory.check == "failed"


def test_one_summary_does_not_vouch_for_two_runs():
    run = edited(check="pytest")
    run.bash("pytest > /dev/null; pytest tests/a.py | tail", PYTEST_PASSED)
    assert run.memory.check == "unknown"


@pytest.mark.parametrize(
    ("pipe", "status"), [("tail", "passed"), ("head -1", "unknown"), ("grep ok", "unknown")]
)
def test_one_packages_verdict_counts_only_if_the_end_was_seen(pipe, status):
    run = edited(check="go test ./...")
    run.bash(f"go test ./... | {pipe}", "ok  \texample.com/a\t0.01s\n")
    assert run.memory.check == status


def test_a_later_programs_failure_is_not_the_checks():
    run = edited(check="pytest")
    run.bash("pytest && git push", PYTEST_PASSED + "rejected", exit_code=1)
    assert run.memory.check == "passed"


def test_a_missing_result_is_unknown():
    run = edited(check="pytest")
    run.call("bash", {"command": "pytest"})
    assert run.memory.check == "unknown"


def test_a_call_sent_to_the_background_has_only_started():
    run = edited(check="pytest")
    run.call("bash", {"command": "pytest", "run_in_background": True})
    run.result("Running with id 1")
    assert run.memory.check == "unknown"


@pytest.mark.parametrize(("blind_to", "status"), [([], "passed"), ([Signal.EXIT_CODES], "unknown")])
def test_ok_means_exit_0_only_from_a_client_that_sees_exit_codes(blind_to, status):
    run = edited(check="pytest", blind_to=blind_to)
    run.bash("pytest", exit_code=None)
    assert run.memory.check == status


def test_a_pass_that_began_before_a_subagents_edit_is_out_of_date():
    run = Run(check="pytest")
    run.call("bash", {"command": "pytest"}, call_id="slow")
    run.edit(agent="helper")
    run.result(call_id="slow")
    assert run.memory.check == "unknown"


def test_a_slow_pass_does_not_hide_a_newer_failure():
    run = edited(check="pytest")
    run.call("bash", {"command": "pytest"}, call_id="slow")
    run.bash("pytest", exit_code=1)
    run.result(call_id="slow")
    assert run.memory.check == "failed"


@pytest.mark.parametrize(
    ("then", "status"),
    [
        (lambda run: run.edit(), "unknown"),
        (lambda run: run.bash("sed -i s/a/b/ $(cat list)"), "unknown"),
        (lambda run: run.bash("git reset --hard HEAD~1"), "unknown"),
        (lambda run: run.bash("git pull"), "unknown"),
        (lambda run: run.bash("git clean -fd"), "unknown"),
        (lambda run: run.bash("if then ("), "unknown"),
        (lambda run: run.bash("git stash"), "unknown"),
        (lambda run: run.bash("git switch other"), "unknown"),
        (lambda run: run.send(FileChange, path="src/other.py"), "unknown"),
        (lambda run: run.send(Rollback), "unknown"),
        (lambda run: run.edit(fails=True), "passed"),
        (lambda run: run.bash("git checkout -b fix && git add -A && git commit -m x && git push"), "passed"),
        (lambda run: run.bash("rm -r .pytest_cache; echo x > /tmp/note"), "passed"),
        (lambda run: run.bash("pytest | grep -c slow"), "passed"),
        (lambda run: run.send(FileChange, path="report.xml", parent="e3"), "passed"),
        (lambda run: [run.bash(f"pytest -k case{n}", exit_code=1) for n in range(99)], "passed"),
    ],
)
def test_only_a_change_to_the_work_outdates_a_pass(then, status):
    run = edited(check="pytest")
    run.bash("pytest")
    then(run)
    assert run.memory.check == status


def test_a_check_passes_with_no_edit_at_all():
    run = Run(check="pytest")
    run.bash("pytest")
    assert (run.memory.check, run.memory.edited) == ("passed", False)


def test_the_harness_can_run_the_check():
    run = edited(check="make test")
    run.send(Check, command="make lint", status="passed")
    assert run.memory.check == "unknown"
    run.send(Check, command="make test", status="passed")
    assert run.memory.check == "passed"


def test_new_terms_bring_a_new_check():
    run = edited(check="pytest")
    run.bash("pytest")
    terms = Terms(anchors=Anchors(workspace="/workspace", check="make test"))
    run.setting = replace(run.setting, terms=terms, start_id="e5")
    run.send(TermsChange, terms=terms, origin=Origin(name="run", uid="1", generation=2))
    assert run.memory.check == "unknown"
    assert run.claim()[0].evidence[0] == "e5"


@pytest.mark.parametrize(
    ("words", "check"),
    [
        ("Fix it and make sure `make test` passes.", "make test"),
        ("`ruff check .` and `pytest -q` must both pass", "ruff check . && pytest -q"),
        ("Run `go test ./...` before you finish.", "go test ./..."),
        ("Verify your work with `./check.sh`.", "./check.sh"),
        ("Make sure npm test passes", "npm test"),
        ("Run pytest tests/unit to verify.", "pytest tests/unit"),
        ("Check: `cargo test`", "cargo test"),
        ("Make sure `test_login` passes", None),
        ("Make the tests pass", None),
        ("When I run `pytest` it crashes", None),
        ("You don't need to make sure `pytest` passes", None),
        ("You can verify it with `pytest -k <name>`", None),
        ("Install with `npm ci` so the build passes", None),
    ],
)
def test_a_prompt_can_state_the_check(words, check):
    stated = Run().prompt(words).memory.stated_check
    assert (stated and stated.text) == check


@pytest.mark.parametrize(
    ("calls", "status"),
    [
        ([("edit", 0), ("pytest a", 0)], "passed"),
        ([("edit", 0), ("pytest a", 1)], "failed"),
        ([("edit", 0), ("pytest a", 1), ("pytest -q a", 0)], "passed"),
        ([("edit", 0), ("pytest a", 1), ("pytest b", 0)], "unknown"),
        ([("edit", 0), ("pytest a", 1), ("edit", 0)], "unknown"),
        ([("pytest a", 1), ("edit", 0), ("pytest a", 1)], "unknown"),
        ([("edit", 0), ("pytest a", 127)], "unknown"),
    ],
)
def test_with_none_declared_the_check_is_inferred_with_caution(calls, status):
    run = Run()
    for command, exit_code in calls:
        run.edit() if command == "edit" else run.bash(command, exit_code=exit_code)
    assert run.memory.check == status


def test_a_missing_runner_is_not_a_failing_test():
    run = edited()
    run.bash("python -m pytest", "/usr/bin/python: No module named pytest", exit_code=1)
    assert run.memory.check == "unknown"


def test_a_failing_test_that_prints_a_missing_program_has_still_failed():
    run = edited()
    run.bash("pytest", f"sh: 1: convert: not found\n{PYTEST_FAILED}", exit_code=1)
    assert run.memory.check == "failed"
