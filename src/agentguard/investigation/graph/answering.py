"""The last node, which writes the answer or declines."""

from agentguard.investigation import writing
from agentguard.investigation.answer import Answer
from agentguard.investigation.graph.state import Move, State
from agentguard.investigation.graph.work import Work, worded
from agentguard.llm.client import Chat
from agentguard.text import counted


async def answer(state: State, work: Work) -> Move:
    assert state.quality
    lacks = list(state.evidence.shortfalls if state.evidence else ())
    if left_out := ", ".join(step.tool for step in state.steps_left_out):
        lacks.append(f"It reached its limit of calls, and did not call {left_out}.")
    if state.quality.sufficient:
        written, more = await _written(state, work, work.services.chat)
    else:
        written, more = writing.decline(state.question, state.quality, state.evidence), []
    written = written.model_copy(update={"model_requests": written.model_requests + state.model_requests})
    statements = counted(sum(len(each.statements) for each in written.sections), "statement")
    says = (
        f"{statements} from {counted(len(written.citations), 'source')}" if written.sections else "Declined"
    )
    return Move(says, None, {"answer": written}, (*lacks, *more))


async def _written(state: State, work: Work, chat: Chat | None) -> tuple[Answer, list[str]]:
    skill = work.skill(state)
    try:
        return await writing.write(skill, state.question, state.evidence, state.calls, state.memories, chat)
    except Exception as error:
        if chat is None:
            raise
        written, lacks = await _written(state, work, None)
        return written, [*lacks, f"The model's answer was not used. {worded(error)}"]
