"""Reads the verdict that a test runner prints, for when its exit code is lost."""

import re
from dataclasses import dataclass

import re2

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}[mK]")


@dataclass(frozen=True, slots=True)
class _Runner:
    passed: str
    failed: str
    piecemeal: bool = False  # prints a verdict for each package, and none for the whole


_PYTEST_END = r" in \d[\d.]*(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$"
_PYTEST_COUNT = r"\d+ (?:subtests )?[a-z]+"
_PYTEST_BENIGN = r"\d+ (?:subtests )?(?:passed|skipped|deselected|xfailed|xpassed|warnings?|rerun)"
_UNITTEST_RAN = r"^Ran [1-9]\d* tests? in [\d.]+s\n+"

_RUNNERS = {
    "pytest": _Runner(
        passed=rf"^(?:=+ )?[1-9]\d* passed(?:, {_PYTEST_BENIGN})*{_PYTEST_END}",
        failed=rf"^(?:=+ )?(?:{_PYTEST_COUNT}, )*[1-9]\d* (?:failed|errors?)"
        rf"(?:, {_PYTEST_COUNT})*{_PYTEST_END}"
        r"|^(?:FAILED|ERROR) \S+\.py::|^!+ (?:Interrupted|KeyboardInterrupt)"
        r"|^(?:FAIL Required test coverage|ERROR: Coverage failure)",
    ),
    "unittest and Django": _Runner(
        passed=rf"{_UNITTEST_RAN}OK(?: \([a-z =,\d]+\))?$",
        failed=r"^FAILED \((?:failures|errors|skipped|expected failures|unexpected successes)=\d",
    ),
    "go": _Runner(
        passed=r"^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage: [^\[\n]*)?$",
        failed=r"^FAIL$|^FAIL\t|^\s*--- FAIL: ",
        piecemeal=True,
    ),
    "cargo": _Runner(
        passed=r"^test result: ok\. [1-9]\d* passed",
        failed=r"^test result: FAILED\.|^error: "
        r"(?:(?:doc)?test failed|could not compile|\d+ targets? failed)",
        piecemeal=True,
    ),
    "jest and vitest": _Runner(
        passed=r"^ *Tests:? +(?:\d+ (?:skipped|todo), )*[1-9]\d* passed\b",
        failed=r"^ *(?:Tests|Test Suites|Test Files):? +[1-9]\d* failed|^Jest: .*threshold.* not met",
    ),
    "maven": _Runner(
        passed=r"^\[INFO\] BUILD SUCCESS$",
        failed=r"^\[INFO\] BUILD FAILURE$|^\[ERROR\] "
        r"(?:Failed to execute goal|Tests run: |There are test failures)",
    ),
    "gradle": _Runner(
        passed=r"^BUILD SUCCESSFUL in \d",
        failed=r"^BUILD FAILED in \d|^\d+ tests? completed, [1-9]\d* failed",
    ),
}


def _any_of(*patterns: str) -> "re2._Regexp":
    return re2.compile(("(?m)" + "|".join(patterns)).encode())


_FAILED = _any_of(*(runner.failed for runner in _RUNNERS.values()))
_PASSED = _any_of(*(runner.passed for runner in _RUNNERS.values() if not runner.piecemeal))
_PART_PASSED = _any_of(*(runner.passed for runner in _RUNNERS.values() if runner.piecemeal))
_WRAPPER_FAILED = _any_of(
    r"^g?make(?:\[\d+\])?: \*\*\* |^npm (?:ERR!|error) |^error Command failed with exit"
)
_NOTHING_RAN = _any_of(
    r"^\S*(?:python|pypy)[\d.]*: (?:No module named |can't open file )",
    r"^(?:\S*sh: )(?:line )?(?:\d+: )?\S+ (?:command )?not found$",
    r"^(?:=+ )?no tests ran in \d|^ERROR: (?:file or directory )?not found: |^Ran 0 tests in ",
    r"^npm (?:ERR!|error) Missing script|^g?make: \*\*\* No rule to make target",
)


@dataclass(frozen=True, slots=True)
class Summary:
    failed: bool
    passes: int  # how many runs say that they passed
    nothing_ran: bool  # the runner is missing, or found no tests


def read_summary(output: str, *, filtered: bool = False) -> Summary:
    """`filtered` says that lines may be missing, so that one package's "ok" proves nothing."""
    text = _COLOUR.sub("", output).replace("\r\n", "\n").encode(errors="replace")
    passes = sum(1 for _ in zip(range(64), _PASSED.finditer(text), strict=False))
    if not (passes or filtered) and _PART_PASSED.search(text):
        passes = 1
    if _FAILED.search(text):
        return Summary(failed=True, passes=passes, nothing_ran=False)
    return Summary(bool(_WRAPPER_FAILED.search(text)), passes, not passes and bool(_NOTHING_RAN.search(text)))
