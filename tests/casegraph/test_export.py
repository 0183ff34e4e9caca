"""Exports are the same on every machine, and an agent's text stays text in them."""

import json
import os
import re
import subprocess
import sys
from hashlib import sha256
from html.parser import HTMLParser
from pathlib import Path

import jsonschema
import pytest

from agentguard.casegraph.export import Format, export
from agentguard.casegraph.graph import SCHEMA, Graph
from agentguard.casegraph.projection import project
from tests.casegraph.support import case, edge, node, recovery, released, run_of

ROOT = Path(__file__).parents[2]
MARKUP = '"] --> x["<img src=x></title> `a` $$b$$ #35; direction LR\n%%{init}%% \x1b[2J\u202e'


@pytest.fixture
def graph():
    play = released()
    play.bash(f"echo '{MARKUP}'", output=MARKUP, id='"><i>')
    said = node("said", "claim", MARKUP, text=MARKUP, author=MARKUP)
    return project(case(said, edge('said explains "><i>'), runs=[run_of(play, plans=[recovery()])]))


def text_of(graph, format_):
    return export(graph, format_).content.decode()


@pytest.mark.parametrize("format_", Format)
def test_the_receipt_names_the_bytes_and_no_control_is_among_them(graph, format_):
    made = export(graph, format_)
    assert made.receipt.sha256 == sha256(made.content).hexdigest()
    assert made.receipt.graph_sha256 == export(graph, Format.JSON).receipt.sha256
    assert made.content.decode().replace("\n", "").isprintable()


def test_json_fits_its_schema_and_loses_nothing(graph):
    text = text_of(graph, Format.JSON)
    jsonschema.validate(json.loads(text), json.loads((ROOT / f"docs/schemas/{SCHEMA}.json").read_text()))
    assert Graph.model_validate_json(text) == graph
    assert graph.by_id["said"].text == MARKUP


def test_the_page_holds_only_its_own_markup_and_every_link_leads_somewhere(graph):
    tags, ids, links, words = set(), set(), set(), []

    class Reader(HTMLParser):
        handle_data = words.append

        def handle_starttag(self, tag, attributes):
            tags.add(tag)
            ids.update(f"#{value}" for name, value in attributes if name == "id")
            links.update(value for name, value in attributes if name in ("href", "src"))

    Reader().feed(text_of(graph, Format.HTML))
    assert not tags & {"script", "img", "i", "link"}
    assert links
    assert links <= ids
    assert MARKUP.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e") in words


def test_a_mermaid_label_holds_only_words_and_entities(graph):
    text = text_of(graph, Format.MERMAID)
    labels = re.findall(r'^    n\d+\["(.*)<br/>(.*)"\]$', text, re.MULTILINE)
    assert len(labels) == len(graph.nodes)
    assert all(re.fullmatch(r"(#\d+;|[\w ,./'?-])*", part) for label in labels for part in label)
    assert "direction LR" not in text
    assert "#92;x1b" in text


def test_a_large_flowchart_fits_mermaid_and_says_what_it_leaves_out():
    nodes = [node(f"n{n}", "evidence", "<" * 80) for n in range(300)]
    edges = [edge(f"n{a} supports n{b}") for a in range(40) for b in range(a)]
    text = text_of(project(case(*nodes, *edges)), Format.MERMAID)
    assert len(text) <= 50_000
    assert 0 < text.count("-->") <= 500
    assert "of 301 nodes are left out" in text


def test_another_process_gives_the_same_bytes():
    program = """
from agentguard.casegraph.export import Format, export
from agentguard.casegraph.projection import project
from tests.casegraph.support import case, edge, node
steps = [node(name) for name in "abcdefgh"] + [edge(f"{name} precedes h") for name in "abcdefg"]
print([export(project(case(*steps)), each).receipt.sha256 for each in Format])
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=os.environ | settings)
        for settings in ({"PYTHONHASHSEED": "1", "TZ": "UTC"}, {"PYTHONHASHSEED": "2", "TZ": "Asia/Tokyo"})
    }
    assert len(outputs) == 1
