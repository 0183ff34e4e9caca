"""What an investigation leaves behind: its notes, and once it has ended, what came of it."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from agentguard.investigation.memory.record import (
    MOST_PRINTS,
    OWN_WORDS,
    Kind,
    Memory,
    kept,
    memory_id,
    notes_id,
)
from agentguard.investigation.record import Investigation, Phase
from agentguard.text import one_line

NOTES_LAST = timedelta(hours=24)
_IMPORTANCE = {Phase.ANSWERED: 0.4, Phase.DECLINED: 0.1}  # below what a person imports
_EARLIER = "Before that:"
_MOST_EARLIER, _MOST_FINDINGS, _MOST_STATEMENTS, _MOST_SOURCES = 4, 8, 4, 5


def memories_of(investigation: Investigation, fingerprints: Collection[str], now: datetime) -> list[Memory]:
    """`fingerprints` are of the runs that it read. It also takes on those of what it recalled."""
    recalled = {digest for each in investigation.memories for digest in each.memory.fingerprints}

    def memory(kind: Kind, source_id: str, lines: Iterator[str], importance: float) -> Memory:
        return Memory(
            id=memory_id(source_id),
            kind=kind,
            source_id=source_id,
            origin="investigation",
            text="\n".join([f"{OWN_WORDS} {_line(investigation.question.text, 600)}", *lines]),
            task=investigation.skill,
            importance=importance,
            created=investigation.asked,
            expires=now + NOTES_LAST if kind is Kind.WORKING else None,
            run_id=_line(investigation.question.run),
            fingerprints=tuple([*sorted(fingerprints), *sorted(recalled - {*fingerprints})][:MOST_PRINTS]),
        )

    left = [memory(Kind.WORKING, notes_id(investigation.id), _notes(investigation), 0.5)]
    if importance := _IMPORTANCE.get(investigation.phase):
        left.append(memory(Kind.EPISODIC, investigation.id, _outcome(investigation), importance))
    return left


def _notes(investigation: Investigation) -> Iterator[str]:
    question = investigation.question
    for label, value in (("Run", question.run), ("Revision", question.revision)):
        if value:
            yield f"{label}: {_line(value)}"
    yield from _earlier(investigation)[:_MOST_EARLIER]
    findings = [each for call in investigation.tool_calls for each in call.observation.findings]
    yield from (f"Found: {_line(each.says)}" for each in findings[:_MOST_FINDINGS])
    yield from _sources(investigation)
    if investigation.answer:
        yield from (f"Open: {_line(each)}" for each in investigation.answer.gaps[:_MOST_STATEMENTS])


def _earlier(investigation: Investigation) -> list[str]:
    """The questions that led here, the latest first, so that a third one still knows the subject."""
    notes = (each.memory.text for each in investigation.memories if each.memory.kind is Kind.WORKING)
    lines = (line for text in notes for line in text.splitlines() if line.startswith((OWN_WORDS, _EARLIER)))
    return [line.replace(OWN_WORDS, _EARLIER, 1) for line in lines]


def _outcome(investigation: Investigation) -> Iterator[str]:
    answer = investigation.answer
    if investigation.phase is Phase.DECLINED or not answer:
        yield "It declined."
        return
    leading = [each.statements[0].text for each in answer.sections if each.statements]
    yield from (f"It said: {_line(each)}" for each in leading[:_MOST_STATEMENTS])
    yield from _sources(investigation)


def _sources(investigation: Investigation) -> Iterator[str]:
    if investigation.answer and (cited := [each.reference for each in investigation.answer.citations]):
        yield f"Sources: {', '.join(map(_line, list(dict.fromkeys(cited))[:_MOST_SOURCES]))}"


def _line(text: str, width: int = 300) -> str:
    return one_line(kept(text), width)
