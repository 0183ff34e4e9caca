"""A span's meaning as redacted JSON, to wait in the database for the rest of its trace.

Each request to a model repeats the whole history, so messages are parts of their own, named by their content:
a trace then takes room in proportion to its length, and not to the square of it.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from agentguard.adapters.formats.outputs import decoded
from agentguard.adapters.formats.spans.chat import Message, Reply, Request
from agentguard.adapters.formats.spans.conventions import Exchange, Execution
from agentguard.adapters.formats.spans.meaning import Meaning, Task
from agentguard.errors import InvalidInputError
from agentguard.trace.limits import check_shape
from agentguard.trace.terms import LONGEST_LINE

VERSION = 1


class Packer:
    def __init__(
        self, redact: Callable[[Any], Any], name: Callable[[str], str], digest: Callable[[object], str]
    ) -> None:
        """`redact` takes any JSON, and `name` an id. `digest` sees unredacted text, so it must be keyed."""
        self._redact, self._name, self._digest = redact, name, digest
        self.parts: dict[str, str] = {}

    def pack(self, span: Meaning) -> str:
        work: dict[str, object] | None = None
        match span.work:
            case Exchange() as asked:
                work = vars(asked) | {
                    "model": self._redact(asked.model)[:LONGEST_LINE],
                    "inputs": self._messages(asked.inputs),
                    "outputs": self._messages(asked.outputs),
                    "finish": self._redact(asked.finish),
                    "error": self._redact(asked.error),
                    "tools": self._part(asked.tools, lambda: self._redact(asked.tools)),
                }
            case Execution(request, result, error, exit_code):
                told = {"result": result, "error": error, "exit_code": exit_code}
                work = {"request": self._request(request)} | {k: self._hidden(v) for k, v in told.items()}
            case Task(messages, answer):
                work = {"asked": self._messages(messages), "answer": self._hidden(answer)}
        return json.dumps(vars(span) | {"version": VERSION, "error": self._redact(span.error), "work": work})

    def _messages(self, messages: list[Message]) -> list[str]:
        return list(map(self._message, messages))

    def _message(self, message: Message) -> str:
        def redacted() -> dict[str, object]:
            return {
                "role": self._redact(message.role),
                "text": self._hidden(message.text),
                "requests": list(map(self._request, message.requests)),
                "replies": list(map(self._reply, message.replies)),
                "finish": self._redact(message.finish),
            }

        return self._part(vars(message), redacted)

    def _request(self, request: Request) -> Request:
        return Request(self._name(request.id), self._redact(request.name), self._hidden(request.arguments))

    def _reply(self, reply: Reply) -> Reply:
        return Reply(self._name(reply.id), self._hidden(reply.result), reply.failed)

    def _part(self, content: object, redacted: Callable[[], object]) -> str:
        name = self._digest(json.dumps(content))[:20]
        if name not in self.parts:
            self.parts[name] = json.dumps(redacted())
        return name

    def _hidden(self, value: object) -> Any:
        """JSON text is redacted by its structure, since a marker put into the text could break it."""
        parsed = decoded(value)
        try:
            check_shape(parsed, place="")
            json.dumps(parsed, allow_nan=False)
        except (InvalidInputError, ValueError):  # no event could hold it but as text
            return self._redact(value if isinstance(value, str) else json.dumps(value))
        if (redacted := self._redact(parsed)) == parsed:
            return value
        return redacted if parsed is value else json.dumps(redacted, ensure_ascii=False)


class Unpacker:
    def __init__(self, parts: Mapping[str, str]) -> None:
        self._parts = {name: json.loads(text) for name, text in parts.items()}
        self._known: dict[str, Message] = {}

    def unpack(self, text: str) -> Meaning:
        fields = json.loads(text)
        if (version := fields.pop("version")) != VERSION:
            raise InvalidInputError(f"A span was stored in version {version}", fix="Upgrade every gateway.")
        span, work = Meaning(**fields), fields["work"]
        if span.kind == "model":
            said = {name: list(map(self._message, work[name])) for name in ("inputs", "outputs")}
            return replace(span, work=Exchange(**work | said | {"tools": self._parts[work["tools"]]}))
        if span.kind == "tool":
            return replace(span, work=Execution(**work | {"request": Request(*work["request"])}))
        return replace(span, work=work and Task(list(map(self._message, work["asked"])), work["answer"]))

    def _message(self, name: str) -> Message:
        if name not in self._known:
            fields = self._parts[name]
            self._known[name] = replace(
                Message(**fields),
                requests=[Request(*each) for each in fields["requests"]],
                replies=[Reply(*each) for each in fields["replies"]],
            )
        return self._known[name]
