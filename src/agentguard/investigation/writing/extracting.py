"""The answer with no model: each section of a skill, filled from what it draws on."""

from collections.abc import Iterator
from dataclasses import replace

from agentguard.investigation.answer import Answer, Section
from agentguard.investigation.calls import Finding
from agentguard.investigation.skills.skill import Part
from agentguard.investigation.tools.builtin import BUILTINS
from agentguard.investigation.writing import phrases
from agentguard.investigation.writing.material import Material
from agentguard.investigation.writing.quoting import Quoter
from agentguard.investigation.writing.sources import Line, Numbering, of_finding, of_memory, under

_WITH_CODE = ("command", "rollback")
"""The topics whose excerpt is a command to run."""


def extract(material: Material) -> Answer:
    return _Extraction(material).answer()


class _Extraction:
    def __init__(self, material: Material) -> None:
        self._material, self._language = material, material.language
        self._quoter = Quoter(material)
        self._gaps = self._quoter.gaps
        self._named = False

    def answer(self) -> Answer:
        parts = self._material.parts
        # Headings first, so that a section of mere passages takes only what they leave.
        filled = {part.name: self._filled(part) for part in sorted(parts, key=lambda part: not part.headings)}
        numbering = Numbering()
        sections = tuple(
            Section(
                name=part.name,
                title=self._title(part),
                statements=numbering.statements(filled[part.name]),
            )
            for part in parts
            if filled[part.name]
        )
        gaps = dict.fromkeys([*self._of_tools(), *self._gaps, *self._left_out()])
        return Answer(sections=sections, citations=numbering.citations, gaps=tuple(gaps))

    def _title(self, part: Part) -> str:
        return part.title.said_in(self._language)

    def _filled(self, part: Part) -> list[Line]:
        noted = len(self._gaps)
        lines = [*self._findings(part), *self._documents(part), *self._memories(part)]
        # A manual's page has no "Mitigation", and that is no gap.
        leads = self._material.leads
        expected = part.findings or part.passages or not leads or leads[0].is_runbook
        if not lines and part.missing and expected and len(self._gaps) == noted and not self._lacks(part):
            self._gaps.append(self._near_miss(part) or part.missing.said_in(self._language))
        return lines

    def _near_miss(self, part: Part) -> str:
        if not (part.passages == "best" and (paper := self._material.near_miss)):
            return ""
        path = f"{paper.first.source}/{paper.first.path}"
        return phrases.NEAR_MISS.said_in(self._language).format(name=paper.name, path=path)

    def _lacks(self, part: Part) -> bool:
        """A tool that failed has not shown that there is nothing, and one that says why needs no echo."""
        for call in self._material.calls:
            topics = BUILTINS[call.tool].topics if call.tool in BUILTINS else ("result",)
            said = {each.topic for each in call.observation.findings}
            if set(part.findings) & {call.tool, *topics} and (call.outcome != "done" or said == {"limit"}):
                return True
        return False

    def _findings(self, part: Part) -> Iterator[Line]:
        hidden = 0
        for tool, findings in self._material.findings:
            earlier = ""
            for topic in part.findings:
                matching = [
                    each for each in findings if topic in (each.topic, tool) and each.topic != "limit"
                ]
                hidden += len(matching[part.limit :])
                for finding in matching[: part.limit]:
                    yield from _said(tool, finding, earlier)
                earlier += " ".join(each.says for each in matching[: part.limit])
        if hidden:
            said = phrases.NOT_SHOWN.said_in(self._language)
            self._gaps.append(said.format(title=self._title(part), count=hidden))

    def _memories(self, part: Part) -> list[Line]:
        memories = self._material.memories[: part.limit] if part.memories else []
        return [Line(" ".join(each.text.split()), (of_memory(each),)) for each in memories]

    def _documents(self, part: Part) -> list[Line]:
        material, quoter = self._material, self._quoter
        if material.sides and material.leads:
            return self._side_by_side(part)
        lines = [line for paper in material.leads for line in quoter.headed(paper, part.headings)]
        if not lines and part.passages == "best":
            lines = [x for paper in material.leads for x in quoter.best(paper, material.query, part.limit)]
        if lines or part.passages in (None, "best"):
            return self._introduced(lines)
        if part.passages == "rest":
            return [line for paper in material.leads if paper.is_runbook for line in quoter.rest(paper)]
        ways = {
            "quotes": quoter.quotes,
            "code": quoter.code,
            "mentions": quoter.mentions,
            "related": quoter.related,
        }
        return ways[str(part.passages)](part.limit)

    def _introduced(self, lines: list[Line]) -> list[Line]:
        """Whoever asked by a symptom is told which runbook this is, before its first words."""
        lead = self._material.leads[0] if lines else None
        if not lead or self._named or not lead.is_runbook or lead.is_named_in(self._material.question.text):
            return lines
        self._named = True
        linked = (x for _, findings in self._material.findings for x in findings if x.topic == "runbook")
        if any(each.reference.startswith(f"{lead.first.source}/{lead.first.path}:") for each in linked):
            return lines
        said = phrases.RUNBOOK.said_in(self._language).format(name=lead.name)
        return [Line(said, lines[0].sources), *lines]

    def _side_by_side(self, part: Part) -> list[Line]:
        sides, columns = self._material.sides, []
        for side, paper in zip(sides, self._material.leads, strict=True):
            lines = self._quoter.headed(paper, part.headings, follow=False)
            if not lines and part.passages and not paper.is_runbook:
                lines = self._quoter.best(paper, side, part.limit)
            columns.append(lines)
        first, *others = columns
        if first and all([x.text for x in each] == [x.text for x in first] for each in others):
            rows = zip(*columns, strict=True)
            same = [replace(row[0], sources=sum((each.sources for each in row), ())) for row in rows]
            return under(phrases.BOTH.said_in(self._language), same)
        for side, lines in zip(sides, columns, strict=True):
            if any(columns) and not lines:
                said = phrases.NO_SIDE.said_in(self._language)
                self._gaps.append(said.format(title=self._title(part), side=side))
        return [line for side, lines in zip(sides, columns, strict=True) for line in under(side, lines)]

    def _of_tools(self) -> Iterator[str]:
        for call in self._material.calls:
            if phrase := phrases.TOOL.get(call.outcome):
                yield phrase.said_in(self._language).format(tool=call.tool, problem=call.problem).strip()
        for tool, findings in self._material.findings:
            for finding in findings:
                if finding.topic in ("limit", "missing"):
                    yield phrases.LIMIT.said_in(self._language).format(tool=tool, says=finding.says)

    def _left_out(self) -> Iterator[str]:
        """What the budget of tokens kept from the runbook that is quoted."""
        quoted = {each.first.path for each in self._material.leads if each.is_runbook}
        for each in self._material.evidence.left_out if self._material.evidence else ():
            path, _, heading = each.partition(": ")
            if path in quoted:
                yield phrases.MORE.said_in(self._language).format(path=path, heading=heading)


def _said(tool: str, finding: Finding, earlier: str) -> Iterator[Line]:
    """A finding stands alone, so its end may repeat what the call said under an earlier topic."""
    sources = (of_finding(tool, finding),)
    first, _, rest = finding.says.partition("). ")
    yield Line(f"{first})." if rest and rest in earlier else finding.says, sources)
    if finding.excerpt and finding.topic in _WITH_CODE:
        yield Line(finding.excerpt, sources, code=True)
