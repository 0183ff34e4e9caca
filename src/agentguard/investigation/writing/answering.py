"""From evidence to an answer, or to a refusal."""

from collections.abc import Sequence

from agentguard.guard.tool_schemas import Schema
from agentguard.investigation.answer import Answer
from agentguard.investigation.calls import ToolCall
from agentguard.investigation.memory.record import Recalled
from agentguard.investigation.record import Question
from agentguard.investigation.skills.planning import enough
from agentguard.investigation.skills.skill import Skill
from agentguard.investigation.skills.wording import language_of
from agentguard.investigation.writing import phrases
from agentguard.investigation.writing.drafting import draft
from agentguard.investigation.writing.extracting import extract
from agentguard.investigation.writing.material import Material
from agentguard.knowledge.evidence import Evidence, Quality
from agentguard.llm.client import Chat, Usage


async def write(
    skill: Skill,
    question: Question,
    evidence: Evidence | None,
    calls: Sequence[ToolCall],
    memories: Sequence[Recalled],
    chat: Chat | None,
) -> tuple[Answer, list[str]]:
    """Also gives what went wrong in writing it. An answer with no sections declines."""
    quality = enough(skill, evidence, calls, memories)
    if not quality.sufficient:
        return decline(question, quality, evidence), []
    material = Material(skill, question, evidence, calls, memories)
    quoted = extract(material)
    if not quoted.sections:
        return Answer(gaps=(phrases.NOTHING_TO_QUOTE.said_in(material.language), *quoted.gaps)), []
    degraded, usage = [], Usage()
    if chat:
        worded, problem = await draft(material, quoted, chat, usage)
        if worded and not (problem := _misfit(skill, worded)):
            return worded, []
        degraded.append(f"The answer of the model {chat.name} was not used, so this one is quoted: {problem}")
    if problem := _misfit(skill, quoted):
        degraded.append(f"The answer is not what the skill {skill.name} promises: {problem}")
    return quoted.model_copy(update={"model_requests": usage.requests}), degraded


def decline(question: Question, quality: Quality, evidence: Evidence | None = None) -> Answer:
    """The gate's reason is worded again in Chinese. A tool's can only be quoted."""
    language = language_of(question.text)
    gaps = [phrases.DECLINED.said_in(language).format(why=quality.why)]
    if not quality.missing:
        gaps.append(phrases.REASON.said_in(language).format(why=quality.why))
    else:
        if evidence and evidence.passages and quality.score:
            gaps.append(phrases.NEAREST.said_in(language).format(path=evidence.passages[0].path))
        gaps.append(phrases.NEVER_MENTIONED.said_in(language).format(words=", ".join(quality.missing)))
    if not (question.run or question.revision):
        gaps.append(phrases.WHAT_NEXT.said_in(language))
    return Answer(gaps=tuple(filter(None, gaps)))


def _misfit(skill: Skill, answer: Answer) -> str:
    output = {section.name: [each.text for each in section.statements] for section in answer.sections}
    misfit = Schema(skill.output_schema).misfit(output)
    return misfit.replace("arguments", "output", 1).replace("the tool's schema", "the skill's schema")
