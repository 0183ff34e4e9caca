"""The token and the CSP, as a browser really treats them."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.console.chromium import axe, watched_context
from tests.console.support import running_console
from tests.gateway.process import bash


@pytest.fixture(scope="module")
def console(gateway):
    with running_console(gateway) as console:
        yield console


@pytest.fixture
def neighbour(tmp_path):
    """An agent's test server on another port: its address, and all that it is sent."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            heard.append(f"{self.requestline} {self.headers}")

    heard = []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", heard
        server.shutdown()


def test_a_shared_link_opens_only_where_the_token_has_been(console, page):
    page.goto(f"{console.address}/#/runs")
    expect(page.get_by_text("This console needs its token")).to_be_visible()
    axe(page)
    page.goto(console.url)
    expect(page.get_by_text("Up to date")).to_be_visible()
    assert console.token not in page.url
    other_tab = page.context.new_page()
    other_tab.goto(f"{console.address}/#/runs")
    expect(other_tab.get_by_text("Up to date")).to_be_visible()


def test_a_page_on_another_port_gets_no_token_and_can_give_no_verdict(console, gateway, visit, neighbour):
    hold, (address, heard) = gateway.people.hold(gateway.open().submit(bash("deploy")).request.id), neighbour
    page = visit("/inbox")
    page.goto(address)
    assert page.evaluate("document.cookie + JSON.stringify([localStorage, sessionStorage])") == "[{},{}]"
    assert heard
    assert console.token not in "".join(heard)
    verdict = f"{console.address}/api/v1/requests/{hold.id}/verdict"
    with page.expect_navigation() as posted:
        page.evaluate(
            """action => document.body.appendChild(
                Object.assign(document.createElement("form"), {action, method: "POST"})).submit()""",
            verdict,
        )
    assert posted.value.status == 403
    assert not gateway.people.hold(hold.id).decided_by


def test_markup_that_reached_the_page_would_run_nothing_and_fetch_nothing(console, browser, neighbour):
    address, heard = neighbour

    def inject():
        with watched_context(browser) as context:
            page = context.new_page()
            page.goto(console.url)
            with page.expect_console_message(lambda line: "CSP violation: script-src" in line.text):
                page.evaluate(
                    "markup => document.body.insertAdjacentHTML('beforeend', markup)",
                    f"<img src='{address}/' onerror='window.ran = true'>",
                )
            assert page.evaluate("window.ran") is None

    with pytest.raises(AssertionError, match="CSP violation: img-src"):
        inject()
    assert not heard


def test_a_page_catches_up_after_an_outage_without_a_reload(gateway, visit):
    page = visit("/inbox")
    expect(page.get_by_text("Up to date")).to_be_visible()
    gateway.kill()
    expect(page.get_by_text("What you see may be out of date")).to_be_visible()
    gateway.start().open().submit(bash("deploy --after-the-outage"))
    expect(page.get_by_text("deploy --after-the-outage").first).to_be_visible()
    expect(page.get_by_text("Up to date")).to_be_visible()
