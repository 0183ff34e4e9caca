from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from agentguard.investigation.answer import Answer
from agentguard.investigation.memory import episodes, store
from agentguard.investigation.memory.recall import Memories
from agentguard.investigation.memory.record import Kind
from agentguard.investigation.memory.scoring import WEIGHTS
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import DEFAULT_EMBEDDING, Models
from tests.investigation.memory.support import FAILOVER, QUESTION, SAID

TODAY = datetime.now(UTC)


@pytest.mark.parametrize(
    ("part", "better", "worse"),
    [
        ("relevance", {}, {"text": "The payments database fails."}),
        ("recency", {}, {"created": str(TODAY - timedelta(days=180))}),
        ("task", {"task": "Incident-Triage"}, {"task": "compare"}),
        ("importance", {"importance": 0.9}, {"importance": 0.2}),
    ],
)
async def test_each_part_moves_the_order_and_is_shown(mind, part, better, worse):
    same = FAILOVER | {"created": str(TODAY)}
    await mind.take(same | better, same | worse | {"source_id": "worse"})
    first, second = await mind.recall("payments database replica", task="incident_triage")
    assert (first.memory.source_id, second.memory.source_id) == ("wiki-1", "worse")
    assert [name for name in WEIGHTS if getattr(first, name) != getattr(second, name)] == [part]
    assert second.score == pytest.approx(
        sum(w * getattr(second, name) for name, w in WEIGHTS.items()), abs=1e-3
    )


@pytest.mark.parametrize(
    "text", ["How do I bake bread?", "Why did the run fail?", "the database of recipes", "?"]
)
async def test_nothing_is_recalled_unless_it_is_relevant_however_recent_or_important(mind, text):
    await mind.take(FAILOVER | {"importance": 1, "task": "runbook"}, {"id": 2, "text": "The run failed."})
    assert await mind.sources(task="runbook") == ["wiki-1"]
    assert await mind.sources(text, task="runbook") == []


async def test_a_model_recalls_by_meaning_and_does_not_guess_at_a_script_that_it_cannot_read(mind):
    (models := Models(DEFAULT_EMBEDDING)).embedder.wait()
    wiser = replace(mind, memories=Memories(mind.database, Index(mind.database, models)))
    oom = {"id": "oom", "text": "The search indexer was OOMKilled every night, as its batches had grown."}
    await mind.take(oom, {"id": "zh", "text": "订单数据库的主从切换需要先停止写入。"})
    paraphrase = "search indexer keeps running out of memory"
    assert (await mind.sources(paraphrase), await wiser.sources(paraphrase)) == ([], ["oom"])
    assert await wiser.sources("订单数据库怎么做主从切换") == ["zh"]
    assert await wiser.sources("红烧肉怎么做") == await wiser.sources("How do I bake bread?") == []


async def test_nothing_crosses_a_namespace(mind):
    await mind.take(FAILOVER)
    earlier, other = await mind.remember(), replace(mind, namespace="other")
    assert (await other.recall(follows=earlier.id), await other.all()) == ([], [])


async def test_earlier_answers_are_no_evidence_and_do_not_crowd_it_out(mind):
    await mind.take(FAILOVER | {"created": "2020-01-01", "importance": 0})
    for _ in range(6):
        await mind.remember()
    found = await mind.recall()
    assert [each.is_evidence for each in found] == [False, False, True]
    assert SAID in found[0].memory.text


async def test_only_an_investigation_that_came_to_something_is_an_episode_and_only_once(mind):
    await mind.memories.remember(await mind.remember())
    await mind.remember("How do I bake bread?", phase="declined", answer=Answer(gaps=["Nothing fits."]))
    await mind.remember("Unfinished?", phase="cancelled", answer=None)
    declined, answered = await mind.all("episodic")
    assert (declined.text.endswith("It declined."), SAID in answered.text) == (True, True)


async def test_notes_go_only_to_a_question_that_follows_and_carry_the_subject_on(mind):
    first = await mind.remember()
    assert Kind.WORKING not in [each.memory.kind for each in await mind.recall()]
    [notes] = await mind.recall("And then?", follows=first.id)
    assert (notes.memory.kind, notes.is_evidence) == (Kind.WORKING, False)
    second = await mind.remember("And then?", memories=[notes])
    [later] = await mind.recall("Why?", follows=second.id)
    assert QUESTION in later.memory.text


async def test_notes_expire_and_are_then_deleted(mind, monkeypatch):
    first = await mind.remember(phase="cancelled")
    assert len(await mind.recall("And then?", follows=first.id)) == 1
    await mind.database.rows("UPDATE memories SET expires = now() WHERE namespace = %s", [mind.namespace])
    assert await mind.recall("And then?", follows=first.id) == []
    monkeypatch.setattr(episodes, "NOTES_LAST", timedelta(seconds=-1))
    await mind.remember(phase="cancelled")
    assert await mind.on_disk() == []


async def test_a_deleted_investigation_leaves_nothing(mind):
    await mind.memories.forget_investigation(mind.namespace, (await mind.remember()).id)
    assert await mind.on_disk() == []


async def test_the_oldest_episodes_make_room_and_imported_ones_stay(mind, monkeypatch):
    monkeypatch.setattr(store, "MOST_LEARNED", {Kind.EPISODIC: 2, Kind.WORKING: 1})
    await mind.take(FAILOVER | {"kind": "episodic", "created": "2020-01-01"})
    ids = [(await mind.remember()).id for _ in range(4)]
    assert [each.source_id for each in await mind.all("episodic")] == [ids[3], ids[2], "wiki-1"]
    assert len(await mind.on_disk()) == 3 * 2 + 1
