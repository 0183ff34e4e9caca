"""Fills in a declared compensation from the call that it takes back."""

import re
from collections.abc import Mapping

from pydantic import JsonValue

from agentguard.errors import InvalidInputError
from agentguard.guard.sealing import shows_marks
from agentguard.investigation.calls import Step, ToolCall
from agentguard.trace.chain import canonical

_BLANK = re.compile(r"\$\{([^{}]*)\}")


def filled(declared: Step, call: ToolCall) -> Step:
    known: dict[str, JsonValue] = {
        "arguments": call.arguments,
        "result": call.observation.values,
        "idempotencyKey": call.idempotency_key,
    }
    try:
        arguments = {name: _filled(value, known) for name, value in declared.arguments.items()}
    except LookupError as error:
        raise InvalidInputError(
            f"{call.tool} cannot be taken back: {declared.tool} needs {error.args[0]}",
            fix="Undo it by hand, and check its `compensation` in the tools' settings.",
        ) from None
    return Step(tool=declared.tool, arguments=arguments)


def _filled(value: JsonValue, known: Mapping[str, JsonValue]) -> JsonValue:
    if isinstance(value, dict):
        return {name: _filled(item, known) for name, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, known) for item in value]
    if not isinstance(value, str):
        return value
    if whole := _BLANK.fullmatch(value):  # so that a number stays a number
        return _at(whole[1], known)
    return _BLANK.sub(lambda blank: _text(_at(blank[1], known)), value)


def _at(path: str, known: Mapping[str, JsonValue]) -> JsonValue:
    value: JsonValue = dict(known)
    for name in path.strip().split("."):
        if isinstance(value, dict) and name in value:
            value = value[name]
        elif isinstance(value, list) and name.isdecimal() and int(name) < len(value):
            value = value[int(name)]
        else:
            raise LookupError(f"`{path}`, which the call did not give")
    if shows_marks(_text(value)):
        raise LookupError(f"`{path}`, which was redacted")
    return value


def _text(value: JsonValue) -> str:
    return value if isinstance(value, str) else canonical(value)
