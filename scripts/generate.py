"""Writes every generated file. `make generate` runs it, and CI fails if that changes anything."""

import json
import subprocess
import sys
from pathlib import Path

from surface import ROOT
from surface.protos import protoc

PROGRAMS = Path(sys.executable).parent


def protobuf_modules() -> None:
    protoc(
        f"--plugin=protoc-gen-mypy={PROGRAMS / 'protoc-gen-mypy'}",
        f"--plugin=protoc-gen-mypy_grpc={PROGRAMS / 'protoc-gen-mypy_grpc'}",
        *("--python_out=src", "--grpc_python_out=src", "--mypy_out=quiet:src", "--mypy_grpc_out=quiet:src"),
    )
    for stub in ROOT.glob("src/agentguard/v1/*_grpc.py"):
        if "Servicer" not in stub.read_text():
            stub.unlink()
            stub.with_suffix(".pyi").unlink()


def json_schemas() -> None:
    from surface.schemas import published

    for name, schema in published().items():
        (ROOT / "docs/schemas" / f"{name}.json").write_text(json.dumps(schema, indent=2) + "\n")


def resource_definitions() -> None:
    from agentguard.resources.crd.files import files

    current = files()
    for name, text in current.items():
        (ROOT / "crds" / name).write_text(text)
    for path in ROOT.glob("crds/*.yaml"):
        if path.name not in current:
            path.unlink()


def example_settings() -> None:
    for client, name in (("codex", "codex-requirements.toml"), ("gemini-cli", "gemini-settings.json")):
        command = [PROGRAMS / "agentguard", "hooks", "managed", client, "--pod"]
        done = subprocess.run(command, capture_output=True, check=True)
        (ROOT / "examples/coding-agent" / name).write_bytes(done.stdout)


def reference_pages() -> None:
    from surface.references import pages

    for name, text in pages().items():
        (ROOT / "docs/reference" / name).write_text(text)


if __name__ == "__main__":
    protobuf_modules()  # first: the others import what it writes, which is why they import late
    json_schemas()
    resource_definitions()
    example_settings()
    reference_pages()
