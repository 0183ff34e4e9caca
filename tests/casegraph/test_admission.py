"""What may be appended, and when a person's own step may start."""

from dataclasses import replace

import pytest

from agentguard.casegraph.admission import admit, step_to_approve
from agentguard.casegraph.entries import MAX_ENTRIES, Opening
from agentguard.casegraph.lint import lint
from agentguard.casegraph.projection import project
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError, NotPermittedError
from tests.casegraph.support import (
    appended,
    approval,
    case,
    edge,
    node,
    recovery,
    released,
    run_of,
    standing,
    state,
)

RESTART = node("restart", targets=["deployment/api"])
AGENT = {"voice": "agent"}
OLD = {"capture": "reconstructed"}


def test_a_change_goes_through_its_dependencies_its_gate_and_its_approval():
    sources = appended(case(), RESTART, node("drain"), node("window", "gate"))
    sources = appended(sources, edge("drain precedes restart"), edge("restart blocked_by window"))
    assert standing(sources, "restart") == ["blocked", "dependency", "dependency", "approval"]
    assert project(sources).tracks.schedule == (("drain",), ("restart",))
    sources = appended(sources, state("drain", "completed"), state("window", "completed"))
    with pytest.raises(ConflictError, match="no approval"):
        admit(sources, [state("restart", "running")])

    sources = replace(sources, approvals=[approval(step_to_approve(sources, "restart"))])
    assert standing(sources, "restart") == ["ready"]
    with pytest.raises(ConflictError, match="Mark it running first"):
        admit(sources, [state("restart", "completed")])
    sources = appended(sources, state("restart", "running"), state("restart", "completed"))
    assert not lint(replace(sources, approvals=[approval(RESTART, "used")]))


@pytest.mark.parametrize(
    "answer",
    [
        *(approval(RESTART, each) for each in ("pending", "denied", "expired", "used")),
        approval(RESTART, case_id="inc_2"),
        approval(node("restart", targets=["deployment/db"])),
    ],
)
def test_only_an_unused_approval_of_this_very_step_lets_it_start(answer):
    with pytest.raises(ConflictError, match="no approval"):
        admit(case(RESTART, approvals=[answer]), [state("restart", "running")])


@pytest.mark.parametrize("type_", ["observation", "evidence", "decision", "checkpoint"])
def test_what_an_agent_records_is_a_claim(type_):
    seen = project(appended(case(), node("seen", type_, **AGENT))).by_id["seen"]
    assert (seen.type, seen.voice, seen.facts) == ("claim", "agent", {"offered_as": type_})


@pytest.mark.parametrize(
    ("entry", "error", "words"),
    [
        (node("ok", "approval"), NotPermittedError, "cannot be written down"),
        (edge("restart approved_by leak"), NotPermittedError, "Only a verdict"),
        (node("x", voice="guard"), NotPermittedError, "a person or an agent"),
        (state("look", "completed", **AGENT), NotPermittedError, "Only a person"),
        (state("own-gate", "completed", **AGENT), NotPermittedError, "Only a person"),
        (state("own-claim", "confirmed", **AGENT), NotPermittedError, "Only a person"),
        (state("case", "closed", **AGENT), NotPermittedError, "Only a person"),
        (edge("look blocked_by own-gate", **AGENT), NotPermittedError, "a person's step wait"),
        (node("x", "ready"), InvalidInputError, "never added"),
        (node("x", "claim", targets=["db"]), InvalidInputError, "Only a step"),
        (node("x", title=" "), InvalidInputError, "blank"),
        (node("x", targets=["db\u202e"]), InvalidInputError, "cannot be shown"),
        (edge("leak implemented_by look"), InvalidInputError, "cannot start at the claim"),
        (edge("leak precedes look"), InvalidInputError, "never completes"),
        (edge("look precedes event:r:test"), InvalidInputError, "belongs to a run"),
        (edge("Leek explains look"), NotFoundError, "Is it `leak`"),
        (state("nothing", "running"), NotFoundError, "no node"),
        (node("look"), ConflictError, "already"),
        (node("case"), ConflictError, "already"),
        (Opening(title="Again"), ConflictError, "opened already"),
        (edge("look blocked_by restart"), ConflictError, "circle"),
        (edge("leak supports leak"), ConflictError, "circle"),
        (edge("look precedes done"), ConflictError, "has begun"),
        (state("done", "running"), ConflictError, "is completed"),
        (state("event:r:held", "completed"), ConflictError, "no state that an entry can change"),
        (state("restart", "completed", **OLD), ConflictError, "which is live"),
        (node("x", source="notes.md:1"), ConflictError, "says that it is live"),
    ],
)
def test_an_entry_is_refused_with_its_cause(entry, error, words):
    sources = case(
        *(RESTART, node("look"), node("done"), node("leak", "claim")),
        *(node("own-gate", "gate", **AGENT), node("own-claim", "claim", **AGENT)),
        *(edge("look precedes restart"), state("done", "completed")),
        runs=[run_of(released())],
    )
    with pytest.raises(error, match=words):
        admit(sources, [entry])


def test_a_closed_case_takes_nothing_until_it_is_opened():
    closed = appended(case(), state("case", "closed"))
    with pytest.raises(ConflictError, match="closed"):
        admit(closed, [RESTART])
    assert "restart" in project(appended(closed, state("case", "open"), RESTART)).by_id


def test_a_step_can_wait_for_a_plan_but_not_build_on_what_was_undone():
    entries = [node("tell"), edge("plan:p:revert precedes tell")]
    assert standing(case(*entries, runs=[run_of(released(), plans=[recovery()])]), "tell") == ["ready"]
    runs = [run_of(released(), plans=[recovery("undone", compensated=True)])]
    assert standing(case(*entries, runs=runs), "tell") == ["blocked", "dependency"]
    assert not lint(case(*entries, state("tell", "completed"), runs=runs))


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (node("x"), "needs no approval"),
        (node("x", changes=True), "no targets"),
        (node("x", targets=["db"], **OLD), "live"),
    ],
)
def test_nobody_is_asked_about_a_step_that_a_verdict_cannot_help(step, words):
    with pytest.raises(ConflictError, match=words):
        step_to_approve(case(step), "x")


def test_a_case_has_a_limit():
    with pytest.raises(InvalidInputError, match="at most 10,000"):
        admit(case(), [RESTART] * MAX_ENTRIES)


@pytest.mark.parametrize("judged", ["refuted", "confirmed"])
def test_an_agent_cannot_overturn_a_persons_judgement_of_its_claim(judged):
    own = appended(case(), node("fixed", "claim", **AGENT), state("fixed", "refuted", **AGENT))
    own = appended(own, state("fixed", "open", **AGENT), state("fixed", judged))
    with pytest.raises(NotPermittedError, match="Only a person"):
        admit(own, [state("fixed", "open", **AGENT)])


def test_an_agent_cannot_close_a_case_that_it_began():
    begun = replace(case(), entries=[Opening(title="Ship it", seq=1, **AGENT)])
    with pytest.raises(NotPermittedError, match="Only a person"):
        admit(begun, [state("case", "closed", **AGENT)])


def test_an_agent_cannot_keep_a_gate_from_a_step_by_ordering_them_the_other_way_first():
    with pytest.raises(NotPermittedError, match="wait"):
        admit(case(RESTART, node("freeze", "gate")), [edge("restart precedes freeze", **AGENT)])


@pytest.mark.parametrize("type_", ["evidence", "observation"])
def test_support_that_is_typed_backwards_is_refused_since_no_edge_can_be_taken_back(type_):
    sources = case(node("leak", "claim"), node("log", type_))
    with pytest.raises(InvalidInputError, match="Turn it round"):
        admit(sources, [edge("leak supports log")])
    admit(sources, [edge("log supports leak")])


@pytest.mark.parametrize("name", ["approval:req_1", "state:restart", "gate:approval:restart"])
def test_a_node_that_follows_a_step_is_not_said_to_be_missing(name):
    sources = case(RESTART, approvals=[approval(RESTART, "pending")])
    assert name in project(sources).by_id
    with pytest.raises(InvalidInputError, match="Name `restart`"):
        admit(sources, [edge(f"{name} explains case")])


def test_an_imported_circle_is_told_its_file_and_line():
    edges = [edge("a precedes b", source="plan.md:3", **OLD), edge("b precedes a", source="plan.md:4", **OLD)]
    with pytest.raises(ConflictError, match=r"plan\.md:4"):
        admit(case(node("a", **OLD), node("b", **OLD)), edges)
