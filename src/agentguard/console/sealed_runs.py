"""Where sealed runs are: in the folders that the console was started with, or in a cluster's ledger."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from agentguard.client.cluster.people import ClusterPeople
from agentguard.console.views.evaluations import (
    Evaluation,
    EvaluationList,
    evaluation_of,
    summary_of_attempt,
    summary_of_folder,
)
from agentguard.errors import ConflictError, NotFoundError
from agentguard.evaluation.adjudication.formats import RUN, SEAL
from agentguard.evaluation.cluster.fetching import Pages, fetch_run

MAX_FETCHED_MIB = 256


class InFolders:
    """An id is looked up among the folders that are found, so no request can name a path."""

    def __init__(self, named: Sequence[Path]) -> None:
        self._found = {_id_of(path): path for each in named for path in _runs_in(each.resolve())}

    def latest(self, limit: int, offset: int = 0) -> EvaluationList:
        newest = sorted(self._found.items(), key=lambda found: _written(found[1]), reverse=True)[offset:]
        summaries = [summary_of_folder(id_, _name_of(path), path) for id_, path in newest[:limit]]
        summaries.sort(key=lambda each: each.attempt.started.timestamp() if each.attempt else 0, reverse=True)
        return EvaluationList(items=tuple(summaries), more=len(newest) > limit)

    def checked(self, id_: str) -> Evaluation:
        if id_ not in self._found:
            raise NotFoundError(
                "This console knows no such sealed run",
                fix="Name its folder with `agentguard console --evaluations DIR`.",
            )
        return evaluation_of(_name_of(self._found[id_]), self._found[id_])


class OnCluster:
    def __init__(self, people: ClusterPeople) -> None:
        self._people = people

    def latest(self, limit: int, offset: int = 0) -> EvaluationList:
        attempts = self._people.evaluation_data().attempts[offset:]
        summaries = map(summary_of_attempt, attempts[:limit])
        return EvaluationList(items=tuple(summaries), more=len(attempts) > limit)

    def checked(self, id_: str) -> Evaluation:
        attempts = map(summary_of_attempt, self._people.evaluation_data().attempts)
        name = next((each.name for each in attempts if each.id == id_), id_)
        with self._fetched(id_) as folder:
            return evaluation_of(name, folder)

    @contextmanager
    def _fetched(self, id_: str) -> Iterator[Path]:
        def bounded(pages: Pages) -> Pages:
            size = 0
            for pieces in pages:
                size += sum(len(each.data) for each in pieces)
                if size > MAX_FETCHED_MIB << 20:
                    raise ConflictError(
                        f"This run is over {MAX_FETCHED_MIB} MiB, which the console does not check",
                        fix=f"Fetch it with `{self._people.spelled(f'eval fetch {id_} DIR')}`.",
                    )
                yield pieces

        with TemporaryDirectory(prefix="agentguard-sealed-") as scratch:
            fetch_run(self._people, id_, Path(scratch, "run"), bounded)
            yield Path(scratch, "run")


def _runs_in(folder: Path) -> list[Path]:
    """Itself, or those directly inside it. A run that has lost its seal is still listed, as broken."""
    candidates = [folder] if _is_a_run(folder) else sorted(folder.glob("*"))
    return [each for each in candidates if _is_a_run(each) and os.access(each, os.R_OK)]


def _is_a_run(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (SEAL, RUN))


def _id_of(folder: Path) -> str:
    """Not the attempt's id, or a tampered copy could pass for the original."""
    return f"folder_{sha256(os.fsencode(folder)).hexdigest()[:16]}"


def _name_of(folder: Path) -> str:
    return os.fsencode(folder.name).decode(errors="replace")


def _written(folder: Path) -> float:
    return folder.stat().st_mtime
