"""`read_evaluation`: from the ledger, where a cluster ran it, or from a report in the knowledge base."""

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from agentguard.errors import ConflictError, NotFoundError
from agentguard.investigation.calls import Finding, Observation
from agentguard.investigation.tools.builtin import OfEvaluation
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.figures import Figure, Figures, figures_in
from agentguard.investigation.tools.wording import listed, sentence, spaced
from agentguard.knowledge.base import Base
from agentguard.knowledge.documents import Kind
from agentguard.ledger.evaluation_attempts import AttemptRow, EvaluationAttempts
from agentguard.ledger.evaluation_folders import Folders
from agentguard.ledger.knowledge import Filter
from agentguard.resources.evaluation_status import Outcome
from agentguard.text import counted, one_line

_METRICS = "metrics.json"
_MOST_LISTED, _MOST_OPENED = 1000, 10
_FEW = 30
_MEANINGS = {
    "macro_f1": "the mean F1 over the failure classes",
    "actionable_precision": "the share of the runs called failed that did fail",
    "actionable_recall": "the share of the failed runs that were called so",
    "root_hit": "the share of the failed runs whose root event was named",
    "verified_recovery": "the share of the failed runs with a workspace that were mended",
    "false_success": "the share of the recoveries called verified that had not mended the run",
    "false_healthy": "the share of the failed or undecidable runs that were called healthy",
    "correct_abstention": "the share of the undecidable runs that were abstained on",
    "false_abstention": "the share of the other runs that were abstained on",
}


@dataclass(frozen=True)
class _Report:
    name: str
    reference: str
    figures: Figures
    vouching: str


async def read_evaluation(context: Context, wanted: OfEvaluation) -> Observation:
    name = wanted.evaluation.strip().lower()
    attempts = await EvaluationAttempts(context.database).latest(context.namespace)
    named = [each for each in attempts if (name in (each.name, each.id) if name else each.seal)]
    if not (report := await _sealed(context, named[0]) if named else await _in_knowledge(context, name)):
        others = f"There is {listed(each.name or each.id for each in attempts)}. " if attempts else ""
        raise NotFoundError(
            f"The namespace {context.namespace} has no evaluation {one_line(wanted.evaluation)}".strip(),
            fix=f"{others}To read a sealed run's folder, add its report.md with `agentguard kb add`.",
        )
    metrics = report.figures.metrics
    shown = [each for each in _MEANINGS if each in metrics] or list(metrics)
    facts = [*_overview(report), *(("metric", _metric(each, metrics[each])) for each in shown)]
    facts += _weaknesses(report.figures)
    return Observation(
        findings=tuple(Finding(topic=topic, says=says, reference=report.reference) for topic, says in facts),
        leads=(f"evaluation {' '.join(shown[:4])}",),
        values={"evaluation": report.name, "metrics": {each: metrics[each].value for each in shown}},
    )


async def _sealed(context: Context, attempt: AttemptRow) -> _Report:
    name = attempt.name or attempt.id
    if not (attempt.seal and attempt.summary):
        raise ConflictError(
            f"The evaluation {name} is not sealed, so it has no figures yet",
            fix=f"See `kubectl describe frozenevaluation {name}`.",
        )
    outcome = Outcome.model_validate_json(attempt.summary)
    page = await Folders(context.database).page(context.namespace, attempt.seal, _METRICS)
    figures = figures_in(b"".join(each.data for each in page if each.path == _METRICS).decode())
    if not figures.metrics:  # its folder has been removed
        figures = Figures({key: Figure(**each.model_dump()) for key, each in outcome.metrics})
    verdict = "holds" if outcome.adjudication.holds else "does NOT hold"
    vouching = f"Its adjudication {verdict}: {sentence(outcome.adjudication.summary)}"
    vouching += f" It is {'an official attempt' if attempt.official else 'a development run'}."
    if attempt.earlier:
        vouching += f" The set had {counted(attempt.earlier, 'earlier attempt')}."
    return _Report(name, attempt.id, figures, vouching)


async def _in_knowledge(context: Context, name: str) -> _Report | None:
    base = Base(context.database)
    listing = base.documents(context.namespace, Filter(kind=Kind.EVALUATION), limit=_MOST_LISTED)
    found = [each async for each in listing if name in f"{each.source}/{each.path} {each.id}".lower()]
    # A sealed folder holds other JSON too, which has no figures.
    found.sort(key=lambda each: (basename(each.path) in (_METRICS, "report.md"), each.updated), reverse=True)
    for document in found[:_MOST_OPENED]:
        _, text = await base.document(context.namespace, document.id)
        if (figures := figures_in(text)).metrics:
            path = f"{document.source}/{document.path}"
            vouching = "The figures are from a copy in the knowledge base, and no seal was checked."
            if figures.assets:
                vouching += " `agentguard eval adjudicate` checks the folder itself."
            return _Report(path, path, figures, vouching)
    return None


def _overview(report: _Report) -> Iterator[tuple[str, str]]:
    assets = report.figures.assets
    if total := assets.get("total"):
        blocked, crashed = assets.get("blocked", 0), assets.get("crashed", 0)
        lost = (
            f"{blocked:,} blocked and {crashed:,} crashed"
            if blocked or crashed
            else "none blocked or crashed"
        )
        yield "evaluation", f"The evaluation {report.name} covers {counted(total, 'run')}, with {lost}."
    else:
        yield (
            "evaluation",
            f"The evaluation {report.name} gives {counted(len(report.figures.metrics), 'figure')}.",
        )
    yield "validity", report.vouching
    sizes = {name: each.denominator for name, each in report.figures.metrics.items() if name != "macro_f1"}
    if few := [name for name in _MEANINGS if 0 < (sizes.get(name) or 0) < _FEW]:
        yield "validity", f"Fewer than {_FEW} runs stand behind {listed(few)}, so read those with care."


def _metric(name: str, figure: Figure) -> str:
    meaning = f", {_MEANINGS[name]}," if name in _MEANINGS else ""
    return f"`{name}`{meaning} {figure.told}."


def _weaknesses(figures: Figures) -> Iterator[tuple[str, str]]:
    recalls = sorted((each.value, name) for name, each in figures.recalls.items() if each.value is not None)
    for _, name in [each for each in recalls if each[0] < 1][:3]:
        yield "weakness", f"For {spaced(name)}s, recall {figures.recalls[name].told}."
    if (wrong := figures.metrics.get("false_success")) and wrong.numerator and wrong.denominator:
        says = f"Of {wrong.denominator:g} recoveries that were called verified, {wrong.numerator:g}"
        yield "weakness", f"{says} had not mended the run."
