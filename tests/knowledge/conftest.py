import json

import pytest

from agentguard.guard.sealing import Sealer
from agentguard.knowledge.base import Base
from agentguard.knowledge.documents import document_id
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate


@pytest.fixture(scope="module")
def migrated(postgres):
    return postgres.new_database()


class Shelf:
    """One namespace of a knowledge base."""

    def __init__(self, base, namespace):
        self.base, self.namespace, self._intake = base, namespace, Intake(base, Sealer(b"key"))

    async def offer(self, *offers, source="books", origin="/books", force=False, by="ada"):
        return await self._intake.add(self.namespace, Sender(by, source, origin, force), offers)

    async def add(self, texts, **options):
        return await self.offer(*(Offer(path, text) for path, text in texts.items()), **options)

    def id(self, path, source="books"):
        return document_id(self.namespace, source, path)

    async def remove(self, path, how="remove"):
        return await self.base.remove(self.namespace, [self.id(path)], how, "bo")

    async def passages(self, path):
        return (await self.base.passages_of(self.namespace, [self.id(path)])).get(self.id(path), [])

    async def text(self, reference):
        return (await self.base.document(self.namespace, reference))[1]

    async def all_stored(self):
        """Every row that could hold a document's text."""
        tables = ("knowledge_documents", "knowledge_chunks", "knowledge_sources", "documents")
        return json.dumps([await self.base.database.rows(f"TABLE {each}") for each in tables], default=str)


@pytest.fixture
async def shelf(migrated):
    async with Database(migrated) as database:
        await migrate(database)
        await database.rows(
            "TRUNCATE knowledge_sources, knowledge_embedder, collections, jobs, workers CASCADE"
        )
        yield Shelf(Base(database), "team")
