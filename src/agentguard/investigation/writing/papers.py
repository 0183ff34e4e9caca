"""The evidence by document, with the pieces of each section joined again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from agentguard.investigation.skills.wording import share, telling_terms
from agentguard.investigation.writing.blocks import Block, blocks_of
from agentguard.investigation.writing.headings import levels_of, role_of, subject_of
from agentguard.investigation.writing.sources import Line, of_passage
from agentguard.knowledge.chunking.markdown import ABOUT
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.evidence import Passage

_BLANK_LINES = 3
_FRONT_MATTER = re.compile(r"[\w-]+\s*[:=]")
_COMPOUND = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]|\w[-_]\w")


@dataclass(frozen=True)
class Stretch:
    """Passages that follow each other under one heading. A piece of code may span several."""

    passages: tuple[Passage, ...]

    @property
    def heading(self) -> str:
        return self.passages[0].heading

    @property
    def found(self) -> bool:
        return any(each.via == "search" for each in self.passages)

    @cached_property
    def text(self) -> str:
        text, line = "", self.passages[0].first_line
        for each in self.passages:
            text += "\n" * (each.first_line - line) + each.text
            line = each.last_line
        return text

    @cached_property
    def blocks(self) -> list[Block]:
        first, last = self.passages[0], self.passages[-1]
        if first.kind in (Kind.MARKDOWN, Kind.TEXT) or first.path.lower().endswith(".md"):
            return blocks_of(self.text, first.first_line)
        return [Block(self.text, first.first_line, last.last_line, code=True)]

    def line(self, block: Block) -> Line:
        held = [
            x for x in self.passages if x.first_line <= block.last_line and x.last_line >= block.first_line
        ]
        return Line(block.text, tuple(map(of_passage, held or self.passages)), block.code, block.depth)


@dataclass(frozen=True)
class Paper:
    stretches: tuple[Stretch, ...]

    @property
    def first(self) -> Passage:
        return self.stretches[0].passages[0]

    @property
    def stem(self) -> str:
        return PurePosixPath(self.first.path).stem

    @property
    def name(self) -> str:
        """An alert's name as it fires, and not as its title spells it."""
        if self.first.kind is not Kind.MARKDOWN:
            return self.first.path
        return self.stem if _squashed(self.stem) == _squashed(self.first.title) else self.first.title

    @property
    def text(self) -> str:
        return "\n".join(f"{each.heading}\n{each.text}" for each in self.stretches)

    @property
    def is_found(self) -> bool:
        """And not only linked to."""
        return any(each.found for each in self.stretches)

    @property
    def is_runbook(self) -> bool:
        """One heading such as "Recovery" does not make a manual's page a runbook."""
        roles = {role_of(each.heading)[0] for each in self.stretches} - {""}
        acts = roles & {"diagnosis", "mitigation", "steps", "rollback"}
        return self.first.kind is Kind.MARKDOWN and len(roles) > 1 and bool(acts)

    def is_named_in(self, text: str) -> bool:
        words = {word.casefold() for word in re.findall(r"[\w-]+", text, re.ASCII)}
        whole = _squashed(text) in (_squashed(self.stem), _squashed(self.first.title))
        return whole or (bool(_COMPOUND.search(self.stem)) and self.stem.casefold() in words)

    def is_titled_in(self, text: str) -> bool:
        """The text holds most of its title."""
        return share(telling_terms(self.first.title.removesuffix(".txt")), text) > 1 / 2

    def merits(self, text: str) -> dict[Stretch, float]:
        """How well each answers it. The title's words found the document, and do not choose within it."""
        terms = telling_terms(text)
        terms = terms - telling_terms(self.first.title) or terms
        return {
            each: share(terms, f"{each.heading}\n{each.text}") + share(terms, each.heading) + each.found / 2
            for each in self.stretches
        }

    def ranked(self, text: str) -> list[Stretch]:
        merits = self.merits(text)
        return sorted(merits, key=merits.__getitem__, reverse=True)

    def narrowed(self, text: str) -> "Paper":
        """Of one file that holds many runbooks, the one that the text is about."""
        subjects = {tuple(subject_of(each.heading)) for each in self.stretches if role_of(each.heading)[0]}
        for stretch in self.ranked(text) if any(subjects) and () not in subjects else ():
            for subject in sorted(subjects, key=len, reverse=True):
                if _is_within(stretch, subject):
                    return replace(self, stretches=tuple(x for x in self.stretches if _is_within(x, subject)))
        return self


def papers_of(passages: Iterable[Passage]) -> list[Paper]:
    """In the order of their first passages."""
    documents: dict[str, list[Passage]] = {}
    for each in passages:
        if each.heading == ABOUT and _FRONT_MATTER.match(each.text):
            continue
        documents.setdefault(each.document_id, []).append(each)
    return [Paper(_stretches(sorted(each, key=lambda x: x.first_line))) for each in documents.values()]


def _stretches(passages: Sequence[Passage]) -> tuple[Stretch, ...]:
    runs: list[list[Passage]] = []
    for each in passages:
        last = runs[-1][-1] if runs else None
        if last and last.heading == each.heading and each.first_line - last.last_line <= _BLANK_LINES + 1:
            runs[-1].append(each)
        else:
            runs.append([each])
    return tuple(Stretch(tuple(each)) for each in runs)


def _is_within(stretch: Stretch, subject: tuple[str, ...]) -> bool:
    return tuple(levels_of(stretch.heading)[: len(subject)]) == subject


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
