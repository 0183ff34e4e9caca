"""Memory as an investigation uses it: recalled before, and added to afterwards."""

from contextlib import suppress

from agentguard.diagnosis.result import Diagnosis
from agentguard.errors import InvalidInputError, NotFoundError, UnavailableError
from agentguard.investigation.memory.episodes import memories_of
from agentguard.investigation.memory.procedures import failure_in
from agentguard.investigation.memory.record import (
    MAX_QUERY,
    Cue,
    Memory,
    Recalled,
    Recollection,
    memory_id,
    notes_id,
)
from agentguard.investigation.memory.runs import cases_read, fingerprints_of, runs_read
from agentguard.investigation.memory.scoring import RELEVANT, WEIGHTS, relevance_of, weigh
from agentguard.investigation.memory.store import OWN_ANSWER, Store, collection_of
from agentguard.investigation.record import Investigation
from agentguard.knowledge.terms import Wording, telling_terms, terms_in, words_of
from agentguard.ledger.database import Database
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.memories import MemoryReader
from agentguard.ledger.runs import Runs
from agentguard.ledger.scope import Scope
from agentguard.retrieval.documents import MAX_HITS, Hit, Query
from agentguard.retrieval.index import Index

MOST_OWN_ANSWERS = 2
"""So that a question that is often asked leaves room for evidence."""
_ANY_FAILURE = terms_in("agent run ran fail failure error wrong went broke happen last latest")
"""Every recovery tells of a run that failed, so these words make none relevant."""


class Memories(Store):
    def __init__(self, database: Database, index: Index) -> None:
        super().__init__(database)
        self._index = index

    async def recall(
        self, namespace: str, text: str, *, task: str, follows: str = "", run: str = ""
    ) -> list[Recalled]:
        """`run` is one that the asker may read. How it failed is a cue too, since its id says nothing."""
        cue = Cue(text=text[:MAX_QUERY], task=task, follows=follows)
        failure = await self._failure_of(namespace, run) if run else ""
        return list((await self.recollect(namespace, cue, failure)).recalled)

    async def recollect(self, namespace: str, cue: Cue, failure: str = "") -> Recollection:
        reader = MemoryReader(self._database, namespace, () if cue.own_answers else ("investigation",))
        relevance: dict[str, float] = {}
        shortfalls: list[str] = []
        for text in filter(None, (cue.text, failure)):
            for id_, value in (await self._relevant(namespace, text, cue, shortfalls)).items():
                relevance[id_] = max(value, relevance.get(id_, 0))
        notes = await self._weighed(reader, {memory_id(notes_id(cue.follows)): 1} if cue.follows else {}, cue)
        if cue.follows and not notes:
            shortfalls.append(f"There are no notes of {cue.follows}. They last a day.")
        found = await self._weighed(reader, relevance, cue)
        own = [each for each in found if not each.is_evidence]
        chosen = [*notes, *(each for each in found if each not in own[MOST_OWN_ANSWERS:])][: cue.limit]
        return Recollection(
            recalled=tuple(chosen), weights=WEIGHTS, shortfalls=tuple(dict.fromkeys(shortfalls))
        )

    async def remember(self, investigation: Investigation) -> None:
        """It replaces what the investigation left before, so it may be repeated."""
        namespace, fingerprints = investigation.namespace, set[str]()
        for reference in (*runs_read(investigation), *cases_read(investigation)):
            with suppress(NotFoundError, InvalidInputError):
                fingerprints |= await fingerprints_of(self._database, namespace, reference)
        await self.learn(namespace, *memories_of(investigation, fingerprints, self._database.now()))

    async def _relevant(self, namespace: str, text: str, cue: Cue, shortfalls: list[str]) -> dict[str, float]:
        collection = collection_of(namespace)
        if not (words := [each for each in words_of(text) if not _ANY_FAILURE.issuperset(each.terms)]):
            return {}
        own, terms, hits = frozenset({OWN_ANSWER}), telling_terms(text), list[Hit]()
        queries = [Query(text, MAX_HITS, exclude=own, terms=terms)]
        queries += [Query(text, MAX_HITS, require=own, terms=terms)] * cue.own_answers
        for query in queries:  # apart, or a question that is often asked would take every rank
            results = await self._index.search([collection], query)
            hits += results.hits
            shortfalls += (str(each) for each in results.shortfalls if each.stage != "cross_encoded")
        by_meaning = any(hit.dense for hit in hits) and await self._can_read(text, shortfalls)
        rarities = self._index.rarities(collection, {term for word in words for term in word.terms})
        # Among a few memories every word that none holds is as rare as can be, so rarity counts for half.
        wording = Wording.of(words, {term: 1 + rarity for term, rarity in rarities.items()})
        found = {
            hit.document.id: relevance_of(
                wording.share_in(terms_in(hit.document.text)),
                hit.dense.score if by_meaning and hit.dense else None,
            )
            for hit in hits
        }
        return {id_: value for id_, value in found.items() if value >= RELEVANT}

    async def _can_read(self, text: str, shortfalls: list[str]) -> bool:
        try:
            await self._index.compare(text, [])
        except UnavailableError as error:
            shortfalls.append(str(error))
            return False
        return True

    async def _weighed(self, reader: MemoryReader, relevance: dict[str, float], cue: Cue) -> list[Recalled]:
        memories = map(Memory.model_validate_json, await reader.bodies(list(relevance)))
        now = self._database.now()
        weighed = (weigh(each, relevance[each.id], task=cue.task, now=now) for each in memories)
        return sorted(weighed, key=lambda each: (each.score, each.memory.created), reverse=True)

    async def _failure_of(self, namespace: str, run: str) -> str:
        with suppress(NotFoundError, InvalidInputError):
            found = await Runs(self._database).find(run, Scope(namespace))
            if stored := await Diagnoses(self._database).of_run(found["id"]):
                return " ".join(failure_in(Diagnosis.model_validate(stored.body)))
        return ""
