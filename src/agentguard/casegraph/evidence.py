"""Which claims an explicit path of `supports` and `checks` leads to, from more than hearsay."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Final

from agentguard.casegraph.graph import Conclusion, Edge, Node, NodeType, Relation, Voice

_BEARING: Final = (Relation.SUPPORTS, Relation.CHECKS)
_FACTS: Final = (NodeType.EVIDENCE, NodeType.OBSERVATION, NodeType.CHECKPOINT)


def conclusions(nodes: Mapping[str, Node], edges: Iterable[Edge]) -> tuple[Conclusion, ...]:
    onward: dict[str, list[str]] = defaultdict(list)
    reached, checked = set(), set()
    for edge in edges:
        source = nodes.get(edge.source)
        if edge.relation not in _BEARING or source is None or source.status == "refuted":
            continue
        if (
            source.type is NodeType.DECISION
            and edge.voice is Voice.GUARD
            and edge.relation is Relation.CHECKS
        ):
            continue  # leave to stop is no evidence that the work is done
        if edge.voice is Voice.AGENT and (to := nodes.get(edge.target)) and to.voice is not Voice.AGENT:
            continue  # an agent may cite for its own claims, and vouches for nobody else's
        onward[source.id].append(edge.target)
        if _is_ground(source, edge):
            reached.add(edge.target)
            if edge.relation is Relation.CHECKS:
                checked.add(edge.target)
    waiting = list(reached)
    while waiting:
        found = set(onward[waiting.pop()]) - reached
        reached |= found
        waiting += found
    claims = sorted(name for name, node in nodes.items() if node.type is NodeType.CLAIM)
    return tuple(Conclusion(node=c, has_evidence=c in reached, checked=c in checked) for c in claims)


def _is_ground(source: Node, edge: Edge) -> bool:
    if source.record.kind == "event" and edge.voice is Voice.GUARD:
        return True  # a diagnosis or a detector cites that the event happened, whatever it says
    if source.type is NodeType.STEP:
        return source.status in ("completed", "failed") and (
            source.voice is not Voice.AGENT or source.record.kind == "event"
        )
    return source.type in _FACTS and source.voice is not Voice.AGENT
