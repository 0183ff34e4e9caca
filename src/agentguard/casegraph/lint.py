"""Finds where a case's record is unsound (errors) or its work is unfinished (warnings)."""

from collections.abc import Iterable, Iterator
from functools import partial

from agentguard.casegraph.draft import node_id
from agentguard.casegraph.graph import Graph, Relation
from agentguard.casegraph.order import cycles
from agentguard.casegraph.problems import Code, Problem, Severity
from agentguard.casegraph.projection import book_of, graph_of
from agentguard.casegraph.recoveries import approved_scope, task_of
from agentguard.casegraph.sources import RunSource, Sources
from agentguard.plans.record import Plan
from agentguard.plans.tasks import Gate, State, frontier_of
from agentguard.trace import events as ev
from agentguard.trace.terms import Capture

__all__ = ["Code", "Problem", "Severity", "cycle_problem", "fails", "lint", "linted"]

_warning = partial(Problem, severity=Severity.WARNING)


def lint(sources: Sources) -> list[Problem]:
    return linted(sources)[1]


def linted(sources: Sources) -> tuple[Graph, list[Problem]]:
    """The graph and its problems, errors first, from one projection."""
    book = book_of(sources)
    graph = graph_of(book)
    problems = [
        *_gaps("case", "entry", [each.seq for each in sources.entries]),
        *book.problems,
        *_dangling(graph),
        *(cycle_problem(relation, cycle) for relation, cycle in cycles(graph.edges)),
        *_bare_claims(graph),
        *_open_changes(graph),
    ]
    for run in sorted(sources.runs, key=lambda each: each.id):
        problems += _gaps(node_id("run", run.id), "event", [each.seq for each in run.events])
        problems += _posing(run)
        problems += _refused_and_run(run, graph)
        for plan in sorted(run.plans, key=lambda each: each.id):
            problems += _ungated(plan)
    return graph, sorted(problems, key=lambda each: each.severity is not Severity.ERROR)


def fails(problems: Iterable[Problem], *, strict: bool) -> bool:
    return any(strict or each.severity is Severity.ERROR for each in problems)


def cycle_problem(relation: Relation, cycle: list[str]) -> Problem:
    message = f"This goes in a circle: {f' {relation} '.join(cycle)}."
    return Problem(code=Code.CYCLE, place=cycle[0], message=message)


def _gaps(place: str, noun: str, numbers: list[int]) -> Iterator[Problem]:
    last = 0
    for number in sorted(numbers):
        if number != last + 1:
            missing = f"{last + 1}" if number == last + 2 else f"{last + 1} to {number - 1}"
            said = (
                f"The {noun} number {number} is taken." if number == last else f"It lacks {noun} {missing}."
            )
            yield Problem(code=Code.SEQUENCE_GAP, place=place, message=said, fix="Get a whole copy.")
        last = number


def _dangling(graph: Graph) -> Iterator[Problem]:
    for edge in graph.edges:
        for end in sorted(each for each in {edge.source, edge.target} if each not in graph.by_id):
            said = f"There is no such node, yet `{edge.source} {edge.relation} {edge.target}` is recorded."
            yield Problem(code=Code.DANGLING_EDGE, place=end, message=said)


def _bare_claims(graph: Graph) -> Iterator[Problem]:
    """An agent's last words have no field to cite with. Whether they hold is for drift and diagnosis."""
    for each in graph.conclusions:
        claim = graph.by_id[each.node]
        if not (each.has_evidence or claim.status == "refuted" or claim.facts.get("event") == "claim"):
            yield _warning(
                code=Code.CLAIM_WITHOUT_EVIDENCE,
                place=claim.id,
                message=f'No evidence bears on the claim "{claim.title}".',
                fix="Add an edge from what supports or checks it.",
            )


def _open_changes(graph: Graph) -> Iterator[Problem]:
    """Those that started live, past a gate, are among the entries' own problems."""
    approved = {each.source for each in graph.edges if each.relation is Relation.APPROVED_BY}
    for each in graph.frontier:
        step = graph.by_id[each.node]
        is_history = step.capture is not Capture.LIVE and each.state in (State.RUNNING, State.COMPLETED)
        if step.record.kind != "entry" or not step.changes or not (each.state is State.BLOCKED or is_history):
            continue
        if not step.targets:
            said, fix = (
                "It changes something, and names no target.",
                "Mark it failed, and add one with targets.",
            )
            yield _warning(code=Code.CHANGE_WITHOUT_TARGET, place=step.id, message=said, fix=fix)
        if step.id not in approved:
            said, fix = "No approval covers this change.", "" if is_history else "Ask for a person's verdict."
            yield _warning(code=Code.CHANGE_WITHOUT_APPROVAL, place=step.id, message=said, fix=fix)


def _posing(run: RunSource) -> Iterator[Problem]:
    """What people and the guard later do about an imported run is live by right."""
    work = [each for each in run.events if isinstance(each, ev.RunStart | ev.AgentEvent)]
    live = [each.seq for each in work if each.capture is Capture.LIVE]
    if live and len(live) < len(work):
        yield Problem(
            code=Code.POSING_AS_LIVE,
            place=node_id("run", run.id),
            message=f"Event {min(live)} says that it is live, in a run that was not all captured live.",
            fix="Import the run, which marks all of it as reconstructed.",
        )


def _refused_and_run(run: RunSource, graph: Graph) -> Iterator[Problem]:
    decisions = (each for each in run.events if isinstance(each, ev.Decision) and not each.allowed)
    for decision in sorted(decisions, key=lambda each: each.seq):
        call = graph.by_id.get(node_id("event", run.id, decision.parent or ""))
        if call and call.status == State.COMPLETED:
            said = f"The answer was `{decision.outcome}`, yet the call has a successful result: {call.title}"
            yield Problem(code=Code.CHANGE_WITHOUT_APPROVAL, place=call.id, message=said)


def _ungated(plan: Plan) -> Iterator[Problem]:
    if not (spec := plan.spec):
        return
    codes = {Gate.TARGETS: Code.CHANGE_WITHOUT_TARGET, Gate.APPROVAL: Code.CHANGE_WITHOUT_APPROVAL}
    begun = [task_of(plan, spec, step) for step in spec.steps if plan.step(step.name)]
    for position in frontier_of(begun, {}, approved=approved_scope(plan, spec), live=True).positions:
        for each in position.blocked_by:
            if each.gate in codes:
                place = node_id("plan", plan.id, position.name)
                yield Problem(code=codes[each.gate], place=place, message=f"It has begun. {each.why}")
