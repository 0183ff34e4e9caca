"""The shared console's own answers, handed to a browser as if they came from its address."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.console.chromium import axe
from tests.console.shared_console import URL, with_nothing_behind_it


def test_it_says_why_and_another_try_keeps_the_way_back(page):
    address = f"{URL}/auth/sign-in?next=" + quote('/#/inbox?q="><b>', safe="")
    with with_nothing_behind_it() as client:

        def answer(route):
            given = client.get(route.request.url)
            route.fulfill(status=given.status_code, headers=dict(given.headers), body=given.content)

        page.route("**/*", answer)
        page.goto(address)
        expect(page.get_by_role("alert")).to_contain_text("does not answer as an OpenID provider")
        expect(page.locator("body")).to_have_css("margin", "0px")
        axe(page)

        with page.expect_navigation() as again:
            page.get_by_role("button", name="Sign in").click()

        assert again.value.url == address
        expect(page.get_by_role("alert")).to_be_visible()
