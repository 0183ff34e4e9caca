"""A RecoveryPlan's status, from the ledger's plan. Pure."""

from pydantic.alias_generators import to_pascal

from agentguard.ledger.requests import HoldRow
from agentguard.operator.conditions import Finding, conditions, sentence, stamp
from agentguard.plans.record import Phase, Plan
from agentguard.resources.status import MAX_LISTED
from agentguard.trace.chain import Document


def refused(document: Document, why: Finding) -> Document:
    return conditions(document, Accepted=why, Succeeded=why) | {"phase": "Refused"}


def status_of(document: Document, plan: Plan, request: HoldRow | None) -> Document:
    """`request` is the plan's, while it is pending."""
    status = conditions(
        document,
        Accepted=Finding(True, "Accepted", f"It is {plan.id} in the ledger."),
        AwaitingApproval=_awaiting(plan, request),
        Verified=_verified(plan),
        Succeeded=succeeded(plan),
    )
    status |= {"phase": to_pascal(plan.phase), "id": plan.id, "run": plan.run_name, "session": plan.run_id}
    if review := plan.review:
        status |= {"risk": str(review.risk), "digest": review.digest, "base": review.base}
        status["authorization"] = _set(
            grade=str(review.grade),
            reasons=_few(review.reasons),
            approvedBy=plan.approved and plan.approved.by,
        )
    if request:
        status["pending"] = {
            "request": request["id"],
            "digest": request["digest"],
            "expires": stamp(request["expires"]),
        }
    if found := plan.verification:
        status["verification"] = _set(
            snapshot=found.tree, passed=found.passed, tampering=_few(found.tampering)
        )
    return status | {"steps": [_step(plan, each["name"]) for each in document["spec"]["steps"]]}


def succeeded(plan: Plan) -> Finding:
    undecided = not plan.phase.ended or plan.phase is Phase.UNKNOWN
    holds = None if undecided else plan.phase in (Phase.VERIFIED, Phase.COMPLETED)
    return Finding(holds, to_pascal(plan.phase), plan.detail)


def _awaiting(plan: Plan, request: HoldRow | None) -> Finding:
    if request is None:
        return Finding(False, "NothingAsked" if not plan.request_id else "NoLongerWaiting")
    command = f"kubectl agentguard approve {plan.request_id} -n {plan.namespace}"
    return Finding(True, "PlanHeld", f"`{command}` shows its steps and diff, and asks.")


def _verified(plan: Plan) -> Finding:
    if (found := plan.verification) is None:
        return Finding(False if plan.phase.ended else None, "NotChecked")
    if found.tampering:
        return Finding(False, "CheckChanged", "The check passes only with changes to the check itself.")
    return Finding(found.passed, {True: "CheckPassed", False: "CheckFailed", None: "Unknown"}[found.passed])


def _step(plan: Plan, name: str) -> Document:
    if (step := plan.step(name)) is None:
        return {"name": name, "state": "pending"}
    return _set(
        name=name,
        state=str(step.state),
        detail=sentence(step.detail),
        attempts=len(step.attempts) or None,
        exitCode=step.attempts[-1].exit_code if step.attempts else None,
        successor=step.successor,
        compensated=step.compensated,
    )


def _set(**fields: object) -> Document:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def _few(sentences: tuple[str, ...]) -> list[str]:
    return [sentence(each) for each in sentences[:MAX_LISTED]]
