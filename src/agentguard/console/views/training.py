"""What `export training` would write, in numbers."""

from agentguard.console.views.coverage import Coverage
from agentguard.evaluation.training.rows import COLUMNS
from agentguard.evaluation.training.summary import Spread, Summary
from agentguard.trace.terms import Model


class TrainingFile(Model):
    name: str
    rows: int
    bytes: int
    left_out: dict[str, int]
    """By reason: turns for `sft`, and runs as the rejected side for `preferences`."""


class TrainingExport(Model):
    runs: int
    tasks: int
    files: tuple[TrainingFile, ...]
    """One with no rows would not be written."""
    outcomes: dict[str, int]
    captures: dict[str, int]
    adapters: dict[str, int]
    rewards: Spread


class TrainingData(Model):
    coverage: Coverage
    runs_left_out: dict[str, int]
    """By reason."""
    export: TrainingExport | None
    """Null if no run is left."""


def training_export(summary: Summary) -> TrainingExport:
    told = summary.model_dump(include={"runs", "tasks", "outcomes", "captures", "adapters", "rewards"})
    return TrainingExport(files=tuple(_file(name, summary) for name in COLUMNS), **told)


def _file(name: str, summary: Summary) -> TrainingFile:
    file, left_out = summary.files.get(name), dict(summary.left_out.get(name, {}))
    if name in summary.over_the_limit:
        left_out["over_the_limit"] = summary.over_the_limit[name]
    return TrainingFile(
        name=name, rows=file.rows if file else 0, bytes=file.bytes if file else 0, left_out=left_out
    )
