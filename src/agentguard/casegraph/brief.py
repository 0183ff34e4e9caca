"""The nodes that a person reads first."""

from collections.abc import Sequence
from typing import Final

from agentguard.casegraph.graph import Graph, Layer, Node, NodeType

_ALWAYS_SHOWN: Final = (NodeType.RUN, NodeType.GOAL, NodeType.CLAIM, NodeType.APPROVAL)


def in_brief(graph: Graph) -> Sequence[Node]:
    """What was written down, concluded, planned or asked, and what bears on that. Not each call of a run."""
    ids = {each.node for each in graph.frontier}
    ids |= {each.id for each in graph.nodes if each.type in _ALWAYS_SHOWN or each.record.kind != "event"}
    cited = {each.source for each in graph.edges if each.target in ids}
    cited |= {each.target for each in graph.edges if each.record.kind == "entry"}
    return [
        each
        for each in graph.nodes
        if each.id in ids or (each.id in cited and each.layer is not Layer.EXECUTION)
    ]
