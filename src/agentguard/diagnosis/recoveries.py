"""What to try next: the advice for a cause, filled in with this run's own events, tools and files."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.resources import files

import yaml

from agentguard.diagnosis.analysis import Analysis
from agentguard.diagnosis.places import Place
from agentguard.diagnosis.rules.timeline import Timeline
from agentguard.diagnosis.rules.validation import name_of, status_of
from agentguard.guard.drift.files import shown
from agentguard.text import first_few
from agentguard.trace.events import Event

_MOST_NAMED = 4


@cache
def advice() -> dict[str, dict[str, list[str]]]:
    table: dict[str, dict[str, list[str]]] = yaml.safe_load(
        (files(__package__) / "recoveries.yaml").read_bytes()
    )
    return table


def recoveries_for(analysis: Analysis, timeline: Timeline) -> Iterator[str]:
    if not (analysis.failure_class and analysis.root):
        return
    by_cause = advice()[analysis.failure_class]
    facts = _facts(analysis, analysis.root, timeline)
    for step in by_cause.get(analysis.cause, by_cause["any"]):
        with suppress(KeyError):
            yield step.format_map(facts)


def _facts(analysis: Analysis, root: Event, timeline: Timeline) -> dict[str, str]:
    earlier = [each.event for each in analysis.evidence if each.event.seq < root.seq]
    facts = {
        "root": Place.of(root).label,
        "subject": f"`{analysis.subject}`" if analysis.subject else "the tool",
        "earlier": Place.of(earlier[-1]).label if earlier else "its start",
    }
    passes = (each for each in reversed(timeline.trials) if status_of(each) == "passed")
    if passed := next((each for each in passes if each.event.seq < root.seq), None):
        facts |= {"passed": Place.of(passed.event).label, "check": name_of(passed)}
        edited = [each for each in timeline.steps if each.edits and not each.errored]
        before = [Place.of(each.event).label for each in edited if each.place <= passed.place]
        facts["edits"] = (
            f"the edits at {first_few(before, _MOST_NAMED)}" if before else "the calls up to there"
        )
        since = (edit for each in edited if each.place > passed.place for edit in each.edits)
        written = dict.fromkeys(shown(each.path, timeline.site) for each in since if not each.deletes)
        if written:
            facts["changed"] = first_few(list(written), _MOST_NAMED)
    return facts
