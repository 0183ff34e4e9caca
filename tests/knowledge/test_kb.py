"""The commands, against the whole stack."""

import json

import psycopg
import pytest
from click.testing import CliRunner
from huggingface_hub import constants

from agentguard.cli.main import main
from agentguard.client.knowledge import KnowledgeClient
from agentguard.client.people import People
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.retrieval.models import DEFAULT_EMBEDDING, EMBEDDING_SETTING
from agentguard.retrieval.onnx import Embedder
from agentguard.v1.knowledge_pb2 import ListDocumentsRequest
from tests.eventually import eventually
from tests.knowledge.test_files import write

BOOKS = {
    "node/disk.md": "# Disk full\n\nPrune unused images, and rotate the logs.\n",
    "etcd/leader.md": "# No leader\n\nThe etcd members cannot hold an election. \x1b[2J\n",
    "empty.md": "",
}


@pytest.fixture(scope="module")
def stack(temporary_stack, postgres):
    with temporary_stack() as stack:
        stack.env |= {EMBEDDING_SETTING: "/no/such/model", "AGENTGUARD_DATABASE_URL": postgres.new_database()}
        yield stack.up()


@pytest.fixture
def run(stack):
    def run(*arguments, code=0, stdin=None):
        home = {"AGENTGUARD_HOME": str(stack.home.path)}
        done = CliRunner().invoke(main, list(map(str, arguments)), stdin, env=home, catch_exceptions=False)
        assert code in (done.exit_code, None), done.output
        return done

    yield run
    for source in json.loads(run("kb", "stats", "--json").stdout)["sources"]:
        run("kb", "remove", "--purge", source["name"])


@pytest.fixture
def books(tmp_path):
    return write(tmp_path / "books", BOOKS)


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def outcomes(done):
    return {each["path"]: each["outcome"] for each in lines(done)}


def test_without_a_model_words_still_find_and_everything_says_so(run, books):
    added = run("kb", "add", books)
    assert "skipped  empty.md: empty\nbooks: 2 added, 1 skipped." in added.stdout
    assert "searched by words alone. The model /no/such/model could not be loaded" in added.stderr
    found = run("kb", "search", "etcd election", "--json")
    assert lines(found)[0]["path"] == "etcd/leader.md"
    assert "only BM25" in found.stderr
    assert "Knowledge base: searched by words alone" in run("status").stdout
    findings = {each["check"]: each["result"] for each in lines(run("doctor", "--json", code=None))}
    assert findings["knowledge"] == "warning"
    for shown in (run("kb", "search", "election"), run("kb", "show", "etcd/leader.md")):
        assert "election. \\x1b[2J" in shown.stdout
    assert "books/node/disk.md" in run("kb", "list").stdout
    assert "2 markdown" in run("kb", "stats").stdout


def test_queries_are_read_a_line_each(run, books):
    run("kb", "add", books, "--no-wait")
    asked = "\ufeff" + "etcd election\r\n\r\nprune images\r\n" * 10
    hits = lines(run("kb", "search", "-", "--json", "--limit", 1, stdin=asked))
    expected = [("etcd election", "etcd/leader.md"), ("prune images", "node/disk.md")]
    assert [(hit["query"], hit["path"]) for hit in hits] == expected * 10
    assert (
        "line 2: a query has 1 to 4,000" in run("kb", "search", "-", stdin="a\n" + "b" * 4001, code=2).stderr
    )


def test_adding_again_follows_the_folder_and_respects_people(run, books):
    run("kb", "add", books, "--no-wait")
    run("kb", "remove", "books/node")
    (books / "etcd/leader.md").rename(books / "etcd/quorum.md")
    assert outcomes(run("kb", "add", books, "--json")) == {
        "empty.md": "skipped",
        "node/disk.md": "kept",
        "etcd/quorum.md": "added",
        "etcd/leader.md": "removed",
    }
    assert outcomes(run("kb", "add", books / "etcd/quorum.md", "--json")) == {"etcd/quorum.md": "unchanged"}
    assert outcomes(run("kb", "restore", "node/disk.md", "--json")) == {"node/disk.md": "restored"}
    assert "nothing to add" in run("kb", "add", books, "--exclude", "*", code=2).stderr
    purged = run("kb", "remove", "books", "--purge", "--removed", "--json")
    assert outcomes(purged) == {"etcd/leader.md": "purged"}
    assert [each["path"] for each in lines(run("kb", "list", "--json"))] == ["etcd/quorum.md", "node/disk.md"]


def test_a_file_that_only_the_gateway_finds_unfit_leaves_no_old_text(run, books):
    run("kb", "add", books, "--no-wait")
    (books / "node/disk.md").write_text("## a\nb\n" * 5001)
    assert outcomes(run("kb", "add", books, "--json", "--no-wait"))["node/disk.md"] == "removed"


def test_two_folders_of_one_name_stay_apart(run, books, tmp_path):
    other = write(tmp_path / "shop/books", {"node/disk.md": "Another text."})
    run("kb", "add", books)
    assert "so this one is shop-books" in run("kb", "add", other).stderr
    assert "--force" in run("kb", "add", other, "--source", "books", code=1).stderr
    assert "is in books and in shop-books" in run("kb", "remove", "node/disk.md", code=2).stderr
    assert "no document 'nothing'" in run("kb", "remove", "books", "nothing", code=1).stderr
    assert len(lines(run("kb", "list", "--json"))) == 3


def test_loose_files_gather_under_one_name_and_replace_nothing_silently(run, tmp_path):
    write(tmp_path, {"monday/a.log": "One.", "friday/a.log": "Two.", "friday/b.log": "Three."})
    run("kb", "add", tmp_path / "monday/a.log", "--source", "incidents")
    later = run("kb", "add", *(tmp_path / "friday").iterdir(), "--source", "incidents", "--json")
    assert outcomes(later) == {"a.log": "kept", "b.log": "added"}


def test_the_guards_own_folder_is_refused(run, stack):
    assert "holds its keys" in run("kb", "add", stack.home.people_token, code=2).stderr


def test_upload_and_edit_through_the_api(run, stack):
    with People(stack.home) as people:
        client = KnowledgeClient(people)
        uploaded = client.upload("notes", "db.md", "Use password=hunter22 here.")
        assert client.document(uploaded.id).text == "Use password=[REDACTED:secret] here."
        assert client.edit("notes", "db.md", "Ask the team.", uploaded.revision).revision == 2
        with pytest.raises(ConflictError, match="started from 1"):
            client.edit("notes", "db.md", "Too late.", uploaded.revision)
        with pytest.raises(InvalidInputError, match="source"):
            client.upload("a/b", "db.md", "Text.")
        with pytest.raises(InvalidInputError, match="text"):
            list(client.documents(ListDocumentsRequest(text="\0")))
    assert lines(run("kb", "list", "notes", "--json"))[0]["by_hand"]


def test_a_worker_that_starts_embeds_what_is_left_with_nobody_asking(run, stack, books):
    Embedder(DEFAULT_EMBEDDING)  # fetched once
    run("kb", "add", books)
    stack.down()
    stack.up(env={EMBEDDING_SETTING: DEFAULT_EMBEDDING, "HF_HUB_CACHE": constants.HF_HUB_CACHE})

    def indexing():
        return lines(run("status", "--json"))[0]["knowledge"]

    eventually(lambda: indexing()["state"] == "ready")
    assert (indexing()["model"], indexing()["waiting"]) == (DEFAULT_EMBEDDING, 0)
    with psycopg.connect(stack.env["AGENTGUARD_DATABASE_URL"]) as database:
        lanes = database.execute("SELECT DISTINCT lane FROM agentguard.jobs WHERE kind = 'index_knowledge'")
        assert lanes.fetchall() == [("quick",)]  # where no bisect runs
    found = run("kb", "search", "storage has run out", "--json")
    assert (lines(found)[0]["path"], found.stderr) == ("node/disk.md", "")
