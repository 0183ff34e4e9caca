"""The only module that knows the CEL engine.

Rules see protobuf messages, not dictionaries: that is what lets CEL check field names at load, and the
engine cuts a Python string short at its first NUL.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_optional, ext_strings
from google.protobuf import descriptor_pool

from agentguard.shell.effects import Kind, Scope
from agentguard.shell.paths import within
from agentguard.v1 import rules_pb2

Variables = dict[str, Any]

_EFFECT = cel.Type(rules_pb2.Effect.DESCRIPTOR.full_name)
_VARIABLES = {
    "call": cel.Type(rules_pb2.Call.DESCRIPTOR.full_name),
    "effect": _EFFECT,
    "effects": cel.Type.List(_EFFECT),
    "run": cel.Type(rules_pb2.Run.DESCRIPTOR.full_name),
    "history": cel.Type(rules_pb2.History.DESCRIPTOR.full_name),
}
_WITHIN = cel.FunctionDecl(
    "within",
    [cel.Overload("within", return_type=cel.Type.BOOL, parameters=[cel.Type.STRING] * 2, impl=within)],
)
_STRING = r"""[rR]"[^"]*"|[rR]'[^']*'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_VOCABULARY = {
    "effect.kind": [kind.value for kind in Kind],
    "effect.scope": [scope.value for scope in Scope],
    "history.check": ["passed", "failed", "unknown"],
}


class ExpressionError(Exception):
    """An expression does not compile, or failed on these variables."""


class Expression:
    def __init__(self, source: str) -> None:
        self.source = source
        self._program = _compile(source)
        for problem in _bad_literals(source):
            raise ExpressionError(problem)
        self.reads = frozenset(name for name in _VARIABLES if name in source and _needs(source, name))

    def value(self, variables: Variables) -> Any:
        return _evaluate(self._program, variables)


class Condition(Expression):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        returns = self._program.return_type()
        if returns not in (cel.Type.BOOL, cel.Type.DYN):
            raise ExpressionError(f"gives a {returns.name().lower()}, and must give true or false")

    def outcome(self, variables: Variables) -> bool | ExpressionError:
        try:
            value = self.value(variables)
        except ExpressionError as error:
            return error
        return value if isinstance(value, bool) else ExpressionError("gave neither true nor false")


class Conditions:
    """Many conditions as one list expression, which the engine evaluates twice as fast as one by one."""

    def __init__(self, conditions: Sequence[Condition]) -> None:
        self._conditions = conditions
        try:
            self._program = _compile("[" + ",".join(f"({each.source}\n)" for each in conditions) + "]")
        except ExpressionError:  # together they pass the parser's limits
            self._program = None

    def outcomes(self, variables: Variables) -> list[bool | ExpressionError]:
        if not self._conditions:
            return []
        values: list[Any]
        try:
            values = _evaluate(self._program, variables) if self._program else [None]
        except ExpressionError:
            values = [None]
        if all(value is True or value is False for value in values):
            return values
        return [condition.outcome(variables) for condition in self._conditions]


@cache
def _environment(without: str = "") -> Any:
    return cel.NewEnv(
        descriptor_pool.Default(),
        variables={name: type_ for name, type_ in _VARIABLES.items() if name != without},
        extensions=[ext_strings.ExtStrings(), ext_bindings.ExtBindings(), ext_optional.ExtOptional()],
        functions=[_WITHIN],
    )


def _compile(source: str, without: str = "") -> Any:
    if "\0" in source:
        raise ExpressionError("holds a NUL character")
    try:
        return _environment(without).compile(source)
    except RuntimeError as error:
        raise ExpressionError(_plain(str(error))) from None


def _evaluate(program: Any, variables: Variables) -> Any:
    try:
        result = program.eval(_environment().Activation(variables))
    except RuntimeError as error:
        raise ExpressionError(_plain(str(error))) from None
    if result.type() == cel.Type.ERROR:  # the engine returns most errors, and raises only some
        raise ExpressionError(_plain(result.value()))
    return result.plain_value()


def _needs(source: str, variable: str) -> bool:
    try:
        _compile(source, without=variable)
    except ExpressionError:
        return True
    return False


def _bad_literals(source: str) -> Iterator[str]:
    """What the type checker lets through, and would fail or never match later."""
    for pattern in re.findall(rf"\.matches\(\s*({_STRING})\s*\)", source):
        try:
            _evaluate(_compile(f'"".matches({pattern})'), {})
        except ExpressionError as error:
            yield str(error)
    for field, words in _VOCABULARY.items():
        for compared in re.findall(rf"\b{field}\s*(?:[!=]=\s*({_STRING})|in\s*\[([^\]]*)\])", source):
            for word in re.findall(_STRING, "".join(compared)):
                if word.lstrip("rR")[1:-1] not in words:
                    yield f"{field} is never {word}. It is one of: {', '.join(filter(None, words))}"


def _plain(message: str) -> str:
    noise = r"^[A-Z_]+: |ERROR: <input>:\d+:\d+: | \[[A-Z_]+\]$| \(in container ''\)|agentguard\.v1\.rules\."
    return re.sub(noise, "", message)[:1000]
