"""Every link and every mention of a page leads somewhere."""

import os
import re
import subprocess
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import PAGES, ROOT, anchors, links

_SHIPPED = ("src", "charts", "crds", "proto", "scripts", "examples", "gateway", "operator", "Makefile")
_MADE_UP_PROJECTS = ("src/agentguard/evaluation/injectors", "src/agentguard/investigation/skills/builtin")


def leads_somewhere(path, anchor=""):
    return (ROOT / path).exists() and (not anchor or not path.endswith(".md") or anchor in anchors(path))


def targets(page):
    for link in map(urlsplit, links(page)):
        if not link.scheme:
            path = os.path.join(os.path.dirname(page), unquote(link.path)) if link.path else page
            yield os.path.normpath(path), unquote(link.fragment)


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    assert [target for target in targets(page) if not leads_somewhere(*target)] == []


def test_pages_named_in_the_product_exist():
    search = ["git", "grep", "-ohE", r"\bdocs/[a-z/-]+\.md(#[a-z0-9-]+)?", "--", *_SHIPPED]
    search += [f":!{folder}" for folder in _MADE_UP_PROJECTS]
    named = set(subprocess.check_output(search, cwd=ROOT, text=True).split())
    assert "docs/guides/runbooks.md#agentguarddrift" in named
    assert [each for each in sorted(named) if not leads_somewhere(*each.split("#"))] == []


def test_the_index_lists_every_page():
    listed = {path for path, _ in targets("docs/README.md")}
    assert [page for page in PAGES if re.match("docs/(?!README)", page) and page not in listed] == []
