"""The orders in a graph, and the cycles that rule one out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Final

from agentguard.casegraph.book import wait_in
from agentguard.casegraph.draft import CASE, Draft, node_id
from agentguard.casegraph.graph import Edge, Relation, Tracks

_MOST_CYCLES: Final = 10  # of one relation


def tracks(draft: Draft) -> Tracks:
    ledger: dict[str, list[str]] = defaultdict(list)
    for node in sorted(draft.nodes.values(), key=lambda each: (each.record.seq, each.id)):
        if node.id.startswith("event:"):
            ledger[node_id("run", node.record.of)].append(node.id)
        elif node.record.kind == "entry" and ":" not in node.id:
            ledger[CASE].append(node.id)
    waits: dict[str, set[str]] = {each.node: set() for each in draft.frontier}
    planned = []
    for edge in draft.edges.values():
        wait = wait_in(edge.source, edge.relation, edge.target)
        if wait and wait[0] in waits and edge.basis != "frontier":
            waits[wait[0]].add(wait[1])
            planned.append(edge.id)
    return Tracks(
        ledger={name: tuple(ids) for name, ids in sorted(ledger.items())},
        planned=tuple(sorted(planned)),
        schedule=tuple(_waves({step: awaited & waits.keys() for step, awaited in waits.items()})),
        observed=tuple(sorted(draft.observed, key=lambda each: each.node)),
    )


def _waves(waits: dict[str, set[str]]) -> Iterator[tuple[str, ...]]:
    sorter = TopologicalSorter(waits)
    with suppress(CycleError):  # it still gives all that the cycle does not block
        sorter.prepare()
    while wave := sorter.get_ready():
        yield tuple(sorted(wave))
        sorter.done(*wave)


def cycles(edges: Iterable[Edge]) -> Iterator[tuple[Relation, list[str]]]:
    """Within one relation, since a claim may well explain the observation that supports it."""
    before: dict[Relation, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for edge in edges:
        if wait := wait_in(edge.source, edge.relation, edge.target):
            before[Relation.PRECEDES][wait[0]].append(wait[1])
        else:
            before[edge.relation][edge.target].append(edge.source)
    for relation, graph in sorted(before.items()):
        for _ in range(_MOST_CYCLES):
            try:
                TopologicalSorter(graph).prepare()
            except CycleError as error:
                yield relation, error.args[1]
                for name in error.args[1]:
                    graph.pop(name, None)
            else:
                break
