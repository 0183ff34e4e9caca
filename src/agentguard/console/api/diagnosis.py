from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query

from agentguard.console.caller import Caller
from agentguard.console.diagnosing import stored_diagnosis
from agentguard.console.views.diagnosis import (
    BisectProgress,
    Confirmation,
    RunDiagnosis,
    bisect_progress,
)
from agentguard.console.whole_runs import WholeRuns
from agentguard.diagnosis.cases.asking import search_ledger
from agentguard.diagnosis.cases.case import Case
from agentguard.errors import ConflictError
from agentguard.trace.recording import Recording
from agentguard.v1.people_pb2 import Correction
from agentguard.v1.replays_pb2 import ReplayHandle, ReplayProgress, StartReplayRequest

router = APIRouter(tags=["diagnosis"])

RunId = Annotated[str, Path(max_length=100, description="A run's id, or the start of one.")]
Fresh = Annotated[bool, Query(description="Diagnose the run as it stands, by the rules alone. Not stored.")]


@router.get("/runs/{run_id}/diagnosis")
def get_diagnosis(run_id: RunId, people: Caller, fresh: Fresh = False) -> RunDiagnosis:
    """What a worker made of the run when it last ended."""
    stored = people.diagnosis(run_id)
    view = stored_diagnosis(people, stored)
    if not fresh:
        return view
    from agentguard.diagnosis import graph  # a second of imports, which the console need not start with

    events = WholeRuns(people, command=f"diagnose {stored.run.id}").read(stored.run.id)
    recording = Recording(stored.run.id, "ledger", events, stored.run.name)
    diagnosis = graph.diagnose(recording, similar=partial(search_ledger, people))
    return view.replaced_by(diagnosis, len(events))


@router.post("/runs/{run_id}/diagnosis/confirmation")
def confirm_diagnosis(run_id: RunId, confirmation: Confirmation, people: Caller) -> Case:
    """Vouches for the run's case, or corrects it, in the caller's name. Later diagnoses then find it."""
    if people.diagnosis(run_id).case_id != confirmation.case_id:
        raise ConflictError(f"{confirmation.case_id} is not this run's latest case", fix="Read it again.")
    correction = Correction(**confirmation.model_dump(exclude={"case_id", "revision"}, exclude_none=True))
    confirmed = people.confirm_case(confirmation.case_id, confirmation.revision, correction)
    return Case.model_validate_json(confirmed)


@router.post("/runs/{run_id}/bisections", status_code=202)
def start_bisect(run_id: RunId, people: Caller) -> BisectProgress:
    """Has a worker run the check on the run's snapshots, in sandboxes. The workspace is not touched."""
    handle = people.start_replay(StartReplayRequest(run_id=run_id, bisect=StartReplayRequest.Bisect()))
    return bisect_progress(handle.token, ReplayProgress())


@router.get("/runs/{run_id}/bisections/{token}")
def get_bisect(
    run_id: RunId, token: Annotated[str, Path(pattern=r"^bisect\.", max_length=200)], people: Caller
) -> BisectProgress:
    """Ask until `result` is there. If the worker could not bisect, its reason is the error."""
    handle = ReplayHandle(run_id=people.run(run_id).id, token=token)
    return bisect_progress(token, people.poll_replay(handle))
