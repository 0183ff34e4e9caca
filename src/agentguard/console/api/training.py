from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query

from agentguard.console.caller import Caller
from agentguard.console.sampling import LatestRuns, heavy_work
from agentguard.console.views.coverage import MAX_RUNS
from agentguard.console.views.training import TrainingData, training_export
from agentguard.errors import ConflictError
from agentguard.evaluation.training.export import exporting
from agentguard.evaluation.training.frozen import FrozenAssets
from agentguard.evaluation.training.summary import Settings
from agentguard.home import Home

router = APIRouter(tags=["training"])
_SETTINGS = Settings(max_mib=64)  # of each file: a pod has little room


@router.get("/training")
def get_training_data(
    people: Caller,
    runs: Annotated[int, Query(ge=1, le=MAX_RUNS, description="How many of the latest to read.")] = 100,
) -> TrainingData:
    """What `export training` would write. The export is made and thrown away, so these are its own counts."""
    frozen, summary = FrozenAssets(Home.from_environment(), (), people), None
    with (
        heavy_work(),
        TemporaryDirectory(prefix="agentguard-training-") as scratch,
        exporting(Path(scratch, "export"), _SETTINGS, frozen) as export,
    ):
        latest = LatestRuns(people, runs)
        for recording in latest:
            export.take(recording, recording.source)
        with suppress(ConflictError):  # no run is left
            summary = export.finish()
    return TrainingData(
        coverage=latest.coverage,
        runs_left_out=export.runs_left_out,
        export=training_export(summary) if summary else None,
    )
