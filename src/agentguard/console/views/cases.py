"""What the workbench shows. One document holds a whole case, so its five modes never disagree."""

from collections.abc import Iterable, Sequence
from datetime import UTC
from typing import Final

from pydantic import AwareDatetime

from agentguard.casegraph.brief import in_brief
from agentguard.casegraph.export import Format, Receipt, export
from agentguard.casegraph.graph import Graph
from agentguard.casegraph.lint import linted
from agentguard.casegraph.problems import Problem
from agentguard.casegraph.projection import project
from agentguard.casegraph.sources import Sources
from agentguard.trace.terms import Capture, Model
from agentguard.v1.casework_pb2 import Casework

_SUFFIXES: Final = {Format.JSON: "json", Format.MERMAID: "mmd", Format.HTML: "html"}


class CaseSummary(Model):
    id: str
    namespace: str
    title: str
    author: str
    capture: Capture
    closed: bool
    updated: AwareDatetime
    entries: int
    runs: tuple[str, ...]


class CaseList(Model):
    items: tuple[CaseSummary, ...]
    """The latest activity first."""
    more: bool


class LintFinding(Problem):
    """As `agentguard case lint --json` prints it."""


class Workbench(Model):
    graph: Graph
    brief: tuple[str, ...]
    """The nodes to read first: what was written down, concluded, planned or asked, and what bears on it."""
    findings: tuple[LintFinding, ...]
    """Errors first."""
    recorded_elsewhere: tuple[str, ...]
    """Linked runs whose own cases hold entries that this graph lacks."""


class CaseExport(Model):
    """The receipt travels with the content, since a second reading might find more entries."""

    filename: str
    content: str
    """The receipt's `sha256` is of this text in UTF-8."""
    receipt: Receipt


def case_list(cases: Sequence[Casework], limit: int) -> CaseList:
    return CaseList(items=tuple(map(_summary, cases[:limit])), more=len(cases) > limit)


def workbench(sources: Sources, recorded_elsewhere: Iterable[str] = ()) -> Workbench:
    graph, problems = linted(sources)
    return Workbench(
        graph=graph,
        brief=tuple(each.id for each in in_brief(graph)),
        findings=tuple(LintFinding(**dict(each)) for each in problems),
        recorded_elsewhere=tuple(recorded_elsewhere),
    )


def case_export(sources: Sources, format_: Format) -> CaseExport:
    exported = export(project(sources), format_)
    return CaseExport(
        filename=f"{sources.id}.{_SUFFIXES[format_]}",
        content=exported.content.decode(),
        receipt=exported.receipt,
    )


def _summary(case: Casework) -> CaseSummary:
    return CaseSummary(
        id=case.id,
        namespace=case.namespace,
        title=case.title,
        author=case.author,
        capture=Capture(case.capture),
        closed=case.closed,
        updated=case.updated.ToDatetime(UTC),
        entries=case.entries,
        runs=tuple(case.runs),
    )
