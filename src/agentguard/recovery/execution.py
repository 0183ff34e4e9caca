"""Takes a running plan one transition further: claims its next step, carries that on, or ends the plan.

Steps run one at a time. There is one working tree, and all else that a plan does is quick.
"""

from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.guard.sealing import UNKEYED
from agentguard.ledger.claims import LostClaimError
from agentguard.ledger.runs import Runs
from agentguard.plans.frontier import is_verified
from agentguard.plans.record import Phase, Plan, StepRecord, StepState
from agentguard.plans.situation import Situation
from agentguard.recovery import steps
from agentguard.recovery.endings import end, give_up
from agentguard.recovery.gates import obstacle_to, progress_of
from agentguard.recovery.work import Pause, Work
from agentguard.resources.recovery_plan import CapabilityName as Name
from agentguard.resources.recovery_plan import PlanStep
from agentguard.trace.events import Continuation

_WAITS_FOR: dict[str, str] = {
    Name.APPLY: "It waits for whoever stands beside the workspace.",
    Name.RESUME_AGENT: "It waits for the agent's next event.",
}


async def execute(work: Work) -> Pause | None:
    for step in work.spec.in_order:
        record = work.plan.step(step.name)
        if record is None:
            await _claim(work, step)
            return None
        if record.state is StepState.RUNNING:
            return await _carry_on(work, step, record)
        if record.state is not StepState.COMPLETED:
            await _fail(work, step, record)
            return None
    await _conclude(work)
    return None


async def _claim(work: Work, step: PlanStep) -> None:
    situation = await work.situation()
    if obstacle := await obstacle_to(work, step, situation):
        await give_up(work, obstacle.phase, obstacle.why)
        return
    detail, continuation = _WAITS_FOR.get(step.capability, ""), None
    if step.capability == Name.RESUME_AGENT:
        if _stopped_unseen(work.plan, situation):
            detail += " The run was stopped after the plan was shown, and stays stopped."
        else:
            continuation = await _continuation(work)
    claimed = work.plan.with_step(steps.claim_of(work, step, situation))
    await work.lease.move(claimed, StepState.RUNNING, detail, step=step.name, begins=True, also=continuation)


def _stopped_unseen(plan: Plan, situation: Situation) -> bool:
    """For a reason that the plan's approver was not asked about. Its own quarantine is none."""
    asked = (each.seq for each in plan.transitions if each.state == Phase.AWAITING_APPROVAL)
    others = [seq for event_id, seq in situation.stops.items() if not event_id.startswith(f"ag_{plan.id}_")]
    return any(stopped > shown for shown in asked for stopped in others)


async def _continuation(work: Work) -> Continuation | None:
    """Only a person lets a stopped run go on, so a plan does it only in its approver's name."""
    run, approved = await Runs(work.database).find(work.plan.run_id), work.plan.approved
    if approved and run["phase"] == "stopped":
        return Continuation(by=approved.by, reason=f"By approving {work.plan.id}.")
    return None


async def _carry_on(work: Work, step: PlanStep, record: StepRecord) -> Pause | None:
    result = await _result(work, step, record, await work.situation())
    if isinstance(result, Pause):
        return result
    record = result.step.model_copy(update={"detail": UNKEYED.redact_text(result.step.detail)})
    plan = work.changed(verification=result.verification or work.plan.verification).with_step(record)
    await work.lease.move(plan, record.state, record.detail, step=step.name, also=result.event)
    return None


async def _result(
    work: Work, step: PlanStep, record: StepRecord, situation: Situation
) -> steps.Result | Pause:
    try:
        if obstacle := await obstacle_to(work, step, situation):
            return await steps.recall(work, step, record, situation, obstacle.why)
        return await steps.take(work, step, record, situation)
    except (LostClaimError, UnavailableError):
        raise
    except AgentGuardError as error:
        if record.order:  # one that an earlier worker placed must not be forgotten
            return await steps.recall(work, step, record, situation, str(error))
        return steps.Result(record.model_copy(update={"state": StepState.FAILED, "detail": str(error)}))


async def _fail(work: Work, step: PlanStep, record: StepRecord) -> None:
    plan, why = work.plan, f"{step.name}: {record.detail}"
    if record.state is StepState.UNKNOWN:
        await give_up(work, Phase.UNKNOWN, f"{why} It is not tried again.")
    elif plan.verification and plan.verification.tampering:
        await give_up(work, Phase.ESCALATED, f"A person must see to this. {why}")
    elif obstacle := await obstacle_to(work, step, await work.situation()):
        await give_up(work, obstacle.phase, obstacle.why)
    elif step.capability == Name.RESUME_AGENT and plan.applied and step == work.spec.in_order[-1]:
        await _conclude(work, f" The agent was not resumed: {record.detail}")  # no reason to undo a repair
    else:
        await give_up(work, Phase.FAILED, why)


async def _conclude(work: Work, remark: str = "") -> None:
    plan = work.plan
    escalations = [each for each in plan.steps if work.spec.step(each.name).capability == Name.ESCALATE]
    if escalations:
        await end(work, Phase.ESCALATED, f"A person must see to this. {escalations[-1].detail}")
    elif is_verified(work.spec, work.review.base, progress_of(plan)):
        where = "the repair, which is applied" if plan.applied else "the copy. The workspace was not changed"
        await end(work, Phase.VERIFIED, f"The run's check passes on {where}.{remark}")
    else:
        await end(work, Phase.COMPLETED, "Every step was carried out. No check has verified it.")
