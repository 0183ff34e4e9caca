import subprocess
import sys

import pytest

from agentguard.guard.drift.summaries import read_summary


def verdict(output):
    summary = read_summary(output)
    return "failed" if summary.failed else "passed" if summary.passes else "unknown"


@pytest.mark.parametrize(
    "runner", [["pytest"], ["pytest", "-q"], ["pytest", "--color=yes"], ["unittest"], ["unittest", "-v"]]
)
@pytest.mark.parametrize(
    ("body", "expected"), [("pass", "passed"), ("self.fail()", "failed"), ("(", "failed")]
)
def test_real_runners_are_understood(tmp_path, runner, body, expected):
    (tmp_path / "test_it.py").write_text(
        f"import unittest\nclass It(unittest.TestCase):\n    def test_it(self): {body}\n"
    )
    output = subprocess.run(
        [sys.executable, "-m", *runner],
        cwd=tmp_path,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout
    assert verdict(output) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("== 7 passed, 1 xfailed, 2 warnings in 71.20s (0:01:11) ==", "passed"),
        ("=== 3 passed in 0.05 seconds ===\r\n", "passed"),
        ("3 passed, 1 error in 0.50s", "failed"),
        ("FAIL Required test coverage of 90% not reached.\n3 passed in 0.50s", "failed"),
        ("!!!! KeyboardInterrupt !!!!\n3 passed in 0.50s", "failed"),
        ("3 skipped in 0.01s", "unknown"),
        ("tests/test_a.py::test_one PASSED", "unknown"),
        ("Ran 12 tests in 0.3s\n\nOK (skipped=2)\nDestroying test database for alias 'default'...", "passed"),
        ("Ran 12 tests in 0.3s\n\nFAILED (errors=1, skipped=2)", "failed"),
        ("Ran 0 tests in 0.000s\n\nOK", "unknown"),
        ("OK", "unknown"),
        ("ok  \texample.com/a\t(cached)\n?   \texample.com/b\t[no test files]", "passed"),
        ("FAIL\texample.com/a [build failed]\nok  \texample.com/b\t0.1s", "failed"),
        ("ok  \texample.com/a\t0.002s [no tests to run]", "unknown"),
        ("test result: ok. 4 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out", "passed"),
        ("test result: ok. 4 passed; 0 failed\ntest result: FAILED. 0 passed; 1 failed", "failed"),
        ("error: could not compile `app` (lib test) due to 1 previous error", "failed"),
        ("Test Suites: 2 passed, 2 total\nTests:       1 skipped, 8 passed, 9 total", "passed"),
        ("Test Suites: 1 failed, 1 passed, 2 total\nTests:       8 passed, 8 total", "failed"),
        (" Test Files  2 passed (2)\n      Tests  8 passed (8)", "passed"),
        ("[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS", "passed"),
        ("[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS", "failed"),
        ("[INFO] BUILD FAILURE", "failed"),
        ("BUILD SUCCESSFUL in 4s\n3 actionable tasks: 3 executed", "passed"),
        ("5 tests completed, 1 failed\nBUILD FAILED in 2s", "failed"),
        ("3 passed in 0.50s\nmake: *** [Makefile:9: test] Error 1", "failed"),
        ("\x00\udcff", "unknown"),
    ],
)
def test_a_summary_gives_its_verdict(output, expected):
    assert verdict(output) == expected
