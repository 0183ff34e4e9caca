"""Memory in one namespace, and investigations to remember."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from secrets import token_hex

from agentguard.investigation.answer import Answer, Citation, Section, Statement
from agentguard.investigation.memory.files import read_memories
from agentguard.investigation.memory.recall import Memories
from agentguard.investigation.memory.record import Kind, Memory
from agentguard.investigation.record import Investigation, Question
from agentguard.knowledge.evidence import Quality
from agentguard.ledger.database import Database
from agentguard.ledger.memories import MemoryReader

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
FAILOVER = {"source_id": "wiki-1", "text": "The payments database fails over to the replica in eu-west."}
QUESTION = "Where does the payments database fail over?"
SAID = "It fails over to the replica."


def given(*lines):
    return read_memories((f"line {number}", json.dumps(each)) for number, each in enumerate(lines, 1))


def answered(text=QUESTION, *, run="", **fields):
    citation = Citation(number=1, kind="document", id="chunk", reference="db.md:1-3", excerpt=SAID)
    section = Section(name="meaning", title="Meaning", statements=[Statement(text=SAID, citations=[1])])
    usual = {
        "id": f"inv_{token_hex(10)}",
        "namespace": "default",
        "asked_by": "someone",
        "asked": datetime.now(UTC),
        "question": Question(text=text, run=run),
        "phase": "answered",
        "skill": "runbook",
        "evidence_quality": Quality(score=0.9, sufficient=True, why="db.md holds every word."),
        "answer": Answer(sections=[section], citations=[citation]),
    }
    return Investigation(**usual | fields)


@dataclass
class Mind:
    database: Database
    memories: Memories
    namespace: str

    async def take(self, *lines):
        return +await self.memories.take_in(self.namespace, given(*lines), by="someone")

    async def remember(self, *arguments, **fields):
        investigation = answered(*arguments, namespace=self.namespace, **fields)
        await self.memories.remember(investigation)
        return investigation

    async def recall(self, text=QUESTION, task="", **options):
        return await self.memories.recall(self.namespace, text, task=task, **options)

    async def sources(self, *arguments, **options):
        return [each.memory.source_id for each in await self.recall(*arguments, **options)]

    async def all(self, *kinds):
        bodies = MemoryReader(self.database, self.namespace).latest([str(each) for each in kinds or Kind])
        return [Memory.model_validate_json(body) async for body in bodies]

    async def on_disk(self):
        """Every text that is stored, in the table or in the index."""
        rows = await self.database.rows(
            "SELECT body AS text FROM memories WHERE namespace = %(it)s UNION ALL SELECT text FROM documents"
            " JOIN collections ON key = collection WHERE namespace = %(it)s AND text IS NOT NULL",
            {"it": self.namespace},
        )
        return [row["text"] for row in rows]
