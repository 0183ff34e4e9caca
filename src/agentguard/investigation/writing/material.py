"""All that an answer may be written from. What is not evidence never gets in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from agentguard.investigation.calls import Finding, ToolCall
from agentguard.investigation.memory.record import Memory, Recalled
from agentguard.investigation.record import Question
from agentguard.investigation.skills.fields import Language
from agentguard.investigation.skills.inputs import Inputs, inputs_of, strings
from agentguard.investigation.skills.planning import values_of
from agentguard.investigation.skills.skill import Part, Skill
from agentguard.investigation.skills.wording import language_of, share, telling_terms
from agentguard.investigation.writing.papers import Paper, papers_of
from agentguard.knowledge.documents import Kind
from agentguard.knowledge.evidence import Evidence

_DISTINCT = re.compile(r"_[a-z]|[a-z][A-Z]")
_PARTICULAR = re.compile(r"`[^`]*`|(?<!\S)\S*[/\d]\S*")
"""Commands, paths and figures."""
_NEAR = 0.3


@dataclass(frozen=True)
class Material:
    skill: Skill
    question: Question
    evidence: Evidence | None
    calls: Sequence[ToolCall]
    recalled: Sequence[Recalled]

    @property
    def language(self) -> Language:
        return language_of(self.question.text)

    @property
    def inputs(self) -> Inputs:
        return inputs_of(self.question)

    @property
    def query(self) -> str:
        return self.evidence.query if self.evidence else self.question.text

    @property
    def parts(self) -> list[Part]:
        return [each for each in self.skill.sections if each.applies(self.inputs)]

    @property
    def sides(self) -> list[str]:
        return strings(self.inputs.get("sides"))

    @property
    def findings(self) -> list[tuple[str, Sequence[Finding]]]:
        """Of each call, with its tool."""
        done = [call for call in self.calls if call.outcome == "done" and self.skill.allows(call.tool)]
        return [(call.tool, call.observation.findings) for call in done]

    @property
    def memories(self) -> list[Memory]:
        return [each.memory for each in self.recalled if each.is_evidence]

    @cached_property
    def changed(self) -> re.Pattern[str] | None:
        """The names of the files and functions that a question about code is about."""
        values = values_of(self.calls)
        paths = strings(values.get("git_diff.paths") or values.get("find_importers.paths"))
        functions = [each.rpartition(":")[2] for each in strings(values.get("git_diff.functions"))]
        names = ["/".join(PurePosixPath(each).parts[-2:]) for each in paths]
        names += [each for each in functions if _DISTINCT.search(each.lstrip("_"))]
        return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", re.ASCII) if names else None

    @cached_property
    def papers(self) -> list[Paper]:
        """The best first. Of a change, only those that name it: sharing its words proves nothing."""
        papers = papers_of(self.evidence.passages if self.evidence else ())
        if self.changed:
            return [each for each in papers if self.changed.search(each.text) or self._is_asked_for(each)]
        if not (self.evidence and self.evidence.quality.sufficient):
            return []
        if "run" in self.inputs:  # a manual's page on failures shares the words of every diagnosis
            papers = [x for x in papers if x.is_runbook or x.is_titled_in(self.query) or not x.is_found]
            return papers if any(each.is_found for each in papers) else []
        return sorted(papers, key=lambda each: not (self.sides or each.is_named_in(self.query)))

    @cached_property
    def leads(self) -> list[Paper]:
        """The document that is quoted, or one for each side."""
        if not self.papers:
            return []
        if self.sides:
            return [self._of_side(place, side) for place, side in enumerate(self.sides)]
        # Where code has a section of its own, prose says what the thing is.
        has_code = any(each.passages == "code" for each in self.parts)
        prose = [x for x in self.papers if has_code and x.is_found and x.first.kind is not Kind.SOURCE]
        return [(prose or self.papers)[0].narrowed(self.query)]

    @property
    def near_miss(self) -> Paper | None:
        """A runbook that ranks first and fails the gate, as a run's own names and paths can make it."""
        if self.papers or self.changed or not (self.evidence and self.evidence.passages):
            return None
        terms = telling_terms(_PARTICULAR.sub(" ", self.query))
        first = papers_of(self.evidence.passages)[:1]
        return next((x for x in first if x.is_runbook and share(terms, x.text) >= _NEAR), None)

    def _is_asked_for(self, paper: Paper) -> bool:
        return any(paper.first.path.endswith(each) for each in strings(self.inputs.get("paths")))

    def _of_side(self, place: int, side: str) -> Paper:
        """Each side's best comes in its place, unless both have the same one."""
        terms = telling_terms(side)
        first, own = self.papers[0], self.papers[min(place, len(self.papers) - 1)]
        named = [each for each in self.papers if each.is_named_in(side)]
        in_first = any(share(terms, each.heading) == 1 for each in first.stretches)
        shared = in_first and share(terms, own.first.title) < 1
        return (named[0] if named else first if shared else own).narrowed(side)
