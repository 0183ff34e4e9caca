"""Each part of the surface that has a shape, as JSON Schemas by name, and how two releases of it compare."""

import enum
import inspect
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import click

from agentguard.console.app import SCHEMA as CONSOLE_API
from scripts.surface import commands, schemas
from tests.compatibility.comparing import GIVEN, TAKEN, breaks

READ_BACK = {"agentguard.canonical-trace.v1", "agentguard.case.v1", "agentguard.case-entry.v1"}
EXPORTING_MODULES = ("client", "sdk", "sdk.langchain", "sdk.openai_agents")
MODULES_OF_CLASSES = ("errors", "trace.events", "trace.terms")
_PROSE = {"description", "title", "summary", "examples", "message"}
_OF_CLICK = {"boolean": "boolean", "integer": "integer", "float": "number"}


@dataclass(frozen=True)
class Shape:
    read: Callable
    compare: Callable
    """Takes a name, and the old and the new of it."""

    def current(self):
        return _without_prose(self.read())

    def broken(self, old, new):
        return [
            f"{name}{problem}"
            for name in old
            for problem in (self.compare(name, old[name], new[name]) if name in new else [": is gone"])
        ]


def _without_prose(value):
    """A field that is called `title` has a schema for its value, and stays."""
    if isinstance(value, dict):
        kept = {name: each for name, each in value.items() if isinstance(each, dict) or name not in _PROSE}
        return {name: _without_prose(each) for name, each in kept.items()}
    return [_without_prose(each) for each in value] if isinstance(value, list) else value


def _object(fields):
    """Of names, each with its schema and whether it is required."""
    required = [name for name, (_, needed) in fields.items() if needed]
    return {"properties": {name: schema for name, (schema, _) in fields.items()}, "required": required}


def _taken(_, old, new):
    return breaks(old, new, TAKEN)


def _sides(_, old, new, roots=None):
    return [each for way in (TAKEN, GIVEN) for each in breaks(old[way], new[way], way, roots)]


def _records():
    return {name: each for name, each in schemas.published().items() if name != CONSOLE_API}


def _record(name, old, new):
    return breaks(old, new, GIVEN) + (breaks(old, new, TAKEN) if name in READ_BACK else [])


def _resources():
    return {
        f"{each['spec']['names']['kind']}.{version['name']}": {
            TAKEN: {"properties": {"spec": parts["spec"]}},
            GIVEN: {"properties": {"status": parts.get("status", {})}},
        }
        for each in schemas.definitions()
        for version in each["spec"]["versions"]
        for parts in [version["schema"]["openAPIV3Schema"]["properties"]]
        if version["served"] and each["spec"]["names"]["kind"] != "LedgerTicket"
    }


def _console_api():
    """One schema a side, in which each operation is a field."""
    document = schemas.published()[CONSOLE_API]
    taken, given = {}, {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            inputs = {it["name"]: (it["schema"], it["required"]) for it in operation.get("parameters", ())}
            body = operation.get("requestBody", {})
            inputs |= {
                form: (it["schema"], body.get("required")) for form, it in body.get("content", {}).items()
            }
            answers = {
                f"{status} {form}": (it.get("schema", {}), False)
                for status, response in operation["responses"].items()
                for form, it in response.get("content", {}).items()
            }
            name = f"{method.upper()} {path}"
            taken[name], given[name] = _object(inputs), _object(answers)
    sides = {TAKEN: {"properties": taken}, GIVEN: {"properties": given}}
    return {CONSOLE_API: sides | {"components": document["components"]}}


def _commands():
    return {path: _command(path, command) for path, command in commands.commands().items()}


def _command(path, command):
    inherited = path.startswith("kubectl agentguard ")
    fields, arguments = {}, 0
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            arguments += 1
            names = [f"argument {arguments}"]
        elif inherited and parameter.callback and not parameter.expose_value:
            continue  # kubectl's own flags, which the top of the plugin has too
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
        fields |= dict.fromkeys(names, (_parameter(parameter), parameter.required))
    return _object(fields)


def _parameter(parameter):
    told = parameter.to_info_dict()
    kind = told["type"]
    one = {"type": _OF_CLICK.get(kind["name"].split()[0], "string")}
    limits = {
        "enum": list(kind.get("choices", ())) or None,
        "minimum": kind.get("min"),
        "maximum": kind.get("max"),
    }
    one |= {word: value for word, value in limits.items() if value is not None}
    schema = {"anyOf": [one, {"type": "array"}]} if parameter.multiple or parameter.nargs != 1 else one
    return schema | ({"default": told["default"]} if isinstance(told["default"], str | int | float) else {})


def _python():
    found = {}
    for name in (*EXPORTING_MODULES, *MODULES_OF_CLASSES):
        module = import_module(f"agentguard.{name}")
        own = [
            name
            for name, value in vars(module).items()
            if inspect.isclass(value) and value.__module__ == module.__name__ and not name.startswith("_")
        ]
        for member in getattr(module, "__all__", own):
            found |= _members(f"{module.__name__}.{member}", getattr(module, member))
    return found


def _members(name, value):
    if not inspect.isclass(value):
        return {name: _signature(value)}
    if issubclass(value, enum.Enum):
        return {name: {TAKEN: {"enum": [f"{each.name} = {each.value}" for each in value]}, GIVEN: {}}}
    ours = [base for base in value.__mro__ if base.__module__.startswith("agentguard.")]
    made = _signature(value if hasattr(value, "model_fields") else value.__init__)
    found = {name: made | {GIVEN: {"enum": [base.__name__ for base in ours]}}}
    for base in reversed(ours):
        for member, each in vars(base).items():
            function = each.fget if isinstance(each, property) else getattr(each, "__func__", each)
            hidden = member.startswith("_") and not member.endswith(("enter__", "exit__"))
            if inspect.isfunction(function) and not hidden and not member.startswith("model_"):
                found[f"{name}.{member}"] = _signature(function)
    return found


def _signature(function):
    signature, fields = inspect.signature(function), {}
    for position, (name, parameter) in enumerate(signature.parameters.items()):
        schema = _annotation(parameter.annotation)
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            schema |= {"position": position}
        if isinstance(parameter.default, str | int | float):
            schema |= {"default": parameter.default}
        gathers = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        fields[name] = schema, parameter.default is parameter.empty and not gathers
    result = "awaited result" if inspect.iscoroutinefunction(function) else "result"
    return {TAKEN: _object(fields), GIVEN: {"properties": {result: _annotation(signature.return_annotation)}}}


def _annotation(hint):
    """Only the outermost type, whose name is the same in every version of Python."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Annotated:
        return _annotation(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return {"anyOf": [_annotation(each) for each in arguments]}
    if origin is typing.Literal:
        return {"enum": list(arguments)}
    if hint in (inspect.Parameter.empty, typing.Any):
        return {}
    name = hint if isinstance(hint, str) else getattr(origin or hint, "__name__", "NoneType")
    return {"type": getattr(hint, "__forward_arg__", name).partition("[")[0]}


SHAPES = {
    "commands": Shape(_commands, _taken),
    "resources": Shape(_resources, _sides),
    "records": Shape(_records, _record),
    "console-api": Shape(_console_api, lambda name, old, new: _sides(name, old, new, (old, new))),
    "chart-values": Shape(lambda: {"values": schemas.chart_values()[0]}, _taken),
    "python": Shape(_python, _sides),
}
