"""A FrozenEvaluation's status, from the ledger's row. Pure."""

import json

from agentguard.evaluation.runner.record import RunRecord
from agentguard.ledger.evaluations import Evaluation
from agentguard.operator.conditions import Finding, conditions, sentence
from agentguard.resources.evaluation_status import MAX_GATES, Outcome, Progress
from agentguard.trace.chain import Document

_ENDINGS = ("Sealed", "Adjudicated", "Succeeded")


def waiting(document: Document, why: Finding) -> Document:
    findings = dict.fromkeys(("GatesPassed", *_ENDINGS), why)
    return conditions(document, **findings) | {"phase": "Pending"}


def status_of(
    document: Document, evaluation: Evaluation, job: str, progress: Progress | None, delay: str = ""
) -> Document:
    """`progress` is of an attempt that is not sealed. `delay` says why its pods do not start."""
    outcome = Outcome.model_validate_json(evaluation.summary) if evaluation.summary else None
    if outcome:
        phase, findings = _sealed(evaluation, outcome)
    elif evaluation.reason:
        failed = Finding(False, evaluation.reason, evaluation.problem)
        phase, findings = "Failed", dict.fromkeys(_ENDINGS, failed)
    else:
        phase = "Preflight" if not progress else "Sealing" if progress.complete else "Running"
        findings = dict.fromkeys(_ENDINGS, Finding(None, phase, delay or evaluation.problem))
    gated = Finding(True, "Passed") if evaluation.attempt else findings["Succeeded"]
    status = conditions(document, GatesPassed=gated, **findings) | {"phase": phase, "job": job}
    if gates := json.loads(evaluation.gates):
        status["gates"] = [
            {name: sentence(text) for name, text in each.items()} for each in gates[:MAX_GATES]
        ]
    if evaluation.record:
        status |= _attempt(RunRecord.model_validate_json(evaluation.record), evaluation.earlier or 0)
    if outcome:
        return status | {"seal": evaluation.seal} | outcome.model_dump(mode="json", exclude_none=True)
    return status | ({"progress": progress.model_dump()} if progress else {})


def _sealed(evaluation: Evaluation, outcome: Outcome) -> tuple[str, dict[str, Finding]]:
    fetch = f"kubectl agentguard eval fetch {evaluation.name} DIR -n {evaluation.namespace}"
    holds, summary = outcome.adjudication.holds, outcome.adjudication.summary
    adjudicated = Finding(holds, "Adjudicated" if holds else "AdjudicationFailed", summary)
    return "Succeeded" if holds else "Failed", {
        "Sealed": Finding(True, "Sealed", f"`{fetch}` gives the folder."),
        "Adjudicated": adjudicated,
        "Succeeded": adjudicated,
    }


def _attempt(record: RunRecord, earlier: int) -> Document:
    attempt = record.attempt
    return {
        "profile": attempt.profile_digest,
        "attempt": {"id": attempt.id, "kind": str(attempt.kind), "why": attempt.why, "earlier": earlier},
    }
