"""How far a change can be felt, and how near each file is to it.

In a real codebase almost everything imports almost everything, at some remove. So nearness follows names: a
step is short if the importer uses a definition that changed, or one that uses such a definition. Names only
rank. Whether a file is reached at all depends on the imports alone.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from posixpath import basename

from agentguard.investigation.tools.git.definitions import definitions
from agentguard.investigation.tools.imports.graph import Edge, Graph, Tie

Names = frozenset[str]

_MOST_TRACED = 150
_USING = 1.0
_NOT_USING = {Tie.IMPORT: 3, Tie.STRING: 3, Tie.SIBLING: 4, Tie.TYPES: 6, Tie.CONFTEST: 6, Tie.PACKAGE: 8}
_CROWD = 0.25  # a step from a file that many import says less about any one of them
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_MEMBER = re.compile(r"[.:]([A-Za-z_$][\w$]*)")


@dataclass(frozen=True)
class Reached:
    path: str
    distance: float
    through: "Reached | None" = None
    """None for a changed file."""
    edge: Edge | None = None
    uses: Names = frozenset()
    """The affected names that it takes from `through`."""

    @property
    def chain(self) -> list["Reached"]:
        """From here to the changed file."""
        chain = [self]
        while chain[-1].through:
            chain.append(chain[-1].through)
        return chain

    @property
    def by_name(self) -> bool:
        """Every step uses something that is affected."""
        return all(each.uses for each in self.chain[:-1])


class Spread:
    def __init__(self, graph: Graph, changed: Mapping[str, Names | None]) -> None:
        """With each changed file go its changed definitions, or None for all of them."""
        self._graph, self._changed = graph, changed
        self._text = cache(self._read)
        self._bodies = cache(lambda path: list(self._words_by_definition(path)))
        self.words = cache(lambda path: frozenset(_WORD.findall(self._text(path))))
        self._members = cache(lambda path: frozenset(_MEMBER.findall(self._text(path))))
        self.affected: dict[str, Names] = {}
        self.reached: dict[str, Reached] = {}
        """The nearest first."""
        self._walk()

    def uses(self, edge: Edge, names: Names) -> dict[str, str]:
        """Those of the names that the importer uses, each with what it is called there."""
        if not names or edge.tie is Tie.PACKAGE:
            return {}
        if ("*", "*") in edge.names and _passes_names_on(edge.importer):
            return {name: name for name in names}
        if edge.tie in (Tie.CONFTEST, Tie.SIBLING) or ("*", "*") in edge.names:
            return {name: name for name in names & self.words(edge.importer)}
        if edge.names:
            return {name: local for name, local in edge.names if name in names}
        return {name: name for name in names & self._members(edge.importer)}

    def _walk(self) -> None:
        best = {path: Reached(path, 0) for path in self._changed}
        taken: dict[str, set[str]] = defaultdict(set)
        for path in self._changed:  # one changed file may pass on the change of another
            names = self._affected(path, set())
            for edge in (each for each in self._graph.dependents(path) if each.importer in self._changed):
                taken[edge.importer].update(self.uses(edge, names).values())
        queue = sorted((0.0, path) for path in best)
        while queue:
            _, path = heapq.heappop(queue)
            if path in self.reached:
                continue
            here = self.reached[path] = best[path]
            names = self._affected(path, taken[path])
            edges = self._graph.dependents(path)
            for edge in (each for each in edges if each.importer not in self.reached):
                used = self.uses(edge, names)
                taken[edge.importer].update(used.values())
                step = _USING if used and edge.tie is not Tie.TYPES else _NOT_USING[edge.tie]
                distance = here.distance + step + _CROWD * math.log(len(edges))
                if edge.importer not in best or distance < best[edge.importer].distance:
                    best[edge.importer] = Reached(edge.importer, distance, here, edge, frozenset(used))
                    heapq.heappush(queue, (distance, edge.importer))

    def _affected(self, path: str, taken: set[str]) -> Names:
        """Its definitions that changed or use what it has `taken`, and those that use them in turn."""
        own = self._changed.get(path, frozenset())
        names = {*taken, *(own or ())}
        if (own is not None and not names) or (
            path not in self._changed and len(self.affected) >= _MOST_TRACED
        ):
            return frozenset()
        bodies = self._bodies(path)
        if own is None:
            names.update(name for name, _ in bodies)
        while more := {name for name, words in bodies if name not in names and not words.isdisjoint(names)}:
            names |= more
        if taken and not _passes_names_on(path):
            names -= taken - {name for name, _ in bodies} - (own or set())
        self.affected[path] = frozenset(names)
        return self.affected[path]

    def _words_by_definition(self, path: str) -> Iterator[tuple[str, set[str]]]:
        text = self._text(path)
        lines = text.split("\n")
        for each in definitions(path, text.encode()) or ():
            yield each.owner, set(_WORD.findall("\n".join(lines[each.first - 1 : each.last])))

    def _read(self, path: str) -> str:
        files = self._graph.files
        return files.read(path).data.decode("utf-8-sig", "replace") if path in files.ids else ""


def _passes_names_on(path: str) -> bool:
    return basename(path).startswith(("__init__.", "index."))
