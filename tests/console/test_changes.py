"""The stream of changes, from the ledger to an open tab."""

import asyncio
import json
from collections import Counter
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from fastapi import APIRouter
from fastapi.testclient import TestClient

from agentguard.client.people import People
from agentguard.console.app import create_app
from agentguard.console.caller import Visitor
from agentguard.console.feeds import STREAMS_A_PERSON, Feeds
from agentguard.console.problems import NotSignedInError
from agentguard.errors import InvalidInputError
from agentguard.gateway.change_service import Lookout
from agentguard.ledger.changes import MOST_IDS, Changes
from agentguard.ledger.database import Database
from tests.console.support import running_console
from tests.eventually import eventually
from tests.gateway.process import bash

TOPICS = ["requests", "plans", "runs", "cases"]


@pytest.fixture(scope="module")
def console(gateway):
    with running_console(gateway) as console:
        yield console


class Tab:
    def __init__(self, response):
        self.lines, self.last_id = response.iter_lines(), None

    def next(self):
        """The changes up to the next id, by topic."""
        changes, self.last_id = {}, None
        for line in self.lines:
            field, _, value = line.partition(": ")
            if field == "id":
                self.last_id = value
            elif field == "data":
                change = json.loads(value)
                changes[change["topic"]] = change["ids"]
            elif not line and self.last_id:
                return changes
        return None

    def until(self, topic):
        while topic not in (changes := self.next()):
            pass
        return changes[topic]


@contextmanager
def tab_of(console, last_id=None):
    with console.api.stream("GET", "/changes", headers={"Last-Event-ID": last_id or ""}) as response:
        assert response.status_code == 200, response.read()
        yield Tab(response)


def changed(gateway, cursor):
    return {each.topic: list(each.ids) for each in gateway.people.changes(cursor).changes}


def test_each_tab_hears_of_a_request_its_verdict_and_a_case(console, gateway):
    with tab_of(console) as one, tab_of(console) as other:
        assert one.next() == other.next() == {topic: [] for topic in TOPICS}
        run = gateway.open()
        assert run.id in one.until("runs")
        held = run.submit(bash("deploy"))
        assert one.until("requests") == other.until("requests") == []
        gateway.answer(held)
        assert run.id in one.next()["runs"]
        case = gateway.people.open_casework([json.dumps({"kind": "open", "title": "Checkout is down"})])
        assert case.casework.id in other.until("cases")


def test_it_resumes_with_what_was_missed_even_on_another_console(console, gateway):
    with tab_of(console) as tab:
        tab.next()
    run = gateway.open()
    with running_console(gateway) as successor, tab_of(successor, tab.last_id) as resumed:
        missed = resumed.next()
        assert (list(missed), run.id in missed["runs"]) == (["runs"], True)
        assert successor.stop() == 0
        assert resumed.next() is None
        assert "error" not in successor.log.read_text()


@pytest.mark.parametrize("cursor", ["nonsense", "1.0.0.0", "99999999999.0.0.0.0", "\0"])
def test_a_cursor_that_is_not_ours_gives_everything(gateway, cursor):
    assert changed(gateway, cursor) == {topic: [] for topic in TOPICS}


@pytest.mark.parametrize("seconds", [-1, 21, float("nan")])
def test_a_wait_is_bounded(gateway, seconds):
    with pytest.raises(InvalidInputError, match="wait_seconds"):
        gateway.people.changes("", wait_seconds=seconds)


def test_a_request_that_lapses_is_a_change(gateway):
    request = gateway.open().submit(bash("deploy")).request
    gateway.sql("UPDATE requests SET expires = now() + '1 hour' WHERE id = %s", [request.id])
    cursor = gateway.people.changes("").cursor
    assert changed(gateway, cursor) == {}
    gateway.sql("UPDATE requests SET expires = now() WHERE id = %s", [request.id])
    assert changed(gateway, cursor) == {"requests": []}


def test_a_slow_commit_that_another_overtakes_is_still_named(gateway):
    slow, quick = gateway.open(), gateway.open()
    with psycopg.connect(gateway.url) as connection:
        connection.execute("UPDATE agentguard.runs SET closed = true WHERE id = %s", [slow.id])
        quick.submit(bash("ls"))
        cursor = gateway.people.changes("").cursor
    assert slow.id in changed(gateway, cursor)["runs"]


def test_too_many_to_name_means_any(gateway):
    cursor = gateway.people.changes("").cursor
    gateway.sql(
        "INSERT INTO runs (id, head_seq, head_hash, summary)"
        " SELECT 'run_many' || n, 1, '', '{}' FROM generate_series(0, %s) AS n",
        [MOST_IDS],
    )
    assert changed(gateway, cursor) == {"runs": []}
    cursor = gateway.people.changes("").cursor
    gateway.sql("DELETE FROM runs WHERE starts_with(id, 'run_many')")
    assert list(changed(gateway, cursor)) == ["runs"]


async def test_a_namespace_hears_nothing_of_another(gateway):
    ours, theirs = gateway.open(), gateway.open()
    gateway.sql("UPDATE runs SET namespace = 'shop' WHERE id = %s", [ours.id])
    async with Database(gateway.url) as database:
        changes = Changes(database)
        before = await changes.cursor("shop")
        theirs.submit(bash("deploy"))
        assert (await changes.cursor("shop")).topics_since(before) == []
        ours.submit(bash("ls"))
        assert (await changes.cursor("shop")).topics_since(before) == ["runs"]
        assert await changes.ids("runs", "shop", before) == [ours.id]


async def test_those_who_wait_on_a_gateway_share_one_query(gateway):
    class Counted(Changes):
        async def cursor(self, namespace):
            looks[namespace] += 1
            return await super().cursor(namespace)

    looks = Counter()
    async with Database(gateway.url) as database:
        lookout = Lookout(Counted(database))
        await asyncio.gather(*(lookout.next_look(namespace) for namespace in ["shop", "bank"] * 20))
    assert looks == {"shop": 1, "bank": 1}


async def test_runs_are_read_only_after_several_glances_unless_a_request_has_changed(gateway):
    class Counted(Changes):
        async def of_requests(self, namespace):
            glances.append(namespace)
            return await super().of_requests(namespace)

    glances, run = [], gateway.open()
    async with Database(gateway.url) as database:
        lookout, since = Lookout(Counted(database)), await Changes(database).cursor("")
        run.submit(bash("ls"))
        assert ((await lookout.next_look("", since)).topics_since(since), len(glances)) == (["runs"], 5)
        run.submit(bash("deploy"))
        assert "requests" in (await lookout.next_look("", since)).topics_since(since)
        assert len(glances) == 6


async def test_tabs_share_one_wait_but_people_never_do(gateway):
    class Counted(People):
        def changes(self, cursor, **options):
            begun[self.name] += not cursor
            return super().changes(cursor, **options)

    def visitor(name):
        return Visitor(name, lambda _: type("Named", (Counted,), {"name": name})(gateway.home))

    begun, feeds = Counter(), Feeds()
    ours, theirs = visitor("on-call"), visitor("lead")
    async with feeds.listening(ours, None), feeds.listening(ours, None), feeds.listening(theirs, None):
        assert begun == {"on-call": 1, "lead": 1}


def test_a_stream_ends_when_its_sign_in_lapses(gateway):
    class Lapsing:
        router, checks = APIRouter(), 0

        def serves(self, host):
            return True

        def visitor(self, request):
            self.checks += 1
            if self.checks > 1:
                raise NotSignedInError("It has lapsed")
            return Visitor("on-call", lambda _: Busy(gateway.home))

    class Busy(People):
        def changes(self, cursor, **options):
            gateway.open().submit(bash("deploy"))
            return super().changes(cursor, **options)

    with TestClient(create_app(Lapsing())) as client:
        assert client.get("/api/v1/changes").text.count("event: change") == len(TOPICS)


def test_a_persons_streams_are_limited_and_a_closed_one_is_given_back(console):
    def opens():
        return streams.enter_context(console.api.stream("GET", "/changes")).status_code == 200

    with ExitStack() as streams:
        assert sum(opens() for _ in range(STREAMS_A_PERSON + 1)) == STREAMS_A_PERSON
    with ExitStack() as streams:
        eventually(opens)


def test_an_outage_ends_the_stream_and_nothing_is_missed_after_it(console, gateway):
    with tab_of(console) as tab:
        tab.next()
        last_id = tab.last_id
        gateway.kill()
        eventually(lambda: tab.next() is None)
    assert console.api.get("/changes").json()["code"] == "unavailable"
    assert console.get("/session")["place"] == "laptop"
    gateway.start().open().submit(bash("deploy"))
    with tab_of(console, last_id) as resumed:
        assert set(resumed.next()) == {"requests", "runs"}
