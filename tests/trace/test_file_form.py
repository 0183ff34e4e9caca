import json
from pathlib import Path

import jsonschema
import pytest

from agentguard.errors import InvalidInputError
from agentguard.trace.chain import Head, canonical, document
from agentguard.trace.jsonl import SCHEMA, BrokenChainError, event_line, header_line, read_verified
from tests.guard.test_history import eventful_run

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def events():
    return [event.model_copy(update={"seq": seq}) for seq, event in enumerate(eventful_run().records, 1)]


@pytest.fixture
def lines(events):
    head, lines = Head.start("run_test"), []
    for event in events:
        body = canonical(document(event))
        head = head.after(body)
        lines.append(event_line(body, head.hash))
    return [header_line("run_test", head), *lines]


def read(lines):
    return list(read_verified(lines, name="run.jsonl")[1])


def test_a_file_gives_its_events_back(lines, events):
    assert read(lines) == events


def test_every_line_fits_the_published_schema_and_a_wrong_one_does_not(lines):
    validator = jsonschema.Draft202012Validator(
        json.loads((ROOT / f"docs/schemas/{SCHEMA}.json").read_text())
    )
    for line in lines:
        validator.validate(json.loads(line))
    assert not validator.is_valid({"kind": "tool_call", "id": "a", "seq": 1})


def test_a_file_that_another_program_has_respaced_still_verifies(lines, events):
    assert (
        read([json.dumps(json.loads(line), ensure_ascii=False) + "\r\n" for line in lines] + ["\r\n"])
        == events
    )


@pytest.mark.parametrize(
    ("tamper", "said"),
    [
        (
            lambda lines: [line.replace("Mend it", "Bend it") for line in lines],
            "run.jsonl:3: event 2 does not match",
        ),
        (lambda lines: lines[:3] + lines[4:], "expected event 3, found event 4"),
        (lambda lines: [*lines[:3], lines[2], *lines[3:]], "expected event 3, found event 2"),
        (lambda lines: lines[:-1], "were recorded"),
        (lambda lines: [lines[0].replace("run_test", "run_other"), *lines[1:]], "event 1 does not match"),
    ],
)
def test_a_changed_file_does_not(lines, tamper, said):
    with pytest.raises(BrokenChainError, match=said):
        read(tamper(lines))


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda lines: [], "is empty"),
        (lambda lines: lines[1:], "not a header"),
        (lambda lines: [lines[0].replace(".v1", ".v2"), *lines[1:]], "not a header"),
        (lambda lines: [*lines[:2], lines[2][:20]], "run.jsonl:3: is not JSON"),
        (lambda lines: [*lines[:2], '{"kind": "prompt"}'], "text: is required"),
        (lambda lines: [lines[0], "[" * 100_000], "is not JSON"),
    ],
)
def test_a_malformed_file_is_refused_with_its_line(lines, damage, said):
    with pytest.raises(InvalidInputError, match=said):
        read(damage(lines))
