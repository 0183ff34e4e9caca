"""The documents that the pages ask for, by the addresses at which the console serves them."""

from collections.abc import Iterator

from pydantic import BaseModel

from agentguard.console.report.contents import Contents, ReportedRun
from agentguard.console.views.cases import workbench
from agentguard.console.views.diagnosis import RunDiagnosis
from agentguard.console.views.outline import FileDiff
from agentguard.console.views.runs import RunList
from agentguard.console.views.timeline import timeline_pages
from agentguard.diagnosis.cases.case import Traits
from agentguard.diagnosis.cases.similar import SimilarCase


def answers_of(contents: Contents) -> dict[str, BaseModel]:
    answers: dict[str, BaseModel] = {
        "/runs": RunList(items=tuple(run.summary for run in contents.runs), more=False)
    }
    for run in contents.runs:
        answers.update(_about(run))
    for case in contents.cases:
        answers[f"/cases/{case.id}"] = workbench(case, contents.recorded_elsewhere)
    return {f"/api/v1{address}": answer for address, answer in answers.items()}


def _about(run: ReportedRun) -> Iterator[tuple[str, BaseModel]]:
    own = f"/runs/{run.summary.id}"
    yield own, run.summary
    yield f"{own}/outline", run.outline
    yield f"{own}/diagnosis", _only_what_is_shown(run.diagnosis)
    for after, page in timeline_pages(run.events):
        yield f"{own}/events?after={after}", page
    for (before, after_tree), patch in run.diffs.items():
        yield f"{own}/diff?before={before}&after={after_tree}", FileDiff(diff=patch)


def _only_what_is_shown(view: RunDiagnosis) -> RunDiagnosis:
    """A similar case is of another run. Whoever shares a page can check only what it shows of that."""
    assert view.diagnosis
    similar = view.diagnosis.similar
    similar = similar.model_copy(update={"cases": tuple(map(_in_brief, similar.cases))})
    return view.model_copy(update={"diagnosis": view.diagnosis.model_copy(update={"similar": similar})})


def _in_brief(hit: SimilarCase) -> SimilarCase:
    unshown = {"evidence": (), "traits": Traits(), "run": None, "remedies": (), "family": "", "namespace": ""}
    return hit.model_copy(update={"case": hit.case.model_copy(update=unshown)})
