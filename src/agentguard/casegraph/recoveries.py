"""A recovery plan as a goal and its steps. It shows no diff or output, which need their own permission."""

from dataclasses import replace

from agentguard.casegraph.draft import Draft, Origin, node_id, state_id
from agentguard.casegraph.graph import NodeType, Observed, Record, Relation, Voice
from agentguard.plans.capabilities import Grade
from agentguard.plans.grading import scope_of, scope_of_step
from agentguard.plans.record import Phase, Plan, StepState
from agentguard.plans.registry import REGISTRY, Changes
from agentguard.plans.scope import Scope
from agentguard.plans.tasks import Blocker, Gate, State, Task, frontier_of
from agentguard.resources.recovery_plan import PlanStep, RecoveryPlanSpec
from agentguard.trace.events import RequestState
from agentguard.trace.terms import Capture


def add_plan(draft: Draft, run_id: str, plan: Plan) -> None:
    run, this, review = node_id("run", run_id), node_id("plan", plan.id), plan.review
    origin = Origin(Record(kind="plan", of=plan.id, time=plan.created), draft.nodes[run].capture)
    draft.node(
        this,
        NodeType.GOAL,
        f"recovery plan {plan.name or plan.id}",
        origin if plan.proposed else replace(origin, voice=Voice.PERSON, author=plan.author),
        text="\n".join(filter(None, [plan.spec.reason if plan.spec else "", plan.detail, *plan.evidence])),
        status=plan.phase,
        facts={"grade": review.grade, "risk": review.risk, "base": review.base} if review else {},
    )
    draft.edge(this, Relation.TARGETS, run, origin, "plan.run_id")
    if verification := plan.verification:
        checked = node_id("verification", plan.id)
        status = {True: "passed", False: "failed", None: "unknown"}[verification.passed]
        status = "tampered" if verification.tampering else status
        text, facts = "\n".join(verification.tampering), {"tree": verification.tree}
        draft.node(
            checked,
            NodeType.EVIDENCE,
            f"the plan's check: {status}",
            origin,
            text=text,
            status=status,
            facts=facts,
        )
        draft.edge(checked, Relation.CHECKS, this, origin, "plan.verification")
    if plan.spec:
        _add_steps(draft, plan, plan.spec, origin)
        if plan.request_id:
            _add_approval(draft, run_id, plan, plan.spec, origin)


def approved_scope(plan: Plan, spec: RecoveryPlanSpec) -> Scope | None:
    """By the policy's own leave, or by a person's verdict."""
    if plan.review and plan.approved:
        return replace(scope_of(spec), paths=plan.review.targets)
    return scope_of(spec) if plan.review and plan.review.grade is Grade.AUTO_ALLOWED else None


def task_of(plan: Plan, spec: RecoveryPlanSpec, step: PlanStep) -> Task:
    known = step.capability in REGISTRY
    phase = plan.ending or plan.phase
    idle = Blocker(Gate.PRECONDITION, f"The plan is {phase.replace('_', ' ')}.")
    return Task(
        name=step.name,
        after=spec.waits[step.name],
        changes=known and REGISTRY[step.capability].changes is not Changes.NOTHING,
        targets=scope_of_step(spec, step) if known else Scope(step.targets),
        unmet=() if phase is Phase.RUNNING else (idle,),
    )


def _add_steps(draft: Draft, plan: Plan, spec: RecoveryPlanSpec, origin: Origin) -> None:
    tasks = [task_of(plan, spec, step) for step in spec.steps]
    begun = {
        each.name: State.FAILED if each.state is StepState.UNKNOWN else State(each.state)
        for each in plan.steps
    }
    frontier = frontier_of(
        tasks, begun, approved=approved_scope(plan, spec), live=origin.capture is Capture.LIVE
    )
    for step, task, position in zip(spec.steps, tasks, frontier.positions, strict=True):
        this, done = node_id("plan", plan.id, step.name), plan.step(step.name)
        draft.node(
            this,
            NodeType.STEP,
            f"{step.name}: {step.capability}",
            origin,
            text=plan.review.commands.get(step.name, "") if plan.review else "",
            changes=task.changes,
            targets=task.targets.paths + (("the run",) if task.targets.run else ()),
            facts={"capability": step.capability, "compensation": done and done.compensation},
        )
        draft.edge(node_id("plan", plan.id), Relation.IMPLEMENTED_BY, this, origin, "plan.spec.steps")
        for name in task.after:
            draft.edge(node_id("plan", plan.id, name), Relation.PRECEDES, this, origin, "step.after")
        unknown = done is not None and done.state is StepState.UNKNOWN
        draft.place(replace(position, name=this), origin, done.detail if done else "", unknown=unknown)
        if done:
            (draft.undone if done.compensated else draft.begun)[this] = begun[step.name]
            for each in done.attempts:
                attempt, facts = (
                    node_id("attempt", plan.id, step.name, each.id),
                    {"exit_code": each.exit_code},
                )
                title = f"{step.name} in {each.backend}: {each.ending}"
                draft.node(attempt, NodeType.EVIDENCE, title, origin, status=each.ending, facts=facts)
                draft.edge(attempt, Relation.SUPPORTS, state_id(this), origin, "step.attempts")
            _add_timing(draft, plan, step.name)


def _add_timing(draft: Draft, plan: Plan, step: str) -> None:
    moves = [each for each in plan.transitions if each.step == step]
    started = [each.time for each in moves if each.state == StepState.RUNNING]
    ended = [each.time for each in moves if each.state in (StepState.COMPLETED, StepState.FAILED)]
    if started:
        this = node_id("plan", plan.id, step)
        draft.observed.append(Observed(node=this, started=min(started), ended=max(ended, default=None)))


def _add_approval(draft: Draft, run_id: str, plan: Plan, spec: RecoveryPlanSpec, origin: Origin) -> None:
    this = node_id("approval", run_id, plan.request_id)
    known = draft.nodes.get(this)  # from the verdict's own event
    unanswered = RequestState.EXPIRED if plan.phase.ended else RequestState.PENDING
    by = plan.approved.by if plan.approved else known.author if known else ""
    draft.node(
        this,
        NodeType.APPROVAL,
        f"request {plan.request_id}",
        replace(origin, voice=Voice.PERSON, author=by) if by else origin,
        text=known.text if known else "",
        status=RequestState.USED if plan.approved else known.status if known else unanswered,
        targets=plan.review.targets if plan.review else (),
        facts={"request": plan.request_id},
    )
    if not plan.approved:
        draft.edge(node_id("plan", plan.id), Relation.BLOCKED_BY, this, origin, "plan.request_id")
        return
    for name in [(), *((step.name,) for step in spec.steps)]:
        draft.edge(node_id("plan", plan.id, *name), Relation.APPROVED_BY, this, origin, "plan.approved")
