"""Recognises test data by its content, so no copy, export or new name gets it into training."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from agentguard.client.people import BasePeople
from agentguard.diagnosis.cases.fingerprints import fingerprint_of
from agentguard.diagnosis.cases.frozen import FrozenRuns, digests_of
from agentguard.evaluation.sets import Manifest, open_set
from agentguard.evaluation.sets.manifest import INPUTS, MANIFEST
from agentguard.evaluation.training.summary import Frozen
from agentguard.home import Home
from agentguard.trace.recording import Recording


class FrozenAssets:
    def __init__(self, home: Home, sets: Iterable[Path], ledger: BasePeople | None) -> None:
        """Each of `sets` is a frozen set, or a sealed run that holds one."""
        own, self._ledger = FrozenRuns(home), ledger
        named = [open_set(each / "set" if (each / "set").is_dir() else each, inputs=False) for each in sets]
        self._named = sorted({each.digest for each in named})
        self._digests = {digest for each in own.sets() for digest in own.of(each)}
        self._digests |= digests_of(asset.fingerprint for each in named for asset in each.manifest.assets)
        self._met: set[Path] = set()

    def holds(self, recording: Recording) -> bool:
        """An unanswered question raises: a run is never taken on the guess that it is not frozen."""
        stored, digests = recording.format == "ledger", digests_of([fingerprint_of(recording.events)])
        if not stored:
            self._meet(Path(recording.source).resolve().parent)
        return self.knows(digests, recording.source if stored else "")

    def knows(self, digests: set[str], run_id: str = "") -> bool:
        """The ledger is asked about the namespace of that run, or else about the caller's."""
        if digests & self._digests:
            return True
        return bool(digests and self._ledger and self._ledger.frozen(digests, run_id))

    def looked_in(self) -> Frozen:
        return Frozen(sets=tuple(self._named), ledger=self._ledger is not None)

    def _meet(self, folder: Path) -> None:
        """A folder of runs may have a set inside it, that was frozen elsewhere."""
        if folder.name == INPUTS and folder not in self._met:
            self._met.add(folder)
            with suppress(FileNotFoundError, ValidationError):  # some other folder of that name
                manifest = Manifest.model_validate_json((folder.parent / MANIFEST).read_bytes())
                self._digests |= digests_of(each.fingerprint for each in manifest.assets)
