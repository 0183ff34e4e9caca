import asyncio
import subprocess
import sys

import pytest

from agentguard.retrieval import store
from agentguard.retrieval.documents import Document, Query
from agentguard.retrieval.index import READ_AT_ONCE, WORTH_THE_WAIT, Index
from agentguard.retrieval.models import Models
from tests.retrieval.corpus import BY_MEANING_ALONE, FAILURES, OURS, STARTER, THEIRS, ids

MANY = [*FAILURES, *(Document(f"n{n}", f"test {n} failed") for n in range(WORTH_THE_WAIT))]


async def vector_tables(database):
    rows = await database.rows("SELECT tablename FROM pg_tables WHERE starts_with(tablename, 'vectors_')")
    return [row["tablename"] for row in rows]


async def test_only_the_named_collections_are_searched(database, models):
    index = Index(database, models)
    for collection in (OURS, THEIRS, STARTER):
        await index.put(collection, FAILURES[:1])
    found = await index.search([OURS, STARTER, OURS], Query("no space left"))
    assert sorted(hit.collection for hit in found.hits) == [STARTER, OURS]
    assert all(hit.bm25 and hit.dense for hit in found.hits)


async def test_putting_again_changes_only_what_differs(database):
    index = Index(database, Models())
    assert await index.put(OURS, FAILURES) == 5
    assert await index.put(OURS, [*FAILURES, Document("disk", FAILURES[0].text, frozenset({"new"}))]) == 1
    assert await index.remove(OURS, ["rate", "rate", "never there", "\0"]) == 1
    assert await index.remove(OURS, ["rate"]) == 0
    assert await index.put(OURS, []) == 0


async def test_another_workers_change_shows_at_once_and_no_old_vector_is_used(database, models):
    reader, writer = Index(database, models), Index(database, Models())
    await writer.put(OURS, FAILURES)
    assert ids(await reader.search([OURS], Query(BY_MEANING_ALONE)))[0] == "disk"
    await writer.remove(OURS, ["rate"])
    await writer.put(OURS, [*MANY[5:], Document("disk", "a wrong refund")])  # too many to embed on the spot
    found = await reader.search([OURS], Query(BY_MEANING_ALONE, limit=100))
    assert sorted(ids(found)) == ["dns", "import", "patch"]
    await reader.embed_pending()
    [table] = await vector_tables(database)
    assert {row["id"] for row in await database.rows(f"SELECT id FROM {table}")} == {d.id for d in MANY} - {
        "rate"
    }


async def test_a_write_that_is_rolled_back_leaves_nothing(database):
    async def half_done():
        async with database.transaction() as connection:
            await store.put(connection, OURS, FAILURES)
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        await half_done()
    assert ids(await Index(database, Models()).search([OURS], Query("429"))) == []


async def test_a_slow_commit_is_not_overtaken_and_missed(database):
    index = Index(database, Models())
    await index.put(OURS, FAILURES)
    async with database.transaction() as connection:
        await store.put(connection, OURS, [Document("slow", "marker")])
        quick = asyncio.create_task(index.put(OURS, [Document("quick", "marker")]))
        await asyncio.wait([quick], timeout=0.2)
        assert ids(await index.search([OURS], Query("marker"))) == []
    await quick
    assert sorted(ids(await index.search([OURS], Query("marker")))) == ["quick", "slow"]


async def test_searches_that_begin_together_each_see_every_page(database):
    index = Index(database, Models())
    await index.put(OURS, [Document(str(n), f"case {n}") for n in range(2 * READ_AT_ONCE + 1)])
    found = await asyncio.gather(*(index.search([OURS], Query(str(2 * READ_AT_ONCE))) for _ in range(3)))
    assert [ids(each) for each in found] == [[str(2 * READ_AT_ONCE)]] * 3


async def test_a_database_that_went_back_in_time_is_read_again(database):
    index = Index(database, Models())
    await index.put(OURS, FAILURES)
    assert ids(await index.search([OURS], Query("corrupt"))) == ["patch"]
    await database.rows("DELETE FROM documents WHERE id = 'patch'")
    await database.rows("UPDATE collections SET revision = revision - 1")
    assert ids(await index.search([OURS], Query("corrupt"))) == []


async def test_a_model_of_other_dimensions_reindexes_in_the_background(database, models, narrow_model):
    before, after = Index(database, models), Index(database, Models(narrow_model))
    await before.put(OURS, MANY)
    await before.embed_pending()
    query = Query("no space left")
    old = await before.search([OURS], query)

    meanwhile = await after.search([OURS], query)
    assert ids(meanwhile)[0] == "disk"
    assert not any(hit.dense for hit in meanwhile.hits)
    [shortfall] = meanwhile.shortfalls
    assert f"{narrow_model} has {len(MANY)} to go" in str(shortfall)

    background = asyncio.create_task(after.keep_embedding())
    async with asyncio.timeout(30):
        while (new := await after.search([OURS], query)).shortfalls:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    background.cancel()
    assert (ids(new)[0], new.hits[0].dense.rank) == ("disk", 1)
    assert new.hits[0].dense.score != pytest.approx(old.hits[0].dense.score)
    assert await before.search([OURS], query) == old  # a replica that is yet to be replaced

    assert len(await vector_tables(database)) == 2
    await database.rows("UPDATE embedding_models SET used = now() - interval '25 hours'")
    assert await Index(database, Models(narrow_model)).search([OURS], query) == new
    assert len(await vector_tables(database)) == 1
    rolled_back = Index(database, models)
    await rolled_back.embed_pending()
    assert await rolled_back.search([OURS], query) == old


async def test_workers_share_the_embedding_and_take_over_from_one_that_died(database, models, embedder):
    workers = [Index(database, models) for _ in range(3)]
    await workers[0].put(OURS, MANY)
    await workers[0].search([OURS], Query("test"))
    claim = "INSERT INTO embedding_progress SELECT %s, key, 0, now() + interval '1 hour' FROM collections"
    await database.rows(claim, [embedder.fingerprint])
    await workers[1].embed_pending()
    assert (await workers[1].search([OURS], Query("test"))).shortfalls

    await database.rows("UPDATE embedding_progress SET claimed = now()")
    await asyncio.gather(*(worker.embed_pending() for worker in workers))
    found = await workers[2].search([OURS], Query("test", limit=100))
    assert (sum(bool(hit.dense) for hit in found.hits), found.shortfalls) == (len(MANY), ())


async def test_an_edit_does_not_wait_behind_a_large_import(database, models, monkeypatch):
    index, embedder, embedded = Index(database, models), await models.embedder.get(), []
    embed, query = embedder.embed, Query(BY_MEANING_ALONE, limit=100)
    monkeypatch.setattr(embedder, "embed", lambda text: embedded.append(text) or embed(text))
    await index.put(OURS, [*MANY[5:], *(Document(f"m{n}", f"job {n} ended") for n in range(20))])
    await index.put(OURS, FAILURES[:1])
    key, _ = await store.head(database, OURS)
    await index._embed_next(embedder, await index._vectors_of(embedder), key)
    found = await index.search([OURS], query)
    assert (ids(found)[0], "has 69 to go" in str(found.shortfalls[0])) == ("disk", True)

    await index.put(OURS, [Document("disk", "a wrong refund")])
    await index.embed_pending()
    found = await index.search([OURS], Query("a wrong refund", limit=100))
    assert (found.hits[0].dense.score, found.shortfalls) == (pytest.approx(1, abs=1e-3), ())
    assert sum(bool(hit.dense) for hit in found.hits) == 85
    assert embedded.count("job 19 ended") == 1


async def test_embedding_that_is_cancelled_holds_up_nobody(database, narrow_model, monkeypatch):
    models, loop = Models(narrow_model), asyncio.get_running_loop()
    index, embedder = Index(database, models), await models.embedder.get()
    await index.put(OURS, FAILURES)
    with monkeypatch.context() as interrupted:
        interrupted.setattr(embedder, "embed", lambda _: loop.call_soon_threadsafe(embedding.cancel))
        embedding = asyncio.create_task(index.embed_pending())
        await asyncio.wait([embedding])
    assert embedding.cancelled()
    assert (await index.search([OURS], Query("429"))).shortfalls == ()


def test_writing_loads_no_numpy():
    program = "import sys, agentguard.retrieval.store; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
