"""Runs a skill's own evaluation, with nothing running.

A case brings its documents and its tools' results, so trying a skill that opens tickets opens none.
Routing, steps, cutting, packing, the gate and the writing are the real ones, but ranking is by words alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentguard.errors import InvalidInputError
from agentguard.investigation import writing
from agentguard.investigation.answer import Answer
from agentguard.investigation.calls import Step, ToolCall
from agentguard.investigation.record import Question
from agentguard.investigation.routing import route
from agentguard.investigation.skills import planning
from agentguard.investigation.skills.catalog import Catalog
from agentguard.investigation.skills.inputs import with_inputs
from agentguard.investigation.skills.skill import Case, Expectation, Skill
from agentguard.knowledge import gate
from agentguard.knowledge.candidates import Candidate, Signs
from agentguard.knowledge.chunking import cut
from agentguard.knowledge.evidence import Evidence, Passage
from agentguard.knowledge.packing import pack, wanted_from
from agentguard.knowledge.terms import Wording, terms_in, words_of

_BUDGET = 3500


@dataclass(frozen=True)
class Trial:
    case: Case
    failures: tuple[str, ...]
    answer: Answer


async def try_case(skill: Skill, case: Case, catalog: Catalog) -> Trial:
    asked = with_inputs(Question(text=case.question), case.inputs)
    try:
        question = route(asked.model_copy(update={"skill": skill.name}), catalog).question
        routed = route(asked, catalog) if case.expect.routed else None
    except InvalidInputError as error:
        return Trial(case, (str(error),), Answer())
    failures = []
    if routed and routed.skill.name != skill.name:
        failures.append(f"It goes to {routed.skill.name}, since {routed.why}. Add to `when.phrases`.")
    calls: list[ToolCall] = []
    evidence = _search(skill, question, case, calls)
    if not planning.needs_documents(skill, question) or (evidence and evidence.quality.sufficient):
        while steps := planning.next_steps(skill, question, calls):
            calls += [_call(each, case) for each in steps]
        evidence = _search(skill, question, case, calls)
    answer, degraded = await writing.write(skill, question, evidence, calls, (), None)
    return Trial(case, (*failures, *degraded, *_unmet(case.expect, answer, calls)), answer)


def _call(step: Step, case: Case) -> ToolCall:
    if step.tool not in case.results:
        return ToolCall(**dict(step), outcome="failed", problem="The case has no result for it.")
    return ToolCall(**dict(step), outcome="done", observation=case.results[step.tool])


def _search(skill: Skill, question: Question, case: Case, calls: Sequence[ToolCall]) -> Evidence | None:
    documents = [passages_of(path, text) for path, text in case.documents.items()]
    wanted = [each for each in documents if each and (not skill.kinds or each[0].kind in skill.kinds)]
    found = [evidence_of(query, wanted) for query in planning.queries_for(skill, question, calls)]
    return planning.joined(found) if found else None


def passages_of(path: str, text: str) -> list[Passage]:
    whole = cut(path, text)
    return [
        Passage(
            chunk_id=f"{path}#{each.key}",
            document_id=path,
            source="case",
            path=path,
            title=whole.title,
            kind=whole.kind,
            heading=each.heading,
            first_line=each.first_line,
            last_line=each.last_line,
            text=each.text,
            score=0,
        )
        for each in whole.chunks
    ]


def evidence_of(query: str, documents: Sequence[list[Passage]]) -> Evidence:
    ranked = sorted((_candidate(query, each) for each in documents), key=lambda each: -each.score)
    admitted = gate.admitted(ranked, by_meaning=False)
    packed = pack(wanted_from(admitted, ()), _BUDGET)
    missing = _wording(query).missing_from(_terms(packed.passages))
    quality = gate.judge(admitted, missing, by_meaning=False)
    return Evidence(
        query=query, passages=packed.passages, quality=quality, reranker="words", tokens=packed.tokens
    )


def _candidate(query: str, passages: list[Passage]) -> Candidate:
    wording, title = _wording(query), passages[0].title
    found = [each.model_copy(update={"score": wording.share_in(_terms([each]))}) for each in passages]
    signs = Signs(
        covered=wording.share_in(_terms(passages)),
        named=_wording(title).share_in(terms_in(query)),
        titled=wording.share_in(terms_in(title)),
    )
    found.sort(key=lambda each: -each.score)
    return Candidate(found, signs, passages, signs.covered + signs.named)


def _wording(text: str) -> Wording:
    """A few documents cannot tell which words are rare."""
    return Wording.of(words_of(text), defaultdict(lambda: 1.0))


def _terms(passages: Sequence[Passage]) -> frozenset[str]:
    return terms_in("\n".join(f"{each.path} {each.title} {each.heading}\n{each.text}" for each in passages))


def _unmet(expect: Expectation, answer: Answer, calls: Sequence[ToolCall]) -> Iterator[str]:
    said = "\n".join(each.text for section in answer.sections for each in section.statements)
    gaps, called = " ".join(answer.gaps), tuple(each.tool for each in calls)
    if bool(answer.sections) != (expect.gate == "answered"):
        yield "It was answered, not declined." if answer.sections else f"It was declined. {gaps}"
    if expect.tools not in (None, called):
        yield f"It called {', '.join(called) or 'no tool'}, not {', '.join(expect.tools or ['none'])}."
    if expect.source and not any(expect.source in each.reference for each in answer.citations):
        yield f"It does not cite {expect.source}."
    yield from (f"It does not say “{each}”." for each in expect.says if each not in said)
    yield from (f"It says “{each}”." for each in expect.never_says if each in said)
    yield from (f"Its gaps do not say “{each}”." for each in expect.gaps if each not in gaps)
