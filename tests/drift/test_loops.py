import pytest

from agentguard.trace.events import Continuation
from tests.drift.support import PYTEST_FAILED, Run, blocking


def first_alarm(findings_by_call):
    return next((place for place, findings in enumerate(findings_by_call, 1) if findings), None)


@pytest.mark.parametrize("repeats", [2, 5, 10])
def test_the_same_call_with_the_same_result_is_a_loop_at_the_chosen_repeat(repeats):
    run = Run(loop_repeats=repeats)
    assert first_alarm(run.bash("make", "no rule", 2) for _ in range(12)) == repeats


def test_a_loop_cites_each_of_its_calls():
    run = Run()
    (finding,) = [run.bash("make", "no rule", 2) for _ in range(5)][-1]
    assert (finding.detector, finding.evidence) == ("loop", ("e1", "e3", "e5", "e7", "e9"))


@pytest.mark.parametrize(("length", "repeats"), [(2, 5), (3, 5), (5, 10)])
def test_alternating_calls_do_not_escape(length, repeats):
    run = Run(loop_repeats=repeats)
    calls = (run.bash(f"cat {n % length}", f"text {n % length}") for n in range(60))
    assert first_alarm(calls) == length * (repeats - 1) + 1


def test_an_edit_that_is_made_and_taken_back_over_and_over_is_a_loop():
    run = Run()
    calls = (run.bash("pytest", PYTEST_FAILED, 1) if n % 2 else run.edit(new=str(n % 4)) for n in range(30))
    assert first_alarm(calls) == 17


@pytest.mark.parametrize(
    "output",
    [
        "1 failed in 0.{n}1s",
        "took {n}3 ms",
        "<Job at 0x7f3a9c0{n}d0>",
        "2026-01-01T10:00:0{n}Z refused",
        "/tmp/tmpab{n}d_fgh/x",
    ],
)
def test_timings_and_addresses_do_not_make_results_differ(output):
    run = Run()
    assert first_alarm(run.bash("./job", output.format(n=n), 1) for n in range(9)) == 5


@pytest.mark.parametrize("output", ["{n} failed in 0.1s", "app.py:{n}: error", "{n} steps left"])
def test_a_result_that_changes_is_progress(output):
    run = Run()
    assert first_alarm(run.bash("./job", output.format(n=n), 1) for n in range(12)) is None


@pytest.mark.parametrize(
    "calls", [["sleep 5 && cat status"], ["sleep 5", "cat status"], ["gh run view 7"], ["kubectl get pods"]]
)
def test_polling_is_not_a_loop(calls):
    run = Run()
    assert first_alarm(run.bash(each, "pending") for each in calls * 12) is None


def test_polling_through_a_tool_is_not_a_loop():
    run = Run()
    assert first_alarm(run.call("BashOutput", {"bash_id": "1"}) for _ in range(12)) is None


def test_batch_edits_are_not_a_loop():
    run = Run()
    assert first_alarm(run.edit(f"src/{n}.py") for n in range(30)) is None


def test_testing_after_each_new_edit_is_not_a_loop():
    run = Run()
    calls = (run.bash("pytest", PYTEST_FAILED, 1) if n % 2 else run.edit(new=str(n)) for n in range(40))
    assert first_alarm(calls) is None


def test_with_no_results_a_fifth_identical_call_is_drift_however_it_is_described():
    run = Run()
    assert (
        first_alarm(run.call("bash", {"command": "make", "description": f"try {n}"}) for n in range(9)) == 5
    )


def test_a_tool_that_takes_only_words_is_told_apart_by_them():
    run = Run()
    assert first_alarm(run.call("think", {"thought": f"idea {n}"}) for n in range(9)) is None


def test_issues_that_differ_only_in_their_description_are_different_calls():
    run = Run()
    calls = (run.call("create_issue", {"project": "a", "description": f"fault {n}"}) for n in range(9))
    assert first_alarm(calls) is None


def test_results_find_their_calls_in_any_order():
    run = Run()
    for n in range(4):
        run.call("bash", {"command": "./job"}, call_id=f"job-{n}")
    run.result(call_id="never-seen")
    for n in (2, 0, 3, 1):
        run.result(f"item {n}", call_id=f"job-{n}")
    assert run.bash("./job") == ()


def test_each_subagent_has_its_own_loop():
    run = Run()
    assert first_alarm(run.bash("ls", agent=f"helper-{n}") for n in range(9)) is None
    calls = (run.bash(f"cat {n}", agent="helper") if n % 2 else run.bash("make") for n in range(20))
    assert first_alarm(calls) == 9


@pytest.mark.parametrize(
    "person", [lambda run: run.send(Continuation, by="operator"), lambda run: run.prompt("Again")]
)
def test_a_person_clears_the_evidence(person):
    run = Run()
    assert blocking([run.bash("make") for _ in range(5)][-1]) == ["loop"]
    person(run)
    assert first_alarm(run.bash("make") for _ in range(9)) == 5
