from pathlib import Path

import pytest

from tests.console.chromium import chromium, watched_context


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker("browser")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_context(browser) as context:
        yield context.new_page()


@pytest.fixture
def visit(console, page):
    """`visit("/runs")` signs in, and gives the page at #/runs."""

    def go(route):
        if not page.url.startswith(console.address):
            page.goto(console.url)
            page.wait_for_url(lambda url: console.token not in url)
        page.goto(f"{console.address}/#{route}")
        return page

    return go
