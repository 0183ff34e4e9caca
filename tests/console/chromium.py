"""The system's Chromium, and axe in it."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parents[2] / "console/node_modules/axe-core/axe.min.js"
PATIENCE_MS = 30_000
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_REPORT_VIOLATIONS = """document.addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP violation: ${event.violatedDirective} at ${event.blockedURI}`))"""


@contextmanager
def chromium(*flags):
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    assert program, "These tests need Chromium or Chrome. Install one, or name its program in CHROMIUM."
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-quic", *flags])
        yield browser
        browser.close()


@contextmanager
def watched_context(browser, **options):
    """Fails afterwards if any of its pages threw an error, or went against its CSP."""
    defaults = {"viewport": {"width": 1440, "height": 900}, "locale": "en-US", "reduced_motion": "reduce"}
    faults = []
    with browser.new_context(**defaults | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("weberror", lambda event: faults.append(event.error.stack or str(event.error)))
        context.on("console", lambda line: line.text.startswith("CSP violation") and faults.append(line.text))
        yield context
    assert not faults, faults


def serious_findings(page):
    page.evaluate(AXE.read_text())  # a script element would be refused by the CSP
    violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    return [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def axe(page):
    findings = serious_findings(page)
    assert not findings, "\n".join(findings)
