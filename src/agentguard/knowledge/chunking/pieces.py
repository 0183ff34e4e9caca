"""Splits a long section where its own lines say, and not every so many characters.

At fixed lengths, one new line would move every later boundary, and all those chunks would be embedded anew.
"""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from agentguard.knowledge.chunking.chunk import Section

LONGEST = 1400
"""In characters: about what the embedding model reads."""
_SHORTEST = 350
_FENCES = ("```", "~~~")
_PAUSES = ("。", ". ", "；", "，", ", ", " ")  # noqa: RUF001
_WIDE = "\u2e80"


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    end: int
    text: str


def pieces_of(section: Section, document: Sequence[str]) -> Iterator[Piece]:
    lines = document[section.start : section.end]
    offsets = [0, *accumulate(_size(line) + 1 for line in lines)]
    merits = list(_merits(lines))
    waiting = [(0, len(lines))]
    while waiting:
        start, end = waiting.pop()
        while start < end and not lines[start].strip():
            start += 1
        while start < end and not lines[end - 1].strip():
            end -= 1
        if end - start > 1 and offsets[end] - offsets[start] > LONGEST:
            boundary = _boundary(start, end, offsets, merits)
            waiting += [(boundary, end), (start, boundary)]
        elif start < end:
            for text in _slices("\n".join(lines[start:end])):
                yield Piece(section.start + start, section.start + end, text)


def _size(text: str) -> int:
    """A Chinese character is a token, as four English ones are."""
    return len(text) if text.isascii() else len(text) + 3 * sum(char >= _WIDE for char in text)


def _merits(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Of a cut before each line: best between paragraphs, worst within code. A checksum breaks ties."""
    fenced, previous = False, ""
    for line in lines:
        if not line.strip():
            yield -1, 0
        else:
            natural = 4 * (not fenced) + 2 * (not previous.strip()) + (not line[0].isspace())
            yield natural, zlib.crc32(line.encode(errors="replace"))
        fenced ^= line.lstrip().startswith(_FENCES)
        previous = line


def _boundary(start: int, end: int, offsets: Sequence[int], merits: Sequence[tuple[int, int]]) -> int:
    # A margin that grows with the stretch bounds the depth, whatever the lines are.
    margin = max(_SHORTEST, (offsets[end] - offsets[start]) // 16)

    def merit(line: int) -> tuple[bool, tuple[int, int], int]:
        shorter = min(offsets[line] - offsets[start], offsets[end] - offsets[line])
        return shorter >= margin, merits[line], shorter

    return max(range(start + 1, end), key=merit)


def _slices(text: str) -> Iterator[str]:
    """Only one very long line has several."""
    start = 0
    while start < len(text):
        window = text[start : start + LONGEST]
        window = window[: LONGEST * len(window) // _size(window)]
        if start + len(window) < len(text):
            pauses = (window.rfind(pause, len(window) // 2) for pause in _PAUSES)
            window = window[: next((place + 1 for place in pauses if place > 0), None)]
        if window.strip():
            yield window
        start += len(window)
