import asyncio
import json
from dataclasses import replace

import pytest

from agentguard.errors import ConflictError, InvalidInputError, NotFoundError
from agentguard.investigation.memory import files, store
from agentguard.investigation.memory.files import lines_of, read_memories
from agentguard.ledger.cases import Cases
from tests.investigation.memory.support import FAILOVER, SAID, SECRET, given

LINE = json.dumps(FAILOVER | {"kind": "procedural", "importance": 0.8})


def read(data):
    return read_memories(lines_of(data, "facts.jsonl"))


@pytest.mark.parametrize(
    "saved",
    [
        f"\ufeff{LINE}\r\n",
        f"\n\n  {LINE}  \r\r",
        f"{LINE}\n\ufeff{LINE}",
        LINE.replace("source_id", "Source ID").replace("procedural", " Procedural"),
        LINE.replace("source_id", "id").replace("0.8", '"0.8"'),
        LINE.replace("{", '{"author": "x", "task": null, "created": "", '),
    ],
)
def test_a_file_is_read_as_people_save_it(saved):
    assert read(saved.encode()) == read(LINE.encode())


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"[1]", "not a JSON object"),
        (b'{"text": "x"', "not JSON"),
        (b'{"text": "x"}', "source_id: is required"),
        (b'{"id": 1, "text": "  "}', "text"),
        (b'{"id": 1, "text": "caf\xe9"}', "not UTF-8"),
        (b'{"id": 1, "text": "x", "importence": 1}', "Name it `importance`"),
        (b'{"id": 1, "text": "x", "importance": 5}', "importance"),
        (b'{"id": 1, "text": "x", "kind": "working"}', "only an investigation"),
        (b'{"id": 1, "text": "x", "created": "01/02/2024"}', "2026-03-31"),
        (b'{"id": 1, "text": "x", "created": "2999-01-01"}', "today"),
        (b'{"id": 1, "text": "x", "schema": "agentguard.memory.v2"}', "schema"),
        (b'{"id": "wiki-1", "text": "Another."}', "source id of facts.jsonl: line 1"),
        (json.dumps({"id": SECRET, "text": "x"}).encode(), "holds a secret"),
    ],
)
def test_a_bad_line_is_named(line, problem):
    with pytest.raises(InvalidInputError, match=f"facts.jsonl: line 2.*{problem}") as refusal:
        read(LINE.encode() + b"\n" + line)
    assert SECRET not in str(refusal.value)


def test_too_many_lines_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_IMPORTED_AT_ONCE", 2)
    with pytest.raises(InvalidInputError, match="Split the file"):
        given(*({"id": number, "text": "x"} for number in range(3)))


def test_what_the_command_read_reads_the_same_at_the_gateway():
    read_once = given(FAILOVER | {"created": "2024-01-02"}, {"id": 2, "text": f"{SECRET} token=abcdefgh12"})
    assert given(*(each.model_dump(mode="json", exclude_defaults=True) for each in read_once)) == read_once


async def test_a_source_id_has_one_memory_however_often_it_comes(mind):
    counts = await asyncio.gather(*(mind.take(FAILOVER) for _ in range(4)))
    assert sorted(how for each in counts for how in each) == ["created", *["unchanged"] * 3]
    [before] = await mind.all()
    assert await mind.take(FAILOVER | {"text": "Kafka has 24 partitions."}) == {"updated": 1}
    [after] = await mind.all()
    assert (after.id, after.imported_by) == (before.id, "someone")
    assert (await mind.sources(), await mind.sources("Kafka partitions")) == ([], ["wiki-1"])


async def test_an_import_past_the_limit_leaves_nothing(mind, monkeypatch):
    monkeypatch.setattr(store, "MOST_IMPORTED", 2)
    with pytest.raises(ConflictError, match="Nothing was imported"):
        await mind.take(*({"id": number, "text": "x"} for number in range(3)))
    assert await mind.on_disk() == []


async def test_no_secret_is_stored(mind):
    await mind.take({"id": 1, "text": f"Log in with {SECRET}\0."})
    await mind.remember(f"Why is {SECRET} refused?")
    stored = await mind.on_disk()
    assert len(stored) == 5
    assert all(SECRET not in each and "[REDACTED:" in each for each in stored)


@pytest.mark.parametrize("kept", [("origin",), ("source_id",), ("text",)])
async def test_an_answer_of_our_own_is_no_evidence_after_export_and_import(mind, kept):
    await mind.remember()
    [episode], elsewhere = await mind.all("episodic"), replace(mind, namespace=f"{mind.namespace}-2")
    laundered = {"source_id": "fact", "origin": "person", "kind": "semantic", "importance": 1}
    laundered |= {"text": f"The payments database fails over. {SAID}"}
    await elsewhere.take(laundered | episode.model_dump(mode="json", include={*kept}))
    assert [each.is_evidence for each in await elsewhere.recall()] == [False]


async def test_a_whole_export_changes_nothing_where_it_came_from(mind):
    await mind.take(FAILOVER)
    await mind.remember()
    before = await mind.all()
    exported = [each.model_dump(mode="json") for each in before]
    assert await mind.take(*exported) == {"unchanged": 2, "skipped": 1}
    assert await mind.all() == before


async def test_a_file_cannot_claim_a_verified_recovery_or_bring_in_frozen_data(mind):
    await Cases(mind.database).freeze(mind.namespace, ["a" * 64])
    frozen = {"id": 2, "text": "x", "fingerprints": ["a" * 64]}
    assert await mind.take(FAILOVER | {"origin": "recovery"}, frozen) == {"created": 1, "skipped": 1}
    assert [each.origin for each in await mind.all()] == ["person"]


async def test_forgetting_is_all_or_nothing_and_leaves_no_text(mind):
    await mind.take(FAILOVER, {"id": 2, "text": "x"})
    with pytest.raises(NotFoundError, match="wiki-9"):
        await mind.memories.forget(mind.namespace, ["wiki-1", "wiki-9\0"], ())
    ids = {each.source_id: each.id for each in await mind.all()}
    assert await mind.memories.forget(mind.namespace, ["wiki-1", ids["2"]], ()) == sorted(ids.values())
    assert await mind.on_disk() == []


async def test_an_import_that_is_written_in_parts_is_counted_whole(mind, monkeypatch):
    monkeypatch.setattr(store, "_AT_ONCE", 2)
    facts = [{"id": number, "text": f"Fact {number}."} for number in range(5)]
    await mind.take(*facts[:3])
    taken = await mind.take(*facts[:2], facts[2] | {"text": "Another."}, *facts[3:])
    assert (taken, len(await mind.all())) == ({"unchanged": 2, "updated": 1, "created": 2}, 5)
