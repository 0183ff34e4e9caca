import json
import time
from email.utils import formatdate

import pytest
from openai.lib._pydantic import to_strict_json_schema
from pydantic import BaseModel

from agentguard.diagnosis.graph import Opinion
from agentguard.errors import InvalidInputError
from agentguard.investigation.writing.drafting import Draft
from agentguard.investigation.writing.proposing import Choices
from agentguard.llm import client
from agentguard.llm.client import Chat, Usage
from agentguard.llm.settings import KEY, NAME, TIMEOUT, URL, Settings
from tests.llm.endpoint import answers, drips, endpoint, hangs, hangs_up, says


class Colour(BaseModel):
    name: str


RED = says({"name": "red"})


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    for name in (URL, NAME, KEY, TIMEOUT):
        monkeypatch.delenv(name, raising=False)
    taken = []
    monkeypatch.setattr(client.time, "sleep", taken.append)
    return taken


def ask(server, **settings):
    usage = Usage()
    chat = Chat(Settings(f"{server.url}/chat/completions", "tiny", **settings))
    return chat.ask("Name a colour.", "a rose", Colour, usage), usage


def test_it_asks_for_structured_output_and_records_the_tokens():
    with endpoint(RED) as server:
        reply, usage = ask(server, key="open-sesame")
    [request] = server.requests
    body = json.loads(request["body"])
    assert (request["path"], request["headers"]["authorization"]) == (
        "/v1/chat/completions",
        "Bearer open-sesame",
    )
    assert (body["model"], [each["role"] for each in body["messages"]]) == ("tiny", ["system", "user"])
    assert body["response_format"]["json_schema"]["schema"] == Colour.model_json_schema()
    assert reply.answer == Colour(name="red")
    assert (usage.requests, usage.retries, usage.input_tokens, usage.output_tokens) == (1, 0, 100, 7)


def test_a_passing_failure_is_retried_after_the_pause_that_was_asked_for(pauses):
    with endpoint(answers(429, headers={"Retry-After": "7"}), hangs_up, RED) as server:
        reply, usage = ask(server)
    assert (reply.answer.name, usage.requests, usage.retries, pauses) == ("red", 3, 2, [7, 1])


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Retry-After": "2.5"}, 2.5),
        ({"Retry-After": "2", "retry-after-ms": "1200"}, 1.2),
        ({"Retry-After": formatdate(1_000_009, usegmt=True)}, 9),
        *(({"Retry-After": odd}, 0.5) for odd in ("soon", "-3", "nan", formatdate(0, usegmt=True))),
    ],
)
def test_a_pause_may_be_asked_for_in_any_of_its_forms(pauses, monkeypatch, headers, pause):
    monkeypatch.setattr(time, "time", lambda: 1_000_000)
    with endpoint(answers(429, headers=headers), RED) as server:
        assert ask(server)[0].answer
    assert pauses == [pause]


def test_half_of_a_surrogate_pair_does_not_stop_the_request():
    with endpoint(RED) as server:
        assert Chat(Settings(server.url, "tiny")).ask("", "é \ud83d", Colour, Usage()).answer
    assert json.loads(server.requests[0]["body"])["messages"][1]["content"] == "é ?"


@pytest.mark.parametrize("form", [Opinion, Draft, Choices])
def test_our_forms_are_what_openais_own_client_would_send_in_strict_mode(form):
    assert form.model_json_schema() == to_strict_json_schema(form)


@pytest.mark.parametrize("slow", [hangs, drips])
def test_an_answer_that_never_ends_times_out(slow):
    with endpoint(slow) as server:
        reply, usage = ask(server, timeout=0.2)
    assert (reply.answer, reply.problem, usage.timeouts) == (None, "no answer came in 0.2 s", 3)


@pytest.mark.parametrize(
    ("step", "problem", "requests"),
    [
        (answers(503, "overloaded"), "HTTP 503 (overloaded)", 3),
        (answers(409), "HTTP 409", 3),
        (answers(429, headers={"Retry-After": "3600"}), "HTTP 429", 1),
        (answers(401, "open-sesame is wrong\x1b[2J"), "HTTP 401 ([REDACTED:api-key] is wrong\\x1b[2J)", 1),
        (answers(307, headers={"Location": "/elsewhere"}), "HTTP 307", 1),
        (answers(200, "<html>"), "not a chat completion", 1),
        (answers(200, '{"choices": []}'), "not a chat completion", 1),
        (answers(200, " " * (client.MAX_RESPONSE_BYTES + 1)), "over 1 MiB", 1),
        (says('{"na', finish_reason="length"), "cut off", 1),
        (says("", finish_reason="content_filter"), "withheld by the provider's content filter", 1),
        (says("", message={"content": None, "refusal": "No."}), "refused (No.)", 1),
        (says({"shade": "red"}), "does not fit the schema (name: is required", 1),
    ],
)
def test_a_failure_is_told_in_words(step, problem, requests):
    with endpoint(step) as server:
        reply, usage = ask(server, key="open-sesame")
    assert (reply.answer, usage.requests, len(server.requests)) == (None, requests, requests)
    assert problem in reply.problem


def test_an_endpoint_that_keeps_failing_is_left_alone():
    with endpoint(answers(400), RED, answers(400)) as server:
        chat = Chat(Settings(server.url, "tiny"))
        replies = [chat.ask("", "", Colour, Usage()) for _ in range(8)]
    assert len(server.requests) == 5
    assert "failed 3 times in a row" in replies[-1].problem


def test_no_other_tools_variables_turn_it_on(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")
    assert Settings.from_environment() is None


@pytest.mark.parametrize("path", ["/v1", "/v1/", "/v1/chat/completions"])
def test_the_address_may_be_the_base_or_the_whole(monkeypatch, path):
    monkeypatch.setenv(URL, f"http://localhost:8080{path}?api-version=1")
    monkeypatch.setenv(NAME, "tiny")
    assert Settings.from_environment().url == "http://localhost:8080/v1/chat/completions?api-version=1"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        (URL, "localhost:8080"),
        (URL, "http://h:port"),
        (NAME, " "),
        (KEY, "clé"),
        (TIMEOUT, "nan"),
        (TIMEOUT, "1m"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    for each, text in ({URL: "http://localhost:8080/v1", NAME: "tiny"} | {name: value}).items():
        monkeypatch.setenv(each, text)
    with pytest.raises(InvalidInputError, match=f"^{name}: "):
        Settings.from_environment()


@pytest.mark.parametrize(
    ("name", "value"), [("ALL_PROXY", "gopher://127.0.0.1:1"), ("SSL_CERT_FILE", "/no/such")]
)
def test_a_broken_proxy_or_certificate_setting_is_named(monkeypatch, name, value):
    for each in ("NO_PROXY", "no_proxy", "all_proxy"):
        monkeypatch.delenv(each, raising=False)
    monkeypatch.setenv(name, value)
    with endpoint(RED) as server:
        reply, usage = ask(server)
    assert "check the proxy and SSL_CERT variables" in reply.problem
    assert usage.retries == 0
