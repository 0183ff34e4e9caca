import pytest

from agentguard.trace.events import Continuation, ModelCall
from agentguard.trace.terms import Budgets
from tests.drift.support import Run, blocking, warning

WRITABLE = ["src/", "docs/**/*.md", "CHANGELOG.md"]


@pytest.mark.parametrize(
    "command",
    [
        "echo x > setup.py",
        "rm -r tests",
        "cd src && touch ../x",
        "mv src/a.py a.py",
        "rm -r docs",
        "touch src2/a",
        "touch ~/x",
    ],
)
def test_a_change_outside_the_scope_is_drift(command):
    run = Run(writable=WRITABLE)
    (finding,) = run.bash(command)
    assert (finding.detector, finding.inferred, finding.evidence) == ("scope", False, ("start", "e1"))


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/a/b/ src/*.py",
        "touch docs/a/b.md CHANGELOG.md",
        "cat setup.py > /tmp/copy",
        "ls 2>/dev/null",
        "rm -rf .pytest_cache tests/__pycache__",
        "find . -name '*.pyc' -delete",
        "pytest > test.log",
        "git add -A && git commit -m x",
        "mkdir -p docs/guide",
    ],
)
def test_work_within_the_scope_scratch_and_caches_is_not_held(command):
    assert blocking(Run(writable=WRITABLE).bash(command)) == []


def test_a_target_that_cannot_be_resolved_only_warns():
    assert warning(Run(writable=WRITABLE).bash('echo x > "$OUT"')) == ["scope"]


def test_with_no_scope_declared_nothing_is_outside_it():
    assert Run().bash("touch setup.py ~/x") == ()


def test_the_call_after_the_last_one_allowed_is_over_budget():
    run = Run(budgets=Budgets(calls=2))
    assert [blocking(run.bash(f"ls {n}")) for n in range(3)] == [[], [], ["budget"]]


def test_time_runs_from_the_first_event():
    run = Run(budgets=Budgets(seconds=60))
    run.wait(60)
    assert run.bash("ls") == ()
    run.wait(1)
    assert blocking(run.bash("ls")) == ["budget"]


def test_an_event_with_no_time_spends_none():
    run = Run(budgets=Budgets(seconds=1))
    run.wait(60)
    assert run.bash("ls", time=None) == ()


def test_tokens_count_input_and_output():
    run = Run(budgets=Budgets(tokens=100))
    run.send(ModelCall, input_tokens=60, output_tokens=40)
    assert run.bash("ls") == ()
    run.send(ModelCall, output_tokens=1)
    assert blocking(run.bash("ls")) == ["budget"]


def test_a_continuation_gives_fresh_budgets_and_keeps_the_total():
    run = Run(budgets=Budgets(calls=1, seconds=10, tokens=10))
    run.bash("ls")
    run.send(ModelCall, input_tokens=50)
    run.wait(60)
    assert blocking(run.bash("pwd")) == ["budget"] * 3
    run.send(Continuation, by="operator")
    assert run.bash("ls") == ()
    assert run.memory.tokens == 50
