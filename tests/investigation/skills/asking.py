"""Answers from documents that are given, with nothing running."""

from datetime import UTC, datetime

from agentguard.investigation import writing
from agentguard.investigation.calls import Finding, Observation, ToolCall
from agentguard.investigation.memory.record import Memory, Recalled
from agentguard.investigation.record import Question
from agentguard.investigation.routing import route
from agentguard.investigation.skills import planning
from agentguard.investigation.skills.trial import evidence_of, passages_of


async def answered(catalog, text, documents, *, calls=(), memories=(), chat=None):
    found = route(Question(text=text), catalog)
    cut = [passages_of(path, each) for path, each in documents.items()]
    queries = planning.queries_for(found.skill, found.question, calls)
    evidence = planning.joined([evidence_of(each, cut) for each in queries]) if queries else None
    return await writing.write(found.skill, found.question, evidence, calls, memories, chat)


def said(answer, name=None):
    return [x.text for each in answer.sections if name in (None, each.name) for x in each.statements]


def done(tool, *findings, **observed):
    listed = tuple(Finding(topic=topic, says=says, reference="there") for topic, says in findings)
    return ToolCall(tool=tool, outcome="done", observation=Observation(findings=listed, **observed))


def recalled(text, *, is_evidence):
    origin = "person" if is_evidence else "investigation"
    memory = Memory(
        id=origin, kind="semantic", source_id="s", origin=origin, text=text, created=datetime.now(UTC)
    )
    return Recalled(
        memory=memory, score=1, relevance=1, recency=1, task=1, importance=1, is_evidence=is_evidence
    )
