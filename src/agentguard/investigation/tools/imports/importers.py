"""`find_importers`: the code, other than tests, that depends on a change."""

from collections import Counter
from collections.abc import Iterator
from posixpath import dirname

from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import OfCode
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.git import roles
from agentguard.investigation.tools.git.changes import MOST_READ
from agentguard.investigation.tools.git.repository import opened
from agentguard.investigation.tools.imports.graph import Edge, Tie
from agentguard.investigation.tools.imports.impact import Impact, route
from agentguard.investigation.tools.imports.reading import language_of
from agentguard.investigation.tools.imports.spread import Reached
from agentguard.investigation.tools.wording import listed, quoted
from agentguard.text import counted

MOST_DIRECT, MOST_INDIRECT = 20, 10
_VERBS = {
    Tie.IMPORT: "imports {}",
    Tie.TYPES: "imports {} for its types only",
    Tie.STRING: "names {} in a string",
    Tie.SIBLING: "is in one package with {}",
    Tie.CONFTEST: "is run with {}",
    Tie.PACKAGE: "is in the package of {}",
}


def find_importers(context: Context, wanted: OfCode) -> Observation:
    with opened(context, wanted) as revision:
        impact = Impact.of(revision, wanted)
        reached = [each for each in impact.others if not roles.serves_tests(each.path)]
        direct = _direct(impact, reached)
        indirect = [each for each in reached if each.path not in direct]
        findings = [
            _reach(impact, list(direct.values()), indirect),
            *_broken(impact),
            *(_importer(impact, each) for each in list(direct.values())[:MOST_DIRECT]),
            *map(_indirect, indirect[:MOST_INDIRECT]),
            *impact.limits(),
        ]
    return Observation(
        findings=tuple(findings),
        values={
            "paths": [*impact.changed],
            "importers": [*direct],
            "reached": [each.path for each in reached],
        },
    )


def _direct(impact: Impact, reached: list[Reached]) -> dict[str, Reached]:
    """Also those whose nearest way to the change is through another file."""
    found = {each.path: each for each in reached if len(each.chain) == 2 and each.uses}
    ours = {each.path for each in reached}
    for path in impact.changed:
        for edge in impact.graph.dependents(path):
            if edge.importer in ours and edge.tie is not Tie.PACKAGE:
                uses = frozenset(impact.spread.uses(edge, impact.spread.affected.get(path, frozenset())))
                found.setdefault(edge.importer, Reached(edge.importer, 0, Reached(path, 0), edge, uses))
    place = {each.path: number for number, each in enumerate(reached)}
    return dict(sorted(found.items(), key=lambda item: (not item[1].uses, place[item[0]])))


def _reach(impact: Impact, direct: list[Reached], indirect: list[Reached]) -> Finding:
    if not any(map(language_of, impact.changed)) and not direct:
        says = f"There is no Python, JavaScript, TypeScript or Go to follow in {impact.subject}."
    elif not (direct or indirect):
        says = f"Apart from tests, no other file imports {impact.subject}."
    else:
        total = sum(not roles.serves_tests(path) for path in impact.graph.code)
        verb = "depends" if len(direct) == 1 else "depend"
        says = f"Of {counted(total, 'source file')}, {len(direct):,} {verb}"
        says += f" directly on {impact.subject}" + (
            f", and {len(indirect):,} through others." if indirect else "."
        )
        if near := [each for each in (*direct, *indirect) if each.by_name]:
            folders = Counter(dirname(each.path) or "the top folder" for each in near[:MOST_DIRECT])
            where = listed([name for name, _ in folders.most_common(3)])
            says += f" The nearest that use the affected definitions are in {where}."
    return Finding(topic="reach", says=says, reference=impact.revision.reference)


def _broken(impact: Impact) -> Iterator[Finding]:
    """Imports of what is no longer there, in tests too."""
    for change in impact.changes[:MOST_READ]:
        gone = change.old_path not in impact.graph.files.ids
        removed = {each.name for each in change.functions.removed} if change.functions else set()
        removed -= impact.spread.words(change.path)  # it may now be imported there, and so passed on
        for edge in impact.graph.dependents(change.old_path):
            if edge.tie not in (Tie.IMPORT, Tie.TYPES):
                continue
            if gone and language_of(change.old_path) != "go":
                fate = f"is now {change.path}" if change.is_renamed else "is deleted"
                yield _finding(f"{edge.importer} still imports {change.old_path}, which {fate}.", edge)
            elif names := sorted(removed.intersection(name for name, _ in edge.names)):
                says = f"{edge.importer} still imports {quoted(names)}, which {change.path} no longer has."
                yield _finding(says, edge)


def _importer(impact: Impact, reached: Reached) -> Finding:
    assert reached.edge
    assert reached.through
    target = reached.through.path
    says = f"{reached.path} {_VERBS[reached.edge.tie].format(target)}"
    changed = impact.changed[target]
    if not reached.uses:
        says += ", and names nothing that changed" if changed else ""
    elif changed is None:
        says += f", and uses {quoted(sorted(reached.uses))}"
    elif reached.uses & changed:
        says += f", and uses {quoted(sorted(reached.uses & changed))}, which changed"
    else:
        says += f", and uses {quoted(sorted(reached.uses))}, which the change may affect"
    return _finding(f"{says}.", reached.edge)


def _indirect(reached: Reached) -> Finding:
    assert reached.edge
    return _finding(f"{reached.path} depends on {route(reached)}.", reached.edge, "indirect_importer")


def _finding(says: str, edge: Edge, topic: str = "importer") -> Finding:
    return Finding(topic=topic, says=says, reference=edge.importer + (f":{edge.line}" if edge.line else ""))
