import re

import pytest
from playwright.sync_api import expect

from agentguard.trace.events import Prompt
from tests.console.chromium import axe
from tests.console.guarded_runs import CANDIDATE, gateway_with_hits
from tests.console.sealed_folders import copy_into, flatter
from tests.console.support import running_console
from tests.gateway.process import bash


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    return copy_into(tmp_path_factory.mktemp("shelf"), "nightly")


@pytest.fixture(scope="module")
def gateway(postgres):
    with gateway_with_hits(postgres) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def console(gateway, sealed):
    with running_console(gateway, "--evaluations", sealed) as console:
        yield console


def test_from_a_rule_to_the_call_that_it_stopped(visit):
    page = visit("/policies")
    expect(page.get_by_role("row", name="tests/held")).to_contain_text("1 / 1")
    axe(page)

    page.get_by_role("link", name="tests/forbidden").press("Enter")
    odd = page.get_by_role("dialog").get_by_role("link", name="<b>")
    expect(odd).not_to_contain_text("\u202e")
    axe(page)
    odd.click()

    expect(page).to_have_url(re.compile(r"#/runs/run_\w+\?event="))


def test_a_backtest_names_a_bad_line_and_outlives_a_look_at_a_call(visit):
    page = visit("/policies?view=backtest")
    editor = page.get_by_label("Policies as YAML")
    expect(editor).to_have_value(re.compile("name: tests"))
    editor.fill(CANDIDATE.replace('== "ls"', "=="))
    editor.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("yaml:6")

    editor.fill(CANDIDATE)
    page.get_by_role("button", name="Run backtest").click()
    change = page.locator("details", has_text="candidate/no-listing")
    expect(change).to_contain_text("Newly denied")
    axe(page)
    page.locator("details[open]").get_by_role("link").first.click()
    expect(page).to_have_url(re.compile("#/runs/"))
    page.go_back()

    expect(editor).to_have_value(CANDIDATE)
    expect(change).to_be_visible()


def test_a_seal_is_checked_afresh(visit, sealed):
    page = visit("/evaluations")
    page.get_by_role("link", name="nightly").click()
    expect(page.get_by_role("table", name="Confusion matrix")).to_be_visible()
    expect(page.get_by_text("Intact", exact=True)).to_be_visible()
    page.get_by_label("Compare with a published digest").fill("0" * 64)
    expect(page.get_by_text("This is not the run that you expect.")).to_be_visible()
    axe(page)

    flatter(sealed)
    page.get_by_role("button", name="Check again").click()

    expect(page.get_by_role("alert").first).to_contain_text("metrics.json was edited")
    expect(page.get_by_text("Intact", exact=True)).to_be_hidden()
    page.set_viewport_size({"width": 375, "height": 800})
    last = page.get_by_role("columnheader", name="Abstained")
    assert last.bounding_box()["x"] < 350
    cells = page.get_by_role("table", name="Confusion matrix").get_by_role("cell")
    cells.evaluate_all("cells => cells.forEach(cell => cell.textContent = 1000)")
    assert cells.evaluate_all("cells => cells.every(cell => cell.scrollWidth <= cell.clientWidth)")


def test_the_spread_of_rewards_is_a_chart_and_a_table(visit, gateway):
    run = gateway.open()
    run.submit(Prompt(text="Look around"))
    run.submit(bash("pwd"))
    page = visit("/training")
    expect(page.get_by_role("img", name="histogram").locator(".recharts-bar-rectangle path")).to_be_visible()
    expect(page.get_by_text("trajectories.jsonl")).to_contain_text(re.compile(r"[1-9]\sKiB"))
    axe(page)

    page.get_by_role("tab", name="Table").click()

    expect(page.get_by_role("row", name="0 to 0.25").get_by_role("cell").last).to_have_text("1")
