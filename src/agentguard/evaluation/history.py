"""What has been done with a frozen set: the attempts on it, and the attestations that supersede it.

Each fact is a small file that is written once, in AGENTGUARD_HOME and beside the set, and all places are
read together. So neither a copy of the set nor a new home starts it afresh. One list would need a lock,
and would not merge in git.
"""

from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from agentguard.diagnosis.cases.case import Digest, Text
from agentguard.diagnosis.cases.frozen import FrozenRuns
from agentguard.errors import ConflictError
from agentguard.evaluation.sets import FrozenSet, Manifest
from agentguard.evaluation.sets.manifest import MANIFEST
from agentguard.files import write_once
from agentguard.home import Home
from agentguard.trace.terms import Model
from agentguard.trace.validation import invalid

M = TypeVar("M", bound=BaseModel)

_OF_A_RUN = ("run.json", "profile.json")


class Kind(StrEnum):
    OFFICIAL = "official"
    DEVELOPMENT = "development"


class Attempt(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.attempt.v1"] = Field(default="agentguard.attempt.v1", alias="schema")
    id: Annotated[str, Field(pattern=r"^[\w-]{1,80}$")] = Field(
        default_factory=lambda: f"attempt_{token_hex(8)}"
    )
    set_digest: Digest
    profile_digest: Digest
    kind: Kind
    why: Text = ""
    """Why it is of that kind."""
    started: AwareDatetime
    seal: Digest | None = None
    """The digest of its seal. Null while it runs, if it was given up, and in the folder that it seals."""


class Attestation(Model):
    """Somebody's word that a set should no longer be used. The set itself stays as it is."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.attestation.v1"] = Field(default="agentguard.attestation.v1", alias="schema")
    set_digest: Digest
    successor: Digest
    reason: Text
    by: Text
    at: AwareDatetime


class _SealedRun(BaseModel):
    """What history needs of a run.json."""

    attempt: Attempt
    earlier_attempts: tuple[Attempt, ...] = ()


class _Seal(BaseModel):
    digest: Digest


class History:
    def __init__(self, frozen: FrozenSet, home: Home) -> None:
        self._frozen, self._home, self._digest = frozen, home, frozen.digest
        path = frozen.path.resolve()
        self._own = _folder_in(home, frozen.digest)
        in_a_run = path.name == "set" and all((path.parent / each).is_file() for each in _OF_A_RUN)
        self._run = path.parent if in_a_run else None
        self._beside = None if in_a_run else path.with_name(f"{path.name}.history") / frozen.digest

    def attempts(self) -> list[Attempt]:
        """The earliest first."""
        found = [*self._read("official-*.json", Attempt), *self._read("attempt-*.json", Attempt)]
        if self._run:
            run, seal = _parsed(self._run / "run.json", _SealedRun), self._run / "seal.json"
            sealed = {"seal": _parsed(seal, _Seal).digest} if seal.is_file() else {}
            found += [run.attempt.model_copy(update=sealed), *run.earlier_attempts]
        sealed_last = sorted(found, key=lambda each: each.seal is not None)
        latest = {each.id: each for each in sealed_last if each.set_digest == self._digest}
        return sorted(latest.values(), key=lambda each: (each.started, each.id))

    def official(self, profile_digest: str) -> Attempt | None:
        same = (each for each in self.attempts() if each.profile_digest == profile_digest)
        return next((each for each in same if each.kind is Kind.OFFICIAL), None)

    def record(self, attempt: Attempt) -> None:
        """Call it before the first prediction, and again with the seal. It may be repeated.

        Raises ConflictError for a second official attempt with one profile, even in a race.
        """
        if attempt.kind is Kind.OFFICIAL:
            first = self.official(attempt.profile_digest)
            if not (first or attempt.seal):
                self._refuse_an_edited_set(attempt.profile_digest)
            if not first or first.id == attempt.id:
                first = self._write(f"official-{attempt.profile_digest}.json", attempt)
            if first.id != attempt.id:
                raise ConflictError(f"This set and profile have had their official attempt, {first.id}")
        self._write(f"attempt-{attempt.id}{'.sealed' if attempt.seal else ''}.json", attempt)

    def attestations(self) -> list[Attestation]:
        """The earliest first. A set that has any is superseded."""
        return sorted(set(self._read("superseded-*.json", Attestation)), key=lambda each: each.at)

    def attest(self, attestation: Attestation) -> Attestation:
        """Gives the one that stands: the first for each successor."""
        return self._write(f"superseded-{attestation.successor}.json", attestation)

    def _refuse_an_edited_set(self, profile_digest: str) -> None:
        """A space in a manifest, or one new label, makes another digest. That must not earn an attempt."""
        manifest = self._frozen.manifest
        runs = {asset.id for asset in manifest.tested}
        for digest, other in tried_sets(self._home, manifest).items():
            folder = _folder_in(self._home, digest)
            successor = "*" if digest in manifest.predecessors else self._digest  # it may be further back
            owned_up = any(folder.glob(f"superseded-{successor}.json"))
            tried = (folder / f"official-{profile_digest}.json").exists()
            if digest != self._digest and tried and not owned_up and runs == {a.id for a in other.tested}:
                raise ConflictError(
                    f"These runs have had their official attempt with this profile, as the set {digest[:12]}",
                    fix="If this set mends that one, say so with `agentguard eval supersede`.",
                )

    def _read(self, pattern: str, kind: type[M]) -> Iterator[M]:
        for folder in filter(None, [self._own, self._beside]):
            yield from (_parsed(path, kind) for path in sorted(folder.glob(pattern)))

    def _write(self, name: str, fact: M) -> M:
        """Beside the set first, since that is the place which two homes share."""
        self._take_home()
        if self._beside:
            with suppress(OSError):  # a set may lie where nothing can be written
                fact = _settled(self._beside / name, fact)
        return _settled(self._own / name, fact)

    def _take_home(self) -> None:
        """A set may have been frozen elsewhere. From its first use on, this home knows its runs too."""
        if not (self._own / MANIFEST).exists():
            manifest = self._frozen.manifest
            FrozenRuns(self._home).add(self._digest, (asset.fingerprint for asset in manifest.assets))
            _settled(self._own / MANIFEST, manifest)


def tried_sets(home: Home, manifest: Manifest) -> dict[str, Manifest]:
    """By digest, those that share a run with it and have any history in this home."""
    sharing = FrozenRuns(home).sharing(asset.fingerprint for asset in manifest.assets)
    copies = {digest: _folder_in(home, digest) / MANIFEST for digest in sharing}
    return {digest: _parsed(path, Manifest) for digest, path in copies.items() if path.is_file()}


def _folder_in(home: Home, digest: str) -> Path:
    return home.path / "evaluation" / digest


def _settled(path: Path, fact: M) -> M:
    """Gives what the file holds, whoever wrote it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_once(path, f"{fact.model_dump_json(indent=1)}\n".encode(), mode=None)
    return _parsed(path, type(fact))


def _parsed(path: Path, kind: type[M]) -> M:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise invalid(error, place=str(path)) from None
