"""Tells when two spellings of a command do the same work."""

import posixpath
import re
from collections.abc import Iterator
from hashlib import blake2b

from agentguard.guard.drift.words import word_set
from agentguard.shell.effects import Effect, Kind, Tag

_PYTHON = re.compile(r"(?:python|pypy)[\d.]*")
_INTERPRETER_FLAGS = frozenset({"-u", "-B", "-I", "-E", "-s"})
_SHELLS = frozenset({"sh", "bash"})
_ALIASES = {"py.test": "pytest", "pip3": "pip", "gmake": "make", "gradlew": "gradle", "mvnw": "mvn"}
_RUNS_NO_TESTS = word_set(
    "[ awk cat cd chmod cp cut diff echo export file find git grep head ls mkdir mv nl printf pwd rg "
    "rm sed set sleep sort stat tail tee test touch tr tree true uniq wc which TodoWrite"
)

# Flags that change how a program reports, or when it gives up, and never what it checks. A flag that ends
# in "=" takes a value. They go by program: `-n` adds workers to pytest, and makes `make` run nothing.
_HARMLESS_EVERYWHERE = "--quiet --verbose --silent --no-color --color"
_DJANGO = "-v= --verbosity= --failfast --noinput --no-input --keepdb --parallel= -b --buffer"
_HARMLESS = {
    program: frozenset(f"{_HARMLESS_EVERYWHERE} {flags}".split())
    for program, flags in {
        "": "",
        "pytest": "-q -v -s -x -l -r= -n= --tb= --color= --maxfail= --durations= --capture= --exitfirst --ff "
        "--no-header --showlocals --disable-warnings --junitxml= --junit-xml= --timeout= --cache-clear",
        "unittest": "-q -v -b -f --buffer --failfast --locals discover",
        "manage.py": _DJANGO,
        "runtests.py": _DJANGO,
        "go": "-v -json -failfast -race -cover -timeout= -count=",
        "cargo": "-q -v -j= --color= --no-fail-fast --nocapture --locked --offline --",
        "make": "-s -k --no-print-directory -j=",
        "npm": "-s run --ci --runInBand --",
        "pnpm": "-s run --ci --runInBand --",
        "yarn": "-s run --ci --runInBand",
        "jest": "-i --ci --runInBand --bail --colors",
        "vitest": "run --run --reporter=",
        "mvn": "-q -B -e -ntp --batch-mode --no-transfer-progress",
        "gradle": "-q -i --info --stacktrace --no-daemon --console=",
        "ruff": "-q -v --output-format= --no-cache",
        "mypy": "--pretty --no-error-summary --show-error-codes",
        "tox": "-q -v",
    }.items()
}


def words_of(effect: Effect) -> tuple[str, ...]:
    """The program and its arguments, without the interpreter that only starts it."""
    program, args = effect.program, effect.args
    if _PYTHON.fullmatch(program) or program in _SHELLS:
        while args and args[0] in _INTERPRETER_FLAGS:
            args = args[1:]
        if len(args) > 1 and args[0] == "-m":
            program, args = args[1], args[2:]
        elif args and not args[0].startswith("-"):
            program, args = posixpath.basename(args[0]), args[1:]
        elif program not in _SHELLS:
            program = "python"
    return (_ALIASES.get(program, program), *args)


def may_run_tests(effect: Effect) -> bool:
    """A script or a tool that is no known test runner, and could be one all the same."""
    if effect.kind is Kind.EXEC:
        return Tag.TEST not in effect.tags and effect.program not in _RUNS_NO_TESTS
    return effect.kind is Kind.UNKNOWN


def key_of(effect: Effect) -> str:
    program, *args = words_of(effect)
    kept = [_plain_path(arg, effect.target) for arg in _significant(program, args)]
    if script := _script(effect, program):
        kept.append(script)
    if program == "pytest":
        kept = sorted(arg for arg in kept if arg != ".")
    return fingerprint("\0".join([effect.target, program, *kept]))


def _script(effect: Effect, name: str) -> str:
    """The script's path, where it says more than its name. An installed program is the same anywhere."""
    words = [effect.path] if effect.program == name else effect.args
    paths = (_plain_path(word, effect.target) for word in words)
    path = next((path for path in paths if path.endswith(f"/{name}")), "")
    return "" if path.endswith(f"bin/{name}") else path


def fingerprint(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def _significant(program: str, args: list[str]) -> Iterator[str]:
    harmless = _HARMLESS.get(program, _HARMLESS[""])
    value_follows = False
    for arg in args:
        is_value, value_follows = value_follows and not arg.startswith("-"), False
        name, equals, _ = arg.partition("=")
        if is_value and (arg.isdigit() or program not in ("make", "manage.py", "runtests.py")):
            continue  # those three take a number or nothing
        if f"{name}=" in harmless:
            value_follows = not equals
        elif name not in harmless and not _is_harmless_cluster(arg, harmless):
            yield arg


def _is_harmless_cluster(arg: str, harmless: frozenset[str]) -> bool:
    """Such as -xvs, -rA or -j8."""
    if len(arg) < 3 or arg[0] != "-":
        return False
    for letter in arg[1:]:
        if f"-{letter}" not in harmless:
            return f"-{letter}=" in harmless
    return True


def _plain_path(arg: str, cwd: str) -> str:
    if arg == cwd:
        return "."
    return arg.removeprefix(f"{cwd}/").removeprefix("./").removesuffix("/") or "."
