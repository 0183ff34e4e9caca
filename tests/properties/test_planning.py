"""Digests, grades and frontiers of plans of any shape, for one real run."""

import asyncio
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from agentguard.plans.digest import plan_digest
from agentguard.plans.frontier import Progress, frontier
from agentguard.plans.grading import Grade, grade, scope_of
from agentguard.plans.scope import Scope, covers, targets_for
from agentguard.plans.tasks import State
from agentguard.resources.recovery_plan import CapabilityName, RecoveryPlanSpec
from agentguard.trace.terms import Capture
from tests.plans.support import broken
from tests.properties.seeded import examples, one

NOW = asyncio.run(broken()).situation()
CHECK, APPLY = {"capability": "run_check"}, {"capability": "apply"}
PATHS = st.lists(one("src", "src/a.py", "sr", "docs", "."), min_size=1, max_size=2)
EDITS = st.builds(
    lambda step, targets: step | {"targets": targets},
    one(
        {"capability": "restore_passing"},
        {"capability": "restore_snapshot", "parameters": {"snapshot": NOW.snapshots[0]}},
        {"capability": "revert_call", "parameters": {"call": "bad"}},
        {"capability": "revert_call", "parameters": {"call": "good"}},
        {"capability": "retry_call", "parameters": {"call": "bad", "attempts": 2}},
    ),
    PATHS,
)
ASIDES = one(
    {"capability": "escalate", "parameters": {"reason": "Look."}},
    {"capability": "escalate", "parameters": {"reason": "Look."}, "after": []},
    {"capability": "quarantine_run", "parameters": {"reason": "Stop."}, "after": []},
    {"capability": "resume_agent", "parameters": {"diagnosis": "Go on."}},
)
WRONG = one({"capability": "run_shell"}, APPLY | {"after": []}, CHECK | {"parameters": {"command": "true"}})


def spec_of(steps):
    named = [step | {"name": f"s{number}"} for number, step in enumerate(steps)]
    return RecoveryPlanSpec.model_validate({"run": "run_test", "steps": named})


SOUND = st.builds(
    lambda edits, applies, asides: [*edits, CHECK, *[APPLY] * applies, *asides],
    st.lists(EDITS, min_size=1, max_size=3),
    st.booleans(),
    st.lists(ASIDES, max_size=2),
)
ANY = st.lists(EDITS | ASIDES | WRONG | one(CHECK, APPLY), min_size=1, max_size=5)
PLANS = (SOUND | ANY).map(spec_of)
NAMES = st.frozensets(st.sampled_from([str(name) for name in CapabilityName]))
EVERY = frozenset(map(str, CapabilityName))
SITUATIONS = st.builds(
    lambda doubted, capture: replace(NOW, auto_allowed=EVERY - doubted, capture=capture),
    one(frozenset()) | NAMES,
    one(Capture.LIVE, Capture.LIVE, Capture.LIVE, Capture.RECONSTRUCTED),
)


def strictness(spec, situation):
    return list(Grade).index(grade(spec, situation).grade)


@examples(100)
@given(SOUND, st.integers(0, 9), EDITS | ASIDES)
def test_two_plans_share_a_digest_only_if_they_have_the_same_steps(steps, place, other):
    place %= len(steps)
    spec, changed = spec_of(steps), spec_of([*steps[:place], other, *steps[place + 1 :]])
    read_back = RecoveryPlanSpec.model_validate_json(spec.model_dump_json(by_alias=True))
    assert plan_digest(read_back, NOW, "req") == plan_digest(spec, NOW, "req")
    assert (plan_digest(changed, NOW, "req") == plan_digest(spec, NOW, "req")) == (
        changed.steps == spec.steps
    )


@examples(40)
@given(PLANS)
def test_a_digest_holds_for_one_request_run_policy_base_and_check(spec):
    others = [
        replace(NOW, **{name: "other"}) for name in ("run_id", "run_uid", "policy_revision", "image", "base")
    ]
    others.append(replace(NOW, anchors=NOW.anchors.model_copy(update={"check": "true"})))
    digests = [plan_digest(spec, NOW, "other"), *(plan_digest(spec, each, "req") for each in [NOW, *others])]
    assert len(set(digests)) == len(digests)


@examples(150)
@given(PLANS, SITUATIONS, NAMES)
def test_a_stricter_policy_never_gives_a_milder_grade(spec, situation, names):
    used, before = {step.capability for step in spec.steps}, strictness(spec, situation)
    doubting = replace(situation, auto_allowed=situation.auto_allowed - names)
    assert strictness(spec, doubting) == max(before, 1 if used & names else 0)
    assert strictness(spec, replace(situation, forbidden=names)) == (2 if used & names else before)
    assert before == 2 or used <= EVERY


@examples(300)
@given(PLANS, SITUATIONS, one("none", "all") | PATHS, st.randoms(use_true_random=False))
def test_in_any_order_of_starts_and_endings_no_step_passes_a_gate(spec, situation, approval, random):
    graded, progress, tree, verified = grade(spec, situation).grade, {}, NOW.base, None
    approved = None if approval == "none" else scope_of(spec) if approval == "all" else Scope(tuple(approval))
    while True:
        found = frontier(spec, situation, progress, approved=approved)
        if not (movable := found.having(State.READY) + found.having(State.RUNNING)):
            break
        position = random.choice(movable)
        step = spec.step(position.name)
        if position.state is State.READY:
            assert step.name not in progress
            assert graded is not Grade.FORBIDDEN
            assert all(progress[name].state is State.COMPLETED for name in spec.waits[step.name])
            assert position.context.get("tree", tree) == tree
            assert step.capability != "apply" or verified == tree
            assert situation.capture is Capture.LIVE or step.capability in ("run_check", "escalate")
            if step.capability not in situation.auto_allowed:
                assert approved is not None
                assert all(covers(approved.paths, path) for path in position.context.get("targets", ()))
            progress[step.name] = Progress(State.RUNNING)
        elif random.random() > 0.85:
            progress[step.name] = Progress(State.FAILED)
        else:
            tree = f"after {step.name}" if step.targets else tree
            verified = tree if step.capability == "run_check" else verified
            progress[step.name] = Progress(State.COMPLETED, tree)
    if graded is not Grade.FORBIDDEN and approval == "all" and not found.having(State.FAILED):
        assert len(found.having(State.COMPLETED)) == len(spec.steps)


@examples(60)
@given(
    st.lists(st.lists(one("a", "b", "ab", "c*", "~", "d\n"), min_size=1, max_size=3), max_size=6),
    one(1, 40),
)
def test_the_targets_for_any_paths_are_few_and_valid_and_cover_them(folders, files):
    paths = ["/".join([*names, f"f{number}"]) for names in folders for number in range(files)]
    targets = spec_of([APPLY | {"targets": targets_for(paths)}]).steps[0].targets
    assert len(targets) <= 32
    assert all(any(each in (".", path) or path.startswith(each + "/") for each in targets) for path in paths)
