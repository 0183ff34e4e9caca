"""Every file of a revision, with the files that depend on it."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from posixpath import basename, dirname

import pygit2

from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.files import Files
from agentguard.investigation.tools.imports.python import PythonModules
from agentguard.investigation.tools.imports.reading import Needs, language_of, needs_of
from agentguard.investigation.tools.imports.scripts import GoPackages, ScriptModules, go_package

SECONDS = 30
_MOST_REMEMBERED = 50_000
_NOT_OURS = re.compile(r"(^|/)(node_modules|vendor|site-packages|\.venv)/|\.min\.js$")

_remembered: dict[tuple[pygit2.Oid, str], Needs | None] = {}
"""By blob, so another revision of a repository costs only the files that differ."""


class Tie(Enum):
    IMPORT = auto()
    TYPES = auto()  # it is gone at run time
    STRING = auto()  # as in a plugin table, a mock's target, or the name of a file to read
    SIBLING = auto()  # of one Go package
    CONFTEST = auto()
    PACKAGE = auto()  # a module needs its `__init__.py`


@dataclass(frozen=True, slots=True)
class Edge:
    importer: str
    tie: Tie
    line: int = 0
    names: tuple[tuple[str, str], ...] = ()


class Graph:
    def __init__(self, files: Files, *, gone: Collection[str] = (), sought: Collection[str] = ()) -> None:
        """`gone` files can still be imported, in vain. Those `sought` are also looked for by name."""
        self.files = files
        self.unparsed: list[str] = []
        self.unreached: list[str] = []
        """Those that there was no time for."""
        self.unresolved: list[str] = []
        self.computing: list[str] = []
        paths = {path for path in (*files.ids, *gone) if not _NOT_OURS.search(path)}
        self.code = sorted(path for path in paths if language_of(path) and path in files.ids)
        self.go = GoPackages(files)
        self._python, self._scripts = PythonModules(paths), ScriptModules(files, paths)
        self._data: dict[str, list[str]] = defaultdict(list)
        names = {basename(path) for path in sought if not language_of(path)}
        for path in (each for each in paths if basename(each) in names):
            self._data[basename(path)].append(path)
        self._edges: dict[str, list[Edge]] = defaultdict(list)
        deadline = time.monotonic() + SECONDS
        for path in self.code:
            if time.monotonic() > deadline:
                self.unreached.append(path)
                continue
            for target, edge in self._ties(path):
                self._edges[target].append(edge)

    def dependents(self, path: str) -> list[Edge]:
        edges = self._edges.get(path, [])
        if path.endswith(".go") and not roles.is_test(path):
            edges = [*edges, *self._edges.get(go_package(path), [])]
        return [each for each in edges if each.importer != path]

    def _ties(self, path: str) -> Iterator[tuple[str, Edge]]:
        language = language_of(path)
        if language == "python":
            yield from self._implied(path)
        if not (needs := self._needs(path, language)):
            self.unparsed.append(path)
            return
        if needs.computes and not roles.serves_tests(path):
            self.computing.append(path)
        yield from {"python": self._of_python, "script": self._of_script, "go": self._of_go}[language](
            path, needs
        )
        for text in needs.strings if self._data else ():
            alike = self._data.get(basename(text), [])
            for target in (each for each in alike if f"/{each}".endswith(f"/{text.lstrip('./')}")):
                if len(alike) == 1 or "/" in text or dirname(target) == dirname(path):
                    yield target, Edge(path, Tie.STRING)

    def _implied(self, path: str) -> Iterator[tuple[str, Edge]]:
        if package := self._python.package_of(path):
            yield package, Edge(path, Tie.PACKAGE)
        for conftest in self._python.conftests_of(path) if roles.is_test(path) else ():
            yield conftest, Edge(path, Tie.CONFTEST)

    def _of_python(self, path: str, needs: Needs) -> Iterator[tuple[str, Edge]]:
        for each in needs.imports:
            for target, names in self._python.targets(path, each):
                yield target, Edge(path, Tie.TYPES if each.only_types else Tie.IMPORT, each.line, names)
        for named in {self._python.named(path, text) for text in needs.strings}:
            if named:
                yield named, Edge(path, Tie.STRING)

    def _of_script(self, path: str, needs: Needs) -> Iterator[tuple[str, Edge]]:
        for each in needs.imports:
            if target := self._scripts.target(path, each.target):
                yield target, Edge(path, Tie.TYPES if each.only_types else Tie.IMPORT, each.line, each.names)
            elif self._scripts.looks_local(each.target):
                self.unresolved.append(each.target)

    def _of_go(self, path: str, needs: Needs) -> Iterator[tuple[str, Edge]]:
        yield go_package(path), Edge(path, Tie.SIBLING)
        for each in needs.imports:
            if target := self.go.target(each.target):
                yield target, Edge(path, Tie.IMPORT, each.line)

    def _needs(self, path: str, language: str) -> Needs | None:
        blob = self.files.ids[path]
        if blob and (blob, language) in _remembered:
            return _remembered[blob, language]
        content = self.files.read(path)
        if content.unread:
            return None
        needs = needs_of(language, content.data)
        if blob:
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            _remembered[blob, language] = needs
        return needs
