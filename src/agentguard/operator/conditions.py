"""Conditions, as Kubernetes' conventions have them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from agentguard.text import one_line
from agentguard.trace.chain import Document

_LONGEST_MESSAGE = 700
_LONGEST_SENTENCE = 300
_STATUS = {True: "True", False: "False", None: "Unknown"}


@dataclass(frozen=True)
class Finding:
    """A condition, less what `conditions` fills in."""

    holds: bool | None
    reason: str
    message: str = ""


def condition(document: Document, kind: str) -> Document:
    """Empty if the object's status has none of that type."""
    listed: Iterable[Document] = document.get("status", {}).get("conditions", ())
    return next((each for each in listed if each["type"] == kind), {})


def finding(document: Document, kind: str) -> Finding | None:
    if not (found := condition(document, kind)):
        return None
    holds = next(holds for holds, word in _STATUS.items() if word == found["status"])
    return Finding(holds, found["reason"], found.get("message", ""))


def conditions(document: Document, **findings: Finding) -> Document:
    """The fields that every status has. A condition of another type is kept as it is."""
    generation, now = document["metadata"]["generation"], stamp(datetime.now(UTC))
    by_type = {each["type"]: each for each in document.get("status", {}).get("conditions", ())}
    for kind, found in findings.items():
        before, status = by_type.get(kind, {}), _STATUS[found.holds]
        by_type[kind] = {
            "type": kind,
            "status": status,
            "reason": found.reason,
            "message": one_line(found.message, _LONGEST_MESSAGE),
            "observedGeneration": generation,
            "lastTransitionTime": before["lastTransitionTime"] if before.get("status") == status else now,
        }
    return {"observedGeneration": generation, "conditions": list(by_type.values())}


def cut(text: str, size: int) -> str:
    """To so many bytes, as the API server stores it."""
    text = text[:size]
    while len(json.dumps(text)) - 2 + 5 * sum(map(text.count, "<>&")) > size:  # Go escapes those three
        text = text[: len(text) * 9 // 10]
    return text


def sentence(text: str) -> str:
    return cut(one_line(text, _LONGEST_SENTENCE), _LONGEST_SENTENCE)


def stamp(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
