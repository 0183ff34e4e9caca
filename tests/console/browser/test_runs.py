"""The list of runs and the timeline, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.chromium import axe
from tests.console.recorded_runs import break_the_check, calls, imported, perform


@pytest.fixture(scope="module")
def long_run(stack):
    return imported(stack, calls(700, goal="Count sheep", denied={7, 600}))


def rows(page):
    return page.get_by_role("listbox").get_by_role("option")


def chosen(page):
    return page.get_by_role("listbox").get_by_role("option", selected=True)


def test_a_search_lives_in_the_address_and_leads_to_its_run(visit, stack, long_run):
    imported(stack, calls(1, goal="<img src=x> \u202egoats"))
    page = visit("/runs")
    expect(page.get_by_role("link", name=r"<img src=x> \u202egoats")).to_be_visible()
    axe(page)
    page.get_by_role("searchbox").fill("sheep")
    page.get_by_label("Capture", exact=True).select_option("reconstructed")
    expect(page).to_have_url(re.compile("(?=.*q=sheep)(?=.*capture=reconstructed)"))
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Count sheep").click()
    expect(rows(page).first).to_contain_text("Start")


def test_a_link_opens_a_late_event_and_reads_few_pages(visit, page, long_run):
    asked = set()
    page.on("request", lambda request: "/events?" in request.url and asked.add(request.url.split("?")[1]))
    visit(f"/runs/{long_run}?event=answer-600")  # a decision, and the first event of its page
    expect(page.get_by_role("button", name="Blocked 2")).to_be_visible()
    expect(chosen(page)).to_contain_text("echo step 600.")
    expect(chosen(page)).to_be_in_viewport()
    expect(page.get_by_role("complementary", name="Event 1800")).to_contain_text("no-counting")
    assert rows(page).count() < 60
    assert asked == {"after=1700", "after=1800"}

    page.keyboard.press("j")
    expect(page).to_have_url(re.compile(r"\?seq=1802$"))
    page.get_by_role("listbox").press("End")
    expect(chosen(page)).to_contain_text("End")
    expect(chosen(page)).to_be_in_viewport()

    page.get_by_role("button", name="Blocked").click()
    expect(rows(page)).to_contain_text(["echo step 7.", "echo step 600."])
    expect(rows(page)).to_have_count(2)
    visit(f"/runs/{long_run}?q=printed+<345>&event=gone")
    expect(rows(page)).to_have_count(1)
    expect(page.get_by_text("This run has no event gone.")).to_be_visible()


def test_a_live_run_shows_what_broke_it_and_is_followed(visit, guard, agent):
    page = visit(f"/runs/{break_the_check(guard, agent)}")
    page.set_viewport_size({"width": 1280, "height": 560})
    expect(rows(page).filter(has_text="All tests pass")).to_contain_text("Drift")
    perform(agent, "echo one more")
    expect(rows(page).filter(has_text="echo one more")).to_be_in_viewport()

    expect(rows(page).filter(has_text="|| true")).to_contain_text("Check unknown")
    rows(page).filter(has_text="echo wrong").click()
    expect(page.get_by_role("button", name="Follow")).to_have_attribute("aria-pressed", "false")
    expect(page.locator("[data-kind=added]")).to_contain_text("wrong")
    axe(page)

    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("tab", name="Files").click()
    expect(page.locator("[data-kind=removed]")).to_contain_text("right")


def test_a_report_finds_events_with_nothing_running(page, stack, long_run, tmp_path):
    report = tmp_path / "report.html"
    assert stack.cli("report", long_run, "--out", report).returncode == 0
    page.goto(f"{report.as_uri()}#/runs/{long_run}?event=call-345&q=step+34")
    expect(chosen(page)).to_contain_text("echo step 345.")
    expect(rows(page)).to_have_count(11)
