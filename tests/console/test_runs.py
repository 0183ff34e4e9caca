"""Finding runs and reading their timelines, through the real console, gateway and Postgres."""

from typing import get_args

import pytest

from agentguard.client.people import People
from agentguard.console.views.outline import run_outline
from agentguard.console.views.runs import recorded_run
from agentguard.console.views.timeline import EventKind, timeline_page, timeline_pages
from agentguard.trace.events import (
    EVENT,
    Event,
    Prompt,
    ProviderError,
    RunEnd,
    RunStart,
    ToolCall,
    ToolResult,
)
from agentguard.trace.terms import Adapter, Anchors, Terms
from tests.console.recorded_runs import break_the_check, calls, imported, numbered, perform
from tests.eventually import eventually
from tests.hook.support import Agent


@pytest.fixture(scope="module")
def live(guard, tmp_path_factory):
    agent = Agent(guard.stack.env, tmp_path_factory.mktemp("project"))
    return break_the_check(guard, agent), agent


@pytest.fixture(scope="module")
def long_run(stack):
    return imported(stack, calls(150, goal="Count sheep", denied={7, 140}))


def found(console, **filters):
    return [run["id"] for run in console.get("/runs", **filters)["items"]]


@pytest.mark.parametrize(
    ("words", "matches"),
    [
        ("INVOICE", True),
        ("100%  mend", True),
        ("修复", True),
        ("éCOLE", True),
        (r"C:\temp", True),
        ('"quoted"', True),
        ("invoice sheep", False),
        ("in%ce", False),
        ("inv_ice", False),
        ("enforcement", False),  # a key of the stored summary
        ("'; --\0", False),
    ],
)
def test_a_search_takes_words_as_they_are_typed(console, stack, words, matches):
    run = imported(stack, calls(1, goal='Mend the invoice 100% 修复 at École, C:\\temp \0 "quoted"'))
    assert (run in found(console, q=words)) is matches


@pytest.mark.parametrize(
    ("prompt", "goal"),
    [
        ("<pr_description>\nConsider the following PR description:\nTotals are wrong", "Totals are wrong"),
        ("<task>\r\n\r\nRound the totals\r\n", "Round the totals"),
        ("Mend these:\ntotals", "Mend these:\ntotals"),
        ("<b> is not closed", "<b> is not closed"),
        ("<task>", "<task>"),
    ],
)
def test_a_run_is_listed_by_its_task_and_not_by_the_wrapping(console, stack, prompt, goal):
    events = numbered([RunStart(adapter=Adapter(name="wrapper")), Prompt(text=prompt), RunEnd()])
    listed = console.get(f"/runs/{imported(stack, events)}")
    assert listed["goal"] == recorded_run("run", events).goal == goal


def test_filters_keep_only_their_runs(console, live, long_run):
    assert found(console, capture="live") == found(console, phase="running") == [live[0]]
    assert found(console, having="drift") == [live[0]]
    assert set(found(console, having="denied")) == {live[0], long_run}
    assert found(console, having="held") == []
    assert found(console, having="denied", capture="reconstructed", q=long_run[4:12]) == [long_run]


def test_a_run_is_found_by_its_diagnosis(console, stack):
    start = RunStart(adapter=Adapter(name="unlucky"))
    run = imported(stack, numbered([start, ProviderError(status=429, message="Rate limit reached")]))
    eventually(lambda: run in found(console, verdict="failed"))
    assert console.get(f"/runs/{run}")["failure_class"] == "provider_transport_failure"
    assert found(console, q="provider_transport") == [run]
    assert run not in found(console, verdict="healthy")


def test_pages_of_runs_leave_none_out(console, stack):
    runs = [imported(stack, calls(1, goal=f"Paged {n}")) for n in range(5)]
    pages = [console.get("/runs", q="paged", limit=2, offset=offset) for offset in (0, 2, 4)]
    assert [run["id"] for page in pages for run in page["items"]] == runs[::-1]
    assert [page["more"] for page in pages] == [True, True, False]


def test_the_pages_of_a_ledger_and_of_a_file_are_the_same(console, stack, long_run):
    with People(stack.home) as people:
        events = [EVENT.validate_json(each.body) for each in people.events(long_run)]
    pages = {after: page.model_dump(mode="json") for after, page in timeline_pages(events)}
    assert {after: console.get(f"/runs/{long_run}/events", after=after) for after in pages} == pages
    entries = [entry for page in pages.values() for entry in page["items"]]
    decided = [entry["decision"]["seq"] for entry in entries if entry["decision"]]
    assert sorted([entry["seq"] for entry in entries] + decided) == list(range(1, len(events) + 1))
    assert pages[200]["items"][-1]["decision"]["seq"] == 301  # over the edge of its page
    stored, read = console.get(f"/runs/{long_run}"), recorded_run(long_run, events)
    assert (read.events, read.allowed, read.denied) == (stored["events"], stored["allowed"], 2)


def test_the_gateway_reads_no_more_than_it_is_asked_for(stack, long_run):
    with People(stack.home) as people:
        assert [each.seq for each in people.stretch(long_run, after=10, until=310)] == list(range(11, 311))


def test_an_event_is_found_by_its_id_or_its_text(console, long_run):
    def seqs(**sought):
        return console.get(f"/runs/{long_run}/matches", **sought)["items"]

    assert (seqs(event="call-140"), seqs(event="answer-140"), seqs(event="none\0")) == ([420], [421], [])
    assert (seqs(q="printed <77>"), seqs(q="no-counting"), seqs(q="step%7")) == ([233], [22, 421], [])


def test_the_outline_tells_checks_blocks_drift_and_changes(console, live):
    run, _ = live
    outline = console.get(f"/runs/{run}/outline")
    entries = {each["seq"]: each for each in console.get(f"/runs/{run}/events")["items"]}
    marked = {mark: [entries[seq]["line"] for seq in seqs] for mark, seqs in outline["marks"].items()}

    assert [each["status"] for each in outline["checks"]] == ["passed", "failed", "unknown"]
    assert marked["blocked"][0] == "echo forbidden"
    assert marked["drift"] == ["Done. All tests pass."]
    assert marked["files"] == ["echo wrong > app.txt"]
    [change] = outline["changes"]
    patch = console.get(f"/runs/{run}/diff", before=change["before"], after=change["after"])["diff"]
    assert "-right\n+wrong\n" in patch


def test_an_outline_that_grew_is_that_of_the_whole_run(console, stack, live):
    run, agent = live
    before = console.get(f"/runs/{run}/outline")
    perform(agent, "echo right > app.txt")
    with People(stack.home) as people:
        whole = run_outline(run, (EVENT.validate_json(each.body) for each in people.events(run)))
    assert console.get(f"/runs/{run}/outline") == whole.model_dump(mode="json")
    assert len(whole.changes) == len(before["changes"]) + 1


def test_a_diff_reads_no_other_runs_snapshots(console, live, long_run):
    change = console.get(f"/runs/{live[0]}/outline")["changes"][0]
    trees = {"before": change["before"], "after": change["after"]}
    refused = console.api.get(f"/runs/{long_run}/diff", params=trees)
    assert refused.is_client_error
    assert "wrong" not in refused.text


@pytest.mark.parametrize(
    "path",
    [
        "/runs?having=luck",
        "/runs?limit=100000",
        f"/runs?q={'x' * 201}",
        "/runs/run_ffffffffff",
        "/runs/%00/events",
        "/runs/{run}/events?after=99999999999",
        "/runs/{run}/matches",
        "/runs/{run}/diff?before=a&after=b",
    ],
)
def test_a_bad_request_is_told_why(console, long_run, path):
    refused = console.api.get(path.format(run=long_run))
    assert refused.is_client_error
    assert refused.json()["message"]


def test_an_edit_is_shown_as_a_diff_with_nothing_hidden():
    arguments = {"path": "a\n.py", "old_string": "x = 1\ny", "new_string": "x = 2\r\ny", "replace_all": False}
    [entry] = timeline_page(numbered([ToolCall(tool="edit", arguments=arguments)])).items
    assert entry.patch == "--- a .py\n+++ a .py\n@@ -1,2 +1,2 @@\n-x = 1\n+x = 2\r\n y\n"
    assert (entry.text, entry.fields["arguments.replace_all"]) == ("a\n.py", "false")


def test_every_kind_of_event_can_be_an_entry():
    kinds = {each.model_fields["kind"].default for each in get_args(Event)}
    assert kinds == {*get_args(EventKind), "decision"}


def test_a_run_that_nothing_decided_still_shows_its_checks_edits_and_drift():
    events = [RunStart(adapter=Adapter(name="log"), terms=Terms(anchors=Anchors(workspace="/work")))]
    for n, command in enumerate(["sed -i s/a/b/ app.py", "pytest", *["cat app.py"] * 5]):
        events.append(ToolCall(call_id=str(n), tool="bash", arguments={"command": command}))
        events.append(ToolResult(call_id=str(n), exit_code=int(command == "pytest"), output="1 failed"))
    outline = run_outline(
        "run_1", [it.model_copy(update={"capture": "synthetic"}) for it in numbered(events)]
    )
    assert (outline.marks["files"], outline.marks["blocked"]) == ((2,), ())
    assert [(each.seq, each.status) for each in outline.checks] == [(4, "failed")]
    assert [(each.seq, each.findings[0].detector) for each in outline.hindsight] == [(14, "loop")]
