"""What a person's word does to an investigation. The gateway applies it, or else the worker that is at it."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from agentguard.investigation.answer import Answer, Statement
from agentguard.investigation.calls import ToolCall
from agentguard.investigation.record import Investigation, Node, Phase, Question
from agentguard.ledger.investigations import Stored
from agentguard.ledger.jobs import load_error
from agentguard.trace.terms import Model

ERASED = "[ERASED: its document was purged]"


class Restart(Model):
    wish: Literal["restart"] = "restart"
    by: str
    question: Question
    breakpoints: tuple[Node, ...]
    run_names: list[str] | None


class Cancel(Model):
    wish: Literal["cancel"] = "cancel"
    by: str
    undo: bool


WISH = TypeAdapter[Restart | Cancel](Annotated[Restart | Cancel, Field(discriminator="wish")])


def record_of(stored: Stored) -> Investigation:
    record = changed(Investigation.model_validate_json(stored.body), phase=Phase(stored.phase))
    if stored.failure:
        return changed(
            record, stop_reason="error", detail=str(load_error(stored.failure)), paused_before=None
        )
    return changed(record, stop_reason="", detail="", paused_before=None) if record.phase.busy else record


def body_of(record: Investigation) -> str:
    return record.model_dump_json(ensure_ascii=True)


def changed(record: Investigation, **changes: Any) -> Investigation:
    return record.model_copy(update=changes)


def started_again(record: Investigation, wish: Restart) -> Investigation:
    """Only what it has done to the world is carried over."""
    return Investigation(
        id=record.id,
        namespace=record.namespace,
        asked_by=wish.by,
        asked=record.asked,
        question=wish.question,
        phase=Phase.QUEUED,
        round=record.round + 1,
        breakpoints=wish.breakpoints,
        earlier_changes=tuple(
            call
            for call in (*record.earlier_changes, *record.tool_calls)
            if call.effect != "read" and call.outcome in ("done", "unknown", "compensated")
        ),
        compensations=tuple(call for call in record.compensations if call.outcome != "waiting"),
        undoable=record.undoable,
        guarded_run=record.guarded_run,
    )


def cancelled(record: Investigation, by: str) -> Investigation:
    return changed(
        record,
        phase=Phase.CANCELLED,
        paused_before=None,
        stop_reason="cancelled",
        detail=f"{by} cancelled it.",
        tool_calls=tuple(map(_withdrawn, record.tool_calls)),
        compensations=tuple(call for call in record.compensations if call.outcome != "waiting"),
    )


def without_quotes(record: Investigation, sources: Collection[str]) -> Investigation:
    """`sources` are the ids of purged documents, and of the investigations that had read one."""
    memories = tuple(
        each for each in record.memories if each.memory.source_id.partition("/")[0] not in sources
    )
    answer = record.answer and _without_quotes(record.answer, sources)
    return changed(record, answer=answer, memories=memories, queries=())  # a rewritten one has their words


def _without_quotes(answer: Answer, documents: Collection[str]) -> Answer:
    gone = {each.number for each in answer.citations if each.document_id in documents}

    def left_of(said: Statement) -> Statement:
        return (
            said
            if gone.isdisjoint(said.citations)
            else said.model_copy(update={"text": ERASED, "code": False})
        )

    sections = [
        each.model_copy(update={"statements": tuple(map(left_of, each.statements))})
        for each in answer.sections
    ]
    citations = [
        each.model_copy(update={"excerpt": ERASED}) if each.number in gone else each
        for each in answer.citations
    ]
    return answer.model_copy(update={"sections": tuple(sections), "citations": tuple(citations)})


def _withdrawn(call: ToolCall) -> ToolCall:
    if call.outcome != "waiting":
        return call
    return call.model_copy(update={"outcome": "denied", "problem": "It was withdrawn, and never made."})
