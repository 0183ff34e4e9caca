"""One HTML file, which may run its own script and do nothing else: it cannot fetch, submit or frame."""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape

from pydantic_core import to_json

from agentguard import __version__
from agentguard.console.pages import FOLDER, require_pages
from agentguard.console.report.answers import answers_of
from agentguard.console.report.contents import Contents
from agentguard.errors import InvalidInputError
from agentguard.text import one_line

SCHEMA = "agentguard.report.v1"
MOST_DATA_BYTES = 256 * 2**20  # half of the longest string that Chromium can hold
EMBEDS = (
    "This page embeds the run's data: prompts, commands, outputs and diffs. Secrets were redacted where "
    "they were recognised. Read it before you share it."
)
_ENDS_A_SCRIPT = re.compile(r"<(?=/script|!--)", re.IGNORECASE)
_PAGE = """<!doctype html>
<!-- {embeds} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src '{script_hash}'; \
style-src '{style_hash}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="generator" content="AgentGuard {version}">
<title>AgentGuard report</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{style}</style>
</head>
<body>
<div id="root"></div>
<noscript>
<h1>AgentGuard report</h1>
<p>{embeds} The timeline and the workbench need JavaScript.</p>
<ul>{verdicts}</ul>
</noscript>
<script type="application/json" id="report">{data}</script>
<script>{script}</script>
<template id="licenses">{licenses}</template>
</body>
</html>
"""


def page_of(contents: Contents) -> bytes:
    require_pages()
    script, style = _ENDS_A_SCRIPT.sub(r"\\x3C", _built("console.js")), _built("console.css")
    report = {
        "schema": SCHEMA,
        "start": _start(contents),
        "runs": [run.summary.id for run in contents.runs],
        "cases": [case.id for case in contents.cases],
        "answers": answers_of(contents),
    }
    data = to_json(report).replace(b"<", rb"\u003c")  # so that no text of a run ends the element
    if len(data) > MOST_DATA_BYTES:
        raise InvalidInputError(
            f"The page would be over {MOST_DATA_BYTES >> 20} MiB, which a browser may not open",
            fix="Name fewer runs, or read a long one in the console.",
        )
    return _PAGE.format(
        embeds=EMBEDS,
        version=__version__,
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        icon=b64encode(_built("icon.svg").encode()).decode(),
        verdicts=_verdicts(contents),
        data=data.decode(),
        licenses=escape(_built("licenses.txt")),
    ).encode()


def _start(contents: Contents) -> str:
    case, *others = contents.cases
    if others:
        return "/runs"
    return f"/runs/{case.id}" if case.id.startswith("run_") else f"/cases/{case.id}"


def _verdicts(contents: Contents) -> str:
    """For a preview that runs no script, as in a mail client."""
    lines = (
        f"{each.source} ({each.capture}): {each.verdict} {each.failure_class or ''}. {each.summary}"
        for run in contents.runs
        if (each := run.diagnosis.diagnosis)
    )
    return "".join(f"<li>{escape(one_line(line, 2000))}</li>" for line in lines)


def _built(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"
