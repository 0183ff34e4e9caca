"""An incident's Markdown becomes a reconstructed case, with only the edges that it states."""

import random

import pytest

from agentguard.casegraph.admission import admit
from agentguard.casegraph.incident import MAX_BYTES, read_incident
from agentguard.casegraph.lint import lint
from agentguard.casegraph.projection import project
from agentguard.casegraph.sources import Sources
from agentguard.errors import InvalidInputError
from agentguard.guard.sealing import Sealer

SECTIONS = [
    "## Timeline\n\n| time | what |\n|---|---|\n| 02:10 | Deploy |\n| 02:14 | Errors rise |\n",
    "## Evidence\n\n- E1: The pool is full\n- **E2**: No errors after the rollback. Checks H1\n",
    "## Root cause\n\n### H1: The release leaks connections\n\nSupported by E1.\n",
    "## Actions\n\n1. [x] S1: Roll back\n2. [ ] S2: Mend the leak (depends on S1)\n3. [ ] Tell support\n",
]
REPORT = "# Checkout outage\n\n" + "\n".join(SECTIONS)
STATED = {("e1", "supports", "h1"), ("e2", "checks", "h1"), ("s1", "precedes", "s2")}


def read(folder, **files):
    for name, content in files.items():
        (folder / f"{name}.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    incident = read_incident(folder)
    admit(Sources(id="inc_1"), incident.entries)
    return project(Sources(id="inc_1", entries=incident.entries)), incident.warnings


def stated(graph):
    return {(each.source, each.relation, each.target) for each in graph.edges if each.basis == "entry.edge"}


def test_a_report_becomes_a_reconstructed_case_and_is_left_as_it_was(tmp_path):
    graph, warnings = read(tmp_path, README=REPORT)
    assert (graph.title, warnings, stated(graph)) == ("Checkout outage", [], STATED)
    assert {each.capture for each in (*graph.nodes, *graph.edges)} == {"reconstructed"}
    assert (graph.by_id["h1"].type, graph.by_id["h1"].record.source) == ("claim", "README.md:17")
    assert graph.by_id["observation-2"].title == "02:14 | Errors rise"
    assert {each.node: each.state for each in graph.frontier} == {
        "s1": "completed",
        "s2": "ready",
        "step-1": "ready",
    }
    assert not lint(Sources(id="inc_1", entries=read_incident(tmp_path).entries))
    assert [each.read_text() for each in tmp_path.iterdir()] == [REPORT]


@pytest.mark.parametrize("seed", range(3))
def test_place_on_the_page_makes_no_edge(tmp_path, seed):
    assert stated(read(tmp_path, notes="\n".join(random.Random(seed).sample(SECTIONS, 4)))[0]) == STATED


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + REPORT,
        REPORT.replace("\n", "\r\n"),
        REPORT.upper(),
        REPORT.replace(" ", "\xa0"),
        REPORT.lower(),
        REPORT.replace("\n- ", "\n\n* "),
        "---\nseverity: 2\n---\n" + REPORT,
    ],
)
def test_however_it_was_saved(tmp_path, saved):
    graph, _ = read(tmp_path, README=saved)
    assert (graph.title.lower(), stated(graph), len(graph.nodes)) == ("checkout outage", STATED, 12)


def test_a_link_names_a_file_or_a_heading(tmp_path):
    graph, warnings = read(
        tmp_path,
        evidence="## Heap dump\n\n9 GB\n\n- of sockets\n\n## Pool\n\n```\nfull\n```\n",
        findings="- A leak. Evidence: [it](evidence.md#heap-dump)\n- Load, evidence: [all](./evidence.md)\n",
    )
    assert not warnings
    assert stated(graph) == {
        (f"evidence-{source}", "supports", f"claim-{target}") for source, target in [(1, 1), (1, 2), (2, 2)]
    }
    assert graph.by_id["evidence-1"].text == "9 GB\n\n- of sockets"


@pytest.mark.parametrize(
    "words", ["Not supported by E1", "See [the log](#evidence)", "`Supported by E1`", "~~Supported by E1~~"]
)
def test_a_mention_is_no_edge(tmp_path, words):
    assert not stated(read(tmp_path, a=f"## Evidence\n- E1: a log\n## Findings\n- A leak. {words}\n")[0])


@pytest.mark.parametrize("form", ["```yaml\n{}\n```\n", "{}\n"])
def test_a_title_does_not_take_a_secret_out_of_the_lines_that_show_it_to_be_one(tmp_path, form):
    secret = "Zq8hunter2xyzzy91"
    graph, _ = read(tmp_path, evidence=form.format(f"user: app\npassword: |\n  {secret}"))
    found = graph.by_id["evidence-1"]
    assert secret in found.text
    assert found.title.startswith("user: app")
    assert not any(secret in Sealer(b"key").redact_text(each) for each in (found.title, found.text))


def test_support_that_is_written_backwards_is_a_warning(tmp_path):
    graph, [warning] = read(tmp_path, a="## Evidence\n- E1: a log\n## Findings\n- A leak. Supports E1\n")
    assert (stated(graph), warning.split(": ")[0]) == (set(), "a.md:4")


@pytest.mark.parametrize("label", ["E\uff11", "\u01301"])
def test_a_label_that_can_be_no_name_stays_in_the_title(tmp_path, label):
    assert read(tmp_path, evidence=f"- {label}: a log\n")[0].by_id["evidence-1"].title == f"{label}: a log"


def test_a_written_approval_is_a_claim(tmp_path):
    graph, _ = read(tmp_path, approvals="- The on-call approved the restart\n")
    assert {each.type for each in graph.nodes} == {"case", "claim"}


def test_what_is_left_out_is_named(tmp_path):
    (folder := tmp_path / "incident").mkdir()
    (tmp_path / "private.md").write_text("Not for the case")
    (folder / "link.md").symlink_to(tmp_path / "private.md")
    (folder / "graph.png").touch()
    graph, warnings = read(folder, claims="- H1: a leak. Supported by E9\n- Load, blocked by H1\n")
    assert [each.split(":")[0] for each in warnings] == ["graph.png", "link.md", "claims.md", "claims.md"]
    assert (len(graph.nodes), stated(graph)) == (3, set())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (REPORT.encode("utf-16"), "Save it as UTF-8"),
        (REPORT.encode("utf-16-le"), "Save it as UTF-8"),
        (b"\n", "no Markdown with anything"),
        (b"a" * (MAX_BYTES + 1), "more than 2 MiB"),
        (b"- a\n" * 30_001, "more than 30,000 lines"),
        (b"*a **a " * 600 + b"b" + b" a** a*" * 600, "nested too deeply"),
        (
            b"## Logs\n" + b"- a\n" * 101 + b"## Causes\n" + b"- Evidence: [a](#logs)\n" * 100,
            "The links name",
        ),
    ],
    ids=["utf-16", "no-mark", "empty", "large", "long", "deep", "dense"],
)
def test_what_cannot_be_read_is_refused(tmp_path, content, words):
    with pytest.raises(InvalidInputError, match=words):
        read(tmp_path, notes=content)


def test_a_missing_folder(tmp_path):
    with pytest.raises(InvalidInputError, match="No such file"):
        read_incident(tmp_path / "nothing")
