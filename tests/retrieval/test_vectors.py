import uuid
from types import SimpleNamespace

import numpy as np
import pytest
from psycopg.conninfo import make_conninfo

from agentguard.errors import UnavailableError
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.retrieval import store, vectors
from agentguard.retrieval.documents import Document, Query
from agentguard.retrieval.index import Index
from agentguard.retrieval.vectors import Vectors
from tests.retrieval.corpus import BY_MEANING_ALONE, FAILURES, OURS, THEIRS, ids

SMALL = SimpleNamespace(fingerprint="0" * 16, dimensions=8)
EAST = np.eye(8, dtype=np.float32)[0]


async def fill(database, table, collection, points):
    async with database.transaction() as connection:
        await store.put(connection, collection, [Document(str(n), "") for n in range(len(points))])
    key, _ = await store.head(database, collection)
    changes = await store.changes(database, key, after=0, limit=len(points))
    await table.advance(key, await table.claim(key), changes, dict(enumerate(points, 1)))
    return key


def around(centre, count):
    points = centre + np.random.default_rng(count).normal(0, 0.2, (count, 8))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.mark.parametrize("scan_gives_up", [False, True])
async def test_a_crowd_of_nearer_vectors_that_are_filtered_out_starves_nothing(
    database_url, monkeypatch, scan_gives_up
):
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 0)
    if not scan_gives_up:
        monkeypatch.setattr(vectors, "_EXACT", "the graph alone must find them")
    options = "-c hnsw.max_scan_tuples=1" if scan_gives_up else ""
    async with Database(make_conninfo(database_url, options=options)) as database:
        await migrate(database)
        table, far = await Vectors.of(database, SMALL), around(-EAST, 40)
        await fill(database, table, THEIRS, around(EAST, 700))
        key = await fill(database, table, OURS, [*around(EAST, 701), *far])
        found = await table.nearest(key, EAST, np.arange(742) > 701, 10)
    assert len(found) == 10
    assert len(found.keys() & set(702 + np.argsort(-far @ EAST)[:10])) >= 9


async def test_a_worker_that_lost_its_claim_stores_nothing(database):
    table = await Vectors.of(database, SMALL)
    key = await fill(database, table, OURS, [EAST])
    await table.advance(key, 0, await store.changes(database, key, after=0, limit=1), {1: -EAST})
    assert await table.nearest(key, EAST, np.array([False, True]), 1) == {1: 1}


@pytest.fixture
async def roles(database_url):
    """A superuser, a plain owner who has migrated, and a worker with the rights that it is given."""
    names = [f"{role}_{uuid.uuid4().hex}" for role in ("owner", "worker")]
    owner_url, worker_url = (make_conninfo(database_url, user=name) for name in names)
    async with Database(database_url) as admin:
        for name in names:
            await admin.rows(f"CREATE ROLE {name} LOGIN")
        await admin.rows(f"CREATE SCHEMA agentguard AUTHORIZATION {names[0]}")
        async with Database(owner_url) as owner, Database(worker_url) as worker:
            await migrate(owner, gateway_role=names[1])
            yield admin, worker


async def test_without_pgvector_bm25_goes_on_and_the_fix_that_it_names_works(roles, models):
    admin, worker = roles
    index = Index(worker, models)
    await index.put(OURS, FAILURES)
    found = await index.search([OURS], Query("429"))
    [shortfall] = found.shortfalls
    assert (ids(found), shortfall.stage) == (["rate"], "dense")
    assert "lacks pgvector" in shortfall.problem

    async with await admin.connect() as connection:
        await connection.execute(f"SET search_path = public; {shortfall.fix.partition(': ')[2].rstrip('.')}")
    found = await index.search([OURS], Query(BY_MEANING_ALONE))
    assert (ids(found)[0], found.shortfalls) == ("disk", ())
    with pytest.raises(UnavailableError, match="permission denied"):
        await worker.rows("CREATE TABLE its_own ()")


async def test_a_server_that_has_no_pgvector_is_told_to_install_it(database_url, models, tmp_path):
    async with Database(make_conninfo(database_url, options=f"-c extension_control_path={tmp_path}")) as bare:
        await migrate(bare)
        index = Index(bare, models)
        await index.put(OURS, FAILURES)
        found = await index.search([OURS], Query("429"))
    assert ids(found) == ["rate"]
    assert "Install it on the server" in found.shortfalls[0].fix


async def test_the_function_that_makes_tables_takes_only_a_fingerprint(database):
    with pytest.raises(UnavailableError, match="check constraint"):
        await database.rows("SELECT use_embedding_model('x; DROP TABLE runs', 8)")


@pytest.mark.parametrize(
    ("version", "fits"), [("0.8.0.google-3", True), ("0.10.0", True), ("0.7.4.x", False)]
)
async def test_a_providers_own_version_of_pgvector_is_understood(database_url, version, fits):
    async with Database(database_url) as database:
        await migrate(database)
        await database.rows("CREATE EXTENSION vector")
        await database.rows("UPDATE pg_extension SET extversion = %s WHERE extname = 'vector'", [version])
        [row] = await database.rows("SELECT use_embedding_model(%s, 8) AS home", [SMALL.fingerprint])
    assert bool(row["home"]) is fits
