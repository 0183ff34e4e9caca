"""What a skill does next: the calls to make, the searches to run, and whether it has enough to answer."""

import json
from collections import Counter
from collections.abc import Sequence

from pydantic import JsonValue

from agentguard.investigation.calls import Observation, Step, ToolCall
from agentguard.investigation.memory.record import Recalled
from agentguard.investigation.record import Question
from agentguard.investigation.skills.inputs import Inputs, inputs_of, strings
from agentguard.investigation.skills.skill import REFERENCE, PlannedStep, Skill
from agentguard.investigation.skills.wording import (
    has_topic,
    share,
    telling_terms,
    topic_of,
    without_checking,
)
from agentguard.knowledge.evidence import Evidence, Quality

_LONGEST_QUERY = 1000
_MEMORY_ALONE = 0.7
"""How many of a question's terms a memory must hold to answer it with no document."""


def next_steps(skill: Skill, question: Question, calls: Sequence[ToolCall]) -> list[Step]:
    """Only the skill's file names a tool. A document has no say, and a result fills in arguments at most."""
    inputs = inputs_of(question)
    known = inputs | {"question": question.text} | values_of(calls)
    made, steps = Counter(call.tool for call in calls), []
    for planned in skill.steps:
        if planned.applies(inputs) and _is_ready(planned, known):
            made[planned.tool] -= 1
            if made[planned.tool] < 0:
                filled = {name: _filled(value, known) for name, value in planned.arguments.items()}
                given = {name: value for name, value in filled.items() if value is not None}
                steps.append(Step(tool=planned.tool, arguments=given))
    return steps


def values_of(calls: Sequence[ToolCall]) -> Inputs:
    done = (call for call in calls if call.outcome == "done")
    return {f"{call.tool}.{name}": value for call in done for name, value in call.observation.values.items()}


def queries_for(skill: Skill, question: Question, calls: Sequence[ToolCall]) -> list[str]:
    """One, or one for each side of a comparison.

    What a tool must read is searched for by its leads, and until then not at all: the words "why did this
    run fail" would find the runbook of some failed Job.
    """
    inputs = inputs_of(question)
    if sides := strings(inputs.get("sides")):
        return sides
    if essential := {step.tool for step in skill.steps if step.essential and step.applies(inputs)}:
        read = [call for call in calls if call.outcome == "done" and call.tool in essential]
        if not (read and _reads_documents(skill, inputs)):
            return []
        if read[0].observation.leads:
            return [_lead(read[0].observation)[:_LONGEST_QUERY]]
        if not has_topic(question.text):
            return []
    topic = topic_of(question.text)
    if any("rollback" in part.headings for part in skill.sections):
        topic = without_checking(topic) if telling_terms(without_checking(topic)) else topic
    return [f"{inputs.get('topic', '')} {topic}".strip() or question.text]


def joined(found: Sequence[Evidence]) -> Evidence:
    """The searches of `queries_for` as one, which is as good as its weakest. Each one's best comes first."""
    if len(found) == 1:
        return found[0]
    best = [each for one in found for each in one.passages if each.document_id == one.passages[0].document_id]
    passages = {each.chunk_id: each for each in (*best, *(each for one in found for each in one.passages))}
    weakest = min(found, key=lambda one: (one.quality.sufficient, one.quality.score))
    return Evidence(
        query=" | ".join(one.query for one in found),
        passages=tuple(passages.values()),
        quality=weakest.quality.model_copy(update={"why": f"For “{weakest.query}”: {weakest.quality.why}"}),
        reranker=found[0].reranker,
        tokens=sum(one.tokens for one in found),
        left_out=tuple(dict.fromkeys(each for one in found for each in one.left_out)),
        shortfalls=tuple(dict.fromkeys(each for one in found for each in one.shortfalls)),
    )


def needs_documents(skill: Skill, question: Question) -> bool:
    inputs = inputs_of(question)
    essential = any(step.essential and step.applies(inputs) for step in skill.steps)
    return _reads_documents(skill, inputs) and not essential


def enough(
    skill: Skill, evidence: Evidence | None, calls: Sequence[ToolCall], memories: Sequence[Recalled]
) -> Quality:
    """The gate. What fails it is declined, and reaches no model."""
    reads = any(part.headings or part.passages for part in skill.sections)
    essential = {step.tool for step in skill.steps if step.essential or not reads}
    if tried := [call for call in calls if call.tool in essential]:
        return _of_calls(tried)
    searched = evidence.quality if evidence else Quality(score=0, sufficient=False, why="Nothing was found.")
    if evidence and not searched.sufficient and any(part.memories for part in skill.sections):
        terms = telling_terms(evidence.query)
        held = max((share(terms, each.memory.text) for each in memories if each.is_evidence), default=0)
        if held >= _MEMORY_ALONE and len(terms) > 1:
            return Quality(score=held, sufficient=True, why="No document bears on it, but a memory does.")
    return searched


def _lead(observation: Observation) -> str:
    """Each word counts against a runbook that lacks it, and what follows a quoted error is no symptom.

    A change is also known by the names that it touches, which come last.
    """
    first, *others = observation.leads
    if "functions" in observation.values:
        return " ".join([first, *others[-1:]])
    return "".join(first.rpartition('"')[:2]) or first


def _reads_documents(skill: Skill, inputs: Inputs) -> bool:
    return any(part.headings or part.passages for part in skill.sections if part.applies(inputs))


def _of_calls(calls: Sequence[ToolCall]) -> Quality:
    done = [call for call in calls if call.outcome == "done"]
    telling = [call.tool for call in done if any(each.topic != "limit" for each in call.observation.findings)]
    if telling:
        why = f"It was read with {', '.join(dict.fromkeys(telling))}."
        return Quality(score=len(telling) / len(calls), sufficient=True, why=why)
    first = calls[0]
    problem = first.problem or " ".join(each.says for each in first.observation.findings)
    return Quality(score=0, sufficient=False, why=f"{first.tool}: {problem or 'it gave nothing.'}")


def _is_ready(step: PlannedStep, known: Inputs) -> bool:
    """An input that is absent only drops its argument. A tool's value is waited for."""
    awaited = all(name in known for name in step.references() if "." in name)
    return awaited and all(known.get(name) == value for name, value in step.only_if.items())


def _filled(template: JsonValue, known: Inputs) -> JsonValue:
    if isinstance(template, list):
        return [_filled(each, known) for each in template]
    if isinstance(template, dict):
        return {name: _filled(each, known) for name, each in template.items()}
    if not isinstance(template, str):
        return template
    if whole := REFERENCE.fullmatch(template):
        return known.get(whole[1])
    return REFERENCE.sub(lambda found: _as_text(known.get(found[1], "")), template)


def _as_text(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
