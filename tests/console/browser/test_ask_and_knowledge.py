import re

import pytest
from playwright.sync_api import expect

from tests.console.chromium import axe, watched_context
from tests.console.failed_runs import HOSTILE, diagnosed, rate_limited
from tests.console.investigating import ask, furnished, once, upload

SCROLLS_SIDEWAYS = (
    "[...document.querySelectorAll('main > *, nav')].some((e) => e.scrollWidth > e.clientWidth)"
)


@pytest.fixture(scope="module", autouse=True)
def desk(stack, console, tmp_path_factory):
    with furnished(stack, console, tmp_path_factory.mktemp("desk") / "log") as log:
        yield log


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_question_is_paused_edited_and_answered_and_its_citation_opens_the_lines(visit):
    page = visit("/ask")
    page.get_by_role("button", name="Pause before Answer").press("Space")
    axe(page)
    page.get_by_role("textbox", name="Question").fill("CertificateExpiry is firing")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Paused before Answer")).to_be_visible()
    expect(page.locator("[data-edge='retrieve verify']")).to_have_attribute("data-taken", "true")
    expect(page.locator("[data-edge='verify act']")).to_have_attribute("data-taken", "false")
    expect(page.get_by_role("heading", name="State")).to_be_visible()

    page.keyboard.press("e")
    page.get_by_role("textbox", name="Question").fill("QueueBacklog is firing")
    button(page, "Start again").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("QueueBacklog is firing")
    button(page, "Continue").click()
    command = page.get_by_role("listitem").filter(has_text="--replicas=6").first
    command.get_by_role("button", name="Source").click()
    axe(page)
    page.get_by_role("link", name="Open the document").click()
    expect(page.locator("mark").filter(has_text="--replicas=6")).to_be_in_viewport()


def test_a_held_call_leads_to_its_request_and_the_page_goes_on_after_the_verdict(console, desk, visit):
    page = visit("/ask?skill=escalate&text=QueueBacklog is firing")
    page.get_by_role("textbox", name="title").fill("Backlog")
    button(page, "Ask").click()
    page.get_by_role("link", name="Review the request").click()
    page.get_by_role("link", name=re.compile("^inv_")).click()
    expect(page.get_by_text("desk.open_ticket waits for approval")).to_be_visible()
    (request,) = console.get("/requests")["items"]
    digest = console.get(f"/requests/{request['id']}")["digest"]
    console.post(f"/requests/{request['id']}/verdict", {"digest": digest, "approve": True})
    expect(page.get_by_role("heading", name="Sources")).to_be_visible()
    assert "open_ticket" in desk.read_text()
    axe(page)
    button(page, "Undo its changes").click()
    button(page, "Cancel and undo").click()
    expect(page.get_by_text("desk.close_ticket waits for approval")).to_be_visible()


def test_a_question_about_cooking_is_declined_and_deleted(console, visit):
    page = visit(f"/ask/{ask(console, 'How long do I bake sourdough bread?')}")
    expect(page.get_by_text("There is too little evidence to answer this")).to_be_visible()
    button(page, "Delete").click()
    button(page, "Delete it").click()
    expect(page.get_by_role("heading", name="Earlier questions")).to_be_visible()
    expect(page.get_by_text("sourdough")).to_have_count(0)


def test_an_upload_tells_what_was_skipped_and_a_document_stays_text(visit):
    files = {
        "quokka.md": f"\ufeff# Quokka\r\n\r\nA quokka {HOSTILE}\r\n".encode(),
        "latin.txt": "café".encode("latin-1"),
        "empty.md": b"",
        "huge.log": b"x" * (2**20 + 1),
    }
    page = visit("/knowledge")
    button(page, "Upload").click()
    dialog = page.get_by_role("dialog")
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    dialog.get_by_label("Files").set_input_files(chosen)
    button(dialog, "Upload").click()
    expect(dialog.get_by_role("listitem")).to_contain_text(["UTF-8", "empty", "larger than 1 MiB", "Added"])
    axe(page)
    button(dialog, "Done").click()
    page.get_by_label("Search the knowledge base").fill("quokka")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Best matches")).to_be_visible()
    page.get_by_role("link", name="Quokka").click()
    expect(page.locator("[data-line='3']")).to_contain_text(r'onerror="document.title=1"> \u202egnp.exe')
    expect(page.locator("main img")).to_have_count(0)
    axe(page)
    button(page, "Remove").click()
    expect(page.get_by_role("alert")).to_contain_text("removed this document")
    button(page, "Restore").click()
    expect(button(page, "Edit")).to_be_visible()


def test_an_edit_that_is_overtaken_is_told_and_loses_neither_text(console, visit):
    id_ = upload(console, {"shared.md": "First"})[0]["id"]
    page = visit(f"/knowledge/{id_}")
    button(page, "Edit").click()
    page.get_by_role("textbox").fill("Mine")
    page.get_by_role("link", name="Runs").click()
    button(page, "Keep editing").click()
    console.api.put(f"/documents/{id_}", json={"text": "Changed elsewhere", "revision": 1})
    button(page, "Save").click()
    expect(page.get_by_role("alert").filter(has_text="saved revision 2")).to_contain_text("Changed elsewhere")
    axe(page)
    button(page, "Replace revision 2 with mine").click()
    expect(page.get_by_text("Saved as revision 3")).to_be_visible()
    assert console.get(f"/documents/{id_}")["text"] == "Mine"


def test_a_failed_run_links_its_runbook_and_can_be_asked_about(stack, console, visit, tmp_path):
    text = "# Rate limit reached for zebra-9 tokens\n\n## Mitigation\nRaise the quota of zebra-9 tokens.\n"
    upload(console, {"zebra.md": text})
    run = rate_limited(stack)
    assert diagnosed(console, run)["diagnosis"]["runbook"]["path"] == "zebra.md"
    page = visit(f"/runs/{run}")
    expect(page.get_by_role("link", name="for zebra-9")).to_have_attribute("href", re.compile("lines="))
    page.get_by_role("link", name="Ask about this run").click()
    button(page, "Ask").click()
    expect(page.get_by_role("link", name=f"{run}#").first).to_be_visible()

    assert stack.cli("report", run, "--out", tmp_path / "run.html").returncode == 0
    page.goto(f"{(tmp_path / 'run.html').as_uri()}#/runs/{run}?tab=diagnosis")
    expect(page.get_by_role("heading", name="The model's provider failed").first).to_be_visible()
    expect(page.get_by_role("link", name=re.compile("Ask about|for zebra-9"))).to_have_count(0)


def test_every_page_fits_a_phone_in_chinese_and_in_the_dark(browser, console):
    answered = once(console, ask(console))["id"]
    pages = {
        f"/ask/{answered}": "回答的由来",
        "/ask": "以往的问题",
        "/ask?tab=skills": "未配置语言模型",
        "/ask?tab=tools": "撤销工具",
        "/ask?tab=memory": "记忆总数",
        "/knowledge": "runbooks/JobFailed.md",
    }
    phone = {"viewport": {"width": 375, "height": 700}, "locale": "zh-CN", "color_scheme": "dark"}
    with watched_context(browser, **phone) as context:
        page = context.new_page()
        page.goto(console.url)
        page.wait_for_url(lambda url: console.token not in url)
        for route, words in pages.items():
            page.goto(f"{console.address}/#{route}")
            expect(page.get_by_text(words)).to_be_visible()
            assert not page.evaluate(SCROLLS_SIDEWAYS), route
            axe(page)
