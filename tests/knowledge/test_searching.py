"""Searches of one small base in Postgres, with the real embedding model."""

import asyncio
import uuid

import pytest

from agentguard.diagnosis import graph
from agentguard.diagnosis.runbook import with_runbook
from agentguard.errors import InvalidInputError
from agentguard.guard.sealing import Sealer
from agentguard.investigation.skills.trial import passages_of
from agentguard.knowledge.base import Base
from agentguard.knowledge.candidates import Candidate
from agentguard.knowledge.diversity import diverse
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.intake import Intake, Offer, Sender
from agentguard.knowledge.packing import may_be_runbook, tokens_of
from agentguard.knowledge.search import Searcher
from agentguard.ledger.database import Database
from agentguard.ledger.migrate import migrate
from agentguard.retrieval.index import Index
from agentguard.retrieval.models import DEFAULT_EMBEDDING, Models
from agentguard.trace.events import Prompt, ProviderError, RunEnd
from tests.diagnosis.test_graph import recording
from tests.knowledge.corpus import CORPUS
from tests.retrieval.conftest import cross_encoder, embedder, remake  # noqa: F401


@pytest.fixture(scope="module")
def models():
    models = Models(DEFAULT_EMBEDDING)
    models.embedder.wait()
    return models


@pytest.fixture(scope="module")
def filled(postgres, models):
    async def fill():
        async with Database(url) as database:
            await migrate(database)
            for source, texts in CORPUS.items():
                offers = [Offer(*each) for each in texts.items()]
                await Intake(Base(database), Sealer(b"")).add("team", Sender("me", source, source), offers)
            await Index(database, models).embed_pending()

    url = postgres.create_database(name := f"test_{uuid.uuid4().hex}")
    asyncio.run(fill())
    yield url
    postgres.drop_database(name)


@pytest.fixture
async def opened(filled):
    async with Database(filled) as database:
        yield lambda models: Searcher(Base(database), Index(database, models))


@pytest.fixture
def searcher(opened, models):
    return opened(models)


def sections(evidence):
    return [(each.path, each.heading, each.via) for each in evidence.passages]


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("the gateway is down", "GatewayUnreachable.md"),
        ("How do I roll back?", "releases.md"),
        ("VolumeInodesLow", "VolumeInodesLow.md"),
        ("What is the scheduler?", "scheduler.md"),
        ("Where is next_turn defined?", "scheduler.py"),
        ("Which test checks the scheduler?", "tests/test_scheduler.py"),
        ("数据库连接超时怎么办", "database.zh.md"),
        ("证书过期了", "certificate.zh.md"),
    ],
)
async def test_the_right_document_is_first_and_passes_the_gate(searcher, question, path):
    hits = (await searcher.find("team", question)).hits
    assert hits[0].path == path
    assert len({each.document_id for each in hits}) == 5
    assert (await searcher.gather("team", question)).quality.sufficient


@pytest.mark.parametrize(
    "question",
    ["How do I bake bread?", "Kafka consumer lag is growing", "红烧肉怎么做", "?", "what is it"],
)
async def test_an_outside_question_is_refused_however_it_is_rewritten(searcher, opened, question):
    for each in (searcher, opened(Models())):
        query = question
        for attempt in (1, 2, 3):
            evidence = await each.gather("team", query)
            assert not evidence.quality.sufficient
            if not (query := each.rewrite(question, evidence, attempt)):
                break
        assert query is None


async def test_a_heading_that_fits_by_chance_does_not_pass_the_gate(searcher):
    evidence = await searcher.gather("team", "How do I roll out pizza dough?")
    assert (evidence.passages[0].path, evidence.quality.sufficient) == ("releases.md", False)


async def test_a_refusal_names_the_words_that_nothing_holds(searcher):
    assert "Kafka" in (await searcher.gather("team", "Kafka is down")).quality.missing
    assert (await searcher.gather("team", "红烧肉怎么做")).quality.missing == ("红烧肉", "做")


async def test_a_rewrite_mends_spelling_and_drops_a_pods_name(searcher):
    question = "Why is the gatway unreachble on web-7d9f8b6c5-x2x4q?"
    query = searcher.rewrite(question, await searcher.gather("team", question), 1)
    assert query == "is the gateway unreachable on"
    assert (await searcher.gather("team", query)).quality.sufficient


async def test_a_runbook_that_only_points_elsewhere_brings_that_remedy(searcher):
    found = sections(await searcher.gather("team", "VolumeInodesLow"))
    assert found[0] == ("VolumeInodesLow.md", "", "search")
    assert ("cleaning.md", "Old files", "link") in found
    assert ("cleaning.md", "Images", "link") not in found


async def test_a_long_runbook_keeps_its_mitigation_and_says_what_did_not_fit(searcher):
    evidence = await searcher.gather("team", "the queue backlog is growing", budget=400)
    assert ("QueueBacklog.md", "Mitigation", "document") in sections(evidence)
    assert "QueueBacklog.md: Diagnosis" in evidence.left_out
    assert evidence.tokens == sum(map(tokens_of, evidence.passages)) <= 400


async def test_a_page_of_many_runbooks_gives_only_the_mitigation_that_belongs(searcher):
    found = [heading for _, heading, _ in sections(await searcher.gather("team", "mail is bouncing"))]
    assert "Mail bounces > Mitigation" in found
    assert "Printer jams > Mitigation" not in found


async def test_a_copy_in_another_source_is_not_evidence_twice(searcher):
    evidence = await searcher.gather("team", "the gateway is unreachable")
    assert len({each.source for each in evidence.passages if each.path == "GatewayUnreachable.md"}) == 1


async def test_kinds_and_namespaces_bound_a_search(searcher):
    hits = (await searcher.find("team", "scheduler", kinds=[Kind.SOURCE, Kind.LOG])).hits
    assert {each.kind for each in hits} == {Kind.SOURCE, Kind.LOG}
    elsewhere = await searcher.gather("other", "the gateway is down")
    assert (elsewhere.passages, elsewhere.quality.sufficient, elsewhere.reranker) == ((), False, "none")


async def test_the_reranker_that_ran_is_named(searcher, opened, cross_encoder):  # noqa: F811
    crossing = Models(DEFAULT_EMBEDDING, cross_encoder)
    crossing.embedder.wait(), crossing.cross_encoder.wait()
    for each, name in [
        (searcher, "late interaction"),
        (opened(Models()), "words"),
        (opened(crossing), "cross-encoder"),
    ]:
        found = await each.find("team", "How do I roll back a release?")
        assert (found.reranker, found.hits[0].path) == (name, "releases.md")
    chinese = await searcher.find("team", "数据库连接超时")
    assert chinese.reranker == "words"
    assert "multilingual" in chinese.shortfalls[0]


async def test_what_is_past_a_limit_is_refused(searcher):
    with pytest.raises(InvalidInputError, match="1 to 100"):
        await searcher.find("team", "x", limit=0)
    with pytest.raises(InvalidInputError, match="32,000"):
        await searcher.find("team", "x" * 40_000)
    with pytest.raises(InvalidInputError, match="at least 100"):
        await searcher.gather("team", "x", budget=5)


async def test_a_failed_run_links_a_runbook_only_when_one_fits(searcher):
    limited, other = (
        graph.diagnose(recording(Prompt(text="Go."), ProviderError(status=status, message=text), RunEnd()))
        for status, text in [(429, "Rate limit reached"), (401, "Incorrect API key provided")]
    )
    assert (await with_runbook(limited, searcher, "team")).runbook.path == "rate-limit.md"
    assert other.verdict == "failed"
    assert "runbook" not in (await with_runbook(other, searcher, "team")).model_dump()


def candidate(path, text, score=1.0):
    whole = passages_of(path, text)
    return Candidate(whole[:1], whole=whole, score=score)


def test_a_long_page_is_a_runbook_only_with_a_remedy():
    manual = "# Manual\n\n## Commands\n\n" + "It lists what it finds.\n\n" * 300
    assert not may_be_runbook(candidate("a.md", manual))
    assert may_be_runbook(candidate("a.md", f"{manual}## Mitigation\n\nInstall it.\n"))
    assert may_be_runbook(candidate("a.md", "# Command not found\n\nInstall it.\n"))


def test_code_is_joined_by_a_page_however_far_behind():
    code, page = candidate("box.py", "class Box:\n    size = 1\n"), candidate("box.md", "A box holds.", 0.5)
    assert diverse([code, page]) == [code, page]
    assert diverse([]) == []
