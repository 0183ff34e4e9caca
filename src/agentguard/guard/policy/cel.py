"""The only module that knows the CEL engine.

Rules see protobuf messages, not dictionaries: that is what lets CEL check field names at load, and the
engine cuts a Python string short at its first NUL.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, partial
from typing import Any, Literal

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_optional, ext_strings
from google.protobuf import descriptor_pool
from google.protobuf.message import Message

from agentguard.guard.calls import CANONICAL_TOOLS
from agentguard.guard.policy.cost import Cost, Size, tree_of
from agentguard.shell.effects import Kind, Scope
from agentguard.shell.paths import within
from agentguard.v1 import rules_pb2

Variables = dict[str, Any]

MAX_BUILT_BYTES = 256 * 2**20  # by one evaluation
# Of each variable and field: what any rule must cope with, a large ordinary one, and the most there can be.
_SMALL, _LARGE, _LARGEST = Size(256, 8), Size(4096, 256), Size(2**25)
Subject = Literal["call", "effect"]

_EFFECT = cel.Type(rules_pb2.Effect.DESCRIPTOR.full_name)
VARIABLES = {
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
VOCABULARY = {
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
        self.reads = frozenset(name for name in VARIABLES if name in source and _needs(source, name))
        self._tree = tree_of(self._program.serialize())
        if self._cost(_SMALL).built > MAX_BUILT_BYTES:
            raise ExpressionError(
                f"could build over {MAX_BUILT_BYTES >> 20} MiB from a short call. "
                "Chain fewer of `replace`, `join` and `format`"
            )
        self._can_outgrow = self._cost(_LARGEST).built > MAX_BUILT_BYTES
        self.steps = self._cost(_LARGE).steps

    def value(self, variables: Variables) -> Any:
        if self._can_outgrow and Cost(self._tree, partial(_size_in, variables)).built > MAX_BUILT_BYTES:
            raise ExpressionError(f"it could build over {MAX_BUILT_BYTES >> 20} MiB from a call this large")
        return _evaluate(self._program, variables)

    def _cost(self, size: Size) -> Cost:
        return Cost(self._tree, lambda *_: size)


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


class Screen:
    """Rules a condition out from an effect's sort or a call's tool alone, so that most meet no rule at all.

    It evaluates the condition with all else unbound. CEL's `&&` and `||` absorb an error on either side,
    so a result of false is false whatever the rest would have been.
    """

    def __init__(self, condition: Condition, subject: Subject) -> None:
        self._environment = _screening_environment(subject)
        try:
            self._program = _compile(condition.source, self._environment)
        except ExpressionError:  # it uses its subject as a whole
            self._program = None

    def rules_out(self, sort: Variables) -> bool:
        """`sort` maps some of the subject's fields, such as "effect.kind", to their values."""
        if self._program is None or "\\x00" in repr(sort):
            return False
        try:
            return _evaluate(self._program, sort, self._environment) is False
        except ExpressionError:
            return False


def _new_environment(variables: Variables) -> Any:
    return cel.NewEnv(
        descriptor_pool.Default(),
        variables=variables,
        extensions=[ext_strings.ExtStrings(), ext_bindings.ExtBindings(), ext_optional.ExtOptional()],
        functions=[_WITHIN],
    )


@cache
def _environment(without: str = "") -> Any:
    return _new_environment({name: type_ for name, type_ in VARIABLES.items() if name != without})


@cache
def _screening_environment(subject: Subject) -> Any:
    message = rules_pb2.Call if subject == "call" else rules_pb2.Effect
    fields = {f"{subject}.{field.name}": cel.Type.DYN for field in message.DESCRIPTOR.fields}
    return _new_environment({name: type_ for name, type_ in VARIABLES.items() if name != subject} | fields)


def _compile(source: str, environment: Any = None) -> Any:
    if "\0" in source:
        raise ExpressionError("holds a NUL character")
    try:
        return (environment or _environment()).compile(source)
    except RuntimeError as error:
        raise ExpressionError(_plain(str(error))) from None


def _evaluate(program: Any, variables: Variables, environment: Any = None) -> Any:
    try:
        result = program.eval((environment or _environment()).Activation(variables))
    except RuntimeError as error:
        raise ExpressionError(_plain(str(error))) from None
    if result.type() == cel.Type.ERROR:  # the engine returns most errors, and raises only some
        raise ExpressionError(_plain(result.value()))
    return result.plain_value()


def _size_in(variables: Variables, name: str, field: str = "") -> Size:
    value = variables.get(name, "")  # the name of a type stands where a variable's does
    return _size(getattr(value, field, "") if field else value)


def _size(value: Any) -> Size:
    if isinstance(value, str | int):
        return Size(len(str(value).encode()) + 1)
    if isinstance(value, Message):
        return Size(value.ByteSize() + 1)
    parts = [*value, *value.values()] if isinstance(value, Mapping) else value
    return Size(sum(_size(part).length for part in parts) + 1, len(value))


def _needs(source: str, variable: str) -> bool:
    try:
        _compile(source, _environment(without=variable))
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
    for folder in map(_text, re.findall(rf"\bwithin\([^(),]*,\s*({_STRING})\s*\)", source)):
        if not folder.startswith(("/", "**")):
            yield (
                f'paths are absolute, and none lies in "{folder}". '
                'Write run.workspace + "/...", run.home + "/..." or "**/..."'
            )
    for tool in _compared_with("call.tool", source):
        if tool != tool.lower() and tool.lower() in CANONICAL_TOOLS:
            yield f'call.tool is never "{tool}". Write "{tool.lower()}"'
    for field, words in VOCABULARY.items():
        for word in _compared_with(field, source):
            if word not in words:
                yield f'{field} is never "{word}". It is one of: {", ".join(filter(None, words))}'


def _compared_with(field: str, source: str) -> list[str]:
    comparisons = re.findall(rf"\b{field}\s*(?:[!=]=\s*({_STRING})|in\s*\[([^\]]*)\])", source)
    return [_text(literal) for each in comparisons for literal in re.findall(_STRING, "".join(each))]


def _text(literal: str) -> str:
    return literal.lstrip("rR")[1:-1]


def _plain(message: str) -> str:
    noise = r"^[A-Z_]+: |ERROR: <input>:\d+:\d+: | \[[A-Z_]+\]$| \(in container ''\)|agentguard\.v1\.rules\."
    return re.sub(noise, "", message)[:1000]
