"""Secrets of any value, in any surroundings and any field."""

import json
import string

from hypothesis import given
from hypothesis import strategies as st

from agentguard.guard.sealing import Sealer
from agentguard.trace import events as e
from agentguard.trace.chain import canonical, document
from agentguard.trace.limits import MAX_STORED_TEXT
from tests.guard.play import Play
from tests.properties.seeded import examples, one

SEALER = Sealer(b"key")
# The fixed start keeps a value from being found by chance in what is meant to stay.
TOKENS = st.text(string.ascii_letters + string.digits, min_size=30, max_size=44).map("Zq7".__add__)
PASSWORDS = st.text(string.ascii_letters + string.digits + "-_.+!%^*~=é", min_size=5, max_size=20).map(
    "Zq7".__add__
)
WITH_TOKEN = one(
    *(
        f"{prefix}§"
        for prefix in ("ghp_", "github_pat_", "sk-", "sk_live_", "xoxb-", "glpat-", "AIza", "hf_")
    ),
    *("eyJhbGciOiJI.§.sig", "Authorization: Bearer §", "curl 'localhost/?access_token=§&page=2'"),
    "-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----",
)
WITH_PASSWORD = one(
    *("DB_PASSWORD=§", "export API_TOKEN='§'", 'client_secret = "§"', '{"password": "§"}', "password: §"),
    *("psql postgres://app:§@db/shop", "tool --password §", "curl -u admin:§ localhost", "mysql -p§ shop"),
    *("<password>§</password>", "- name: DB_PASSWORD\n  value: §", "echo § | docker login --password-stdin"),
)
PLANTED = (st.tuples(WITH_TOKEN, TOKENS) | st.tuples(WITH_PASSWORD, PASSWORDS)).map(
    lambda pair: pair[0].replace("§", pair[1])
)
ORDINARY = st.lists(
    one(
        *("The token expired.", "Reset your password", "export TOKEN=$TOKEN", "password: {{ .password }}"),
        *("git checkout 3f786850e387550fdab836ed7e6dc881de23001b", "https://example.com/a?b=c", "task-list"),
        *("curl -s localhost:8080", "src/login.py:54:def login(user):", "token = get_token()", "密码 已过期"),
    )
    | st.text(st.characters(codec="utf-8", exclude_characters=string.ascii_letters + ":"), max_size=12),
    max_size=4,
).map("\n".join)
GAPS = one(" ", "\n", "\r\n", "\t", " && ", "; ")
TEXTS = st.tuples(ORDINARY, one("\n", "\r\n"), PLANTED, GAPS, PLANTED | ORDINARY).map("".join)
FIELDS = one(
    lambda text: e.Prompt(text=text),
    lambda text: e.Claim(text=text),
    lambda text: e.ToolCall(tool="bash", arguments={"command": text}),
    lambda text: e.ToolCall(tool="write", arguments={"path": "a.txt", "content": text}, description=text),
    lambda text: e.ToolCall(tool="mcp__db", arguments={"rows": [{"note": text}], text: 1}),
    lambda text: e.ToolResult(call_id="c", output=text),
    lambda text: e.Check(command=text, output=text),
    lambda text: e.ProviderError(message=text),
    lambda text: e.Unrecognised(fields={"said": [text]}),
)


@examples(400)
@given(TEXTS, FIELDS)
def test_a_planted_secret_reaches_no_record_and_no_state(text, event_with):
    play = Play()
    play.send(event_with(text))
    kept = canonical(list(map(document, play.records))) + repr(play.state)
    assert "Zq7" not in kept
    assert "[REDACTED:" in kept


@examples(150)
@given(PLANTED)
def test_nor_does_it_survive_inside_json_that_is_itself_text(text):
    assert "Zq7" not in SEALER.redact_text(json.dumps({"log": text}))


@examples(60)
@given(PLANTED, one(MAX_STORED_TEXT // 2, MAX_STORED_TEXT * 2), st.integers(0, 80), st.booleans())
def test_nor_at_the_cut_in_a_long_text(text, cut, overlap, from_the_end):
    ends = ["\n" * (cut - overlap), "\n" * (MAX_STORED_TEXT * 3)]
    assert "Zq7" not in SEALER.seal(e.Prompt(text=text.join(ends[::-1] if from_the_end else ends))).text


@examples(300)
@given(TEXTS)
def test_redacting_again_changes_nothing(text):
    once = SEALER.redact_text(text)
    assert SEALER.redact_text(once) == once


@examples(150)
@given(ORDINARY, PLANTED, ORDINARY)
def test_the_lines_around_a_secret_are_kept(before, secret, after):
    redacted = SEALER.redact_text(f"{before}\n{secret}\n{after}")
    assert redacted.startswith(f"{before}\n")
    assert redacted.endswith(f"\n{after}")


@examples(100)
@given(st.dictionaries(one("command", "content", "rows"), ORDINARY | st.lists(ORDINARY | st.integers())))
def test_a_call_with_no_secret_is_stored_as_it_came(arguments):
    call = e.ToolCall(tool="mcp__db", arguments=arguments)
    assert SEALER.seal(call) == call
