import pytest

from agentguard.guard.sealing import Sealer
from agentguard.trace.events import Claim, Prompt, ToolCall, ToolResult
from agentguard.trace.limits import MAX_STORED_TEXT
from agentguard.trace.terms import Anchors
from tests.guard.play import Play

BODY = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fs5Gj0YaEuIo"  # made up, and joined to each prefix only here
PASSWORD = "c0rrect-h0rse"
PLANTED = [
    *(
        (f"found {prefix}{BODY} here", BODY)
        for prefix in (
            "ghp_",
            "github_pat_",
            "sk-ant-api03-",
            "sk_live_",
            "xoxb-",
            "glpat-",
            "AIza",
            "npm_",
            "hf_",
            "hvs.",
            "agc_",
        )
    ),
    ("id AKIA" + BODY[:16].upper(), BODY[:16].upper()),
    (f"eyJ{BODY}.eyJ{BODY}.{BODY}", BODY),
    (f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY}\nAb==\n-----END RSA PRIVATE KEY-----", BODY),
    (f'{{"k": "-----BEGIN PRIVATE KEY-----\\n{BODY}\\n{BODY}\\n"}}', BODY),
    (f"curl -H 'Authorization: Bearer {BODY}' localhost", BODY),
    (f"curl -H 'X-Api-Key: {BODY}' localhost", BODY),
    (f"aws configure set aws_secret_access_key {BODY}", BODY),
    (f"\x1b[01;31mghp_{BODY}\x1b[m", BODY),
    (f'{{"log": "line\\nsk-{BODY}"}}', BODY),
    (f"existingSecret: {BODY}", BODY),
    (f"existingSecret: {BODY.lower()}", BODY.lower()),
    (f"clientSecret: {PASSWORD}", PASSWORD),
    (f"client-key-data: {BODY}", BODY),
    (f"curl 'localhost/?access_token={BODY}&page=2'", BODY),
    *(
        (text.replace("@@", PASSWORD), PASSWORD)
        for text in (
            "psql postgresql://app:@@@db/shop",
            "export DB_PASSWORD=@@",
            "PGPASSWORD='@@' psql",
            'DB_PASS="with spaces @@"',
            '{"password": "@@"}',
            'curl -d "{\\"password\\": \\"@@\\"}" localhost',
            "password: @@",
            'client_secret = "@@"',
            "aws_secret_access_key = @@",
            "db_password := '@@'",
            '{"log": "DB_PASSWORD=a\\u00e9@@"}',
            '{"log": "- name: DB_PASSWORD\\n  value: @@"}',
            "<password>@@</password>",
            "echo @@ | docker login --password-stdin",
            "the db password is @@",
            "password: |\n  @@",
            'DB_PASSWORD="%@@"',
            "DB_PASSWORD=-@@",
            "curl -u admin:'two @@' localhost",
            'PASSWORD="a\\$@@"; echo $PASSWORD',
            "- name: DB_PASSWORD\n  value: @@",
            "tool --password @@",
            "tool --api-key=@@",
            "curl -u admin:@@ localhost",
            "mysql -u root -p@@ shop",
            "docker login -u me -p @@",
            "psql -c \"alter user app password '@@'\"",
            "machine example.com login me password @@",
            "db.internal:5432:shop:app:@@",
            "echo '*:*:*:postgres:@@' > ~/.pgpass",
            "apiVersion: v1\ndata:\n  user: YXBw\n  url: @@\nkind: Secret\n",
            "items:\r\n- apiVersion: v1\r\n  data:\r\n    url: @@\r\n  kind: Secret\r\n",
            "kubectl apply -f - <<EOF\nkind: Secret\nstringData:\n  app.conf: |\n    a\n\n    b @@\nEOF",
            '{\n  "data": {\n    "user": "YXBw",\n    "url": "@@"\n  },\n  "kind": "Secret"\n}',
            '{"note": "{\\"data\\":{\\"a\\":\\"YXBw\\",\\"url\\":\\"@@\\"},\\"kind\\":\\"Secret\\"}"}',
        )
    ),
]


def recorded(play):
    return "".join(record.model_dump_json() for record in play.records)


@pytest.mark.parametrize(("text", "secret"), PLANTED)
def test_a_secret_is_marked_wherever_it_appears(text, secret):
    play = Play()
    play.send(Prompt(text=text))
    play.send(ToolCall(tool="bash", arguments={"command": text}, description=text))
    play.send(ToolCall(tool="custom", arguments={"deep": [{"note": text}]}))
    play.send(ToolResult(call_id="c", output=f"before\n{text}\nafter"))
    play.send(Claim(text=text))
    assert secret not in recorded(play)
    assert "[REDACTED:" in play.records[1].text


@pytest.mark.parametrize(
    "arguments",
    [
        {"password": PASSWORD},
        {"headers": {"Authorization": PASSWORD}},
        {"env": [{"name": "DB_PASSWORD", "value": PASSWORD}]},
        {"manifest": {"kind": "Secret", "stringData": {"url": PASSWORD}}},
        {"command": ["tool", "--password", PASSWORD]},
        {"command": f"TOKEN={PASSWORD}; tool $TOKEN"},
    ],
)
def test_a_secret_is_known_by_its_name_and_stays_out_of_the_effects(arguments):
    play = Play()
    play.send(ToolCall(tool="bash", arguments=arguments))
    assert PASSWORD not in recorded(play)


@pytest.mark.parametrize(
    "text",
    [
        "kind: ConfigMap\ndata:\n  level: debug\n---\nkind: Secret\ndata:\nmetadata:\n  name: shop\n",
        "kind: Secret\ndata:\n  url: {{ .Values.url | b64enc }}\n",
        "llm: {existingSecret: llm-key}\n--set tlsSecret=console-tls.\nsecret: {secretName: desk}",
        'tool --password="$password" --client-key "$PKI/admin.key"',
        "main.c:120:4:error:undeclared",
        "max_tokens=4096 token_type: bearer PWD=/workspace",
        "token = next_token(stream)\npassword = self.password\nsecret: str\napi_key = None",
        'curl -H "Authorization: Bearer $TOKEN" --password-file creds https://example.com:8443/a@b',
        "password: ${DB_PASSWORD}\ntoken: {{ .Values.token }}",
        "mkdir -p build && git show 0123456789abcdef0123456789abcdef01234567",
        "disk-usage-of-the-whole-long-named-cluster; 3 passed, 1 bypass=yes",
    ],
)
def test_talk_of_secrets_is_left_alone(text):
    assert Sealer(b"").redact_text(text) == text


def test_a_password_is_no_path_for_starting_with_a_dollar():
    assert BODY not in Sealer(b"").redact_text(f"password: $A/{BODY}")


def test_a_rule_judges_the_call_as_it_was_sent():
    play = Play(f"""rules: [{{name: r, when: '"{PASSWORD}" in effect.args', decision: deny, reason: x}}]""")
    assert play.bash(f"tool --password {PASSWORD}").outcome == "deny"


def test_a_command_cannot_hide_from_an_approver_inside_a_password():
    shown = Sealer(b"").redact_text('echo "password="x; reboot now; echo "y"')
    assert shown.count(";") == 2


def test_a_secret_in_the_terms_is_redacted_too():
    start = Play(goal=f"Use ghp_{BODY}", anchors=Anchors(check=f"TOKEN={BODY} make")).records[0]
    assert BODY not in Sealer(b"").seal(start).model_dump_json()


def test_a_long_result_keeps_its_ends_and_a_keyed_digest_of_the_whole():
    result = ToolResult(call_id="c", output="first\n" + "x" * 10**6 + "\nlast")
    kept, other_key = (Sealer(key).seal(result).output for key in (b"a", b"b"))
    assert (kept[:5], kept[-4:]) == ("first", "last")
    assert len(kept) < MAX_STORED_TEXT + 200
    assert f"[CUT: {len(result.output)} characters in all, hmac-sha256 " in kept
    assert kept != other_key


def test_no_half_of_a_secret_is_left_at_a_cut():
    output = "x" * (MAX_STORED_TEXT // 2 - 16) + f" ghp_{BODY} " + "y" * 10**6
    assert BODY[:8] not in Sealer(b"").seal(ToolResult(call_id="c", output=output)).output


@pytest.mark.parametrize("value", ["test", "workspace", "exec", "2026"])
def test_a_secret_that_is_an_ordinary_word_breaks_nothing(value):
    play = Play(anchors=Anchors(check="npm test"))
    play.send(ToolCall(tool="write", arguments={"path": "tests/a.py", "content": f"token = {value}"}))
    assert play.records[-1].effects[-1].target == "/workspace/tests/a.py"
    play.bash(f"JWT_SECRET={value} npm test")
    assert play.state.memory.check == "passed"


def test_a_closing_quote_opens_no_secret():
    command = 'echo "token=" && kubectl delete ns prod && echo "x"'
    assert Sealer(b"").redact_text(command) == command


def test_calls_that_differ_only_in_a_secret_are_no_loop():
    play = Play("drift: {loop: hold}")
    assert all(play.bash(f"tool --token=value-{n}", output="no").allowed for n in range(6))


def test_markers_never_push_a_text_out_of_its_field_or_cut_it_silently():
    start = Play(goal="token=abcd\n" * 1400, labels={"team": "sk-platform-engineering-prod"}).records[0]
    sealed = Sealer(b"").seal(start)
    assert (sealed.terms.goal[-1], sealed.labels) == ("…", start.labels)
    assert Sealer(b"").seal(Claim(text="token=abcd\n" * 300 + "last")).text.endswith("last")


def test_an_event_with_too_much_to_search_is_cut_and_never_kept_unsearched():
    call = ToolCall(tool="t", arguments={"rows": [f"token={PASSWORD}\n" * 3000] * 90})
    kept = Sealer(b"").seal(call).model_dump_json()
    assert PASSWORD not in kept
    assert "[CUT: too much to search for secrets]" in kept


def test_ids_that_hold_secrets_stay_apart_and_still_link_a_result_to_its_call():
    play, ids = Play(), [f"ghp_{BODY}{end}" for end in "ab"]
    for each in ids:
        play.send(ToolCall(id=f"{each}c", call_id=each, tool="t"))
    play.send(ToolResult(call_id=ids[0]))
    _, first, decision, second, _, result = play.records

    assert BODY not in recorded(play)
    assert (result.call_id, result.parent, decision.parent) == (first.call_id, first.id, first.id)
    assert first.call_id != second.call_id
    assert Sealer(b"another").seal(first) == first
