"""Writes every generated file. `make generate` runs it, and CI fails if that changes anything."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def protobuf_modules() -> None:
    plugins = Path(sys.executable).parent
    subprocess.run(
        [
            *(sys.executable, "-m", "grpc_tools.protoc", "--proto_path=proto"),
            f"--plugin=protoc-gen-mypy={plugins / 'protoc-gen-mypy'}",
            f"--plugin=protoc-gen-mypy_grpc={plugins / 'protoc-gen-mypy_grpc'}",
            *(
                "--python_out=src",
                "--grpc_python_out=src",
                "--mypy_out=quiet:src",
                "--mypy_grpc_out=quiet:src",
            ),
            *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("proto/**/*.proto")),
        ],
        cwd=ROOT,
        check=True,
    )
    for stub in ROOT.glob("src/agentguard/v1/*_grpc.py"):
        if "Servicer" not in stub.read_text():
            stub.unlink()
            stub.with_suffix(".pyi").unlink()


def trace_schema() -> None:
    from agentguard.trace.jsonl import SCHEMA, json_schema

    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(json_schema(), indent=2) + "\n")


def diagnosis_schema() -> None:
    from agentguard.diagnosis.result import SCHEMA, Diagnosis

    schema = Diagnosis.model_json_schema(mode="serialization") | {"title": SCHEMA}
    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(schema, indent=2) + "\n")


def case_schema() -> None:
    from agentguard.diagnosis.cases.case import SCHEMA, Case

    schema = Case.model_json_schema() | {"title": SCHEMA}
    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(schema, indent=2) + "\n")


def plan_schema() -> None:
    from agentguard.plans.record import SCHEMA, Plan

    schema = Plan.model_json_schema(mode="serialization") | {"title": SCHEMA}
    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(schema, indent=2) + "\n")


def investigation_schema() -> None:
    from agentguard.investigation.record import SCHEMA, Investigation

    schema = Investigation.model_json_schema(mode="serialization") | {"title": SCHEMA}
    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(schema, indent=2) + "\n")


def report_schemas() -> None:
    from agentguard.evaluation.rehearsal_result import Rehearsal
    from agentguard.recovery.bisect_result import BisectResult
    from agentguard.replay.reports import Execution, Replay
    from agentguard.replay.scoring import Backtest

    for report in (BisectResult, Replay, Execution, Rehearsal, Backtest):
        name = report.model_fields["version"].default
        schema = report.model_json_schema(mode="serialization") | {"title": name}
        (ROOT / "docs/schemas" / f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n")


def case_graph_schemas() -> None:
    from agentguard.casegraph import entries, export, graph

    schemas = {
        graph.SCHEMA: graph.Graph.model_json_schema(mode="serialization"),
        entries.SCHEMA: entries.ENTRY.json_schema(),
        export.SCHEMA: export.Receipt.model_json_schema(mode="serialization"),
    }
    for name, schema in schemas.items():
        text = json.dumps(schema | {"title": name}, indent=2)
        (ROOT / "docs/schemas" / f"{name}.json").write_text(text + "\n")


def telemetry_schema() -> None:
    from agentguard.telemetry.records import RECORD, SCHEMA

    schema = RECORD.json_schema(mode="serialization") | {"title": SCHEMA}
    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(schema, indent=2) + "\n")


def console_api() -> None:
    from agentguard.console.app import SCHEMA, openapi

    (ROOT / "docs/schemas" / f"{SCHEMA}.json").write_text(json.dumps(openapi(), indent=2) + "\n")


def resource_definitions() -> None:
    from agentguard.resources.crd.files import files

    current = files()
    for name, text in current.items():
        (ROOT / "crds" / name).write_text(text)
    for path in ROOT.glob("crds/*.yaml"):
        if path.name not in current:
            path.unlink()


def example_settings() -> None:
    agentguard = Path(sys.executable).with_name("agentguard")
    for client, name in (("codex", "codex-requirements.toml"), ("gemini-cli", "gemini-settings.json")):
        done = subprocess.run(
            [agentguard, "hooks", "managed", client, "--pod"], capture_output=True, check=True
        )
        (ROOT / "examples/coding-agent" / name).write_bytes(done.stdout)


if __name__ == "__main__":
    protobuf_modules()
    trace_schema()
    diagnosis_schema()
    case_schema()
    plan_schema()
    investigation_schema()
    report_schemas()
    case_graph_schemas()
    telemetry_schema()
    console_api()
    resource_definitions()
    example_settings()
