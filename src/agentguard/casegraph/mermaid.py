"""A graph as a Mermaid flowchart, cut to fit Mermaid's default limits."""

import re
from collections.abc import Iterator, Sequence
from typing import Final

from agentguard.casegraph.graph import Graph, Layer, Node, NodeType, Relation, Voice
from agentguard.text import one_line
from agentguard.trace.terms import Capture

MOST_NODES: Final = 120
_MOST_EDGES: Final = 500
_MOST_CHARACTERS: Final = 50_000
# Mermaid takes "direction LR" for a statement even inside quotes, and an underscore for emphasis.
_UNSAFE: Final = re.compile(r"[^\w ,./'?-]|_|(?<=direction) ")


def as_mermaid(graph: Graph, digest: str) -> str:
    wanted = _by_interest(graph)[:MOST_NODES]
    while True:
        lines = list(_lines(graph, wanted, digest))
        text = "\n".join(lines) + "\n"
        if len(text.encode()) <= _MOST_CHARACTERS and text.count(" -->|") <= _MOST_EDGES:
            return text
        wanted = wanted[: len(wanted) * 3 // 4]


def _by_interest(graph: Graph) -> list[Node]:
    """The frame of the case, then what it cites and what was stopped, then the rest of its runs."""
    cited = {
        end
        for edge in graph.edges
        if edge.record.kind != "event" or edge.relation in (Relation.BLOCKED_BY, Relation.APPROVED_BY)
        for end in (edge.source, edge.target)
    }

    def interest(node: Node) -> tuple[int, str, int, str]:
        if node.type in (NodeType.CASE, NodeType.RUN, NodeType.GOAL):
            rank = 0
        elif node.id.startswith("state:"):  # its step's label says the same
            rank = 3 if node.record.kind != "event" else 4
        elif node.record.kind != "event":
            rank = 1
        else:
            rank = 2 if node.id in cited or node.type is NodeType.CLAIM else 4
        return rank, node.record.of, node.record.seq, node.id

    return sorted(graph.nodes, key=interest)


def _lines(graph: Graph, nodes: Sequence[Node], digest: str) -> Iterator[str]:
    names = {node.id: f"n{number}" for number, node in enumerate(nodes)}
    yield "flowchart LR"
    yield f"  %% {graph.version} sha256 {digest}"
    left_out = len(graph.nodes) - len(nodes)
    notice = f". {left_out:,} of {len(graph.nodes):,} nodes are left out. JSON and HTML have them all."
    yield f'  about>"Capture is {graph.capture}{notice if left_out else ""}"]'
    for layer in Layer:
        if members := [each for each in nodes if each.layer is layer]:
            yield f"  subgraph {layer}"
            yield from (f'    {names[each.id]}["{_label(each)}"]' for each in members)
            yield "  end"
    for edge in graph.edges:
        if edge.source in names and edge.target in names:
            said = edge.relation.replace("_", " ") + (", says the agent" if edge.voice is Voice.AGENT else "")
            yield f'  {names[edge.source]} -->|"{said}"| {names[edge.target]}'


def _label(node: Node) -> str:
    notes = [
        node.type,
        "" if node.status == node.type else node.status,
        "by the agent" if node.voice is Voice.AGENT else "",
        "" if node.capture is Capture.LIVE else node.capture,
    ]
    return f"{_text(', '.join(filter(None, notes)))}<br/>{_text(node.title)}"


def _text(text: str) -> str:
    return _UNSAFE.sub(lambda found: f"#{ord(found[0])};", one_line(text, 80))
