"""A file as people really save it gives the same result as a clean one, or a message that names the cause."""

import re

import pytest

from agentguard.errors import AgentGuardError
from tests.fuzz.readers import scratch
from tests.fuzz.targets import TARGETS

FILES = [
    name
    for name in TARGETS
    if re.match("check|run-|manifest|plan|skill|tools|profile|labels|outcomes|cases|memories|incident", name)
    or re.match("document|settings|mcp-pins", name)
    if name
    not in ("run-otlp-protobuf", "run-canonical")  # one is no text, and the other's target forges hashes
]
WAYS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n\n{text}\n\n".encode(),
}


@pytest.fixture(autouse=True)
def _scratch():
    with scratch():
        yield


def sample(name):
    return TARGETS[name].seeds()[0].decode()


@pytest.mark.parametrize("name", TARGETS)
def test_the_fuzzer_starts_from_samples_that_are_accepted(name):
    for seed in TARGETS[name].seeds()[:5]:
        assert TARGETS[name].read(seed) is not None


@pytest.mark.parametrize("name", FILES)
def test_marks_line_ends_and_blank_lines_change_nothing(name):
    read, text = TARGETS[name].read, sample(name)
    clean = read(text.encode())
    assert [way for way, saved in WAYS.items() if read(saved(text)) != clean] == []


@pytest.mark.parametrize("name", FILES)
def test_utf_16_as_powershell_writes_it_is_read_or_named(name):
    read, text = TARGETS[name].read, sample(name)
    try:
        outcome = "the same" if read(text.encode("utf-16")) == read(text.encode()) else "another result"
    except AgentGuardError as error:
        outcome = str(error)
    assert outcome == "the same" or "UTF-8" in outcome
