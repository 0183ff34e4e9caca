"""`find_tests`: the tests that reach a change, the likeliest to notice it first."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, dirname, join, relpath

from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import OfCode
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.changes import MOST_READ
from agentguard.investigation.tools.git.repository import opened
from agentguard.investigation.tools.imports.graph import Tie
from agentguard.investigation.tools.imports.impact import Impact, route
from agentguard.investigation.tools.imports.python import folders_above
from agentguard.investigation.tools.imports.reading import language_of
from agentguard.investigation.tools.imports.scripts import fields_of
from agentguard.investigation.tools.imports.spread import Reached
from agentguard.text import counted

MOST_TOLD, MOST_RUN = 15, 8
# What a hint is worth, in steps that use a changed name.
_NAMESAKE, _SAME_FOLDER, _NAMES_A_FUNCTION = 3.0, 2.0, 1.0
_UNIMPORTED = 7.0
_GENERIC = frozenset({"", "src", "lib", "test", "tests", "__tests__", "__init__", "index", "main"})
_AFFIX = re.compile(r"^test_|_test$")


@dataclass(frozen=True)
class _Test:
    path: str
    reached: Reached | None
    namesake: str
    """The changed file that it is named after."""
    beside: str
    """The changed folder that its own is named after."""
    distance: float


def find_tests(context: Context, wanted: OfCode) -> Observation:
    with opened(context, wanted) as revision:
        impact = Impact.of(revision, wanted)
        tests = sorted(_tests(impact), key=lambda each: (each.distance, each.path))
        untested = _untested(impact, tests)
        commands = list(_commands(impact, [each.path for each in tests[:MOST_RUN]]))
        findings = [_coverage(impact, tests), *(_finding(impact, each) for each in tests[:MOST_TOLD])]
        for path in untested[:MOST_TOLD]:
            says = f"No test imports {path}, directly or through other files."
            findings.append(Finding(topic="untested", says=says, reference=path))
        for command in commands:
            says = "To run the nearest tests, from the top of the repository:"
            findings.append(
                Finding(topic="command", says=says, reference=revision.reference, excerpt=command)
            )
        findings += impact.limits()
    return Observation(
        findings=tuple(findings),
        values={
            "paths": [*impact.changed],
            "tests": [each.path for each in tests],
            "commands": [*commands],
            "untested": [*untested],
        },
    )


def _tests(impact: Impact) -> Iterator[_Test]:
    sources = [path for path in impact.changed if roles.is_code(path) and not roles.serves_tests(path)]
    by_stem = {(language_of(path), _stem(path)): path for path in sources if _stem(path) not in _GENERIC}
    homes = ((language_of(path), dirname(path)) for path in sources)
    folders = {(language, basename(home)): home for language, home in homes if basename(home) not in _GENERIC}
    functions = {
        each.name.rpartition(".")[2]
        for change in impact.changes[:MOST_READ]
        if change.functions and change.path in sources
        for each in change.functions.all
    }
    for path in filter(roles.is_test, impact.graph.code):
        reached = impact.spread.reached.get(path)
        namesake = by_stem.get((language_of(path), _stem(path)), "")
        beside = folders.get((language_of(path), basename(dirname(path))), "")
        if reached and not reached.through:
            yield _Test(path, reached, namesake, beside, -100 - bool(namesake))
        elif reached or namesake or beside:
            ways = [reached.distance] if reached else []
            distance = min(ways + [_UNIMPORTED] * bool(namesake or beside))
            distance -= _NAMESAKE * bool(namesake) + _SAME_FOLDER * bool(beside)
            if reached and reached.by_name:
                distance -= _NAMES_A_FUNCTION * bool(functions & impact.spread.words(path))
            yield _Test(path, reached, namesake, beside, distance)


def _stem(path: str) -> str:
    return _AFFIX.sub("", basename(path).partition(".")[0])


def _untested(impact: Impact, tests: list[_Test]) -> list[str]:
    graph, named = impact.graph, {each.namesake for each in tests}
    sources = (path for path in impact.changed if path in graph.files.ids and language_of(path))
    return [
        path
        for path in list(sources)[:MOST_READ]
        if not (roles.serves_tests(path) or path in named or _any_test_reaches(impact, path))
    ]


def _any_test_reaches(impact: Impact, path: str) -> bool:
    seen, pending = {path}, [path]
    while pending:
        edges = impact.graph.dependents(pending.pop())
        new = {edge.importer for edge in edges if edge.tie is not Tie.TYPES} - seen
        if any(map(roles.is_test, new)):
            return True
        seen |= new
        pending += new
    return False


def _coverage(impact: Impact, tests: list[_Test]) -> Finding:
    total = sum(map(roles.is_test, impact.graph.code))
    reaching = [each.reached for each in tests if each.reached]
    if not total:
        says = "The repository has no test file of Python, JavaScript, TypeScript or Go."
    elif not reaching:
        says = f"None of the {counted(total, 'test file')} reaches {impact.subject} by imports."
    else:
        verb = "reaches" if len(reaching) == 1 else "reach"
        says = f"Of {counted(total, 'test file')}, {len(reaching):,} {verb} {impact.subject} by imports."
    if total:
        says += " A test that only starts the program, or calls it over a network, is not counted."
    return Finding(topic="coverage", says=says, reference=impact.revision.reference)


def _finding(impact: Impact, test: _Test) -> Finding:
    reached = test.reached
    if reached and not reached.through:
        change = next((each for each in impact.changes if each.path == test.path), None)
        how = (
            f"is itself {'new in' if change.is_new else 'changed by'} {impact.revision.named}"
            if change
            else "is itself a test"
        )
    elif not reached:
        hint = f"named after {test.namesake}" if test.namesake else f"among the tests of {test.beside}"
        how = f"is {hint}, though no import leads from it to the change"
    elif len(reached.chain) > 2:
        how = f"reaches {route(reached)}"
    elif reached.uses:
        how = f"uses {route(reached)}"
    else:
        ties = {Tie.CONFTEST: "is run with", Tie.STRING: "names", Tie.IMPORT: "imports"}
        how = f"{ties.get(reached.edge.tie, 'depends on') if reached.edge else ''} {route(reached)}"
    line = reached.edge.line if reached and reached.edge else 0
    return Finding(
        topic="test", says=f"{test.path} {how}.", reference=test.path + (f":{line}" if line else "")
    )


def _commands(impact: Impact, tests: list[str]) -> Iterator[str]:
    """One for each runner and project."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in tests:
        folder, runner = _runner(impact, path)
        inner = relpath(dirname(path) or "." if runner == "go test" else path, folder or ".")
        groups[folder, runner].append(f"./{inner}" if runner == "go test" or inner[0] == "-" else inner)
    for (folder, runner), paths in groups.items():
        command = f"{runner} {shlex.join(dict.fromkeys(paths))}"
        yield f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


def _runner(impact: Impact, path: str) -> tuple[str, str]:
    files, language = impact.graph.files, language_of(path)
    marker = {"python": "pyproject.toml", "go": "go.mod", "script": "package.json"}[language]
    folder = next((each for each in folders_above(path) if join(each, marker) in files.ids), "")
    if language != "script":
        return folder, "go test" if language == "go" else "python -m pytest"
    manifest = fields_of(files, join(folder, marker))
    declared = str([manifest.get(each) for each in ("scripts", "devDependencies", "dependencies")])
    runners = {"vitest": "npx vitest run", "jest": "npx jest", "node --test": "node --test"}
    return folder, next((command for name, command in runners.items() if name in declared), "npm test --")
