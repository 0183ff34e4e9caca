import uuid

import pytest

from agentguard.investigation.memory.recall import Memories
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import Models
from tests.investigation.memory.support import Mind


@pytest.fixture(scope="module")
def memory_database(postgres):
    return postgres.new_database()


@pytest.fixture
async def mind(memory_database):
    """A namespace of its own, searched by words alone."""
    async with Database(memory_database) as database:
        await migrate(database)
        yield Mind(database, Memories(database, Index(database, Models())), uuid.uuid4().hex)
