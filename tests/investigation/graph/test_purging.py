"""A document that held a secret which redaction missed is purged, and takes its quotes with it."""

import pytest

from agentguard.client.knowledge import KnowledgeClient
from agentguard.errors import ConflictError
from agentguard.investigation.record import Phase
from agentguard.investigation.steering import ERASED

MISSED = "xylophone-quartz"
TEXT = f"# VaultSealed\n\n## Meaning\nSealed by {MISSED}.\n\n## Mitigation\nUnseal it with {MISSED}.\n"
QUESTION = "VaultSealed is firing"


def tables_holding(gateway, word):
    names = [
        name for (name,) in gateway.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'agentguard'")
    ]
    query, forms = "SELECT 1 FROM {} AS each WHERE each::text ~ %s", f"{word}|{word.encode().hex()}"
    return {name for name in names if gateway.sql(query.format(name), [forms])}


async def test_a_purge_erases_what_answers_checkpoints_and_memories_quote(bench):
    documents = KnowledgeClient(bench.gateway.people)
    document = documents.upload("vault", "VaultSealed.md", TEXT).id
    other = await bench.work(bench.ask())
    answered = await bench.work(bench.ask(QUESTION))
    paused = await bench.work(bench.ask(QUESTION, "answer"))
    assert {"investigations", "memories", "checkpoint_blobs"} <= tables_holding(bench.gateway, MISSED)

    assert documents.remove([document], "purge") == [document]

    assert tables_holding(bench.gateway, MISSED) == set()
    assert ERASED in {each.excerpt for each in bench.record(answered.id).answer.citations}
    assert bench.record(paused.id).phase is Phase.CANCELLED
    assert bench.record(other.id).answer == other.answer


async def test_a_purge_waits_for_an_investigation_that_is_reading_the_document(bench):
    documents = KnowledgeClient(bench.gateway.people)
    document = documents.upload("vault", "VaultSealed.md", TEXT).id
    asked = (await bench.work(bench.ask(QUESTION, "answer"))).id
    bench.client.proceed(asked)
    job = await bench.claim()

    with pytest.raises(ConflictError, match="not yet erased"):
        documents.remove([document], "purge")

    await bench.claims.release(job)
    assert documents.remove([document], "purge") == [document]
    assert tables_holding(bench.gateway, MISSED) == set()
