"""Grades a plan, and works out what its approver is shown."""

from typing import Any

from agentguard.diagnosis.result import Diagnosis
from agentguard.guard.sealing import UNKEYED
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.plan_leases import Question
from agentguard.ledger.plans import request_id_of
from agentguard.plans.capabilities import Rerun
from agentguard.plans.digest import plan_digest
from agentguard.plans.grading import Grade, grade, scope_of
from agentguard.plans.record import Phase, Review
from agentguard.plans.registry import action_of
from agentguard.plans.situation import Situation
from agentguard.recovery.endings import end
from agentguard.recovery.evidence import evidence_in
from agentguard.recovery.gates import refusal
from agentguard.recovery.steps import command_of
from agentguard.recovery.tree_steps import MergeConflictError, foreseen, known_changes
from agentguard.recovery.work import Work
from agentguard.snapshots.objects import shown
from agentguard.snapshots.unified import unified

RULE = "recovery:approval"
_MOST_CHANGED = 256
_redact = UNKEYED.redact_text


async def review(work: Work) -> None:
    """Afterwards the plan has a review, and runs, has ended, or is ready to ask a person."""
    spec, situation = work.spec, await work.situation()
    grading = grade(spec, situation)
    found = Review(
        grade=grading.grade,
        risk=grading.risk,
        reasons=tuple(grading.reasons),
        digest=plan_digest(spec, situation, request_id_of(work.plan)),
        base=situation.base,
        check=situation.anchors.check,
        policy_revision=situation.policy_revision,
        targets=scope_of(spec).paths,
    )
    plan = work.changed(review=found)
    if not plan.proposed and (stored := await Diagnoses(work.database).of_run(plan.run_id)):
        diagnosis = Diagnosis.model_validate(stored.body)
        plan = plan.model_copy(update={"evidence": evidence_in(diagnosis), "case_id": stored.case_id})
    if refused := refusal(spec, situation, grading):
        await end(work, refused.phase, refused.why, plan)
        return
    try:
        plan = plan.model_copy(update={"review": found.model_copy(update=await _preview(work, situation))})
    except MergeConflictError as error:
        await end(work, Phase.FAILED, str(error), plan)
        return
    if grading.grade is Grade.AUTO_ALLOWED:
        running = plan.model_copy(update={"phase": Phase.RUNNING})
        await work.lease.move(running, running.phase, "The policy lets it run with no approval.", begins=True)
    else:
        await work.lease.move(plan, "graded", f"It needs approval. Its risk is {grading.risk}.")


async def question(work: Work) -> Question:
    """It reads like a held call. The diff is left out, since a viewer may read every request."""
    plan, situation = work.plan, await work.situation()
    steps = [
        " ".join([step.capability, *(["in", ", ".join(step.targets)] if step.targets else [])])
        for step in work.spec.in_order
    ]
    book = work.present.rulebook
    held = {
        "plan_id": plan.id,
        "plan_name": plan.name,
        "run_name": plan.run_name,
        "tool": "recovery_plan",
        "arguments": {"plan": plan.name, "risk": work.review.risk, "steps": "; ".join(steps)},
        "cwd": situation.anchors.workspace,
        "rules": [RULE],
        "reason": work.spec.reason or work.review.reasons[0],
        "verdict_seconds": book.verdict_lasts.total_seconds(),
    }
    return Question(book.pending_for, held)


async def _preview(work: Work, situation: Situation) -> dict[str, Any]:
    reruns = {step.name: action for step in work.spec.steps if isinstance(action := action_of(step), Rerun)}
    if reruns:
        return {
            "commands": {name: command_of(action, situation) for name, action in reruns.items()},
            "unforeseen": f"What {next(iter(reruns))} changes within its targets is not known first.",
        }
    tree = await foreseen(work.store, work.spec, situation)
    if tree == situation.base:
        return {}
    changes = await known_changes(work.store, situation.base, await work.keep(tree))
    return {
        "changed": tuple(_redact(shown(each.path)) for each in changes[:_MOST_CHANGED]),
        "diff": _redact(await unified(work.store, situation.base, tree)),
    }
