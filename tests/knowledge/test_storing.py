import asyncio
import pickle
import subprocess
import sys

import pytest

from agentguard.errors import ConflictError, InvalidInputError, NotFoundError, UnavailableError
from agentguard.gateway.uploads import MOST_BYTES, Uploads
from agentguard.guard.sealing import Sealer
from agentguard.knowledge import preparing
from agentguard.knowledge.base import Base
from agentguard.knowledge.documents import sha256_of
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.ledger.embedding import Embedding, Report
from agentguard.ledger.knowledge import Filter, Knowledge
from agentguard.ledger.workers import Workers
from agentguard.retrieval.documents import Query
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import DEFAULT_EMBEDDING, Models

DISK = """# Disk full

## Meaning

The node's disk has less than five percent of its room left.

## Diagnosis

Look for large logs under the kubelet's folder.

## Mitigation

Rotate the logs, and prune unused images.
"""
TOKEN = "ghp_" + "a1B2" * 9


async def found(shelf, text):
    results = await Index(shelf.base.database, Models()).search(
        [shelf.base.collection(shelf.namespace)], Query(text)
    )
    return [hit.document.id for hit in results.hits]


async def test_only_the_chunk_that_changed_is_embedded_and_ids_stay(shelf, monkeypatch):
    models = Models(DEFAULT_EMBEDDING)
    embedder, index, embedded = models.embedder.wait(), Index(shelf.base.database, models), []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda text: embedded.append(text) or embed(text))
    texts = {f"{number}.md": DISK for number in range(5)}
    await shelf.add(texts)
    await index.embed_pending()
    before = await shelf.passages("3.md")
    assert len(embedded) == 5 * len(before) > 5

    embedded.clear()
    receipts = await shelf.add(texts | {"3.md": DISK.replace("room left.", "room left.\n\nIt fills fast.")})
    await index.embed_pending()

    after = await shelf.passages("3.md")
    assert [(each.outcome, each.revision, each.changed_chunks) for each in receipts[2:4]] == [
        ("unchanged", 1, 0),
        ("updated", 2, 1),
    ]
    assert ["It fills fast" in text for text in embedded] == [True]
    assert [each.chunk_id for each in after] == [each.chunk_id for each in before]
    assert after[-1].first_line == before[-1].first_line + 2


async def test_a_section_that_was_deleted_is_no_longer_found(shelf):
    await shelf.add({"disk.md": DISK})
    assert await found(shelf, "prune")
    await shelf.add({"disk.md": DISK.partition("## Mitigation")[0]})
    assert not await found(shelf, "prune")


async def test_a_digest_tells_whether_a_text_is_wanted_and_is_not_stored(shelf):
    await shelf.add({"disk.md": DISK, "old.md": DISK})
    asked = {"disk.md": DISK, "old.md": "other", "new.md": DISK}
    receipts = await shelf.offer(*(Offer(path, sha256=sha256_of(text)) for path, text in asked.items()))
    assert [each.outcome for each in receipts] == ["unchanged", "wanted", "wanted"]
    assert sha256_of(DISK) not in await shelf.all_stored()


@pytest.mark.parametrize("in_a_thread", [0, 10**6])
async def test_secrets_are_never_stored_and_lines_stay_the_files(shelf, monkeypatch, in_a_thread):
    monkeypatch.setattr(preparing, "IN_A_THREAD", in_a_thread)
    key = "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *["QUJD" * 16] * 3, "-----END RSA PRIVATE KEY-----"])
    text = f"# Access {TOKEN}\n\n{key}\n\n## Afterwards\n\nLog out.\n"
    [receipt] = await shelf.add({"access.md": text})
    stored = await shelf.all_stored()
    assert TOKEN not in stored
    assert "QUJD" not in stored
    assert receipt.redactions == 2
    assert (await shelf.text("access.md")).split("\n").index("Log out.") == text.split("\n").index("Log out.")


async def test_a_programs_expressions_stay_and_its_strings_and_comments_are_redacted(shelf):
    code = "def send(token: RequestId, authorization: Authorization):\n"
    code += "    token = ticket.run_token\n    log_in(password=given[1])\n"
    held = 'a = "password=swordfish"  # secret: swordfish\n"""\ntoken: swordfish\n"""\ntoken = sw0rdfish\n'
    await shelf.add({"send.py": code + held, "values.yaml": "token: swordfish", "run.sh": "TOKEN=swordfish"})
    assert (await shelf.text("send.py")).startswith(code)
    assert "rdfish" not in await shelf.all_stored()


async def test_a_text_that_would_swell_is_skipped_and_its_neighbours_are_stored(shelf, monkeypatch):
    monkeypatch.setattr(preparing, "CHUNKS_A_DOCUMENT", 100)
    monkeypatch.setattr(preparing, "CHUNKS_A_CALL", 3)
    monkeypatch.setattr(preparing, "IN_A_THREAD", 10**6)
    texts = {"sections.md": "## a\nb\n" * 101, "links.md": "## a\n[b][r]\n" * 90 + "\n[r]: " + "x" * 12_000}
    receipts = await shelf.add(texts | {"disk.md": DISK, "later.md": DISK})
    assert [each.reason.rpartition(": ")[2] for each in receipts] == [
        "split it",
        "split it",
        "",
        "add it again",
    ]


def test_a_text_that_takes_too_long_is_skipped_and_the_next_is_prepared():
    serve = "from agentguard.knowledge import preparing as p; p._CPU_SECONDS_A_DOCUMENT = 0.2; p.serve()"
    texts = pickle.dumps([("list.md", "- a\n" * 200_000), ("disk.md", DISK)])
    slow, disk = pickle.loads(subprocess.check_output([sys.executable, "-c", serve], input=texts))
    assert ("too much markup" in slow, disk.text) == (True, DISK)


async def test_writers_that_wait_hold_no_connection(shelf):
    async with Base(shelf.base.database).writing("team"):  # another gateway's
        adds = asyncio.gather(*(shelf.add({f"{number}.md": DISK}) for number in range(10)))
        await asyncio.sleep(0.3)
        assert (await shelf.base.stats("team")).documents == 0
    assert [each.outcome for [each] in await adds] == ["added"] * 10


def test_a_gateway_holds_only_so_much_and_still_takes_an_edit():
    uploads = Uploads()
    with uploads.holding(MOST_BYTES - 10), uploads.holding(10), pytest.raises(UnavailableError, match="busy"):
        uploads.holding(1).__enter__()
    with uploads.holding(MOST_BYTES):
        pass


async def test_indexing_is_told_of_the_documents_that_are_asked_about(shelf):
    models = Models(DEFAULT_EMBEDDING)
    await Embedding(shelf.base.database).report(Report("working", "", models.embedder.wait().fingerprint))
    await shelf.add({"disk.md": DISK})
    await Index(shelf.base.database, models).embed_pending()
    await shelf.base.database.rows("DELETE FROM embedding_progress")  # as when they went out of turn
    await shelf.add({"a.txt": "One.", "b.txt": "Two."}, source="code")
    asked = ([], ["books"], ["code"], [shelf.id("a.txt", "code")])
    told = [await shelf.base.indexing("team", each) for each in asked]
    assert [(each.chunks, each.waiting) for each in told] == [(5, 2), (3, 0), (2, 2), (1, 1)]


async def test_what_is_unfit_is_skipped_by_the_gateway_too(shelf):
    unfit = {".env": "A=b", "../up.md": "x", "a.md": " \n", "b.txt": "a\0b", "c.log": "x" * (2**20 + 1)}
    unfit["d.log"] = "password=hunter22\n" * 10_001
    receipts = await shelf.add(unfit | {"disk.md": DISK})
    assert [each.outcome for each in receipts] == ["skipped"] * 6 + ["added"]
    assert len({each.reason for each in receipts}) == 7


async def test_what_a_person_removed_stays_away_until_it_is_restored(shelf):
    await shelf.add({"disk.md": DISK})
    chunks = await found(shelf, "prune")
    assert await shelf.remove("disk.md") == [shelf.id("disk.md")]
    assert await shelf.remove("disk.md") == []

    [receipt] = await shelf.add({"disk.md": DISK + "More."}, force=True)
    assert (receipt.outcome, receipt.reason) == ("kept", "bo removed it")
    assert await found(shelf, "prune") == await shelf.base.passages("team", chunks) == []

    await shelf.remove("disk.md", "restore")
    assert await found(shelf, "prune") == chunks
    assert await shelf.text("disk.md") == DISK


async def test_a_file_that_had_gone_comes_back_by_itself(shelf):
    await shelf.add({"disk.md": DISK})
    await shelf.remove("disk.md", "gone")
    assert not await found(shelf, "prune")
    [receipt] = await shelf.add({"disk.md": DISK})
    assert (receipt.outcome, receipt.revision) == ("added", 1)
    assert await found(shelf, "prune")


async def test_a_purge_leaves_no_text_and_frees_the_name(shelf):
    await shelf.add({"disk.md": DISK})
    await shelf.remove("disk.md", "purge")
    assert "kubelet" not in await shelf.all_stored()
    assert (await shelf.add({"disk.md": DISK}, origin="/elsewhere"))[0].outcome == "added"


async def test_of_two_edits_from_one_revision_only_one_is_saved(shelf):
    await shelf.add({"disk.md": DISK})
    gateways = {word: Intake(Base(shelf.base.database), Sealer(b"key")) for word in ("One.", "Two.")}
    edits = (
        intake.add("team", Sender("ada", "books"), [Offer("disk.md", DISK + word, revision=1)])
        for word, intake in gateways.items()
    )
    ends = await asyncio.gather(*edits, return_exceptions=True)
    [refusal] = [each for each in ends if isinstance(each, ConflictError)]
    assert "is at revision 2, by ada, and this edit started from 1" in str(refusal)
    with pytest.raises(InvalidInputError, match="empty"):
        await shelf.offer(Offer("disk.md", "", revision=2), origin="")
    with pytest.raises(NotFoundError):
        await shelf.offer(Offer("other.md", DISK, revision=1), origin="")


async def test_neither_a_folder_nor_an_upload_overwrites_an_edit_unless_forced(shelf):
    await shelf.add({"disk.md": DISK})
    await shelf.offer(Offer("disk.md", "Edited.", revision=1), origin="")
    for origin in ("/books", ""):
        assert (await shelf.add({"disk.md": DISK}, origin=origin))[0].outcome == "kept"
    assert await shelf.remove("disk.md", "gone") == []
    assert await shelf.text("disk.md") == "Edited."
    assert (await shelf.add({"disk.md": DISK}, force=True))[0].outcome == "updated"


async def test_a_source_is_not_overwritten_from_another_folder(shelf):
    await shelf.add({"disk.md": DISK})
    with pytest.raises(ConflictError, match="came from /books, not from /other/books"):
        await shelf.add({"disk.md": "Other."}, origin="/other/books")
    await shelf.add({"disk.md": "Other."}, origin="/other/books", force=True)
    assert [each.origin for each in (await shelf.base.stats("team")).sources] == ["/other/books"]


async def test_another_namespace_reads_and_changes_nothing(shelf):
    await shelf.add({"disk.md": DISK + "[[other]]", "other.md": DISK})
    base, ids = shelf.base, [shelf.id("disk.md")]
    assert await base.passages("others", await found(shelf, "prune")) == []
    assert await base.passages_of("others", ids) == {}
    assert await base.linked("others", ids) == await base.remove("others", ids, "purge", "eve") == []
    assert (await base.stats("others")).documents == 0
    with pytest.raises(NotFoundError):
        await base.document("others", ids[0])


@pytest.mark.parametrize(
    ("limit", "room"), [("MAX_DOCUMENTS", 2), ("MAX_CHARACTERS", 2 * len(DISK)), ("MAX_CHUNKS", 6)]
)
async def test_a_full_namespace_takes_only_what_does_not_grow_it(shelf, monkeypatch, limit, room):
    monkeypatch.setattr(f"agentguard.knowledge.intake.{limit}", room)
    await shelf.add({"a.md": DISK, "b.md": DISK})
    with pytest.raises(ConflictError, match=r"no room from c\.md on"):
        await shelf.add({"c.md": DISK})
    assert (await shelf.add({"a.md": "Short."}))[0].outcome == "updated"


async def test_a_reference_names_a_source_a_folder_a_path_or_an_id(shelf, monkeypatch):
    monkeypatch.setattr(Knowledge, "PAGE", 2)
    await shelf.add(dict.fromkeys(["node/a.md", "node/b.md", "nodes.md"], DISK))
    await shelf.add({"books/c.md": DISK}, source="wiki")

    async def named(reference, wanted=None, **page):
        documents = shelf.base.documents("team", wanted or Filter(), reference=reference, **page)
        return [each.path async for each in documents]

    assert await named("books") == ["node/a.md", "node/b.md", "nodes.md"]
    assert await named("books/node/") == await named("node") == ["node/a.md", "node/b.md"]
    assert await named(shelf.id("nodes.md")[:12]) == await named("", Filter(text="NODES")) == ["nodes.md"]
    assert await named("", limit=3, offset=1) == ["node/b.md", "nodes.md", "books/c.md"]
    assert await named("%") == await named("/") == []


async def test_links_lead_to_what_is_there_now(shelf):
    links = {
        "[a](../node/Disk.md#mitigation)": "node/Disk.md",
        "[[disk full]]": "node/Disk.md",
        "[a](Disk.md)": "etcd/Disk.md",
        "[a](/runbooks/node/disk/)": "node/Disk.md",
        "[a](https://runbooks.example.com/node/disk)": "node/Disk.md",
        "[a](../node/)": "node/README.md",
        "[a](https://example.com/blog/disk)": None,
        "[a](../missing/Disk.md)": None,
        "[a](#top)": None,
    }
    pages = {f"etcd/{number}.md": f"# Page\n\nSee {link}.\n" for number, link in enumerate(links)}
    targets = {"node/Disk.md": DISK, "etcd/Disk.md": "# Slow\n\nIt is slow.", "node/README.md": "Nodes."}
    await shelf.add(pages | targets)
    paths = {shelf.id(path): path for path in targets}
    found = {each.from_document: each for each in await shelf.base.linked("team", map(shelf.id, pages))}
    reached = [link and paths[link.to_document] for link in map(found.get, map(shelf.id, pages))]
    assert dict(zip(links, reached, strict=True)) == links
    assert found[shelf.id("etcd/0.md")].anchor == "mitigation"
    await shelf.remove("node/Disk.md")
    assert await shelf.base.linked("team", [shelf.id("etcd/0.md")]) == []


async def test_a_later_release_cuts_stored_documents_again(shelf):
    await shelf.add({"disk.md": DISK})
    before = await shelf.passages("disk.md")
    await shelf.base.database.rows("UPDATE knowledge_documents SET cut_version = 0")
    await shelf.base.database.rows("UPDATE knowledge_chunks SET heading = 'as it was cut then'")
    assert [await shelf.base.cut_again(), await shelf.base.cut_again()] == [True, False]
    assert await shelf.passages("disk.md") == before


async def test_health_tells_why_it_is_not_ready(shelf):
    async def told():
        return str(await shelf.base.indexing("team"))

    assert await told() == "ready"
    await shelf.add({"a.txt": "One chunk."})
    assert await told() == (
        "not ready, 0 of 1 chunks are embedded. No worker is running, so nothing is embedded or searched"
    )
    embedding = Embedding(shelf.base.database)
    await Workers(shelf.base.database).beat("worker")
    await embedding.report(Report("failed", problem="The model is missing"))
    assert await told() == "searched by words alone. The model is missing"
    await embedding.distrust_report()
    assert await told() == "not ready, 0 of 1 chunks are embedded. The embedding model is being loaded"
