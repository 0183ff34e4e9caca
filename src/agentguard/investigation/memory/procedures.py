"""A verified recovery, as a procedure: the failure that it met, and the steps that mended it."""

from collections.abc import Collection, Iterator

from agentguard.diagnosis.result import Diagnosis
from agentguard.investigation.memory.record import Kind, Memory, kept, memory_id
from agentguard.plans.record import Phase, Plan
from agentguard.resources.recovery_plan import PlanStep
from agentguard.text import one_line

TASK = "incident-triage"
_APPLIED, _ON_A_COPY = 0.9, 0.7
_MOST_STEPS, _MOST_TARGETS = 12, 5


def procedure_of(plan: Plan, diagnosis: Diagnosis | None, fingerprints: Collection[str]) -> Memory | None:
    """None unless the run's own check passed, and owed that to no change of its own."""
    found = plan.verification
    if not (plan.phase is Phase.VERIFIED and found and found.passed and not found.tampering):
        return None
    return Memory(
        id=memory_id(plan.id),
        kind=Kind.PROCEDURAL,
        source_id=plan.id,
        origin="recovery",
        text="\n".join(one_line(kept(line), 500) for line in _lines(plan, diagnosis)),
        task=TASK,
        importance=_APPLIED if plan.applied else _ON_A_COPY,
        created=next(each.time for each in plan.transitions if each.state == Phase.VERIFIED),
        run_id=plan.run_id,
        fingerprints=tuple(sorted(fingerprints)),
    )


def failure_in(diagnosis: Diagnosis) -> Iterator[str]:
    """In the same words for a procedure and for a later run that looks for one."""
    if diagnosis.failure_class and diagnosis.root:
        yield f"{diagnosis.failure_class}: {diagnosis.summary}"
        yield from (
            each.excerpt for each in diagnosis.evidence if each.seq == diagnosis.root.seq and each.excerpt
        )


def _lines(plan: Plan, diagnosis: Diagnosis | None) -> Iterator[str]:
    """No diff and no output of an attempt, which take more rights to read than a memory does."""
    assert plan.spec
    assert plan.review
    run = plan.run_name or plan.run_id
    yield f"A recovery mended {run}."
    if diagnosis:
        yield from failure_in(diagnosis)
    if plan.spec.reason:
        yield f"Why: {plan.spec.reason}"
    steps = plan.spec.in_order
    for number, step in enumerate(steps[:_MOST_STEPS], 1):
        yield f"{number}. {_told(step, plan.review.commands.get(step.name, ''))}"
    if len(steps) > _MOST_STEPS:
        yield f"{len(steps) - _MOST_STEPS} more steps are in the plan."
    where = "and the repair was applied" if plan.applied else "on a copy, which was not applied"
    yield f"The check `{plan.review.check}` then passed in a sandbox, {where}."


def _told(step: PlanStep, command: str) -> str:
    targets = ", ".join(step.targets[:_MOST_TARGETS]) + ", …" * (len(step.targets) > _MOST_TARGETS)
    return step.capability + f" in {targets}" * bool(targets) + f": `{command}`" * bool(command)
