"""Makes an observation fit to keep. Text is redacted before it is cut, or half a secret could stay."""

from collections import Counter
from collections.abc import Iterator

from pydantic import JsonValue

from agentguard.diagnosis.excerpts import redacted
from agentguard.guard.sealing import UNKEYED
from agentguard.investigation.calls import Finding, Observation
from agentguard.text import printable, shortened
from agentguard.trace.chain import canonical

MOST_OF_A_TOPIC = 30
MOST_LEADS = 8
LONGEST_SENTENCE = 700
LONGEST_EXCERPT = 2000
ROOM_FOR_EXCERPTS = 24_000
ROOM_FOR_VALUES = 32_000


def bounded(observation: Observation) -> Observation:
    leads = dict.fromkeys(redacted(each, 300) for each in observation.leads if each.strip())
    return Observation(
        findings=tuple(_findings(observation.findings)),
        leads=tuple(leads)[:MOST_LEADS],
        values=_within(UNKEYED.redact_whole(observation.values), ROOM_FOR_VALUES),
    )


def _findings(findings: tuple[Finding, ...]) -> Iterator[Finding]:
    seen, room = Counter[str](), ROOM_FOR_EXCERPTS
    for each in findings:
        seen[each.topic] += 1
        if seen[each.topic] > MOST_OF_A_TOPIC:
            continue
        text = printable(UNKEYED.redact_text(each.excerpt).replace("\r\n", "\n")) if room > 0 else ""
        excerpt = shortened(text, LONGEST_EXCERPT)
        room -= len(excerpt)
        says, reference = redacted(each.says, LONGEST_SENTENCE), redacted(each.reference, 300)
        yield Finding(topic=each.topic, says=says, reference=reference, excerpt=excerpt)
    for topic, count in seen.items():
        if count > MOST_OF_A_TOPIC:
            says = f"Of {count:,} findings of the kind `{topic}`, the first {MOST_OF_A_TOPIC} are shown."
            yield Finding(topic="limit", says=says, reference=redacted(findings[0].reference, 300))


def _within(values: dict[str, JsonValue], room: int) -> dict[str, JsonValue]:
    """The smallest first, since those are the ids. A list loses its end, and anything else stays whole."""
    kept: dict[str, JsonValue] = {}
    for name, value in sorted(values.items(), key=lambda item: len(canonical(item))):
        while (size := len(canonical([name, value]))) > room and isinstance(value, list) and value:
            value = value[: len(value) // 2]
        if size <= room:
            kept[name], room = _storable(value), room - size
    return {printable(name): kept[name] for name in values if name in kept}


def _storable(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        return {printable(name): _storable(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return printable(value) if isinstance(value, str) else value
