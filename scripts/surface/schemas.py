"""The JSON Schemas of the records, the console's OpenAPI, the CRDs and the chart's values."""

import json
from typing import Any

import yaml

from agentguard.casegraph import entries, export, graph
from agentguard.console import app
from agentguard.diagnosis.cases.case import Case
from agentguard.diagnosis.result import Diagnosis
from agentguard.evaluation.rehearsal_result import Rehearsal
from agentguard.investigation.record import Investigation
from agentguard.plans.record import Plan
from agentguard.recovery.bisect_result import BisectResult
from agentguard.replay.reports import Execution, Replay
from agentguard.replay.scoring import Backtest
from agentguard.resources.crd.definitions import KINDS, definition
from agentguard.telemetry import records
from agentguard.trace import jsonl

from . import ROOT

Schema = dict[str, Any]
_WRITTEN = (
    *(Diagnosis, Plan, Investigation, graph.Graph, export.Receipt),
    *(BisectResult, Replay, Execution, Rehearsal, Backtest),
)


def published() -> dict[str, Schema]:
    """What docs/schemas holds, by name."""
    schemas = {
        **{
            model.model_fields["version"].default: model.model_json_schema(mode="serialization")
            for model in _WRITTEN
        },
        Case.model_fields["version"].default: Case.model_json_schema(),
        entries.SCHEMA: entries.ENTRY.json_schema(),
        records.SCHEMA: records.RECORD.json_schema(mode="serialization"),
    }
    titled = {name: schema | {"title": name} for name, schema in schemas.items()}
    return titled | {jsonl.SCHEMA: jsonl.json_schema(), app.SCHEMA: app.openapi()}


def definitions() -> list[Schema]:
    return [definition(kind) for kind in KINDS]


def chart_values() -> tuple[Schema, Schema]:
    """Their schema, and their defaults."""
    chart = ROOT / "charts/agentguard"
    schema = json.loads((chart / "values.schema.json").read_text())
    return schema, yaml.safe_load((chart / "values.yaml").read_text())
