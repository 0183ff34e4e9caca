from playwright.sync_api import expect

from tests.console.chromium import axe
from tests.console.failed_runs import broken_live, cut_short, diagnosed, rate_limited


def test_a_diagnosis_leads_to_its_event_and_once_confirmed_helps_the_next(console, stack, visit):
    run = rate_limited(stack)
    page = visit(f"/runs/{run}?tab=diagnosis")
    expect(page.get_by_role("heading", name="The model's provider failed").first).to_be_visible()
    axe(page)
    page.get_by_role("button", name="Confirm", exact=True).click()
    page.get_by_label("What mended it").fill("Raised the <b>quota</b>")
    page.get_by_role("button", name="Confirm in my name").click()
    expect(page.get_by_text("Confirmed", exact=True)).to_be_visible()

    page.get_by_role("link", name="Event 5").first.click()
    expect(page.get_by_role("option", selected=True)).to_contain_text("Rate limit reached")

    visit(f"/runs/{rate_limited(stack)}?tab=diagnosis")
    hit = page.get_by_role("listitem").filter(has_text="Raised the <b>quota</b>")
    expect(hit).to_contain_text("Reranked#1")


def test_an_abstention_is_corrected_but_not_over_someone_elses_word(console, stack, visit):
    run = cut_short(stack)
    page = visit(f"/runs/{run}?tab=diagnosis")
    expect(page.get_by_role("heading", name="What is missing to tell")).to_be_visible()
    page.get_by_role("button", name="Name the cause").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Class").select_option("tool_schema_failure")
    dialog.get_by_label("Root event").fill("3")
    expect(dialog.get_by_text("bash: ls", exact=True)).to_be_visible()
    axe(page)

    case = diagnosed(console, run)["case"]
    theirs = {
        "case_id": case["id"],
        "revision": 1,
        "failure_class": "loop_progress_failure",
        "root": "event 2",
    }
    console.post(f"/runs/{run}/diagnosis/confirmation", theirs)
    dialog.get_by_role("button", name="Confirm in my name").click()
    expect(dialog.get_by_role("alert")).to_contain_text("not what you were shown")
    dialog.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Correct")).to_be_focused()
    expect(page.get_by_text("A person corrected this: It went round in a loop")).to_be_visible()

    page.keyboard.press("Enter")
    dialog.get_by_label("Root event").fill("3")
    dialog.get_by_role("button", name="Confirm in my name").click()
    expect(dialog).to_be_hidden()
    assert diagnosed(console, run)["case"]["root"]["event_id"] == "listing"


def test_bisect_shows_the_breaking_call_and_its_diff(guard, agent, visit):
    page = visit(f"/runs/{broken_live(guard, agent)}?tab=diagnosis")
    page.get_by_role("button", name="Run bisect").or_(page.get_by_role("button", name="Show diff")).click()
    expect(page.locator("[data-kind=added]")).to_contain_text("wrong")
    expect(page.get_by_text("Fails at event").first).to_be_visible()
    axe(page)
