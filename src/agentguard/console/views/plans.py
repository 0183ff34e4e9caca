"""A recovery plan, as its page and the inbox show it."""

import json
from collections.abc import Mapping

from pydantic import AwareDatetime, JsonValue

from agentguard.plans.record import Approved, Phase, Plan, Review, StepRecord, Transition, Verification
from agentguard.plans.registry import REGISTRY, Changes, Compensation, Risk, targets_of
from agentguard.resources.recovery_plan import PlanStep, RecoveryPlanSpec
from agentguard.trace.terms import Capture, Model


class Argument(Model):
    name: str
    text: str
    """Never cut. JSON, unless the value is text."""


class RecoveryStep(Model):
    name: str
    capability: str
    parameters: tuple[Argument, ...]
    command: str
    """What it runs in a sandbox, after any rewrite."""
    targets: tuple[str, ...]
    after: tuple[str, ...]
    """The steps that it waits for."""
    changes: Changes | None
    """Null, like `compensation`, if its capability is not registered."""
    compensation: Compensation | None
    record: StepRecord | None
    """Null until it has begun."""


class PlanSummary(Model):
    id: str
    name: str
    namespace: str
    run_id: str
    run_name: str
    author: str
    """Empty if it followed from a diagnosis, unasked."""
    proposed: bool
    """False if a person wrote its steps."""
    created: AwareDatetime
    revision: int
    phase: Phase
    ended: bool
    detail: str
    """What it waits for, or how it ended."""
    reason: str
    risk: Risk | None
    request_id: str
    """Empty unless a person was asked."""


class PlanList(Model):
    items: tuple[PlanSummary, ...]
    """The newest first."""
    more: bool
    can_propose: bool
    """Only a live run has a workspace to recover."""


class PlanDetail(PlanSummary):
    capture: Capture
    """Of its run."""
    evidence: tuple[str, ...]
    review: Review | None
    approved: Approved | None
    steps: tuple[RecoveryStep, ...]
    """No step comes before one that it waits for."""
    verification: Verification | None
    transitions: tuple[Transition, ...]
    can_cancel: bool
    can_undo: bool
    failed_to_apply: bool
    """Its repair passed the check, and the workspace did not take it."""


def arguments_of(values: Mapping[str, JsonValue]) -> tuple[Argument, ...]:
    return tuple(
        Argument(name=name, text=each if isinstance(each, str) else json.dumps(each, ensure_ascii=False))
        for name, each in values.items()
    )


def plan_summary(plan: Plan) -> PlanSummary:
    return PlanSummary(
        id=plan.id,
        name=plan.name,
        namespace=plan.namespace,
        run_id=plan.run_id,
        run_name=plan.run_name,
        author=plan.author,
        proposed=plan.proposed,
        created=plan.created,
        revision=plan.revision,
        phase=plan.phase,
        ended=plan.phase.ended,
        detail=plan.detail,
        reason=plan.spec.reason if plan.spec else "",
        risk=plan.review.risk if plan.review else None,
        request_id=plan.request_id,
    )


def plan_detail(plan: Plan, capture: Capture) -> PlanDetail:
    return PlanDetail(
        **dict(plan_summary(plan)),
        capture=capture,
        evidence=plan.evidence,
        review=plan.review,
        approved=plan.approved,
        steps=tuple(_step(plan, plan.spec, each) for each in plan.spec.in_order) if plan.spec else (),
        verification=plan.verification,
        transitions=plan.transitions,
        can_cancel=not plan.phase.ended and plan.phase is not Phase.UNDOING,
        can_undo=plan.phase.ended and plan.applied is not None,
        failed_to_apply=plan.failed_to_apply,
    )


def _step(plan: Plan, spec: RecoveryPlanSpec, step: PlanStep) -> RecoveryStep:
    capability, review = REGISTRY.get(step.capability), plan.review
    command = ""
    if review and capability and capability.sandboxed:
        command = review.commands.get(step.name, "") if capability.changes_files else review.check
    return RecoveryStep(
        name=step.name,
        capability=step.capability,
        parameters=arguments_of(step.parameters),
        command=command,
        targets=targets_of(spec, step),
        after=spec.waits[step.name],
        changes=capability.changes if capability else None,
        compensation=capability.compensation if capability else None,
        record=plan.step(step.name),
    )
