"""The calls about the knowledge base."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection, Sized
from dataclasses import asdict
from functools import cached_property
from typing import cast, get_args

from agentguard.client.knowledge import DOCUMENTS_A_CALL, QUERIES_A_CALL
from agentguard.errors import InvalidInputError
from agentguard.gateway.callers import Person, Verb
from agentguard.gateway.case_service import Context, PersonOf
from agentguard.gateway.investigation_service import InvestigationService
from agentguard.gateway.uploads import Uploads
from agentguard.guard.sealing import Sealer
from agentguard.knowledge.base import Base
from agentguard.knowledge.documents import MAX_HITS, MAX_QUERY, SEARCH_JOB, Kind, Removal
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.ledger.knowledge import Filter
from agentguard.ledger.ledger import Ledger
from agentguard.v1 import knowledge_pb2 as pb

_CALL_BYTES = 4 * 2**20
_LONGEST_NAME = 1000
_STATES = {"present": (False,), "removed": (True,), "all": (False, True)}
_KINDS = [kind.value for kind in Kind]


class KnowledgeService(InvestigationService):
    """A part of the service that people call."""

    _ledger: Ledger
    _person: PersonOf
    _sealer: Sealer

    @cached_property
    def _knowledge(self) -> Base:
        return Base(self._ledger.database)

    @cached_property
    def _intake(self) -> Intake:
        return Intake(self._knowledge, self._sealer)

    @cached_property
    def _documents_in_hand(self) -> Uploads:
        return Uploads()

    async def AddDocuments(
        self, request: pb.AddDocumentsRequest, context: Context
    ) -> pb.AddDocumentsResponse:
        async with self._person(context) as person:
            namespace = await _namespace(person, "teach")
            _at_most(DOCUMENTS_A_CALL, request.documents, "documents")
            if (size := request.ByteSize()) > _CALL_BYTES:
                raise InvalidInputError(
                    f"One call takes {_CALL_BYTES >> 20} MiB of documents", fix="Split it."
                )
            origin = self._sealer.redact_text(_plain(request.origin, "origin"))
            sender = Sender(person.name, request.source, origin, request.force)
            offers = [
                Offer(each.path, None if each.sha256 else each.text, each.sha256, each.revision)
                for each in request.documents
            ]
            with self._documents_in_hand.holding(size):
                receipts = await self._intake.add(namespace, sender, offers)
            return pb.AddDocumentsResponse(documents=(pb.AddedDocument(**asdict(each)) for each in receipts))

    async def ListDocuments(
        self, request: pb.ListDocumentsRequest, context: Context
    ) -> AsyncIterator[pb.StoredDocument]:
        async with self._person(context) as person:
            namespace = await _namespace(person, "list")
            wanted = Filter(
                removed=_STATES[_one_of(_STATES, request.state or "present", "state")],
                source=_plain(request.source, "source"),
                kind=request.kind and _one_of(_KINDS, request.kind, "kind"),
                text=_plain(request.text, "text"),
            )
            reference = _plain(request.reference, "reference")
            async for document in self._knowledge.documents(
                namespace, wanted, reference=reference, limit=request.limit, offset=request.offset
            ):
                yield pb.StoredDocument(document_json=document.model_dump_json())

    async def GetDocument(self, request: pb.GetDocumentRequest, context: Context) -> pb.StoredDocument:
        async with self._person(context) as person:
            namespace = await _namespace(person, "list")
            document, text = await self._knowledge.document(namespace, _plain(request.reference, "reference"))
            return pb.StoredDocument(document_json=document.model_dump_json(), text=text)

    async def RemoveDocuments(
        self, request: pb.RemoveDocumentsRequest, context: Context
    ) -> pb.RemoveDocumentsResponse:
        async with self._person(context) as person:
            namespace = await _namespace(person, "teach")
            _at_most(DOCUMENTS_A_CALL, request.ids, "ids")
            how = cast(Removal, _one_of(get_args(Removal), request.action or "remove", "action"))
            ids = [_plain(each, "ids") for each in request.ids]
            if (
                how == "purge"
            ):  # in this order, no new answer quotes them, and a purge that fails can be repeated
                await self._knowledge.remove(namespace, ids, "remove", person.name)
                await self._erase_quotes(namespace, ids)
            return pb.RemoveDocumentsResponse(
                ids=await self._knowledge.remove(namespace, ids, how, person.name)
            )

    async def GetKnowledgeStats(
        self, request: pb.GetKnowledgeStatsRequest, context: Context
    ) -> pb.KnowledgeStats:
        async with self._person(context) as person:
            namespace = await _namespace(person, "list")
            _at_most(DOCUMENTS_A_CALL, request.indexing_of, "indexing_of")
            of = [_plain(each, "indexing_of") for each in request.indexing_of]
            stats = await self._knowledge.stats(namespace, of)
            return pb.KnowledgeStats(stats_json=stats.model_dump_json())

    async def SearchKnowledge(
        self, request: pb.SearchKnowledgeRequest, context: Context
    ) -> pb.SearchKnowledgeResponse:
        async with self._person(context) as person:
            namespace = await _namespace(person, "list")
            _at_most(QUERIES_A_CALL, request.queries, "queries")
            if not all(query.strip() and len(query) <= MAX_QUERY for query in request.queries):
                raise InvalidInputError(f"A query has 1 to {MAX_QUERY:,} characters")
            if request.limit > MAX_HITS:
                raise InvalidInputError(f"should be at most {MAX_HITS}", place="limit")
            asked = {
                "queries": await asyncio.to_thread(list, map(self._sealer.redact_text, request.queries)),
                "limit": request.limit or 5,
                "kinds": [_one_of(_KINDS, kind, "kinds") for kind in request.kinds],
            }
            answer = await self._ledger.jobs.ask(SEARCH_JOB, namespace, asked)
            return pb.SearchKnowledgeResponse(found_json=map(json.dumps, answer["found"]))


async def _namespace(person: Person, verb: Verb) -> str:
    await person.scope(verb)
    if not person.namespace:
        raise InvalidInputError("A knowledge base stays in its namespace", fix="Name one.")
    return person.namespace


def _at_most(most: int, given: Sized, place: str) -> None:
    if len(given) > most:
        raise InvalidInputError(f"one call takes {most:,}", place=place, fix="Split it.")


def _one_of(choices: Collection[str], given: str, place: str) -> str:
    if given not in choices:
        raise InvalidInputError(f"should be one of {', '.join(choices)}", place=place)
    return given


def _plain(text: str, place: str) -> str:
    if len(text) > _LONGEST_NAME or "\0" in text:
        raise InvalidInputError(f"should be plain text of at most {_LONGEST_NAME:,} characters", place=place)
    return text
