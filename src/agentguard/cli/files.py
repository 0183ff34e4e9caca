"""Manifests named on the command line."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click
import yaml

from agentguard.errors import InvalidInputError
from agentguard.guard.examples import checked
from agentguard.guard.policy.compiled import CompiledPolicy, PolicyError
from agentguard.resources.agent_policy import AgentPolicy
from agentguard.resources.manifests import (
    MAX_MANIFEST_BYTES,
    AnyResource,
    Manifest,
    check_applicable,
    read_manifests,
)

MANIFEST_PATH = click.Path(exists=True, allow_dash=True, path_type=Path)


def load(paths: Sequence[Path]) -> list[Manifest]:
    """Each is a file, a folder of .yaml, .yml and .json files, or `-`."""
    manifests: list[Manifest] = []
    for path in paths:
        found = [manifest for file in _files(path) for manifest in _read(file)]
        if not found:
            raise InvalidInputError(
                "holds no manifest", place=str(path), fix="Add an AgentPolicy or an AgentRun."
            )
        manifests += found
    return manifests


def compile_policies(manifests: Sequence[Manifest]) -> list[tuple[Manifest, CompiledPolicy]]:
    policies = [(each, each.resource) for each in manifests if isinstance(each.resource, AgentPolicy)]
    check_applicable([resource for _, resource in policies])
    compiled = []
    for manifest, resource in policies:
        with pointing_into(manifest):
            compiled.append((manifest, checked(resource)))
    return compiled


@contextmanager
def pointing_into(manifest: Manifest) -> Iterator[None]:
    try:
        yield
    except PolicyError as error:
        raise located(error, manifest) from None


def located(error: PolicyError, manifest: Manifest) -> InvalidInputError:
    return InvalidInputError(error.problem, place=manifest.place(error.location), fix=error.fix)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style="|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(resource: AnyResource) -> str:
    return yaml.dump(resource.as_manifest(), Dumper=_Dumper, sort_keys=False, width=110)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if file.suffix.lower() in (".yaml", ".yml", ".json"))


def _read(path: Path) -> list[Manifest]:
    if str(path) == "-":
        return read_manifests(sys.stdin.buffer.read(MAX_MANIFEST_BYTES + 1), source="stdin")
    with path.open("rb") as file:
        return read_manifests(file.read(MAX_MANIFEST_BYTES + 1), source=str(path))
