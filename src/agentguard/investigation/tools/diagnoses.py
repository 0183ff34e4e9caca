"""`read_diagnosis` and `similar_cases`."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from agentguard.diagnosis import graph
from agentguard.diagnosis.cases.similar import Search, SimilarCase
from agentguard.diagnosis.classes import Verdict
from agentguard.diagnosis.recorded import recording_of
from agentguard.diagnosis.result import Diagnosis
from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import OfRun
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.runs import find_run, title_of
from agentguard.investigation.tools.wording import listed, sentence, spaced
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.plans import Plans
from agentguard.ledger.runs import RunRow, Runs
from agentguard.ledger.scope import Scope
from agentguard.plans.record import Phase, Plan
from agentguard.trace.events import Bisection, is_recovery

_SHARED = {"class": "class of failure", "shape": "order of events"}


async def read_diagnosis(context: Context, wanted: OfRun) -> Observation:
    run = await find_run(context, wanted.run)
    diagnosis = await _stored(context, run) or await _made_now(context, run, None)
    plans = [each async for each in Plans(context.database).latest(Scope(), run_id=run["id"], limit=2)]
    findings = [_verdict(run, diagnosis), *_evidence(run, diagnosis)]
    if row := await Diagnoses(context.database).bisection_of(run["id"]):
        findings.append(_bisect(run, Bisection.model_validate_json(row["body"])))
    where = f"{run['id']}#{diagnosis.root.seq}" if diagnosis.root else run["id"]
    findings += (Finding(topic="recovery", says=each, reference=where) for each in diagnosis.recoveries)
    findings += [*map(_plan, plans), *_runbook(diagnosis)]
    for each in diagnosis.missing:
        findings.append(
            Finding(topic="missing", says=sentence(f"The diagnosis lacks: {each}"), reference=where)
        )
    if run["phase"] == "running":
        says = f"{title_of(run)} has not ended, so this diagnosis covers only what it has done so far."
        findings.append(Finding(topic="limit", says=says, reference=run["id"]))
    return Observation(
        findings=tuple(findings),
        leads=tuple(_leads(diagnosis)),
        values={
            "run": run["id"],
            "verdict": diagnosis.verdict.value,
            "failure_class": str(diagnosis.failure_class or ""),
            "signature": diagnosis.signature or "",
            "plan": plans[0].id if plans else "",
        },
    )


async def similar_cases(context: Context, wanted: OfRun) -> Observation:
    """Searched afresh, since a case may have been confirmed or retired since the run was diagnosed."""
    run = await find_run(context, wanted.run)
    if not context.similar:
        gap = Finding(topic="limit", says="Past cases cannot be searched here.", reference=run["id"])
        return Observation(findings=(gap,), values={"run": run["id"], "cases": []})
    diagnosis = await _made_now(context, run, context.similar)
    similar = diagnosis.similar
    findings = [finding for each in similar.cases for finding in _case(each)]
    gaps = list(similar.lacking)
    if diagnosis.verdict is Verdict.HEALTHY:
        gaps.append(f"{title_of(run)} is healthy, so no past failure was searched for.")
    elif not similar.cases:
        gaps.append("No past case is like this run.")
    findings += (Finding(topic="limit", says=each, reference=run["id"]) for each in gaps)
    cases = [each.case.id for each in similar.cases]
    return Observation(findings=tuple(findings), values={"run": run["id"], "cases": [*cases]})


async def _stored(context: Context, run: RunRow) -> Diagnosis | None:
    """Unless the agent has gone on since. It may hold a model's opinion, which one made now would lack."""
    if not (stored := await Diagnoses(context.database).of_run(run["id"])):
        return None
    since = await Runs(context.database).page(run["id"], after=stored.head.seq)
    if len(since) < Runs.PAGE and all(is_recovery(each.event()) for each in since):
        with suppress(ValidationError):  # of another release
            return Diagnosis.model_validate(stored.body)
    return None


async def _made_now(context: Context, run: RunRow, similar: Search | None) -> Diagnosis:
    recording, _ = await recording_of(Runs(context.database), run["id"])
    return await asyncio.to_thread(graph.diagnose, recording, similar=similar)


def _verdict(run: RunRow, diagnosis: Diagnosis) -> Finding:
    outcome = {
        Verdict.FAILED: f"failed ({spaced(diagnosis.failure_class or '')})",
        Verdict.HEALTHY: "is healthy",
        Verdict.ABSTAINED: "has no verdict",
    }[diagnosis.verdict]
    return Finding(
        topic="verdict", says=f"{title_of(run)} {outcome}. {diagnosis.summary}", reference=run["id"]
    )


def _evidence(run: RunRow, diagnosis: Diagnosis) -> Iterator[Finding]:
    for each in diagnosis.evidence:
        is_root = diagnosis.root and each.event_id == diagnosis.root.event_id
        lead = f"It went wrong at event {each.seq}" if is_root else f"Event {each.seq}"
        yield Finding(
            topic="root_cause" if is_root else "evidence",
            says=f"{lead} (`{each.excerpt.replace('`', chr(39))}`). {each.says}",
            reference=f"{run['id']}#{each.seq}",
            excerpt=each.excerpt,
        )


def _bisect(run: RunRow, found: Bisection) -> Finding:
    says = f"Bisect ran the run's check on its snapshots, in sandboxes. {sentence(found.summary)}"
    return Finding(topic="bisect", says=says, reference=f"{run['id']}#{found.seq}")


def _plan(plan: Plan) -> Finding:
    """Neither its diff nor its output is shown: those need the right to read snapshots."""
    says = f"The recovery plan {plan.id} is {spaced(plan.phase)}"
    if plan.spec:
        says += f", with the steps {', '.join(spaced(each.capability) for each in plan.spec.in_order)}"
    if plan.review:
        says += f" ({plan.review.risk} risk)"
    parts = [says, plan.spec.reason if plan.spec else "", plan.detail]
    if plan.phase is Phase.AWAITING_APPROVAL:
        parts.insert(1, f"Review it with `agentguard plan show {plan.id}`")
    return Finding(topic="plan", says=" ".join(map(sentence, filter(None, parts))), reference=plan.id)


def _runbook(diagnosis: Diagnosis) -> Iterator[Finding]:
    if book := diagnosis.runbook:
        says = f'The diagnosis links the runbook "{book.title}".'
        reference = f"{book.source}/{book.path}:{book.first_line}-{book.last_line}"
        yield Finding(topic="runbook", says=says, reference=reference)


def _leads(diagnosis: Diagnosis) -> Iterator[str]:
    if diagnosis.runbook:
        yield diagnosis.runbook.title
    if diagnosis.verdict is not Verdict.HEALTHY:
        yield diagnosis.summary
        yield from (each.excerpt for each in diagnosis.evidence[:-3:-1])
        yield spaced(diagnosis.failure_class or "")


def _case(similar: SimilarCase) -> Iterator[Finding]:
    case = similar.case
    shared = listed((_SHARED.get(each, each) for each in similar.shares), 6)
    likeness = f"has the same {shared}" if shared else "reads alike"
    # The summary is the rules' own, which a person may have overruled.
    story = (
        f"It was a {spaced(case.failure_class or 'failure')}."
        if case.reclassed and case.run
        else case.summary
    )
    yield Finding(
        topic="similar_case",
        says=f"Case {case.id} ({case.standing}) {likeness}. {story}",
        reference=case.id,
        excerpt=case.root.excerpt if case.root else "",
    )
    if case.resolution:
        says = f"For case {case.id}, the resolution was: {sentence(case.resolution)}"
        yield Finding(topic="resolution", says=says, reference=case.id)
    for remedy in case.remedies[-2:] if case.confirmed else ():
        result = "passed its check" if remedy.verified else "did not mend it"
        says = f"For case {case.id}, a recovery by {spaced(remedy.approach)} {result}."
        yield Finding(topic="resolution", says=says, reference=case.id)
