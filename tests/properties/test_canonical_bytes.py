"""One value has one spelling, which survives storage, and a chain notices any change to it."""

import json
from datetime import UTC

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from agentguard.trace import events as e
from agentguard.trace.chain import Head, canonical, document
from agentguard.trace.jsonl import BrokenChainError, event_line, header_line, read_verified
from agentguard.wire import event_from_wire, event_to_wire
from tests.properties.seeded import examples, json_values, one

VALUES = json_values(st.text())
COMMON = {"id": one("e"), "agent": st.text(), "time": st.none() | st.datetimes(timezones=one(UTC))}
EVENTS = st.one_of(
    st.builds(e.Prompt, text=st.text(), **COMMON),
    st.builds(
        e.ToolCall, call_id=one("c"), tool=one("t"), arguments=st.dictionaries(st.text(), VALUES), **COMMON
    ),
    st.builds(e.ToolResult, call_id=one("c"), output=st.text(), exit_code=one(None, 0, -9), **COMMON),
    st.builds(e.Claim, text=st.text(), **COMMON),
)


def reordered(value):
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return list(map(reordered, value)) if isinstance(value, list) else value


def numbered(events):
    return [event.model_copy(update={"seq": seq}) for seq, event in enumerate(events, 1)]


def file_of(events):
    head, lines = Head.start("run"), []
    for body in map(canonical, map(document, events)):
        head = head.after(body)
        lines.append(event_line(body, head.hash))
    return [header_line("run", head), *lines]


def read(lines):
    return list(read_verified(lines, name="run.jsonl")[1])


@examples(150)
@given(st.dictionaries(st.text(), VALUES))
def test_it_is_printable_ascii_that_gives_the_value_back_whatever_the_order_of_keys(value):
    text = canonical(value)
    assert text.isascii()
    assert text.isprintable()
    assert json.loads(text) == value
    assert canonical(reordered(value)) == canonical(json.loads(text)) == text


@examples(80)
@given(st.lists(EVENTS, max_size=4).map(numbered), st.booleans())
def test_a_file_gives_its_events_back_however_its_json_is_spelled(events, ascii_only):
    lines = file_of(events)
    assert read(lines) == events
    assert read(json.dumps(reordered(json.loads(line)), ensure_ascii=ascii_only) for line in lines) == events


@examples(80)
@given(st.lists(EVENTS, min_size=1, max_size=3), EVENTS, st.integers(0, 2))
def test_no_event_can_be_replaced_even_with_its_own_hash_made_anew(events, other, place):
    place %= len(events)
    true, forged = (
        file_of(numbered(events)),
        file_of(numbered([*events[:place], other, *events[place + 1 :]])),
    )
    assume(document(events[place]) != document(other))
    for redone in range(place + 2, len(true) + 1):
        with pytest.raises(BrokenChainError):
            read([true[0], *forged[1:redone], *true[redone:]])


@examples(100)
@given(EVENTS)
def test_the_wire_changes_no_byte(event):
    event = event.model_copy(update={"time": None})  # the gateway's to set
    assert canonical(document(event_from_wire(event_to_wire(event)))) == canonical(document(event))
