"""Whether entries may be appended to a case."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from agentguard.casegraph.book import wait_in
from agentguard.casegraph.draft import CASE
from agentguard.casegraph.entries import MAX_ENTRIES, EdgeEntry, Entry, NodeEntry, Status
from agentguard.casegraph.graph import Relation
from agentguard.casegraph.lint import cycle_problem
from agentguard.casegraph.order import cycles
from agentguard.casegraph.problems import Code
from agentguard.casegraph.projection import book_of
from agentguard.casegraph.rules import is_change
from agentguard.casegraph.sources import Sources
from agentguard.errors import (
    AgentGuardError,
    ConflictError,
    InvalidInputError,
    NotFoundError,
    NotPermittedError,
)
from agentguard.plans.tasks import Gate, State
from agentguard.text import one_line

_ERRORS: Final[dict[Code, type[AgentGuardError]]] = {
    Code.INVALID_ENTRY: InvalidInputError,
    Code.DANGLING_EDGE: NotFoundError,
    Code.NOT_PERMITTED: NotPermittedError,
}


def admit(sources: Sources, entries: Sequence[Entry]) -> None:
    """Raises unless all of them may follow what is recorded. Their `voice` must have been set."""
    if len(sources.entries) + len(entries) > MAX_ENTRIES:
        raise InvalidInputError(f"A case holds at most {MAX_ENTRIES:,} entries", fix="Open another.")
    book = book_of(sources)
    book.problems.clear()  # an old fault stops nothing new
    for entry in entries:
        book.take(entry, new=True)
        if book.problems:
            first = book.problems[0]
            raise _ERRORS.get(first.code, ConflictError)(first.message, place=first.place, fix=first.fix)
    added = {_arc(each): each for each in entries if isinstance(each, EdgeEntry)}
    for relation, cycle in cycles(book.draft.edges.values() if added else ()):
        if new := [added[arc] for pair in pairwise(cycle) if (arc := (relation, *pair)) in added]:
            raise ConflictError(
                cycle_problem(relation, cycle).message,
                place=one_line(", ".join(sorted({each.source for each in new} - {""}))),
                fix="Leave one of these edges out.",
            )


def _arc(edge: EdgeEntry) -> tuple[Relation, str, str]:
    wait = wait_in(edge.from_node, edge.relation, edge.to_node)
    return (Relation.PRECEDES, wait[1], wait[0]) if wait else (edge.relation, edge.from_node, edge.to_node)


def step_to_approve(sources: Sources, name: str) -> NodeEntry:
    """Raises unless a verdict on it could ever let it start."""
    book = book_of(sources)
    if name not in book.steps:
        raise NotFoundError(f"The case has no step `{one_line(name)}` of its own")
    if not is_change(book.steps[name]):
        raise ConflictError(f"`{name}` changes nothing, and needs no approval")
    if CASE in book.draft.nodes and book.draft.nodes[CASE].status == Status.CLOSED:
        raise ConflictError("The case is closed", fix="Set the state of `case` to `open` first.")
    position = book.position(name)
    if position.state not in (State.READY, State.BLOCKED):
        raise ConflictError(f"`{name}` is {position.state} already")
    for each in position.blocked_by:
        if each.gate in (Gate.TARGETS, Gate.LIVE):
            raise ConflictError(
                f"`{name}` cannot be approved. {each.why}", fix="Add a new step with targets."
            )
    return book.steps[name]
