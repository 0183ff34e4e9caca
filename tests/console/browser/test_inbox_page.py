import re

import pytest
from playwright.sync_api import expect

from tests.console.asking import asking_on
from tests.console.chromium import axe
from tests.hook.support import denial, finish
from tests.recovery.support import BROKEN, MENDED

OPENED = re.compile("#/inbox/req_")


@pytest.fixture(scope="module")
def asking(guard):
    with asking_on(guard.stack) as asking:
        yield asking


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def confirm(page, name):
    button(page, name).click()
    button(page.get_by_role("dialog"), name).click()


def test_a_waiting_hook_call_shows_up_and_is_released(visit, agent):
    page = visit("/inbox")
    expect(page.get_by_role("tab", name="Waiting")).to_be_visible()
    hook = agent.start(agent.bash("touch held-by-the-hook"))
    expect(page).to_have_url(OPENED)
    page.evaluate("location.hash = '/inbox'")
    expect(page).to_have_url(OPENED)

    page.get_by_role("link", name="touch held-by-the-hook").click()
    request = page.get_by_role("region", name="Request")
    expect(request.locator("pre")).to_have_text("touch held-by-the-hook")
    for words in ("tests/held", "The tests want a person to look.", f"{agent.folder}/held-by-the-hook"):
        expect(request).to_contain_text(words)
    expect(page.get_by_text("Live capture")).to_be_visible()
    axe(page)
    assert hook.poll() is None

    confirm(page, "Approve")
    assert denial(finish(hook)) is None
    expect(request).to_contain_text("approved, and the call was let through")
    expect(page.get_by_role("link", name="touch held-by-the-hook")).to_have_count(0)


def test_a_call_is_denied_by_keyboard_and_the_agent_hears_why(visit, agent, guard):
    hook = agent.start(agent.bash("touch held-and-refused"))
    page = visit(f"/inbox/{guard.pending('held-and-refused').id}")
    expect(button(page, "Deny")).to_be_visible()
    page.keyboard.press("d")
    expect(page.get_by_label("Reason")).to_be_focused()
    axe(page)
    page.keyboard.type("a bad day for that")
    page.keyboard.press("Enter")
    assert 'They said: "a bad day for that"' in denial(finish(hook))


def test_whoever_is_overtaken_is_told_and_cannot_answer(visit, asking):
    hold = asking.people.hold(asking.held(asking.open(), command="touch held-twice"))
    page = visit(f"/inbox/{hold.id}")
    button(page, "Approve").click()
    asking.people.give_verdict(hold, approve=False, reason="Not tonight.")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_role("alert")).to_contain_text(re.compile("no longer waiting.*refused.*Not tonight"))
    expect(button(dialog, "Approve")).to_be_disabled()


def test_a_request_that_lapses_on_the_page_loses_its_buttons(visit, asking):
    page = visit("/inbox")
    spec = {"selector": {"matchLabels": {"in": "haste"}}, "approvals": {"pendingSeconds": 3}}
    asking.apply({"kind": "AgentPolicy", "metadata": {"name": "hasty"}, "spec": spec})
    visit(f"/inbox/{asking.held(asking.open(labels={'in': 'haste'}), command='touch held-briefly')}")
    expect(page.get_by_text("before anyone answered")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)


def test_on_a_phone_an_edit_shows_its_diff_and_its_text_stays_text(visit, page, asking, tmp_path):
    hostile = "<img src=x onerror=alert(1)>\x1b[2J\u202e" + "x" * 300
    run = asking.agent(tmp_path).run
    request = asking.held(run, "edit", path="prices.txt", old_string="20", new_string=hostile)
    page.set_viewport_size({"width": 375, "height": 700})
    page.emulate_media(color_scheme="dark")
    pane = visit(f"/inbox/{request}").get_by_role("region", name="Request")
    shown = r"<img src=x onerror=alert(1)>\x1b[2J\u202ex"
    expect(pane.locator("pre").last).to_contain_text(shown)
    expect(pane.locator("[data-kind=added]")).to_contain_text(f"rate = {shown}")
    expect(pane.locator("img")).to_have_count(0)
    expect(button(page, "Approve")).to_be_in_viewport()
    assert pane.evaluate("pane => pane.scrollWidth <= pane.clientWidth")
    axe(page)
    page.get_by_role("link", name="Back to the list").click()
    expect(page.get_by_role("list", name="Requests")).to_contain_text("prices.txt")


def test_a_failed_run_is_recovered_and_the_repair_undone(visit, asking, tmp_path):
    worker = asking.agent(tmp_path)
    plan = asking.waiting_plan(worker)
    page = visit(f"/runs/{worker.run.id}")
    waiting = page.get_by_role("link", name="Open the request")
    expect(waiting).to_have_attribute("href", f"#/inbox/{plan.request_id}")
    expect(page.get_by_role("option").last).to_contain_text("Awaiting approval")
    page.get_by_role("tab", name="Recovery").click()
    page.get_by_role("link", name="Review the plan").click()
    expect(page.locator("[data-kind=removed]")).to_contain_text("rate = 99")
    expect(page.get_by_text("the live workspace changes, only in prices.txt")).to_be_visible()
    axe(page)
    assert worker.prices == BROKEN

    confirm(page, "Approve")
    expect(page.get_by_role("status").filter(has_text="Verified")).to_be_visible()
    expect(page.get_by_text("The check passed on the copy")).to_be_visible()
    assert worker.prices == MENDED

    confirm(page, "Undo")
    expect(page.get_by_role("status").filter(has_text="Undone")).to_be_visible()
    assert worker.prices == BROKEN


def test_a_plan_is_asked_for_read_in_the_inbox_and_cancelled(visit, asking, tmp_path):
    worker = asking.agent(tmp_path).breaks_it()
    page = visit(f"/runs/{worker.run.id}")
    page.get_by_role("tab", name="Recovery").click()
    button(page, "Propose a plan").click()
    button(page, "Propose").click()
    expect(button(page, "Approve")).to_be_enabled()

    [plan] = asking.people.plans(worker.run.id)
    visit(f"/inbox/{plan.request_id}")
    expect(page.get_by_role("region", name="Request").locator("[data-kind=added]")).to_contain_text("= 20")
    page.get_by_role("link", name=plan.id).click()
    confirm(page, "Cancel plan")
    expect(page.get_by_role("status").filter(has_text="Cancelled")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)
    assert worker.prices == BROKEN
