"""A report, opened from the disk with no network."""

import re

import pytest
from playwright.sync_api import expect

from tests.casework.support import node
from tests.console.chromium import axe, watched_context
from tests.console.failed_runs import broken_live, diagnosed, looping_chat
from tests.console.worked_cases import opened


def write_report(stack, target, folder, *flags):
    out = folder / "a report.html"
    done = stack.cli("report", str(target), "--out", str(out), *flags)
    assert done.returncode == 0, done.stderr
    return out.as_uri()


@pytest.fixture(scope="module")
def of_files(temporary_stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    looping_chat(folder / "short.json")
    looping_chat(folder / "long.json", detours=120)
    with temporary_stack() as nothing_running:
        return write_report(nothing_running, folder, folder)


@pytest.fixture
def offline(browser):
    """Fails afterwards if the page asked for anything but itself."""
    with watched_context(browser, offline=True) as context:
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        yield context.new_page()
    assert all(url.endswith("report.html") for url in asked), asked


def go_through_the_modes(page, *, plan, run, claim):
    seen = {"Overview": claim, "Plan": plan, "Run": run, "Review": claim, "Evidence": claim}
    for mode, words in seen.items():
        page.get_by_role("tab", name=re.compile(f"^{mode}")).first.click()
        expect(page.get_by_role("tabpanel").first).to_contain_text(words)
        expect(page.get_by_role("alert")).to_have_count(0)
    axe(page)


def test_a_files_report_leads_from_the_diagnosis_to_its_events_and_all_five_modes(offline, of_files):
    page = offline
    page.goto(of_files)
    expect(page.get_by_text("This page embeds the run's data")).to_be_visible()
    page.get_by_role("row").filter(has_text="long.json").get_by_role("link").click()
    page.get_by_role("tab", name="Diagnosis").click()
    expect(page.get_by_role("heading", name="It went round in a loop").first).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Confirm|Diagnose now|bisect"))).to_have_count(0)
    axe(page)

    page.get_by_role("link", name=re.compile(r"Event \d{3}")).first.click()  # pages away from the first
    cited = page.get_by_role("option", selected=True)
    expect(cited).to_contain_text(r'</script><!--<script><img src="x"')
    expect(cited).to_contain_text(r"\u202egnp.exe")
    expect(cited).to_contain_text("[REDACTED:")
    assert page.locator("img").count() == 0
    page.get_by_role("searchbox").fill("notes/77.txt")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(1)

    page.get_by_role("link", name="Workbench").click()
    go_through_the_modes(page, plan="Parallel layers", run="own calls", claim="ran 8 times")


def test_a_report_can_reach_nothing_and_run_no_other_script(browser, of_files):
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(of_files)
        refused = page.evaluate("""async () => {
            const directives = [];
            addEventListener("securitypolicyviolation", (event) => directives.push(event.effectiveDirective));
            document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}));
            await fetch("data:,").catch(() => {});
            window.directives = directives;
            return window.ran === undefined;
        }""")
        assert refused
        page.wait_for_function("() => directives.includes('connect-src')")


def test_a_report_says_its_verdict_with_no_script(browser, of_files):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(of_files)
        expect(page.get_by_role("listitem").first).to_contain_text("failed loop_progress_failure")


def test_a_cases_report_has_its_steps_and_its_runs_diffs_unless_left_out(
    offline, console, stack, guard, agent, tmp_path_factory
):
    run = broken_live(guard, agent)
    diagnosed(console, run)
    entries = [node("look", "step", title="Read the logs"), node("dns", title="DNS is blocked")]
    case = opened(stack, "The outage", [{"kind": "link", "run_id": run}, *entries])
    page = offline
    page.goto(write_report(stack, case, tmp_path_factory.mktemp("out")))

    go_through_the_modes(page, plan="Read the logs", run="Read the logs", claim="DNS is blocked")
    page.get_by_role("navigation").get_by_role("link", name="Run").click()
    page.get_by_role("tab", name="Files").click()
    expect(page.locator("[data-kind=added]")).to_contain_text("wrong")

    without = write_report(stack, run, tmp_path_factory.mktemp("out"), "--without-diffs")
    page.goto(f"{without}#/runs/{run}?tab=files")
    expect(page.get_by_text("This diff was left out")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
