"""A notice as a Slack message.

Markup holds only our own words, ids and Kubernetes names. What an agent or a person wrote goes into
`plain_text`, where nothing is markup: a code fence would end at the agent's first backticks.
"""

import html
from collections.abc import Mapping
from typing import Any

from agentguard.text import printable

_SECTION_HOLDS = 3000  # characters; Slack refuses the whole message past that
_HEADLINES = {
    "request.waiting": "A call of `{namespace}/{run}` waits for a person until {expires}",
    "plan.waiting": "The plan `{plan}` for `{namespace}/{run}` waits for a person until {expires}",
    "run.drifted": "`{namespace}/{run}` is drifting: `{detector}`",
    "run.failed": "`{namespace}/{run}` has failed",
    "run.diagnosed": "A session of `{namespace}/{run}` failed: `{failure_class}`",
    "emergency.declared": "Emergency: AgentGuard blocks nothing until {until}",
}
_QUOTED = {"tool": "Tool", "call": "Call", "by": "By", "reason": "Why", "message": "Detail", "summary": "Why"}


def as_slack_message(notice: Mapping[str, Any]) -> dict[str, Any]:
    data = notice["data"]
    whose = data.get("investigation") or data.get("run")
    headline = _escaped(_HEADLINES[notice["type"]].format_map(data | {"run": whose}))
    commands = _escaped("\n".join(f"`{command}`" for command in data["commands"].values()))
    quoted = [_plain(label, data[field]) for field, label in _QUOTED.items() if data.get(field)]
    if data.get("truncated"):
        quoted.append(_markup("_The call is cut here. The approve command shows it whole, and asks._"))
    return {
        "text": f"{headline}\n{commands}",
        "blocks": [_markup(f"*{headline}*"), *quoted, _markup(commands)],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _markup(text: str) -> dict[str, Any]:
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


def _plain(label: str, text: str) -> dict[str, Any]:
    """On one line, so that it cannot pass for the next field."""
    line = _escaped(printable(f"{label}: {' '.join(text.split())}"))
    if len(line) > _SECTION_HOLDS:
        line = line[: _SECTION_HOLDS - len(" [cut]")] + " [cut]"
    return {"type": "section", "text": {"type": "plain_text", "text": line, "emoji": False}}


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)
