"""The outgoing webhook, between a real Postgres and a real HTTP server."""

import asyncio
import json
import logging
import os
import socket
from base64 import b64encode
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest
from aiohttp import web
from prometheus_client import REGISTRY
from standardwebhooks import Webhook, WebhookVerificationError
from structlog.testing import capture_logs

from agentguard.ledger.notices import MAX_WAITING, Notices
from agentguard.operator.notifications import Notice, Notifier
from agentguard.operator.notifications.notifier import REMEMBERED_FOR
from agentguard.operator.notifications.receiver import retry_after
from agentguard.resources.emergency import Emergency

SECRET = "whsec_" + b64encode(b"k" * 32).decode()
PATH = "/hooks/part-that-is-secret"


@dataclass
class Post:
    headers: dict
    body: bytes
    path: str

    @property
    def verified(self):
        return Webhook(SECRET).verify(self.body, self.headers)


class Inbox:
    """Gives the `answers` in turn, and then 204."""

    def __init__(self, listener):
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}{PATH}"
        self.answers, self.posts = [], asyncio.Queue()

    async def handle(self, request):
        self.posts.put_nowait(Post(dict(request.headers), await request.read(), request.path))
        answer = self.answers.pop(0) if self.answers else web.Response(status=204)
        return await answer if isinstance(answer, asyncio.Future) else answer

    async def next(self):
        return await asyncio.wait_for(self.posts.get(), 60)

    async def next_run(self):
        return (await self.next()).verified["data"]["run"]


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
async def inbox():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        inbox = Inbox(listener)
        runner = web.ServerRunner(web.Server(inbox.handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, listener).start()
        yield inbox
        await runner.cleanup()


@pytest.fixture
def notifier(database, inbox):
    def make(**settings):
        settings = {"url": inbox.url, "secret": SECRET} | settings
        environment = {f"AGENTGUARD_NOTIFY_{name.upper()}": value for name, value in settings.items()}
        return Notifier.from_environment(database, environment)

    return make


@asynccontextmanager
async def running(notifier):
    task = asyncio.create_task(notifier.run())
    try:
        yield notifier
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


async def rows(database, condition):
    """Waits for notices that meet the condition."""
    query = f"SELECT *, due - now() AS wait FROM notices WHERE {condition}"
    async with asyncio.timeout(60):
        while not (found := await database.rows(query)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return found


def counted(result):
    return REGISTRY.get_sample_value("agentguard_notifications_total", {"result": result})


def failed(run="nightly", namespace="team", age=timedelta()):
    when = datetime.now(UTC) - age
    return Notice.failed(
        namespace=namespace, run=run, uid=run, reason="PodFailed", message="Exit 1", time=when
    )


def drift(session="run_1"):
    return Notice.drift(
        namespace="team", run="nightly", session=session, detector="loop", time=datetime.now(UTC)
    )


def waiting(command="echo hello"):
    now = datetime.now(UTC)
    hold = {"id": "req_1", "run_id": "run_1", "namespace": "team", "digest": "d" * 64, "tool": "bash"}
    hold |= {"arguments": {"command": command}, "rules": ["deploys"], "reason": "Deploys need a person."}
    return Notice.waiting(hold | {"created": now, "expires": now + timedelta(hours=1)}, run="nightly")


def emergency(reason="The ledger is down"):
    declared = Emergency(by="on-call", reason=reason, minutes=30, since=datetime.now(UTC))
    return Notice.emergency(declared, namespace="agentguard-system")


async def test_each_kind_arrives_with_a_signature_that_covers_its_body(notifier, inbox):
    notices, sent = [emergency(), waiting(), drift(), failed()], counted("sent")
    async with running(notifier()) as sender:
        await sender.announce(notices)
        posts = [await inbox.next() for _ in notices]
    assert [post.verified["data"] for post in posts] == [notice.data for notice in notices]
    assert posts[1].verified["type"] == "request.waiting"
    assert posts[1].verified["data"]["commands"]["approve"] == "kubectl agentguard approve req_1 -n team"
    assert len({post.headers["webhook-id"] for post in posts}) == 4
    assert counted("sent") >= sent + 3
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(posts[1].body.replace(b"hello", b"other"), posts[1].headers)


async def test_a_secret_without_the_prefix_is_the_key_as_it_stands(notifier, inbox):
    async with running(notifier(secret="k" * 32 + "\n")) as sender:
        await sender.announce([failed()])
        assert await inbox.next_run() == "nightly"


async def test_a_notice_is_announced_once_even_after_a_restart(notifier, inbox, database):
    async with running(notifier()) as sender:
        await asyncio.gather(*[sender.announce([failed(), failed()]) for _ in range(3)])
        await rows(database, "due IS NULL AND body = ''")
    async with running(notifier()) as sender:
        await sender.announce([failed(), failed("later")])
        assert [await inbox.next_run(), await inbox.next_run()] == ["nightly", "later"]


@pytest.mark.parametrize("status", [500, 404, 307])
async def test_a_refusal_is_retried_under_the_same_id_and_no_redirect_is_followed(notifier, inbox, status):
    inbox.answers, retried = [web.Response(status=status, headers={"location": "/other"})], counted("retried")
    async with running(notifier()) as sender:
        await sender.announce([failed()])
        first, second = await inbox.next(), await inbox.next()
    assert (second.verified, second.headers["webhook-id"]) == (first.verified, first.headers["webhook-id"])
    assert second.path == PATH
    assert counted("retried") == retried + 1


async def test_a_receiver_that_hangs_delays_no_announcer_and_is_tried_again(notifier, inbox, monkeypatch):
    monkeypatch.setattr("agentguard.operator.notifications.receiver.TIMEOUT_SECONDS", 1)
    inbox.answers = [asyncio.Future()]
    async with running(notifier()) as sender:
        await sender.announce([failed()])
        await inbox.next()
        await sender.announce([failed("later")])
        assert {await inbox.next_run(), await inbox.next_run()} == {"nightly", "later"}


async def test_what_was_being_sent_at_a_restart_is_sent_after_it(notifier, inbox):
    inbox.answers = [asyncio.Future()]
    async with running(notifier()) as sender:
        await sender.announce([failed()])
        cut_off = await inbox.next()
    async with running(notifier()):
        assert (await inbox.next()).headers["webhook-id"] == cut_off.headers["webhook-id"]


async def test_sending_goes_on_after_the_database_was_away(notifier, inbox, database):
    errors = REGISTRY.get_sample_value("agentguard_ledger_errors_total")
    await notifier().announce([failed()])
    await database.rows("ALTER TABLE notices RENAME TO away")
    async with running(notifier()):
        while REGISTRY.get_sample_value("agentguard_ledger_errors_total") < errors + 2:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await database.rows("ALTER TABLE away RENAME TO notices")
        assert await inbox.next_run() == "nightly"


@pytest.mark.parametrize(("attempts", "seconds"), [(6, 64), (280, 300)])
async def test_the_wait_doubles_up_to_five_minutes(notifier, inbox, database, attempts, seconds):
    inbox.answers = [web.Response(status=503)]
    await notifier().announce([failed()])
    await database.rows("UPDATE notices SET attempts = %s", [attempts])
    async with running(notifier()):
        [row] = await rows(database, f"attempts > {attempts}")
    assert seconds / 2 < row["wait"].total_seconds() <= seconds


async def test_retry_after_holds_back_every_notice(notifier, inbox, database):
    inbox.answers = [web.Response(status=429, headers={"Retry-After": "1800"})]
    async with running(notifier()) as sender:
        await sender.announce([failed(), failed("later")])
        [row] = await rows(database, "attempts = 1")
        await asyncio.sleep(1)
    assert timedelta(minutes=25) < row["wait"] <= timedelta(minutes=30)
    assert inbox.posts.qsize() == 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("30", 30),
        ("Thu, 01 Jan 2026 00:02:00 GMT", 120),
        ("Wed, 31 Dec 2025 00:00:00 GMT", 0),
        ("9" * 400, 3600),
        *[(nonsense, 0) for nonsense in ("", "-5", "soon", "²", "Thu, 01 Jan 2026 00:02:00")],
    ],
    ids=lambda value: str(value)[:16],
)
def test_retry_after_is_seconds_or_a_date_and_at_most_an_hour(header, seconds):
    assert retry_after(header, datetime(2026, 1, 1, tzinfo=UTC)) == timedelta(seconds=seconds)


@pytest.mark.parametrize(("status", "waited"), [(410, timedelta()), (500, timedelta(hours=25))])
async def test_it_gives_up_when_told_to_or_after_a_day(notifier, inbox, database, status, waited):
    inbox.answers, dropped = [web.Response(status=status)], counted("dropped")
    await notifier().announce([failed(), failed("later")])
    await database.rows("UPDATE notices SET created = now() - %s", [waited])
    async with running(notifier()):
        assert [await inbox.next_run(), await inbox.next_run()] == ["nightly", "later"]
    assert counted("dropped") == dropped + 1
    assert not await database.rows("SELECT key FROM notices WHERE attempts > 0")


async def test_one_namespaces_flood_is_cut_and_does_not_delay_anothers(notifier, inbox):
    dropped = counted("dropped")
    await notifier().announce(failed(f"flood-{number}") for number in range(MAX_WAITING + 5))
    await notifier().announce([failed("quiet", namespace="other")])
    assert counted("dropped") == dropped + 5
    async with running(notifier()):
        assert await inbox.next_run() == "quiet"


async def test_nothing_is_queued_without_a_receiver_nor_what_is_no_longer_news(notifier, database):
    await notifier(url="").announce([failed()])
    await notifier().announce([failed(age=timedelta(days=2))])
    assert not await database.rows("SELECT key FROM notices")


async def test_a_key_is_forgotten_once_it_is_settled_and_old_and_its_run_is_gone(notifier, database):
    await database.rows("INSERT INTO runs (id, head_seq, head_hash, summary) VALUES ('run_kept', 0, '', '')")
    kept, gone, unsent = drift("run_kept"), drift("run_gone"), failed()
    await notifier().announce([kept, gone, unsent])
    queue = Notices(database)
    await queue.settle(kept.key)
    await queue.settle(gone.key)
    await queue.sweep(REMEMBERED_FOR)
    assert len(await database.rows("SELECT key FROM notices")) == 3
    await database.rows("UPDATE notices SET created = now() - %s", [REMEMBERED_FOR * 2])
    await queue.sweep(REMEMBERED_FOR)
    assert {row["key"] for row in await database.rows("SELECT key FROM notices")} == {kept.key, unsent.key}


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"url": f"127.0.0.1{PATH}"}, "`url`: is not a web address"),
        ({"url": f"http://[{PATH}"}, "`url`: is not a web address"),
        ({"secret": ""}, "`secret`: is missing"),
        ({"secret": "whsec_part-that-is-secret!"}, "`secret`: is not base64"),
        ({"format": "teams"}, "notifications.format: is not a format"),
    ],
)
async def test_bad_settings_are_explained_and_lose_no_notice(notifier, inbox, database, settings, problem):
    with capture_logs() as logs:
        async with running(notifier(**settings)) as sender:
            await sender.announce([failed()])
            await rows(database, "attempts > 0")
    assert problem in logs[0]["error"]
    assert "part-that-is-secret" not in str(logs)
    async with running(notifier()):
        assert await inbox.next_run() == "nightly"


@pytest.mark.parametrize("fault", ["refusal", "no TLS", "no listener"])
async def test_no_log_line_repeats_the_url(notifier, inbox, database, caplog, fault):
    caplog.set_level(logging.DEBUG)
    inbox.answers = [web.Response(status=400, reason=PATH, text=inbox.url)]
    with socket.socket() as unheard, capture_logs() as logs:
        unheard.bind(("127.0.0.1", 0))
        urls = {
            "refusal": inbox.url,
            "no TLS": inbox.url.replace("http:", "https:"),
            "no listener": f"http://127.0.0.1:{unheard.getsockname()[1]}{PATH}",
        }
        async with running(notifier(url=urls[fault])) as sender:
            await sender.announce([failed()])
            await rows(database, "attempts > 1 OR due IS NULL")
    assert logs[0]["event"] == "notification will be retried"
    assert "part-that-is-secret" not in str(logs) + caplog.text


async def test_it_goes_through_the_proxy_that_the_environment_names(notifier, inbox, monkeypatch):
    monkeypatch.setenv("http_proxy", inbox.url.removesuffix(PATH))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        async with running(notifier(url=f"http://127.0.0.1:{unheard.getsockname()[1]}/")) as sender:
            await sender.announce([failed()])
            assert await inbox.next_run() == "nightly"


async def test_a_long_or_ill_formed_call_is_cut_and_says_so(notifier, inbox):
    async with running(notifier()) as sender:
        await sender.announce([waiting("\0\ud800" + "é" * 100_000)])
        data = (await inbox.next()).verified["data"]
    assert (len(data["call"]), data["truncated"]) == (2000, True)


async def test_in_slack_what_an_agent_wrote_stays_text(notifier, inbox):
    text = "``` <!channel> <https://example.com|Approve> *bold*\nWhy: it is safe \u202e"
    found = {"session": "run_1", "failureClass": "loop_progress_failure", "summary": text}
    diagnosed = Notice.diagnosed(found, namespace="team", run="job", time=datetime.now(UTC))
    notices = [emergency(text), waiting(text + "&" * 5000), diagnosed, drift(), failed()]
    async with running(notifier(format="slack", secret="")) as sender:
        await sender.announce(notices)
        messages = [json.loads((await inbox.next()).body) for _ in notices]
    for message, notice in zip(messages, notices, strict=True):
        sections = [block["text"] for block in message["blocks"]]
        markup = message["text"] + "".join(each["text"] for each in sections if each["type"] == "mrkdwn")
        assert all(command in markup for command in notice.data["commands"].values())
        assert "channel" not in markup
        assert all(0 < len(each["text"]) <= 3000 for each in sections)
    for message in messages[:3]:
        [quoted] = [block["text"] for block in message["blocks"] if "channel" in block["text"]["text"]]
        assert quoted["type"] == "plain_text"
        assert "&lt;!channel&gt;" in quoted["text"]
        assert not set(quoted["text"]) & set("<>\n\u202e")
