"""What both tools start from: the changed files, how far they are felt, and what could not be analysed."""

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import splitext

from agentguard.errors import NotFoundError
from agentguard.investigation.calls import Finding
from agentguard.investigation.tools.builtin import OfCode
from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.changes import MOST_READ, Change, changes_of
from agentguard.investigation.tools.git.files import Files, meant
from agentguard.investigation.tools.git.repository import Revision
from agentguard.investigation.tools.imports.graph import SECONDS, Graph
from agentguard.investigation.tools.imports.reading import language_of
from agentguard.investigation.tools.imports.spread import Names, Reached, Spread
from agentguard.investigation.tools.wording import listed, quoted
from agentguard.text import counted


@dataclass(frozen=True)
class Impact:
    revision: Revision
    graph: Graph
    spread: Spread
    changed: dict[str, Names | None]
    """By path: the top-level names that changed, or None for all."""
    changes: list[Change]
    """Empty if files were asked about as they stand."""

    @classmethod
    def of(cls, revision: Revision, wanted: OfCode) -> "Impact":
        files, changes = Files.at(revision), _changes(revision, wanted)
        changed: dict[str, Names | None] = {}
        for place, each in enumerate(changes):
            changed[each.path] = _names(each) if place < MOST_READ else frozenset()
            if each.is_renamed:
                changed[each.old_path] = frozenset()
        for place, path in enumerate(() if changes else meant(revision, wanted.paths, files.ids)):
            changed[path] = None if place < MOST_READ else frozenset()
        sought = [path for path in changed if not roles.is_prose(path)]
        graph = Graph(files, gone=changed.keys() - files.ids.keys(), sought=sought)
        return cls(revision, graph, Spread(graph, changed), changed, changes)

    @property
    def subject(self) -> str:
        as_they_stand = "" if self.changes else listed(self.changed, 2)
        return as_they_stand or f"what {self.revision.named} changes"

    @property
    def others(self) -> list[Reached]:
        """The nearest first."""
        return [each for each in self.spread.reached.values() if each.through]

    def limits(self) -> Iterator[Finding]:
        for says in self._limits():
            yield Finding(topic="limit", says=says, reference=self.revision.reference)

    def _limits(self) -> Iterator[str]:
        graph = self.graph
        foreign = [path for path in self.changed if not language_of(path) and not roles.is_prose(path)]
        if code := [path for path in foreign if roles.is_code(path)]:
            kinds = listed(sorted(splitext(path)[1] for path in code))
            yield f"Imports of {kinds} files are not analysed, so what needs {listed(code, 3)} is unknown."
        if data := [path for path in foreign if path not in code and not graph.dependents(path)]:
            yield f"No code names {listed(data, 3)}, so imports cannot tell what reads that."
        languages = set(map(language_of, self.spread.reached))
        if unparsed := [path for path in graph.unparsed if language_of(path) in languages]:
            yield f"The imports of {listed(unparsed, 3)} could not be read, and are left out."
        if graph.unreached:
            yield f"After {SECONDS} s, {counted(len(graph.unreached), 'file')} had not been read. Ask again."
        if graph.unresolved and "script" in languages:
            yield f"Some imports lead to no file here, and are left out: {quoted(graph.unresolved, 3)}."
        if "go" in languages and not graph.go.modules:
            yield "There is no go.mod, so imports between Go packages are not followed."
        if computing := [path for path in graph.computing if language_of(path) in languages]:
            yield f"Modules that are chosen at run time, in {listed(computing, 3)}, are not followed."


def _changes(revision: Revision, wanted: OfCode) -> list[Change]:
    """Paths with no revision, or that it left alone, are asked about as they stand."""
    if wanted.paths and not wanted.revision:
        return []
    try:
        return sorted(changes_of(revision, wanted.paths), key=lambda each: roles.standing(each.path))
    except NotFoundError:
        if wanted.paths:
            return []
        raise


def _names(change: Change) -> Names | None:
    if not change.functions:
        return None
    return frozenset(each.owner for each in change.functions.all)


def route(reached: Reached) -> str:
    """How a file gets to the change, as the end of a sentence."""
    chain = reached.chain
    used = chain[-2].uses
    goal = f"{quoted(sorted(used), 3)} in {chain[-1].path}" if reached.by_name else chain[-1].path
    between = [each.path for each in chain[1:-1]]
    if len(between) > 3:
        between[1:-1] = [counted(len(between) - 2, "other")]
    return f"{goal} through {', then '.join(between)}" if between else goal
