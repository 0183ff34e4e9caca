"""Moves frozen sets to a cluster, and sealed runs from it, a few megabytes a call."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from rich.console import Console
from rich.progress import track

from agentguard.batching import batched_by_size
from agentguard.cli.cases import cases_in
from agentguard.client.cluster.people import ClusterPeople, patiently
from agentguard.errors import InvalidInputError
from agentguard.evaluation.cluster.fetching import fetch_run
from agentguard.evaluation.cluster.folders import MAX_FILE_BYTES
from agentguard.evaluation.history import Attempt, History
from agentguard.evaluation.sets import FrozenSet
from agentguard.evaluation.sets.manifest import MANIFEST
from agentguard.v1 import evaluations_pb2 as pb

T = TypeVar("T")
_BYTES_A_CALL, _FILES_A_CALL = 4 * 2**20, 2000


def push_set(people: ClusterPeople, frozen: FrozenSet, history: History) -> bool:
    """Gives whether the namespace lacked it."""
    sizes = {name: (frozen.path / name).stat().st_size for name in (MANIFEST, *frozen.manifest.files)}
    for name, size in sizes.items():
        if size > MAX_FILE_BYTES:
            raise InvalidInputError(
                f"is over {MAX_FILE_BYTES >> 20} MiB, which a cluster does not take",
                place=str(frozen.path / name),
                fix="Freeze the set without that run, or use `agentguard eval run`.",
            )
    request = pb.PushSetRequest(
        manifest=(frozen.path / MANIFEST).read_bytes(),
        attempts_json=[each.model_dump_json() for each in history.attempts()],
        attestations_json=[each.model_dump_json() for each in history.attestations()],
    )
    while (answer := people.push_set(request)).missing:
        batches = batched_by_size(answer.missing, sizes.__getitem__, room=_BYTES_A_CALL, most=_FILES_A_CALL)
        for names in _shown(list(batches), "Pushing"):
            patiently(partial(people.push_set_files, frozen.digest, [frozen.read(name) for name in names]))
    return answer.created


def push_cases(people: ClusterPeople, path: Path) -> str:
    """Gives their digest."""
    return people.push_corpus(case.model_dump_json() for case in cases_in([str(path)]))


def fetch_with_progress(people: ClusterPeople, reference: str, folder: Path) -> Attempt:
    return fetch_run(people, reference, folder, lambda pages: _shown(pages, "Fetching"))


def _shown(steps: Iterable[T], doing: str) -> Iterable[T]:
    return track(steps, doing, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
