"""From what is recorded to the graph. It reads no clock, and its inputs may come in any order."""

from agentguard.casegraph.book import Book
from agentguard.casegraph.draft import CASE, Draft, Origin, least_live, node_id
from agentguard.casegraph.evidence import conclusions
from agentguard.casegraph.graph import Graph, NodeType, Relation
from agentguard.casegraph.order import tracks
from agentguard.casegraph.recoveries import add_plan
from agentguard.casegraph.runs import RunProjection
from agentguard.casegraph.sources import Sources


def project(sources: Sources) -> Graph:
    return graph_of(book_of(sources))


def book_of(sources: Sources) -> Book:
    """Still open for more entries."""
    book = Book(Draft(), sources)
    for run in sorted(sources.runs, key=lambda each: each.id):
        RunProjection(book.draft, run).add()
        for plan in sorted(run.plans, key=lambda each: each.id):
            add_plan(book.draft, run.id, plan)
    for entry in sorted(sources.entries, key=lambda each: each.seq):
        book.take(entry)
    return book


def graph_of(book: Book) -> Graph:
    book.close()
    draft = book.draft
    if not book.sources.entries:
        _stand_in_for_a_case(draft, book.sources)
    edges = tuple(draft.edges[key] for key in sorted(draft.edges))
    return Graph(
        id=book.sources.id,
        title=draft.nodes[CASE].title if CASE in draft.nodes else book.sources.id,
        capture=least_live({each.capture for each in draft.nodes.values()}),
        nodes=tuple(draft.nodes[name] for name in sorted(draft.nodes)),
        edges=edges,
        frontier=tuple(sorted(draft.frontier, key=lambda each: each.node)),
        conclusions=conclusions(draft.nodes, edges),
        tracks=tracks(draft),
    )


def _stand_in_for_a_case(draft: Draft, sources: Sources) -> None:
    for run_id in sorted(each.id for each in sources.runs):
        run = draft.nodes[node_id("run", run_id)]
        origin = Origin(run.record, run.capture)
        if CASE not in draft.nodes:
            draft.node(CASE, NodeType.CASE, draft.nodes.get(node_id("goal", run_id), run).title, origin)
        draft.edge(CASE, Relation.CONTAINS, run.id, origin, "run")
