"""Copies a sealed run out of a cluster, a few megabytes a call."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from agentguard.client.cluster.people import ClusterPeople, patiently
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.evaluation.cluster.folders import append
from agentguard.evaluation.history import Attempt
from agentguard.evaluation.runner.seal import seal_of
from agentguard.v1 import evaluations_pb2 as pb

Pages = Iterable[Sequence[pb.ReadSealedRunResponse.Piece]]


def fetch_run(
    people: ClusterPeople, reference: str, folder: Path, watched: Callable[[Pages], Pages] = iter
) -> Attempt:
    """`folder` appears whole, or not at all. `watched` passes the pages on, and may count them."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InvalidInputError("is there already", place=str(folder), fix="Name a new folder.")
    page = people.read_sealed_run(reference)
    attempt, folder = Attempt.model_validate_json(page.attempt_json), folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".fetching-") as scratch:
        draft = Path(scratch, "run")
        for pieces in watched(_pages(people, attempt.id, page)):
            for piece in pieces:
                append(draft, piece.path, piece.data)
        if seal_of(draft).digest != attempt.seal:
            raise ConflictError(
                f"What the cluster sent of {attempt.id} does not have its seal. Nothing is kept"
            )
        draft.replace(folder)
    return attempt


def _pages(
    people: ClusterPeople, attempt_id: str, page: pb.ReadSealedRunResponse
) -> Iterator[Sequence[pb.ReadSealedRunResponse.Piece]]:
    while page.pieces:
        yield page.pieces
        last = page.pieces[-1]
        page = patiently(partial(people.read_sealed_run, attempt_id, last.path, last.offset + len(last.data)))
