"""The calls about frozen sets and sealed runs. A laptop has no need of them: there, both are folders."""

import asyncio
from collections.abc import Iterable
from dataclasses import asdict
from hashlib import sha256
from typing import TypeVar

from pydantic import ValidationError

from agentguard.diagnosis.cases.files import read_cases
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError
from agentguard.evaluation.cluster.folders import CORPUS, MAX_FACTS
from agentguard.evaluation.cluster.history import attempt_of
from agentguard.evaluation.history import Attempt, Attestation
from agentguard.evaluation.sets.manifest import MANIFEST, OBJECTS, Manifest
from agentguard.gateway.cluster.rights import FETCH, LIST_SETS, PUSH, REMOVE_SETS, ClusterPerson
from agentguard.ledger.cases import Cases
from agentguard.ledger.database import Database
from agentguard.ledger.evaluation_attempts import AttemptRow, EvaluationAttempts
from agentguard.ledger.evaluation_folders import Folder, Folders
from agentguard.text import first_few
from agentguard.trace.validation import invalid
from agentguard.v1 import evaluations_pb2 as pb

Fact = TypeVar("Fact", Attempt, Attestation)


class EvaluationService:
    def __init__(self, database: Database, room: int) -> None:
        """`room` is the bytes that a namespace may hold."""
        self._cases, self._room = Cases(database), room
        self._folders, self._attempts = Folders(database), EvaluationAttempts(database)

    async def PushSet(self, request: pb.PushSetRequest, person: ClusterPerson) -> pb.PushResponse:
        await person.require(PUSH)
        namespace, digest = _one(person), sha256(request.manifest).hexdigest()
        try:
            manifest = await asyncio.to_thread(Manifest.model_validate_json, request.manifest)
        except ValidationError as error:
            raise invalid(error, place=MANIFEST) from None
        _refuse_copies(manifest)
        attempts = _facts(Attempt, request.attempts_json, digest)
        attestations = _facts(Attestation, request.attestations_json, digest)
        await self._refuse_indexed(namespace, manifest)
        folder = Folder(namespace, digest, "set", len(manifest.tested), person.name)
        files = manifest.files | {MANIFEST: digest}
        await self._folders.announce(folder, files, request.manifest, room=self._room)
        await self._folders.add_facts(namespace, digest, "attempt", attempts, room=self._room)
        await self._folders.add_facts(namespace, digest, "attestation", attestations, room=self._room)
        if missing := await self._folders.missing(namespace, digest):
            return pb.PushResponse(digest=digest, missing=missing)
        await self._cases.freeze(namespace, _fingerprints(manifest))
        return pb.PushResponse(digest=digest, created=await self._folders.mark_whole(namespace, digest))

    async def PushSetFiles(self, request: pb.PushSetFilesRequest, person: ClusterPerson) -> pb.PushResponse:
        await person.require(PUSH)
        await self._folders.fill(_one(person), request.digest, request.files, room=self._room)
        return pb.PushResponse(digest=request.digest)

    async def PushCorpus(self, request: pb.PushCorpusRequest, person: ClusterPerson) -> pb.PushResponse:
        await person.require(PUSH)
        bodies = ((f"cases[{number}]", body) for number, body in enumerate(request.cases))
        cases = sorted(await asyncio.to_thread(read_cases, bodies), key=lambda case: case.id)
        data = "".join(f"{case.model_dump_json()}\n" for case in cases).encode()
        namespace, digest = _one(person), sha256(data).hexdigest()
        folder = Folder(namespace, digest, "cases", len(cases), person.name)
        await self._folders.announce(folder, {CORPUS: digest}, data, room=self._room)
        return pb.PushResponse(digest=digest, created=await self._folders.mark_whole(namespace, digest))

    async def ListEvaluationData(
        self, request: pb.ListEvaluationDataRequest, person: ClusterPerson
    ) -> pb.EvaluationData:
        await person.require(LIST_SETS)
        return pb.EvaluationData(
            pushed=[
                pb.EvaluationData.Pushed(**asdict(each))
                for each in await self._folders.pushed(person.namespace)
            ],
            attempts=[
                pb.EvaluationData.Attempt(
                    namespace=row.namespace,
                    name=row.name,
                    attempt_json=attempt_of(row).model_dump_json(),
                    running=row.running,
                )
                for row in await self._attempts.latest(person.namespace)
            ],
        )

    async def ReadSealedRun(
        self, request: pb.ReadSealedRunRequest, person: ClusterPerson
    ) -> pb.ReadSealedRunResponse:
        await person.require(FETCH)
        row = await self._attempts.find(_one(person), request.reference)
        seal = await self._seal_of(row)
        if await self._folders.holds_any(row.namespace, seal, f"set/{OBJECTS}/"):
            await person.scope("snapshots")  # workspaces are exact, and so not redacted
        pieces = await self._folders.page(row.namespace, seal, request.path, request.offset)
        return pb.ReadSealedRunResponse(
            attempt_json=attempt_of(row).model_dump_json(),
            pieces=[pb.ReadSealedRunResponse.Piece(**asdict(each)) for each in pieces],
        )

    async def RemovePushed(
        self, request: pb.RemovePushedRequest, person: ClusterPerson
    ) -> pb.RemovePushedResponse:
        await person.require(REMOVE_SETS)
        return pb.RemovePushedResponse(sealed_runs=await self._folders.remove(_one(person), request.digest))

    async def _refuse_indexed(self, namespace: str, manifest: Manifest) -> None:
        """Freezing them would take cases out of use, which the right to push does not allow."""
        indexed = await self._cases.indexed(namespace, _fingerprints(manifest))
        if indexed:
            raise ConflictError(
                f"The case index of {namespace} holds runs of this set: {first_few(indexed)}",
                fix="Take each out with `agentguard cases retire CASE`, or freeze a set without them.",
            )

    async def _seal_of(self, row: AttemptRow) -> str:
        if not row.seal:
            raise ConflictError(
                f"{row.id} is {'still running' if row.running else 'not sealed'}",
                fix=f"See `kubectl describe frozenevaluation {row.name} -n {row.namespace}`.",
            )
        if not await self._folders.whole(row.namespace, row.seal, "run"):
            raise NotFoundError(f"The folder of {row.id} was removed, with its set")
        return row.seal


def _one(person: ClusterPerson) -> str:
    if not person.namespace:
        raise InvalidInputError("Sets and sealed runs stay in their namespace", fix="Name one.")
    return person.namespace


def _refuse_copies(manifest: Manifest) -> None:
    """No frozen set has any. A file takes room here once, but a shard writes it out under each name."""
    distinct = {(name.partition("/")[0], digest) for name, digest in manifest.files.items()}
    if len(distinct) < len(manifest.files):
        raise InvalidInputError("lists one file under two names", place=MANIFEST, fix="Freeze the set again.")


def _fingerprints(manifest: Manifest) -> set[str]:
    marks = [asset.fingerprint for asset in manifest.assets]
    return {digest for mark in marks for digest in (mark.content, mark.opening)}


def _facts(kind: type[Fact], bodies: Iterable[str], digest: str) -> set[str]:
    facts = set[str]()
    for body in bodies:
        try:
            fact = kind.model_validate_json(body)
        except ValidationError as error:
            raise invalid(error, place="the set's history") from None
        if fact.set_digest != digest:
            raise InvalidInputError(f"speaks of another set, {fact.set_digest}", place="the set's history")
        facts.add(fact.model_dump_json())
        if len(facts) > MAX_FACTS:
            raise InvalidInputError(f"has over {MAX_FACTS:,} entries", place="the set's history")
    return facts
