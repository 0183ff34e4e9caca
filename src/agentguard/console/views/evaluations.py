"""Sealed runs. A figure is shown only from a folder whose hashes have just been computed again."""

from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import AwareDatetime, BaseModel, ValidationError

from agentguard.evaluation.adjudication import formats
from agentguard.evaluation.adjudication.folder import Folder, UnreadableError, survey
from agentguard.evaluation.adjudication.reading import Reader
from agentguard.evaluation.adjudication.seal import check_seal
from agentguard.evaluation.history import Attempt
from agentguard.evaluation.metrics import definitions
from agentguard.evaluation.metrics.result import Figure, Metrics
from agentguard.evaluation.runner.profile import Profile
from agentguard.evaluation.runner.record import RunRecord
from agentguard.evaluation.sets.manifest import Manifest
from agentguard.trace.terms import Model
from agentguard.v1.evaluations_pb2 import EvaluationData

M = TypeVar("M", bound=BaseModel)
MAX_FINDINGS = 100
_MEASURES = definitions.DIAGNOSIS | definitions.VALIDATOR | definitions.RECOVERY
_GROUPS = {
    "diagnosis": definitions.DIAGNOSIS,
    "recovery": definitions.RECOVERY,
    "validator": definitions.VALIDATOR,
}


class Estimate(Model):
    numerator: float
    denominator: int
    value: float | None
    """Null where it is not evaluable."""
    low: float | None
    """With `high`, the 95% interval."""
    high: float | None

    @classmethod
    def of(cls, figure: Figure) -> Self:
        low, high = figure.interval or (None, None)
        return cls(**figure.model_dump(include={"numerator", "denominator", "value"}), low=low, high=high)


class EvaluationAttempt(Model):
    id: str
    official: bool
    started: AwareDatetime
    set_digest: str
    profile_digest: str


class EvaluationSummary(Model):
    id: str
    name: str
    """A folder's, or the latest FrozenEvaluation's."""
    namespace: str
    state: Literal["intact", "broken", "sealed", "running", "unfinished"]
    """A folder is hashed when it is listed. A cluster's run is `sealed`, and is checked when it is opened."""
    attempt: EvaluationAttempt | None
    assets: int | None = None
    macro_f1: Estimate | None = None
    """Of an intact folder."""


class EvaluationList(Model):
    items: tuple[EvaluationSummary, ...]
    """The newest first."""
    more: bool


class SealFinding(Model):
    file: str
    line: int | None
    problem: str


class SealCheck(Model):
    holds: bool
    """The seal, the files' agreement with each other, and every metric."""
    digest: str | None
    """As seal.json states it. Only comparing it with one from elsewhere catches a thorough forgery."""
    checked: AwareDatetime
    files: int
    compared: int
    """Values of metrics.json that were compared with rebuilt ones."""
    findings: tuple[SealFinding, ...]
    more_findings: int
    notes: tuple[str, ...]


class EvaluationSetup(Model):
    predictor: str
    release: str
    model: str | None
    retrieval: tuple[str, ...]
    recovery: bool


class NamedFigure(Model):
    name: str
    group: Literal["diagnosis", "recovery", "validator", "retrieval", "cost"]
    lower_is_better: bool
    figure: Estimate


class EvaluationResults(Model):
    """Rebuilt from the raw predictions and labels, and not read from metrics.json."""

    assets: int
    unanswered: int
    figures: tuple[NamedFigure, ...]
    classes: dict[str, dict[str, Estimate]]
    families: dict[str, dict[str, Estimate]]
    confusion: dict[str, dict[str, int]]
    """By the labelled outcome, then the predicted one."""


class Evaluation(Model):
    name: str
    attempt: EvaluationAttempt | None
    setup: EvaluationSetup | None
    provenances: dict[str, int]
    """How many of the tested assets are `real`, `reconstructed` or `injected`."""
    seal: SealCheck
    results: EvaluationResults | None
    """Null where the files that they follow from cannot be read."""


def summary_of_folder(id_: str, name: str, path: Path) -> EvaluationSummary:
    folder = survey(path)
    seal = Reader(folder).document(formats.SEAL, formats.Seal)
    intact = seal is not None and not any(check_seal(folder, seal, None))
    metrics = _document(folder, formats.METRICS, Metrics) if intact else None
    macro_f1 = metrics.metrics.get("macro_f1") if metrics else None
    return EvaluationSummary(
        id=id_,
        name=name,
        namespace="",
        state="intact" if intact else "broken",
        attempt=_attempt_in(folder),
        assets=metrics.assets.total if metrics else None,
        macro_f1=Estimate.of(macro_f1) if macro_f1 else None,
    )


def summary_of_attempt(row: EvaluationData.Attempt) -> EvaluationSummary:
    attempt = Attempt.model_validate_json(row.attempt_json)
    return EvaluationSummary(
        id=attempt.id,
        name=row.name,
        namespace=row.namespace,
        state="sealed" if attempt.seal else "running" if row.running else "unfinished",
        attempt=_attempt(attempt),
    )


def evaluation_of(name: str, path: Path) -> Evaluation:
    from agentguard.evaluation.adjudication.judge import adjudicate  # scikit-learn is slow to import

    found, folder = adjudicate(path), survey(path)
    profile = _document(folder, formats.PROFILE, Profile)
    manifest = _document(folder, formats.MANIFEST, Manifest)
    findings = [SealFinding(**each.model_dump(exclude={"check"})) for each in found.findings]
    return Evaluation(
        name=name,
        attempt=_attempt_in(folder),
        setup=_setup(profile) if profile else None,
        provenances=Counter(str(each.provenance) for each in manifest.tested) if manifest else {},
        seal=SealCheck(
            holds=found.holds,
            digest=found.seal,
            checked=datetime.now(UTC),
            files=found.files,
            compared=found.compared,
            findings=tuple(findings[:MAX_FINDINGS]),
            more_findings=len(findings[MAX_FINDINGS:]),
            notes=tuple(found.notes),
        ),
        results=_results(Metrics.model_validate(found.metrics)) if found.metrics else None,
    )


def _document(folder: Folder, name: str, kind: type[M]) -> M | None:
    """What is wrong with a file is for the adjudicator to say."""
    with suppress(UnreadableError, ValidationError):
        return kind.model_validate_json(folder.read(name))
    return None


def _attempt_in(folder: Folder) -> EvaluationAttempt | None:
    record = _document(folder, formats.RUN, RunRecord)
    return _attempt(record.attempt) if record else None


def _attempt(attempt: Attempt) -> EvaluationAttempt:
    told = attempt.model_dump(include={"id", "started", "set_digest", "profile_digest"})
    return EvaluationAttempt(official=attempt.kind == "official", **told)


def _setup(profile: Profile) -> EvaluationSetup:
    stages = profile.retrieval.stages
    return EvaluationSetup(
        predictor=profile.predictor,
        release=profile.code.version,
        model=profile.model,
        retrieval=tuple(name for name, on in stages if on and stages.retrieves),
        recovery=profile.recovery,
    )


def _results(metrics: Metrics) -> EvaluationResults:
    return EvaluationResults(
        assets=metrics.assets.total,
        unanswered=len(metrics.unanswered),
        figures=tuple(_named(name, figure) for name, figure in metrics.metrics.items()),
        classes={str(name): _estimates(figures) for name, figures in metrics.classes.items()},
        families={name: _estimates(figures) for name, figures in metrics.families.items()},
        confusion=metrics.confusion,
    )


def _estimates(figures: dict[str, Figure]) -> dict[str, Estimate]:
    return {name: Estimate.of(figure) for name, figure in figures.items()}


def _named(name: str, figure: Figure) -> NamedFigure:
    otherwise = "retrieval" if name.startswith("retrieval.") else "cost"
    group = next((group for group, measures in _GROUPS.items() if name in measures), otherwise)
    lower = _MEASURES[name].lower_is_better if name in _MEASURES else group == "cost"
    return NamedFigure.model_validate(
        {"name": name, "group": group, "lower_is_better": lower, "figure": Estimate.of(figure)}
    )
