import json
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from agentguard.errors import InvalidInputError, NotFoundError, UnavailableError
from agentguard.investigation.calls import Step, ToolCall
from agentguard.investigation.tools.context import Context
from agentguard.investigation.tools.registry import Registry
from agentguard.investigation.tools.tool import OutcomeUnknownError, ToolFailedError
from tests.investigation.tools.repositories import said
from tests.investigation.tools.server import TOKEN
from tests.llm.endpoint import answers, endpoint, hangs

SETTINGS = """
version: agentguard.tools.v1
servers:
  - name: tickets
    namespaces: [team]
    url: http://127.0.0.1:PORT/mcp
    timeoutSeconds: SECONDS
    headers:
      Authorization: {SOURCE, prefix: "Bearer "}
    tools:
      show: {effect: read}
      repeat: {effect: read}
      touch: {effect: read}
      create:
        compensation:
          tool: close
          arguments: {number: "${result.id}", why: "Took back ${arguments.title}"}
"""


@contextmanager
def serving():
    with subprocess.Popen(
        [sys.executable, Path(__file__).with_name("server.py")], stdout=subprocess.PIPE
    ) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


@pytest.fixture(scope="module")
def port():
    with serving() as port:
        yield port


@pytest.fixture
def opened(port, tmp_path, monkeypatch):
    monkeypatch.setenv("TICKETS_TOKEN", TOKEN)

    def opened(namespace="team", *, port=port, seconds=30, source="env: TICKETS_TOKEN", text=SETTINGS):
        text = text.replace("PORT", str(port)).replace("SECONDS", str(seconds)).replace("SOURCE", source)
        (tmp_path / "tools.yaml").write_text(text)
        return Registry.open(Context(None, namespace))

    return opened


def step(tool, **arguments):
    return Step(tool=f"tickets.{tool}", arguments=arguments)


async def test_every_page_is_listed_and_a_hint_only_makes_a_tool_stricter(opened):
    async with opened() as registry:
        effects = {each.name.partition(".")[2]: each.effect for each in registry.all() if each.server}
        assert not registry.problems
    writing = dict.fromkeys(["create", "close", "touch", "linger", "crash"], "write")
    assert effects == {"show": "read", "repeat": "read", "purge": "destructive", **writing}


async def test_another_namespace_has_none_of_them(opened):
    async with opened("other") as registry:
        with pytest.raises(NotFoundError, match="has no tool"):
            await registry.run(step("show", number=1))


async def test_a_call_carries_its_key_and_is_taken_back(opened):
    create = step("create", title="Disk full")
    async with opened() as registry:
        made = await registry.run(create, "key-1")
        assert (await registry.run(create, "key-1")).values == made.values
        assert (await registry.run(create, "key-2")).values != made.values
        call = ToolCall(**create.model_dump(), outcome="done", observation=made)
        await registry.run(registry.compensation(call), "key-3")
        shown = await registry.run(step("show", number=made.values["id"]))
        assert said(shown, "result") == ["tickets.show answered: Disk full is closed: Took back Disk full"]
        assert registry.compensation(call.model_copy(update={"outcome": "denied"})) is None
        with pytest.raises(InvalidInputError, match=r"needs `result\.id`"):
            registry.compensation(ToolCall(**create.model_dump(), outcome="done"))


async def test_arguments_are_checked_first(opened):
    async with opened() as registry:
        for bad in (step("show", number="one"), step("show"), Step(tool="git_log", arguments={"limt": 3})):
            assert registry.misfit(bad)
            with pytest.raises(InvalidInputError, match="arguments"):
                await registry.run(bad)


async def test_a_tool_that_fails_says_why(opened):
    async with opened() as registry:
        with pytest.raises(ToolFailedError, match="No such ticket"):
            await registry.run(step("show", number=999))


async def test_an_answer_is_redacted_and_bounded(opened):
    async with opened() as registry:
        seen = await registry.run(step("repeat", text="TOKEN AKIAZ7Q2W9X4L5M6N8P3 \x1b[2J\0", times=300))
        assert not [
            each for each in (TOKEN, "AKIAZ7", "\\u001b", "\\u0000") if each in seen.model_dump_json()
        ]
        assert len((await registry.run(step("repeat", text="a ", times=200_000))).model_dump_json()) < 40_000
        with pytest.raises(UnavailableError, match="over 4 MiB"):
            await registry.run(step("repeat", text="a ", times=3_000_000))


async def test_a_write_with_no_answer_is_unknown_and_a_read_merely_fails(opened):
    async with opened(seconds=1.5) as registry:
        with pytest.raises(OutcomeUnknownError, match=r"did not answer within 1\.5 s"):
            await registry.run(step("linger"), "key")
    async with opened(seconds=1.5, text=SETTINGS.replace("touch", "linger")) as registry:
        with pytest.raises(UnavailableError, match="did not answer"):
            await registry.run(step("linger"))


async def test_a_server_that_dies(opened):
    with serving() as port:
        async with opened(port=port) as registry:
            with pytest.raises(OutcomeUnknownError, match="may or may not"):
                await registry.run(step("crash"), "key")
            with pytest.raises(UnavailableError, match="cannot be reached"):  # so nothing was sent
                await registry.run(step("touch"), "key")
        async with opened(port=port) as registry:
            assert registry.get("git_diff")
            assert "tickets cannot be reached" in registry.problems[0]
            assert "cannot be reached" in registry.misfit(step("touch"))


def scripted(on_call):
    """A server with one tool, which has forgotten its session by the time of any later request."""

    def reply(handler):
        seen = [json.loads(each["body"] or "{}") for each in handler.server.requests]
        asked, tools = seen[-1], [{"name": "touch", "inputSchema": {"type": "object"}}]
        hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "old", "version": "1"}}
        match asked.get("method"):
            case "initialize":
                results(hello | {"protocolVersion": "2025-06-18"})(handler)
            case "notifications/initialized":
                answers(202)(handler)
            case "tools/list":
                results({"tools": tools})(handler)
            case "tools/call":
                on_call(handler)
            case _:
                answers(404)(handler)

    return endpoint(reply)


def results(result):
    def reply(handler):
        id_ = json.loads(handler.server.requests[-1]["body"])["id"]
        body = json.dumps({"jsonrpc": "2.0", "id": id_, "result": result})
        answers(200, body, {"Content-Type": "application/json"})(handler)

    return reply


WRITING = SETTINGS.partition("    tools:")[0]


@pytest.mark.parametrize(
    ("on_call", "error"),
    [(hangs, OutcomeUnknownError), (answers(408), OutcomeUnknownError), (answers(403), ToolFailedError)],
)
async def test_only_a_plain_refusal_of_the_call_says_that_nothing_was_changed(opened, on_call, error):
    with scripted(on_call) as server:
        async with opened(port=server.server_port, seconds=2, text=WRITING) as registry:
            with pytest.raises(error):
                await registry.run(step("touch"), "key")


@pytest.mark.parametrize(
    "text", ['{"a":' * 400 + "1" + "}" * 400, '{"a": "\\u0070' + TOKEN[1:] + '"}'], ids=["deep", "escaped"]
)
async def test_odd_json_in_an_answer_breaks_nothing_and_shows_no_header(opened, text):
    with scripted(results({"content": [{"type": "text", "text": text}]})) as server:
        async with opened(port=server.server_port, text=WRITING) as registry:
            assert TOKEN not in (await registry.run(step("touch"), "key")).model_dump_json()


async def test_a_server_that_never_speaks(opened):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        async with opened(port=silent.getsockname()[1], seconds=0.3) as registry:
            assert "did not answer within 0.3 s" in registry.problems[0]


async def test_a_token_in_a_file_is_read_anew(opened, tmp_path):
    source = f"file: {(file := tmp_path / 'token')}"
    for text, problem in [(None, "cannot be read"), ("", "one line"), ("stale", "credentials (HTTP 401)")]:
        if text is not None:
            file.write_text(text)
        async with opened(source=source) as registry:
            assert problem in registry.problems[0]
    file.write_text(f"\ufeff{TOKEN}\r\n")
    async with opened(source=source) as registry:
        assert not registry.problems


async def test_a_misspelt_tool_in_the_settings_is_a_problem(opened):
    async with opened(text=SETTINGS.replace("tool: close", "tool: shut")) as registry:
        assert registry.problems == ["The MCP server tickets has no tool shut, which the settings name."]
