"""The page on what stays stable names the versions that the code has."""

import re

from agentguard.laptop.layout import LAYOUT_VERSION
from agentguard.ledger.migrate import SCHEMA_VERSION
from scripts.surface import ROOT

PAGE = (ROOT / "docs/reference/stability.md").read_text()
NOT_PROMISED = {"report"}  # the data inside a report's page


def test_it_lists_every_format_and_no_other():
    source = "".join(path.read_text() for path in ROOT.glob("src/agentguard/**/*.py"))
    in_the_code = set(re.findall(r"agentguard\.([a-z-]+)\.v1\b", source))
    assert set(re.findall(r"\.([a-z-]+)\.v1`", PAGE)) == in_the_code - NOT_PROMISED


def test_it_gives_the_versions_of_the_stores():
    assert f"| schema {SCHEMA_VERSION} |" in PAGE
    assert f"| layout {LAYOUT_VERSION} |" in PAGE
