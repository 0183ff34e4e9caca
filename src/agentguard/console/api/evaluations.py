from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query

from agentguard.client.cluster.people import ClusterPeople
from agentguard.console.api.paging import Offset
from agentguard.console.caller import Caller
from agentguard.console.sampling import heavy_work
from agentguard.console.sealed_runs import InFolders, OnCluster
from agentguard.console.settings import Configured
from agentguard.console.views.evaluations import Evaluation, EvaluationList

router = APIRouter(prefix="/evaluations", tags=["evaluations"])


def _sealed_runs(people: Caller, settings: Configured) -> InFolders | OnCluster:
    return OnCluster(people) if isinstance(people, ClusterPeople) else InFolders(settings.evaluations)


SealedRuns = Annotated[InFolders | OnCluster, Depends(_sealed_runs, scope="function")]


@router.get("")
def list_evaluations(
    runs: SealedRuns, limit: Annotated[int, Query(ge=1, le=1000)] = 50, offset: Offset = 0
) -> EvaluationList:
    return runs.latest(limit, offset)


@router.get("/{evaluation_id}")
def get_evaluation(
    runs: SealedRuns, evaluation_id: Annotated[str, Path(pattern=r"^[\w-]{1,80}$")]
) -> Evaluation:
    """Checks the seal and rebuilds every metric, as `eval adjudicate` does. Nothing is cached."""
    with heavy_work():
        return runs.checked(evaluation_id)
