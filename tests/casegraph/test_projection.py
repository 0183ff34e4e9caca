"""What is recorded becomes nodes, and only a recorded reference becomes an edge."""

import random
import sys
from dataclasses import replace

import pytest

from agentguard.casegraph.export import Format, export
from agentguard.casegraph.lint import lint
from agentguard.casegraph.projection import project
from agentguard.casegraph.sources import Diagnosed, RunSource
from agentguard.trace.events import Bisection, Check, Claim, RunEnd, Snapshot, ToolCall, ToolResult
from agentguard.trace.terms import Capture
from tests.casegraph.support import (
    alone,
    approval,
    case,
    edge,
    node,
    numbered,
    recovery,
    released,
    run_of,
    standing,
    state,
    triples,
)
from tests.guard.play import Play

FAILED = Diagnosed(
    verdict="failed", summary="The test fails.", root="test", citations=(("test", "It fails."),)
)


def whole():
    restart = node("restart", targets=["deployment/api"])
    runs = [run_of(released(), diagnosis=FAILED, plans=[recovery()]), run_of(released(), "other")]
    entries = [restart, node("look"), node("leak", "claim"), node("heap", "evidence")]
    entries += [edge("look precedes restart"), edge("heap supports leak"), state("look", "completed")]
    return case(*entries, runs=runs, approvals=[approval(restart)])


def shuffled(items, seed):
    return random.Random(seed).sample(list(items), len(items))


def test_a_held_call_is_blocked_and_only_its_second_sending_is_approved():
    graph = project(alone(run_of(released())))
    [request] = [each for each in graph.nodes if each.type == "approval"]
    assert (request.status, request.author) == ("used", "oncall")
    assert [each.source for each in graph.edges if each.relation == "approved_by"] == ["event:r:again"]
    states = [graph.by_id[f"state:event:r:{each}"].type for each in ("test", "held", "again")]
    assert states == ["failed", "blocked", "completed"]
    assert {"goal:r implemented_by run:r", f"event:r:verdict explains {request.id}"} <= triples(graph)
    assert (graph.title, graph.capture) == ("Ship it.", "live")


def test_a_verdict_on_another_digest_approves_nothing():
    play = released()
    play.records = [e.model_copy(update={"digest": "x"}) if e.id == "verdict" else e for e in play.records]
    assert not [each for each in project(alone(run_of(play))).edges if each.relation == "approved_by"]


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_inputs_changes_no_byte(seed):
    sources = whole()
    runs = [replace(run, events=shuffled(run.events, seed)) for run in reversed(sources.runs)]
    mixed = replace(sources, entries=shuffled(sources.entries, seed), runs=runs)
    for each in Format:
        assert export(project(mixed), each) == export(project(sources), each)


@pytest.mark.parametrize("seed", range(5))
def test_recording_in_another_order_changes_no_edge(seed):
    sources = whole()
    runs = [replace(r, events=numbered([r.events[0], *shuffled(r.events[1:], seed)])) for r in sources.runs]
    kinds = ["open", "link", "node", "edge", "state"]
    entries = numbered(sorted(shuffled(sources.entries, seed), key=lambda each: kinds.index(each.kind)))
    before, after = project(sources), project(replace(sources, runs=runs, entries=entries))
    assert triples(after) == triples(before)
    assert (after.frontier, after.tracks.schedule) == (before.frontier, before.tracks.schedule)
    assert after.tracks.ledger != before.tracks.ledger


def test_neighbours_in_the_ledger_are_not_joined():
    play = Play()
    play.records += [Check(id="a", command="make", status="passed"), Claim(id="b"), Snapshot(id="c")]
    assert {each.relation for each in project(alone(run_of(play))).edges} == {"contains"}


def test_ids_outlast_whatever_is_recorded_later():
    run = run_of(released())
    final = project(alone(run))
    for count in range(1, len(run.events)):
        earlier = project(alone(replace(run, events=run.events[:count])))
        assert earlier.by_id.keys() <= final.by_id.keys()
        assert {each.id for each in earlier.edges} <= {each.id for each in final.edges}


def test_a_call_id_that_two_calls_share_names_neither():
    play = Play()
    play.records += [ToolCall(id=each, call_id="c", tool="bash") for each in "ab"]
    play.records.append(ToolResult(call_id="c", status="ok"))
    assert not [each for each in project(alone(run_of(play))).edges if each.relation == "checks"]


def test_a_call_without_a_result_is_never_completed():
    play = Play()
    play.send(ToolCall(id="a", tool="bash", arguments={"command": "rm out.txt"}))
    graph = project(alone(run_of(play)))
    assert graph.by_id["state:event:r:a"].type == "running"
    assert graph.by_id["event:r:a"].targets == ("/workspace/out.txt",)
    play.send(RunEnd())
    assert project(alone(run_of(play))).by_id["state:event:r:a"].type == "unknown"


def test_only_a_live_run_was_observed():
    run = run_of(released())
    assert [each.node for each in project(alone(run)).tracks.observed] == ["event:r:again", "event:r:test"]
    imported = [each.model_copy(update={"capture": Capture.RECONSTRUCTED}) for each in run.events]
    graph = project(case(runs=[replace(run, events=imported)]))
    assert (graph.tracks.observed, graph.capture) == ((), "reconstructed")


def test_a_diagnosis_and_a_bisection_point_at_what_they_cite():
    play = released()
    play.records += [
        Snapshot(id="s", tree="0" * 64, call_id="c"),
        Bisection(
            id="b", finding="found", summary="", calls=["again"], failing="s", latest="s", checks=1, series=1
        ),
    ]
    assert triples(project(alone(run_of(play, diagnosis=FAILED)))) >= {
        "event:r:test supports diagnosis:r",
        "event:r:again precedes event:r:s",
        "event:r:b checks event:r:again",
        "event:r:b checks event:r:s",
    }


def test_a_plan_stands_on_the_frontier_and_shows_no_diff():
    sources = case(runs=[run_of(released(), plans=[recovery()])])
    assert [standing(sources, f"plan:p:{each}") for each in ("revert", "check", "apply")] == [
        ["completed"],
        ["ready"],
        ["blocked", "dependency"],
    ]
    graph = project(sources)
    assert graph.tracks.schedule == (("plan:p:revert",), ("plan:p:check",), ("plan:p:apply",))
    assert "plan:p:apply approved_by approval:r:req_p" in triples(graph)
    assert "plan:p:revert" in [each.node for each in graph.tracks.observed]
    assert b"private" not in export(graph, Format.JSON).content


def test_a_plan_that_waits_or_has_ended_has_nothing_ready():
    waiting = alone(run_of(Play(), plans=[recovery("awaiting_approval", approved=False, steps=())]))
    assert standing(waiting, "plan:p:revert") == ["blocked", "approval", "precondition"]
    lost = project(alone(run_of(Play(), plans=[recovery("unknown", steps=[("revert", "unknown")])])))
    assert lost.by_id["state:plan:p:revert"].type == "unknown"
    assert "ready" not in {each.state for each in lost.frontier}


def test_the_work_grows_in_line_with_the_events():
    """Counted in lines that are run, which no busy machine changes."""

    def work(calls):
        events = [Play().records[0]]
        for n in range(calls):
            events += [ToolCall(id=f"c{n}", call_id=f"c{n}", tool="bash"), ToolResult(call_id=f"c{n}")]
        sources, count = alone(RunSource(id="r", events=numbered(events))), 0

        def trace(*_):
            nonlocal count
            count += 1
            return trace

        earlier = sys.gettrace()
        sys.settrace(trace)
        try:
            assert not lint(sources)
        finally:
            sys.settrace(earlier)
        return count

    assert work(500) < 10.5 * work(50)
