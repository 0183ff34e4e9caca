"""Token counts from Claude Code's transcript. No hook event carries them."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from agentguard.adapters.payloads import content_id
from agentguard.trace.events import ModelCall, Source
from agentguard.trace.terms import Line

_Count = Annotated[int, Field(ge=0, lt=2**32)]  # a row that the wire refuses would block every later call


class _Usage(BaseModel):
    input_tokens: _Count = 0
    cache_creation_input_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    output_tokens: _Count = 0

    @property
    def all_input(self) -> int:
        return (
            self.input_tokens + (self.cache_creation_input_tokens or 0) + (self.cache_read_input_tokens or 0)
        )


class _Message(BaseModel):
    id: str
    model: Line = ""
    usage: _Usage


class _Row(BaseModel):
    message: _Message


class UsageMeter:
    """Each block of an answer is a row that repeats the answer's usage so far, so only growth counts."""

    def __init__(self) -> None:
        self._last: _Message | None = None

    def read(self, lines: Iterable[bytes]) -> list[ModelCall]:
        calls = []
        for line in lines:
            if b'"usage"' not in line:
                continue
            try:
                message = _Row.model_validate_json(line).message
            except ValidationError:
                continue
            before = self._last.usage if self._last and self._last.id == message.id else _Usage()
            self._last = message
            input_tokens = max(0, message.usage.all_input - before.all_input)
            output_tokens = max(0, message.usage.output_tokens - before.output_tokens)
            if input_tokens or output_tokens:
                calls.append(
                    ModelCall(
                        id=content_id(f"{message.model_dump_json()} {input_tokens} {output_tokens}".encode()),
                        source=Source(name="transcript"),
                        model=message.model,
                        input_tokens=input_tokens,
                        output_tokens=output_tokens,
                    )
                )
        return calls
