"""Fits passages into a budget of tokens, the most needed first, and names those that did not fit."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from agentguard.knowledge.candidates import Candidate
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.evidence import Passage

_REMEDY = re.compile(
    r"mitigat|remedia|resolution|\bfix|workaround|solution|recover|roll(ing)?[ -]?back|what to do"
    "|缓解|处理|处置|解决|修复|恢复|回滚",
    re.IGNORECASE,
)
_INQUIRY = re.compile(
    r"diagnos|troubleshoot|triage|investigat|verif|impact|诊断|排查|验证|影响", re.IGNORECASE
)
_CLOSE = 0.8
_MOST_FOUND = 4
_SHORT = 5500
"""A document of so few characters is worth reading whole."""
_LABEL = 32
"""A longer heading names a topic, not a part of a runbook."""
_MOST_LEFT_OUT = 12
_CITATION = 8


class Need(IntEnum):
    """In the order in which they are packed."""

    ANSWER = 0
    REMEDY = 1
    POINTED_TO = 2
    INQUIRY = 3
    CONTEXT = 4
    OTHER_ANSWER = 5
    MORE_FOUND = 6
    OTHER_CONTEXT = 7


@dataclass(frozen=True, slots=True)
class Wanted:
    need: Need
    passage: Passage


@dataclass(frozen=True, slots=True)
class Packed:
    passages: tuple[Passage, ...]
    tokens: int
    left_out: tuple[str, ...]


def tokens_of(passage: Passage) -> int:
    """A high estimate, with its citation, since each language model counts differently."""
    text = f"{passage.path} {passage.heading} {passage.text}"
    wide = sum(not char.isascii() for char in text)
    return _CITATION + wide + math.ceil((len(text) - wide) / 3.5)


def is_remedy(passage: Passage) -> bool:
    return _topic_of(passage, _REMEDY) is not None


def may_be_runbook(document: Candidate) -> bool:
    """A long page with no remedy is a manual's, and one of its headings fits any error."""
    return _is_short(document) or any(map(is_remedy, document.whole))


def _is_short(document: Candidate) -> bool:
    return document.best.kind is not Kind.SOURCE and sum(len(each.text) for each in document.whole) <= _SHORT


def wanted_from(documents: Sequence[Candidate], prefer: Sequence[str]) -> Iterator[Wanted]:
    """A question matches what a runbook means, and its asker needs what the runbook says to do."""
    for place, document in enumerate(documents):
        best = document.best
        close = [each for each in document.found[:_MOST_FOUND] if each.score >= _CLOSE * best.score]
        found = {each.chunk_id for each in (best, *close)}
        short = _is_short(document)
        for passage in document.whole:
            is_found = passage.chunk_id in found
            need = _need(passage, document, prefer)
            if need is None and (short or is_found):
                need = Need.CONTEXT if short else Need.MORE_FOUND
            if need is None:
                continue
            if place:
                need = Need.OTHER_ANSWER if need is Need.ANSWER else Need.OTHER_CONTEXT
            update = {"score": round(document.score, 4), "via": "search" if is_found else "document"}
            yield Wanted(need, passage.model_copy(update=update))


def _need(passage: Passage, document: Candidate, prefer: Sequence[str]) -> Need | None:
    best = document.best

    def belongs(part: re.Pattern[str]) -> bool:
        """In a page of many runbooks, only to the one that was found."""
        topic = _topic_of(passage, part)
        return topic is not None and best.heading.split(" > ")[: len(topic)] == topic

    if passage.chunk_id == best.chunk_id:
        return Need.ANSWER
    if belongs(_REMEDY) or any(each.casefold() in passage.heading.casefold() for each in prefer):
        return Need.REMEDY
    continues = best.heading and f"{passage.heading} > ".startswith(f"{best.heading} > ")
    return Need.INQUIRY if continues or belongs(_INQUIRY) or passage is document.whole[0] else None


def _topic_of(passage: Passage, part: re.Pattern[str]) -> list[str] | None:
    """The headings above that part of a runbook, if the passage is in one."""
    headings = passage.heading.split(" > ") if passage.kind is Kind.MARKDOWN else []
    labels = (depth for depth, each in enumerate(headings) if len(each) <= _LABEL and part.search(each))
    return next((headings[:depth] for depth in labels), None)


def pack(wanted: Iterable[Wanted], budget: int) -> Packed:
    """Once a piece of a section is left out, so are the later ones: a procedure must not skip a step."""
    wanted = list(wanted)
    kept: dict[str, Passage] = {}
    broken: dict[tuple[str, str], str] = {}
    room = budget
    for each in sorted(wanted, key=lambda each: each.need):
        passage = each.passage
        if passage.chunk_id in kept:
            continue
        section = passage.document_id, passage.heading
        if section in broken or tokens_of(passage) > room:
            broken[section] = f"{passage.path}: {passage.heading or f'line {passage.first_line}'}"
            if kept or not (passage := _shortened(passage, room)).text.strip():
                continue
        kept[passage.chunk_id] = passage
        room -= tokens_of(passage)
    documents = list(dict.fromkeys(each.passage.document_id for each in wanted))
    passages = sorted(kept.values(), key=lambda each: (documents.index(each.document_id), each.first_line))
    left_out = list(dict.fromkeys(broken.values()))
    if len(left_out) > _MOST_LEFT_OUT:
        left_out[_MOST_LEFT_OUT:] = [f"and {len(left_out) - _MOST_LEFT_OUT:,} more"]
    return Packed(tuple(passages), budget - room, tuple(left_out))


def _shortened(passage: Passage, room: int) -> Passage:
    """By whole lines, while it has several."""
    while passage.text and tokens_of(passage) > room:
        text = passage.text.rpartition("\n")[0] or passage.text[: len(passage.text) * 3 // 4]
        last = passage.first_line + text.count("\n")
        passage = passage.model_copy(update={"text": text, "last_line": last})
    return passage
