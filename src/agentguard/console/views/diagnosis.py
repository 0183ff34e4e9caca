"""Why a run failed, what bisect found, and who vouches for it."""

from typing import Self

from pydantic import Field

from agentguard.diagnosis.cases.case import Case, Text
from agentguard.diagnosis.classes import FailureClass
from agentguard.diagnosis.result import Diagnosis
from agentguard.recovery.bisect_result import BisectResult
from agentguard.trace.events import EVENT, Bisection
from agentguard.trace.terms import Capture, Model
from agentguard.v1.people_pb2 import GetDiagnosisResponse
from agentguard.v1.replays_pb2 import ReplayProgress


class RunDiagnosis(Model):
    diagnosis: Diagnosis | None
    """As `agentguard diagnose --json` prints it. Null until the run has ended and a worker has made one."""
    events: int
    """How many events the run had when it was diagnosed."""
    running: bool
    """The run goes on, so its diagnosis may change."""
    under_way: bool = False
    """A worker is about to store a newer one."""
    case: Case | None = None
    """The past case that a person confirms or corrects. A healthy run has none."""
    bisection: Bisection | None = None
    """What bisect last found."""
    may_bisect: bool = False
    """It was recorded beside the agent, where snapshots are taken."""

    def replaced_by(self, diagnosis: Diagnosis, events: int) -> Self:
        return self.model_copy(update={"diagnosis": diagnosis, "events": events, "under_way": False})


class Confirmation(Model):
    """What is left out stays as it is."""

    case_id: str = Field(max_length=200)
    revision: int = Field(ge=1, lt=2**31)
    """Of the case that the person was shown. One that has changed since is refused."""
    failure_class: FailureClass | None = None
    root: str | None = Field(default=None, max_length=200)
    """An event's id, `event 8`, or `#8` for a place in the run's file."""
    resolution: Text | None = None
    """What mended it. Later diagnoses show this."""


class BisectProgress(Model):
    token: str
    """Names this bisect for an hour after it ends."""
    doing: str
    """Empty while it waits for a worker."""
    done: int
    total: int
    result: BisectResult | None
    """As `agentguard bisect --json` prints it. Null until it has ended."""


def run_diagnosis(stored: GetDiagnosisResponse, case: Case | None) -> RunDiagnosis:
    latest = EVENT.validate_json(stored.bisection.body) if stored.HasField("bisection") else None
    return RunDiagnosis(
        diagnosis=Diagnosis.model_validate_json(stored.diagnosis_json) if stored.diagnosis_json else None,
        events=stored.events,
        running=stored.run.phase == "running",
        under_way=stored.under_way,
        case=case,
        bisection=latest if isinstance(latest, Bisection) else None,
        may_bisect=stored.run.capture != Capture.RECONSTRUCTED,
    )


def bisect_progress(token: str, news: ReplayProgress) -> BisectProgress:
    result = BisectResult.model_validate_json(news.report_json) if news.report_json else None
    return BisectProgress(token=token, doing=news.doing, done=news.done, total=news.total, result=result)
