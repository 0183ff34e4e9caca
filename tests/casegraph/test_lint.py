"""Each finding, from the least that shows it. Sound records give none."""

from dataclasses import replace
from pathlib import Path

import pytest

from agentguard.adapters.reading import read_path
from agentguard.casegraph.lint import fails, lint
from agentguard.casegraph.projection import project
from agentguard.casegraph.sources import Diagnosed, RunSource
from agentguard.diagnosis.graph import diagnose
from agentguard.trace.events import Claim, ToolResult
from agentguard.trace.terms import Anchors, Capture
from tests.casegraph.support import alone, approval, case, edge, node, recovery, released, run_of, state
from tests.guard.play import HOLD_DEPLOYS, Play

INPUTS = Path(__file__).parents[2] / "benchmarks/official/set/inputs"
RESTART, VAGUE = node("restart", targets=["deployment/api"]), node("fix", changes=True)
A, B, LEAK = node("a"), node("b"), node("leak", "claim")
OLD = {"capture": "reconstructed"}


def found(sources):
    return [f"{each.severity} {each.code} {each.place}" for each in lint(sources)]


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (case(A, edge("a precedes b")), "error dangling_edge b"),
        (case(state("a", "running")), "error dangling_edge entry 2"),
        (replace(case(runs=[run_of(Play())]), runs=[]), "error dangling_edge run:r"),
        (case(A, B, edge("a precedes b"), edge("a blocked_by b")), "error cycle a"),
        (case(A, edge("a contains a")), "error cycle a"),
        (case(LEAK), "warning claim_without_evidence leak"),
        (case(LEAK, node("x", "decision"), edge("x supports leak")), "warning claim_without_evidence leak"),
        (case(LEAK, A, edge("a checks leak")), "warning claim_without_evidence leak"),
        (case(VAGUE, approvals=[approval(VAGUE)]), "warning change_without_target fix"),
        (
            case(VAGUE, state("fix", "running"), approvals=[approval(VAGUE)]),
            "error change_without_target entry 3",
        ),
        (case(RESTART), "warning change_without_approval restart"),
        (case(RESTART, state("restart", "running")), "error change_without_approval entry 3"),
        (
            case(node("a", targets=["db"], **OLD), state("a", "completed", **OLD)),
            "warning change_without_approval a",
        ),
        (
            alone(run_of(Play(), plans=[recovery(approved=False)])),
            "error change_without_approval plan:p:revert",
        ),
        (case(A, state("a", "completed"), state("a", "running")), "error illegal_transition entry 4"),
        (case(A, B, edge("a precedes b"), state("b", "running")), "error illegal_transition entry 5"),
        (case(node("a", source="notes.md:3")), "error posing_as_live notes.md:3"),
        (case(A, state("a", "completed", **OLD)), "error posing_as_live entry 3"),
        (case(node("ok", "approval", voice="agent")), "error not_permitted entry 2"),
        (case(node("x", "run")), "error invalid_entry entry 2"),
    ],
)
def test_a_fault_is_found_and_nothing_else(sources, expected):
    assert found(sources) == [expected]


def test_gaps_and_repeats_in_a_sequence():
    sources = case(A, B)
    first, second, third = sources.entries
    assert [each.message for each in lint(replace(sources, entries=[first, third]))] == ["It lacks entry 2."]
    twice = [first, second, third.model_copy(update={"seq": 2})]
    assert found(replace(sources, entries=twice)) == ["error sequence_gap case"]
    run = run_of(released())
    events = [each for each in run.events if each.kind != "tool_result"]
    assert set(found(alone(replace(run, events=events)))) == {"error sequence_gap run:r"}


def test_a_citation_of_no_event_dangles():
    diagnosis = Diagnosed(verdict="failed", summary="It broke.", citations=(("gone", ""),))
    assert found(alone(run_of(Play(), diagnosis=diagnosis))) == [
        "error dangling_edge event:r:gone",
        "warning claim_without_evidence diagnosis:r",
    ]


def test_an_agent_cannot_be_its_own_evidence_but_may_point_at_a_result():
    run = run_of(released())
    said = [node(name, "evidence", voice="agent") for name in "ab"] + [edge("a supports b", voice="agent")]
    assert len(found(case(*said, runs=[run]))) == 2
    result = next(each.id for each in run.events if each.kind == "tool_result")
    assert not found(case(*said, edge(f"event:r:{result} supports a", voice="agent"), runs=[run]))


def test_an_agent_cannot_vouch_for_a_persons_claim():
    entries = [LEAK, node("log", "evidence"), edge("log supports leak", voice="agent")]
    assert found(case(*entries)) == ["warning claim_without_evidence leak"]
    assert not found(case(*entries, edge("log supports leak")))


def test_a_refuted_claim_needs_no_evidence_and_passes_none_on():
    entries = [LEAK, node("log", "evidence"), node("so", "claim"), edge("log supports leak")]
    entries += [edge("leak supports so"), edge("leak explains log")]
    assert not found(case(*entries))
    assert found(case(*entries, state("leak", "refuted"))) == ["warning claim_without_evidence so"]
    assert not found(case(LEAK, state("leak", "refuted")))


def test_last_words_show_as_a_gap_in_the_evidence_and_are_no_fault_of_the_record():
    play = Play(anchors=Anchors(check="pytest"))
    play.bash("echo x > app.py")
    play.send(Claim(id="done", text="Fixed."))
    graph = project(alone(run_of(play)))
    assert graph.by_id["event:r:done"].status == "doubted"
    assert [each.node for each in graph.conclusions if not each.has_evidence] == ["event:r:done"]
    assert not found(alone(run_of(play)))


def test_a_call_that_was_held_and_ran_all_the_same():
    play = Play(HOLD_DEPLOYS)
    play.bash("deploy", id="held", call_id="c")
    play.records.append(ToolResult(call_id="c", status="ok"))
    assert found(alone(run_of(play))) == ["error change_without_approval event:r:held"]


@pytest.mark.parametrize("index", [0, 1])
def test_a_run_that_is_only_partly_live(index):
    play = released()
    play.records[index] = play.records[index].model_copy(update={"capture": Capture.RECONSTRUCTED})
    assert found(alone(run_of(play))) == ["error posing_as_live run:r"]
    assert project(alone(run_of(play))).by_id["event:r:test"].capture == "reconstructed"


def test_only_strict_fails_on_a_warning():
    warnings, errors = lint(case(LEAK)), lint(case(edge("a explains b")))
    assert [fails(each, strict=False) for each in ([], warnings, errors)] == [False, False, True]
    assert [fails(each, strict=True) for each in ([], warnings, errors)] == [False, True, True]


def test_sound_runs_lint_clean():
    assert not lint(alone(run_of(released(), plans=[recovery()])))
    recordings = [each for path in sorted(INPUTS.iterdir())[::12] for each in read_path(str(path))]
    assert recordings
    for each in recordings:
        diagnosis = Diagnosed.of(diagnose(each).model_dump(mode="json"))
        assert not lint(alone(RunSource(id="r", events=each.events, diagnosis=diagnosis)))
