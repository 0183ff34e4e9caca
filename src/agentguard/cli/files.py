"""Manifests named on the command line."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from agentguard.errors import InvalidInputError
from agentguard.resources.documents import MAX_MANIFEST_BYTES
from agentguard.resources.manifests import Located, Manifest, read_applicable, read_manifests
from agentguard.resources.recovery_plan import RecoveryPlan

T = TypeVar("T")
MANIFEST_PATH = click.Path(exists=True, allow_dash=True, path_type=Path)


def load(paths: Sequence[Path]) -> list[Manifest]:
    """Each is a file, a folder of .yaml, .yml and .json files, or `-`."""
    return _load(paths, read_manifests)


def load_with_plans(paths: Sequence[Path]) -> tuple[list[Manifest], list[Located[RecoveryPlan]]]:
    manifests, plans = list[Manifest](), list[Located[RecoveryPlan]]()
    for each in _load(paths, read_applicable):
        if isinstance(each.resource, RecoveryPlan):
            plans.append(Located(each.resource, each.source, each.node))
        else:
            manifests.append(Located(each.resource, each.source, each.node))
    return manifests, plans


def _load(paths: Sequence[Path], read: Callable[..., list[T]]) -> list[T]:
    manifests: list[T] = []
    for path in paths:
        found = [manifest for file in _files(path) for manifest in _read(file, read)]
        if not found:
            raise InvalidInputError(
                "holds no manifest", place=str(path), fix="Add an AgentPolicy or an AgentRun."
            )
        manifests += found
    return manifests


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix.lower() in (".yaml", ".yml", ".json"))


def _read(path: Path, read: Callable[..., list[T]]) -> list[T]:
    if str(path) == "-":
        return read(sys.stdin.buffer.read(MAX_MANIFEST_BYTES + 1), source="stdin")
    with path.open("rb") as file:
        return read(file.read(MAX_MANIFEST_BYTES + 1), source=str(path))
