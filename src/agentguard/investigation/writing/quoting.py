"""Lines from documents, word for word, and notes on what they leave unsaid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import unquote

from agentguard.investigation.skills.fields import Translations
from agentguard.investigation.skills.wording import share, telling_terms
from agentguard.investigation.writing import phrases
from agentguard.investigation.writing.blocks import Block
from agentguard.investigation.writing.headings import level_among, levels_of
from agentguard.investigation.writing.material import Material
from agentguard.investigation.writing.papers import Paper, Stretch
from agentguard.investigation.writing.sources import Line, under
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.terms import words_of

_LONGEST_SECTION = 60
_LONGEST_PASSAGE = 10
_LONGEST_CODE = 30
_TERSE = 100
_CLOSE = 0.75
_POINTS = re.compile(
    r"(?:(?:also )?see|follow|refer to|same as|请?参[见考阅]|详见|见).{1,160}", re.IGNORECASE
)
_SENTENCE = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z])|(?<=\u3002)")


class Quoter:
    """It quotes no section of a document twice."""

    def __init__(self, material: Material) -> None:
        self.gaps: list[str] = []
        self._material = material
        self._used: set[Stretch] = set()

    def headed(self, paper: Paper, headings: Sequence[str], *, follow: bool = True) -> list[Line]:
        """The sections under some headings, whole and in order, and then what they send the reader to."""
        levels = {
            each: level
            for each in paper.stretches
            if (level := level_among(each.heading, headings)) is not None and (paper.is_runbook or each.found)
        }
        several = len({levels_of(each.heading)[level] for each, level in levels.items()}) > 1
        lines = self._labelled({each: level + (not several) for each, level in levels.items()})
        for other in self._pointed_to(paper, list(levels) if lines else paper.stretches) if follow else ():
            label = phrases.FROM.said_in(self._material.language).format(name=other.name)
            lines += under(label, self.headed(other, headings, follow=False))
        return lines

    def rest(self, paper: Paper) -> list[Line]:
        """What a runbook says under headings of its own, which may be the part that matters."""
        unused = [each for each in paper.stretches if each not in self._used]
        return self._labelled(dict.fromkeys(unused, 0)) if self.has_quoted(paper) else []

    def best(self, paper: Paper, text: str, limit: int) -> list[Line]:
        """The sections that answer best, unless the document was already quoted by its headings."""
        if self.has_quoted(paper) and paper.is_runbook:
            return []
        merits, ranked, terms = paper.merits(text), paper.ranked(text), telling_terms(text)
        members = f"{ranked[0].heading}."  # a long class is cut by its methods
        close = [x for x in ranked if merits[x] >= _CLOSE * merits[ranked[0]] and (x.found or x is ranked[0])]
        if paper.first.kind is Kind.SOURCE:
            close = [ranked[0], *(each for each in ranked if each.heading.startswith(members))]
        elif len(words_of(text)) == 1 and share(terms, paper.stretches[0].text) == 1:
            # Of a mere name, the opening says what it is. Other sections only use it, unless they bear it.
            close = [paper.stretches[0], *(each for each in close if share(terms, each.heading) == 1)]
        lines = []
        for stretch in (each for each in paper.stretches if each in close[:limit] and each not in self._used):
            quoted = self._around(stretch, terms)
            lines += (
                under(stretch.heading, quoted)
                if stretch.heading.casefold() not in ("", text.casefold())
                else quoted
            )
        return lines

    def has_quoted(self, paper: Paper) -> bool:
        return not self._used.isdisjoint(paper.stretches)

    def quotes(self, limit: int) -> list[Line]:
        """What each document says that is most to the point."""
        terms, lines = telling_terms(self._material.query), []
        for paper in self._found()[:limit]:
            options = [
                (stretch, block)
                for stretch in paper.ranked(self._material.query)
                for block in stretch.blocks
                if stretch not in self._used and not (block.is_placeholder or block.cut_off)
            ]
            prose = [(x, block) for x, block in options if _stands_alone(block)] or options[:1]
            prose.sort(key=lambda each: -share(terms, each[1].text))
            most = 2 if prose and len(prose[0][1].text) < _TERSE else 1
            lines += under(paper.name, [x.line(_excerpt(block, terms, 8)) for x, block in prose[:most]])
        return lines

    def code(self, limit: int) -> list[Line]:
        terms, lines = telling_terms(self._material.query), []
        for paper in [each for each in self._found() if each.first.kind is Kind.SOURCE][:limit]:
            if self.has_quoted(paper):
                continue
            stretch = paper.ranked(self._material.query)[0]
            self._used.add(stretch)
            label = f"`{stretch.heading}` in {paper.name}" if stretch.heading else paper.name
            lines += under(label, [stretch.line(_excerpt(stretch.blocks[0], terms, _LONGEST_CODE, top=True))])
        return lines

    def mentions(self, limit: int) -> list[Line]:
        """Where a document speaks of what a change touches."""
        changed, lines = self._material.changed, []
        for paper in self._material.papers:
            naming = (
                stretch.line(replace(block, depth=0))
                for stretch in paper.stretches
                for block in stretch.blocks
                if changed and stretch not in self._used and not block.code and changed.search(block.text)
            )
            lines += under(paper.first.path, [first] if (first := next(naming, None)) else [])
        return lines[:limit]

    def related(self, limit: int) -> list[Line]:
        """A sentence on each runbook that came near, in case the first is the wrong one."""
        if any(each.is_named_in(self._material.query) for each in self._material.leads):
            return []
        lines = []
        for paper in self._found():
            if not self.has_quoted(paper) and paper.first.kind is Kind.MARKDOWN:
                lines += under(paper.name, list(_opening(paper))[:1])
        return lines[:limit]

    def _found(self) -> list[Paper]:
        return [paper for paper in self._material.papers if paper.is_found]

    def _labelled(self, stretches: dict[Stretch, int]) -> list[Line]:
        """Each under its heading, from a given level on."""
        lines: list[Line] = []
        for label, run in groupby(stretches, lambda x: " > ".join(levels_of(x.heading)[stretches[x] :])):
            quoted = [line for each in run for line in self._whole(each, _LONGEST_SECTION - len(lines))]
            lines += under(label, quoted) if label else quoted
        return lines

    def _pointed_to(self, paper: Paper, stretches: Sequence[Stretch]) -> list[Paper]:
        """By "See ...". A link within a paragraph is only background."""
        blocks = (each for stretch in stretches for each in stretch.blocks)
        links = [link for each in blocks if _POINTS.fullmatch(each.text) for link in each.links]
        names = {PurePosixPath(unquote(link).partition("#")[0]).stem.casefold() for link in links}
        others = (each for each in self._material.papers if each.first.path != paper.first.path)
        return [each for each in others if names & {each.stem.casefold(), each.first.title.casefold()}][:2]

    def _whole(self, stretch: Stretch, room: int) -> list[Line]:
        if stretch in self._used and not self._material.sides:
            return []
        self._used.add(stretch)
        return self._cut(stretch, self._written(stretch), 0, room)

    def _around(self, stretch: Stretch, terms: set[str]) -> list[Line]:
        self._used.add(stretch)
        blocks = [
            _excerpt(each, terms, _LONGEST_CODE) if _is_raw(stretch) else each
            for each in self._written(stretch)
        ]
        best = max(range(len(blocks)), key=lambda place: share(terms, blocks[place].text), default=0)
        start = 0 if best < _LONGEST_PASSAGE else best - 1
        return self._cut(stretch, blocks, start, _LONGEST_PASSAGE)

    def _cut(self, stretch: Stretch, blocks: list[Block], start: int, room: int) -> list[Line]:
        """A list is not cut, nor code from the sentence that announces it."""
        end = start + max(room, 0)
        while start < end < len(blocks) and (
            blocks[end].code or blocks[end].depth or blocks[end].text[0].isdigit()
        ):
            end += 1
        if start or end < len(blocks):
            self._note(phrases.MORE, stretch)
        return [stretch.line(each) for each in blocks[start:end]]

    def _written(self, stretch: Stretch) -> list[Block]:
        """Without placeholders and halves of commands, or the sentences that announce them."""
        kept: list[Block] = []
        for block in stretch.blocks:
            if not (block.is_placeholder or block.cut_off):
                kept.append(block)
            elif kept and kept[-1].introduces:
                kept.pop()
        if any(each.is_placeholder for each in stretch.blocks):
            self._note(phrases.PARTLY_WRITTEN if kept else phrases.UNWRITTEN, stretch)
        if any(each.cut_off for each in stretch.blocks):
            self._note(phrases.MORE, stretch)
        return kept

    def _note(self, phrase: Translations, stretch: Stretch) -> None:
        first = stretch.passages[0]
        said = phrase.said_in(self._material.language)
        self.gaps.append(said.format(path=first.path, heading=first.heading or first.title))


def _is_raw(stretch: Stretch) -> bool:
    return stretch.passages[0].kind not in (Kind.MARKDOWN, Kind.TEXT)


def _stands_alone(block: Block) -> bool:
    points = block.links and _POINTS.fullmatch(block.text)
    return not (block.code or block.is_placeholder or block.introduces or points)


def _opening(paper: Paper) -> Iterator[Line]:
    for stretch in paper.stretches:
        for block in stretch.blocks:
            if _stands_alone(block) and (paper.is_runbook or block.text.endswith((".", "\u3002"))):
                yield stretch.line(replace(block, text=_SENTENCE.split(block.text)[0], depth=0))


def _excerpt(block: Block, terms: set[str], most: int, *, top: bool = False) -> Block:
    """Of a file or a log, the lines around the most telling one. Prose stays whole."""
    lines = block.text.split("\n")
    if not block.code or len(lines) <= most:
        return replace(block, depth=0)
    best = 0 if top else max(range(len(lines)), key=lambda place: share(terms, lines[place]))
    start = max(min(best - most // 3, len(lines) - most), 0)
    shown = ["…"] * bool(start) + lines[start : start + most] + ["…"] * (start + most < len(lines))
    first = block.first_line + start
    return Block("\n".join(shown), first, first + most - 1, code=True)
