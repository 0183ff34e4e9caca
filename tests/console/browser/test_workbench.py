"""The workbench: five modes over one graph, with one selection."""

import re
from hashlib import sha256

import pytest
from playwright.sync_api import expect

from agentguard.client.people import People
from tests.console.chromium import axe
from tests.console.failed_runs import rate_limited
from tests.console.worked_cases import migration, outage
from tests.hook.support import Agent


@pytest.fixture(scope="module")
def case(guard, tmp_path_factory):
    return outage(guard, Agent(guard.stack.env, tmp_path_factory.mktemp("outage")))[0]


def choose(page, tab):
    page.get_by_role("tab", name=tab, exact=True).click()


def panel(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", level=2, name=title))


def detail(page):
    return page.get_by_role("complementary", name="Selected node")


def node(within, name):
    return within.locator(f'[data-node="{name}"]')


def test_one_selection_goes_through_all_five_modes(visit, case):
    page = visit("/cases")
    page.locator(f'a[href$="{case}"]').click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Checkout is down")
    expect(page.get_by_text("Live capture")).to_be_visible()
    node(panel(page, "Control"), "mend").click()
    expect(detail(page)).to_contain_text(f"agentguard case ask {case} mend")
    axe(page)

    choose(page, "Plan")
    for view, title in (
        ("Flow", "Dependency flow"),
        ("Planes", "Orthogonal planes"),
        ("Layers", "Parallel layers"),
    ):
        choose(page, view)
        drawing = page.get_by_role("figure", name=title)
        expect(node(drawing, "mend")).to_have_attribute("aria-current", "true")
        expect(node(drawing, "look")).to_have_attribute("data-near", "true")
        expect(drawing.locator('[data-emphasis="strong"]').first).to_be_attached()
    expect(node(drawing, "look")).to_contain_text("precedes")  # how it stands to the selection
    axe(page)
    choose(page, "Sequence")
    expect(node(panel(page, "Ledger order"), "mend")).to_have_attribute("aria-current", "true")
    expect(node(panel(page, "Planned dependencies"), "mend")).to_contain_text("waits for: Read the policy")
    expect(node(panel(page, "Candidate schedule"), "mend")).to_contain_text("Wave 2")
    expect(panel(page, "Observed execution").locator("[data-node]")).to_contain_text(["dig api"])

    choose(page, "Run")
    expect(panel(page, "Ready").locator("[data-node]")).to_contain_text(["Tell the team"])
    expect(node(panel(page, "Blocked"), "mend")).to_contain_text("It has no approval.")

    choose(page, "Review")
    expect(panel(page, "Gaps in the evidence").locator("[data-node]")).to_contain_text(["The cache is stale"])
    expect(node(panel(page, "Lint"), "mend")).to_have_attribute("aria-current", "true")
    node(panel(page, "Conclusions"), "policy").click()

    choose(page, "Evidence")
    paths = panel(page, "Every path")
    expect(paths.locator("[data-node]")).to_contain_text(
        [
            "egress policy",
            "Names do not resolve",
            "dig times out",
            "the path ends here",
            "Port 53 is filtered",
        ]
    )
    node(paths, "dns").click()
    expect(detail(page).get_by_role("heading", level=2)).to_have_text("Names do not resolve")
    page.reload()
    expect(node(paths, "probe")).to_be_visible()
    expect(node(paths, "dns")).to_have_attribute("aria-current", "true")
    page.emulate_media(color_scheme="dark")
    axe(page)


def test_the_frontier_follows_a_verdict(guard, agent, visit):
    case, _ = outage(guard, agent)
    page = visit(f"/cases/{case}?mode=run")
    expect(node(panel(page, "Blocked"), "mend")).to_be_visible()
    with People(guard.stack.home) as people:
        hold = people.ask_about_step(case, "mend")
    expect(page.get_by_role("link", name="Open in the inbox")).to_have_attribute("href", f"#/inbox/{hold.id}")
    guard.answer(hold, approve=True)
    expect(node(panel(page, "Ready"), "mend")).to_be_visible()


def test_a_phone_gets_a_drawing_as_a_list_and_text_stays_text(visit, page, case):
    page.set_viewport_size({"width": 375, "height": 800})
    visit(f"/cases/{case}?mode=plan&view=layers")
    log = node(panel(page, "Parallel layers"), "log")
    expect(log).to_contain_text("supports → Names do not resolve")
    log.press("Enter")
    expect(detail(page)).to_be_in_viewport()
    expect(detail(page)).to_contain_text(r'<img src="x" onerror="document.title=1"> \x1b[31m \u202egnp.exe')
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    axe(page)
    page.keyboard.press("Escape")
    expect(detail(page)).to_be_hidden()


def test_an_imported_run_has_no_observed_execution_and_its_evidence_leads_to_the_timeline(stack, visit):
    run = rate_limited(stack)
    page = visit(f"/cases/{run}?mode=plan")
    expect(page.get_by_role("figure", name="Parallel layers")).to_be_visible()  # it has no flow
    expect(page.locator('[data-emphasis="faint"]')).to_have_count(1)  # from the result, past its call
    visit(f"/cases/{run}?mode=plan&view=sequence&node=event:{run}:refusal")
    expect(page.get_by_text("Reconstructed").first).to_be_visible()
    expect(panel(page, "Observed execution")).to_contain_text("Unavailable")
    detail(page).get_by_role("link", name="Event").click()
    page.wait_for_url(f"**/runs/{run}?event=refusal")


def test_a_download_has_the_digest_on_its_receipt(visit, case):
    page = visit(f"/cases/{case}")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    digest = sha256(download.value.path().read_bytes()).hexdigest()
    expect(page.get_by_role("dialog")).to_contain_text(f"{digest}  {download.value.suggested_filename}")


def test_a_thousand_nodes_are_grouped_and_any_one_can_be_drawn_with_its_neighbours(stack, visit):
    page = visit(f"/cases/{migration(stack)}?view=layers")
    expect(panel(page, "Control").locator("[data-node]").first).to_contain_text("tenant 120")
    choose(page, "Plan")
    cards = page.get_by_role("figure").locator("[data-node]")
    expect(cards).to_have_count(48)
    counts = [re.search(r"×(\d+)", text) for text in cards.all_inner_texts()]  # noqa: RUF001
    assert sum(int(found[1]) if found else 1 for found in counts) == 1001

    page.get_by_role("searchbox").fill("tenant 250")
    node(panel(page, "Nodes found"), "step-250").click()
    page.get_by_role("button", name="Neighbourhood only").click()
    expect(cards).to_have_count(8)  # the step, two before and two after it, and the nearest three states

    page.keyboard.press("Escape")
    expect(detail(page)).to_be_hidden()
    choose(page, "Flow")
    expect(node(page.get_by_role("figure"), "step-120")).to_contain_text("ready")
    node(page, "group:step:completed").press("Enter")
    chosen = page.get_by_role("dialog").locator("[data-node]").last
    name = chosen.get_attribute("data-node")
    chosen.press("Enter")
    expect(node(page.get_by_role("figure"), name)).to_have_attribute("aria-current", "true")
