"""What every page shares: keys, themes, languages, live updates, and how others' text is shown."""

import re
import subprocess

import pytest
from playwright.sync_api import expect

from tests.console.chromium import axe, watched_context
from tests.console.support import running_console
from tests.gateway.process import bash

LEFT_EDGES = """(element, words) => words.map((word) => {
    const text = element.firstChild, at = text.data.indexOf(word), range = new Range();
    range.setStart(text, at);
    range.setEnd(text, at + word.length);
    return range.getBoundingClientRect().left;
})"""


@pytest.fixture(scope="module")
def console(gateway):
    with running_console(gateway) as console:
        yield console


@pytest.fixture
def held(gateway):
    return lambda command: gateway.open().submit(bash(command)).request.id


def heading(page):
    return page.get_by_role("heading", level=1)


def test_the_keyboard_reaches_sections_search_rows_and_help(visit, held):
    held("deploy one")
    page = visit(f"/inbox/{held('deploy two')}")
    expect(heading(page)).to_have_text("Inbox")
    page.keyboard.type("gr")
    rows = page.locator("[data-row-link]:visible")
    expect(heading(page)).to_have_text("Runs")
    expect(rows.nth(1)).to_be_visible()
    page.keyboard.type("jjk")
    expect(rows.first).to_be_focused()

    page.keyboard.type("/gi")  # in a field, keys are only text
    expect(page).to_have_url(re.compile(r"#/runs\?q=gi$"))
    page.get_by_role("searchbox").blur()

    page.keyboard.press("Shift+?")
    expect(page.get_by_role("dialog")).to_contain_text("Go to Policies")
    axe(page)
    page.get_by_label("Use keyboard shortcuts").uncheck()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.type("gi")
    assert "#/runs" in page.evaluate("location.hash")


def test_theme_and_language_follow_the_browser_until_they_are_chosen(browser, console):
    with watched_context(browser, locale="zh-CN", color_scheme="dark") as context:
        page = context.new_page()
        page.goto(console.url)
        expect(heading(page)).to_have_text("待办")
        expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
        dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.get_by_role("button", name="设置").click()
        axe(page)
        page.get_by_label("主题").select_option("light")
        page.get_by_label("语言").select_option("en")
        page.reload()
        expect(heading(page)).to_have_text("Inbox")
        expect(page.locator("body")).not_to_have_css("background-color", dark)


def test_a_new_request_is_counted_on_any_page_and_a_phone_shows_every_section(visit, page, console, held):
    page.set_viewport_size({"width": 375, "height": 700})
    visit("/no-such-page")
    expect(heading(page)).to_have_text("There is no such page")
    waiting = len(console.get("/requests")["items"])
    with page.expect_response("**/api/v1/requests", timeout=20_000):  # sooner than it would look by itself
        held("deploy now")
    expect(page.get_by_title(f"{waiting + 1} waiting")).to_be_visible()
    for link in page.get_by_role("navigation").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)


def test_a_hidden_tab_gives_its_connection_back_and_resumes(visit, page, held):
    def become(hidden):
        page.evaluate(
            f"Object.defineProperty(document, 'hidden', {{value: {hidden}, configurable: true}}); 0"
        )
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    visit("/inbox")
    expect(page.get_by_text("Up to date")).to_be_visible()
    held("deploy before")
    expect(page.get_by_role("link", name="deploy before")).to_be_visible()
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/changes")):
        become("true")
    held("deploy meanwhile")
    with page.expect_request("**/changes") as resumed:
        become("false")
    assert resumed.value.headers["last-event-id"]
    expect(page.get_by_role("link", name="deploy meanwhile")).to_be_visible()


def test_a_command_is_shown_whole_and_in_the_order_in_which_it_runs(visit, held):
    tricky = held("deploy <b>x</b> \x1b[2J\u202egnp\u200b\u3164\U000e0041\r ⚠️ 部署")
    shown = r"deploy <b>x</b> \x1b[2J\u202egnp\u200b\u3164\U000e0041\r ⚠️ 部署"
    expect(visit(f"/inbox/{tricky}").locator("pre", has_text=shown).first).to_be_visible()

    first, second = "\u05d0\u05d1", "\u05d2\u05d3"  # Hebrew, which a browser would put from right to left
    page = visit(f"/inbox/{held(f'deploy {first} {second}')}")
    edges = page.locator("pre", has_text=first).first.evaluate(LEFT_EDGES, [first, second])
    assert edges[0] < edges[1]


def test_a_diff_loses_no_line_that_looks_like_a_header_or_follows_a_cut(visit, page, held, tmp_path):
    (tmp_path / "old.sql").write_text("keep\n-- a/comment\n")
    (tmp_path / "new.sql").write_text("keep\n++ b/hidden\n" + "row\n" * 400)
    command = ["git", "diff", "--no-index", "--no-color", "--no-ext-diff", "old.sql", "new.sql"]
    patch = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    patch += "[9 characters are left out]\n+the end\n"
    page.route("**/diff", lambda route: route.fulfill(json={"basis": "call", "diff": patch, "why": ""}))
    visit(f"/inbox/{held('deploy it')}")

    page.get_by_role("button", name="lines are left").click()
    expect(page.locator("[data-kind=removed] code")).to_have_text(["-- a/comment"])
    added = page.locator("[data-kind=added] code").all_inner_texts()
    assert added == ["++ b/hidden", *["row"] * 400, "the end"]
    expect(page.get_by_text("[9 characters are left out]")).to_be_visible()


def test_the_chosen_namespace_goes_with_every_request_and_link(visit, page, console):
    def on_a_cluster(route):
        route.fulfill(json=console.get("/session") | {"place": "cluster", "namespace": "default"})

    page.route("**/api/v1/session*", on_a_cluster)
    visit("/runs").get_by_title("Namespace").click()
    page.get_by_role("textbox", name="Namespace").fill(" Payments ")
    with page.expect_request(re.compile(r"/api/v1/runs\?.*namespace=payments")):
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Cases").click()
    expect(page).to_have_url(f"{console.address}/?namespace=payments#/cases")
