"""Cases and runs for the graph's tests. A run goes through the real decision function."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from textwrap import dedent

from agentguard.casegraph.admission import admit
from agentguard.casegraph.entries import EdgeEntry, LinkEntry, NodeEntry, Opening, StateEntry
from agentguard.casegraph.projection import project
from agentguard.casegraph.sources import RunSource, Sources, StepApproval, step_digest
from agentguard.plans.record import Approved, Plan, Review, StepRecord, Transition
from agentguard.trace.events import Claim, RequestState
from tests.guard.play import HOLD_DEPLOYS, Play
from tests.plans import support as plans

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def node(name, type_="step", title="", **fields):
    return NodeEntry(node=name, type=type_, title=title or name, **fields)


def edge(words, **fields):
    source, relation, target = words.split()
    return EdgeEntry(from_node=source, relation=relation, to_node=target, **fields)


def state(name, to, **fields):
    return StateEntry(node=name, state=to, **fields)


def numbered(records):
    return [each.model_copy(update={"seq": seq}) for seq, each in enumerate(records, 1)]


def case(*entries, runs=(), approvals=()):
    """As if recorded, whether or not the entries would have been admitted."""
    opening = [Opening(title="Checkout is down"), *(LinkEntry(run_id=each.id) for each in runs)]
    return Sources(id="inc_1", entries=numbered([*opening, *entries]), runs=runs, approvals=approvals)


def appended(sources, *entries):
    admit(sources, entries)
    return replace(sources, entries=numbered([*sources.entries, *entries]))


def approval(step, status="approved", case_id="inc_1"):
    digest = step_digest(case_id, step)
    return StepApproval(
        request_id="req_1", step=step.node, digest=digest, state=RequestState(status), by="oncall"
    )


def run_of(play, run_id="r", **fields):
    return RunSource(id=run_id, events=numbered(play.records), **fields)


def alone(run):
    return Sources(id=run.id, runs=[run])


def released():
    """A failing test, and a deploy that is held, approved and sent again."""
    play = Play(HOLD_DEPLOYS, goal="Ship it.")
    play.bash("pytest", exit_code=1, output="1 failed", id="test")
    play.answer(play.bash("deploy", id="held", call_id="c"), id="verdict")
    play.bash("deploy", id="again", call_id="c")
    play.send(Claim(id="done", text="Deployed."))
    return play


def recovery(phase="running", *, approved=True, steps=(("revert", "completed"),), **fields):
    spec = plans.plan(
        dedent("""
        - {name: revert, capability: revert_call, parameters: {call: c}, targets: [src]}
        - {name: check, capability: run_check}
        - {name: apply, capability: apply}
    """)
    )
    return Plan(
        id="p",
        namespace="",
        name="repair",
        run_id="r",
        created=NOON,
        phase=phase,
        spec=spec,
        review=Review(grade="approval_required", risk="high", digest="d", targets=("src",), diff="-private"),
        request_id="req_p",
        approved=Approved(by="oncall", at=NOON) if approved else None,
        steps=[StepRecord(name=name, state=to, **fields) for name, to in steps],
        transitions=[
            Transition(seq=n, time=NOON + timedelta(seconds=n), step=name, state=each)
            for name, to in steps
            for n, each in enumerate(["running", to])
        ],
    )


def triples(graph):
    return {f"{each.source} {each.relation} {each.target}" for each in graph.edges}


def standing(sources, name):
    [found] = [each for each in project(sources).frontier if each.node == name]
    return [found.state, *(each.gate for each in found.blocked_by)]
