"""What `agentguard report` writes. How the page works is tested in browser/test_report_page.py."""

import json
import re

import pytest
from click.testing import CliRunner

from agentguard.cli.main import main
from tests.console.failed_runs import (
    SECRET,
    broken_live,
    diagnosed,
    embedded,
    looping_chat,
    rate_limited,
)
from tests.console.recorded_runs import break_the_check


@pytest.fixture(scope="module")
def nothing_running(temporary_stack):
    with temporary_stack() as stack:
        yield stack


@pytest.fixture
def out(tmp_path):
    return tmp_path / "page.html"


def reported(stack, target, out, *flags, **options):
    done = stack.cli("report", str(target), "--out", str(out), *flags, **options)
    assert done.returncode == 0, done.stderr
    return embedded(out)


def test_a_file_gives_a_redacted_page_with_the_diagnosis_of_diagnose(nothing_running, tmp_path, out):
    chat = looping_chat(tmp_path / "chat.json")
    report = reported(nothing_running, chat, out)
    [run], page = report["runs"], out.read_text()
    shown = report["answers"][f"/api/v1/runs/{run}/diagnosis"]["diagnosis"]
    printed = json.loads(nothing_running.cli("diagnose", str(chat), "--json").stdout)

    assert shown["failure_class"] == "loop_progress_failure"
    assert (shown["root"], shown["evidence"]) == (printed["root"], printed["evidence"])
    assert "[REDACTED:" in page
    assert SECRET not in page
    assert str(tmp_path) not in page
    assert "<img src" not in page
    assert "embeds the run's data" in page[:100]
    assert not nothing_running.home.path.exists()


def test_standard_input_and_a_file_with_a_bom_give_the_same_run(nothing_running, tmp_path, out):
    chat = looping_chat(tmp_path / "chat.json")
    piped = reported(nothing_running, "-", out, input=chat.read_text())
    chat.write_text("\ufeff" + json.dumps(json.loads(chat.read_text()), indent=1), newline="\r\n")
    assert reported(nothing_running, chat, out)["runs"] == piped["runs"]


def test_a_folders_good_runs_are_written_and_its_bad_file_is_named(nothing_running, tmp_path, out):
    looping_chat(tmp_path / "a.json")
    whole = looping_chat(tmp_path / "b.json", detours=1).read_text()
    (tmp_path / "c.json").write_text(whole[:-200])
    done = nothing_running.cli("report", str(tmp_path), "--out", str(out), "--json")
    assert (done.returncode, "c.json" in done.stderr) == (2, True)
    report = embedded(out)
    assert (len(report["runs"]), report["start"]) == (2, "/runs")
    assert json.loads(done.stdout)["runs"] == report["runs"] == report["cases"]


def test_a_record_that_was_left_out_is_named(tmp_path, out):
    chat = looping_chat(tmp_path / "chat.jsonl")
    chat.write_text("\n".join(map(json.dumps, json.loads(chat.read_text())["messages"]))[:-20])
    done = CliRunner(env={"AGENTGUARD_HOME": str(tmp_path / "home")}).invoke(
        main, ["report", str(chat), "--out", str(out)]
    )
    assert (done.exit_code, "note: chat.jsonl: The last record" in done.stderr) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("target", "page", "code", "words"),
    [
        ("missing.json", "page.html", 2, "missing.json"),
        ("chat.json", "chat.json", 2, "should end in .html"),
        ("chat.json", "nowhere/page.html", 2, "There is no folder nowhere"),
        ("page.html", "page.html", 2, "is the run's own file"),
        ("run_0123456789", "page.html", 3, "agentguard up"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(tmp_path, monkeypatch, out, target, page, code, words):
    looping_chat(tmp_path / "chat.json")
    out.write_text("An earlier report")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.chdir(tmp_path)
    done = CliRunner(env={"AGENTGUARD_HOME": str(tmp_path / "home")}).invoke(
        main, ["report", target, "--out", page]
    )
    assert (done.exit_code, words in done.stderr) == (code, True), done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_stored_runs_page_holds_what_the_console_serves(console, stack, guard, agent, tmp_path_factory):
    run, out = broken_live(guard, agent), tmp_path_factory.mktemp("out") / "page.html"
    diagnosed(console, run)
    answers = reported(stack, run[:12], out)["answers"]
    del answers["/api/v1/runs"], answers[f"/api/v1/runs/{run}/diagnosis"]  # these two are narrowed
    assert answers == {address: console.get(address.removeprefix("/api/v1")) for address in answers}
    assert r"-right\n+wrong" in out.read_text()
    reported(stack, run, out, "--without-diffs")
    assert "+wrong" not in out.read_text()


def test_a_run_that_goes_on_is_diagnosed_as_it_stands(stack, guard, agent, out):
    run = break_the_check(guard, agent)
    view = reported(stack, run, out)["answers"][f"/api/v1/runs/{run}/diagnosis"]
    assert view["running"]
    assert view["diagnosis"]["evidence"]


def test_a_case_has_its_runs_and_no_more_of_other_runs_than_it_shows(console, stack, out):
    other = rate_limited(stack)
    diagnosed(console, other)
    assert stack.cli("cases", "confirm", other, "--note", "Raised the quota").returncode == 0
    run = rate_limited(stack)
    diagnosed(console, run)
    case = re.search(r"inc_\w+", stack.cli("case", "open", "The outage", "--run", run).stdout)[0]

    report = reported(stack, case, out)
    assert (report["start"], report["runs"]) == (f"/cases/{case}", [run])
    assert "Raised the quota" in out.read_text()
    assert other not in out.read_text()
