"""What the fuzzer found, at its smallest. These need no atheris."""

import json

import pytest

from agentguard.errors import InvalidInputError
from tests.adapters.support import payload
from tests.fuzz.readers import scratch
from tests.fuzz.targets import SHEET, TARGETS, spans, traces

DIGITS = "9" * 5000  # more than `int` takes
REFUSED = [
    ("manifest", 'a: !!int ""', "holds a bad value"),
    ("manifest", "a: !!timestamp [b]", "is not valid YAML"),
    ("manifest", "kind: AgentRun\nspec: {goal: !!binary /w==}", "is not valid YAML"),
    ("manifest", "kind:\xa0AgentRun\nspec: {}", "no-break spaces"),
    ("profile", "a: !!bool b", "holds a bad value"),
    ("profile", "a: !!timestamp b", "is no agentguard.profile.v1"),
]
READ = [
    ("document-diff", f"--- a/a\n+++ b/a\n@@ -1,{DIGITS} +1 @@\n-a\n"),
    ("patch", f"--- a/a\n+++ b/a\n@@ -{DIGITS} +1 @@\n-one\n"),
    ("hook-claude-code", payload("PostToolUse", tool_name="t", tool_input={}, duration_ms=1e308).decode()),
    ("otlp-json", json.dumps(spans.otlp(traces()[0]) | {"\ud83d": 1})),
    ("otlp-json", json.dumps(spans.otlp(traces()[0])).replace("It timed out", "Cut in an emoji: \\ud83d")),
]


@pytest.fixture(autouse=True)
def _scratch():
    with scratch():
        yield


@pytest.mark.parametrize(("name", "text", "words"), REFUSED, ids=lambda text: text[:30])
def test_it_is_refused_in_words(name, text, words):
    with pytest.raises(InvalidInputError, match=words):
        TARGETS[name].read(text.encode())


@pytest.mark.parametrize(("name", "text"), READ, ids=lambda text: text[:30])
def test_it_is_read(name, text):
    assert TARGETS[name].read(text.encode())


def test_a_family_is_one_however_its_accents_are_composed():
    read = TARGETS["labels-csv"].read
    assert read(SHEET.replace("disk", "cafe\u0301").encode()) == read(
        SHEET.replace("disk", "caf\xe9").encode()
    )
