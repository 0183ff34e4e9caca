"""Holds a call's arguments against its tool's schema.

A schema comes from the server: it may fetch nothing, and its patterns run in linear time or not at all.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

import re2
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from referencing import Registry

from agentguard.text import misspelling
from agentguard.trace.chain import canonical
from agentguard.trace.validation import dotted

Fields = dict[str, Any]

_NAMES_NO_VALUE = ("required", "additionalProperties", "dependentRequired")
_QUIET = re2.Options()
_QUIET.log_errors = False


class _MisspellingError(ValidationError):
    pass


class Schema:
    def __init__(self, schema: Fields) -> None:
        self._schema = schema

    @cached_property
    def _validator(self) -> Any:
        named = {"$schema": str(self._schema.get("$schema"))}
        dialect = validators.validator_for(named, default=Draft202012Validator)
        # With `$schema` left in, a reference to the root would bring back the stock validator.
        schema = {name: value for name, value in self._schema.items() if name != "$schema"}
        return _linear(dialect)(schema, registry=Registry())

    def misfit(self, arguments: Fields) -> str:
        """Empty if they fit. It repeats no value, since out of its place a secret would not be redacted."""
        errors: list[ValidationError] = []
        with suppress(Exception):  # the broken part of a schema says nothing about the call
            errors.extend(self._validator.iter_errors(arguments))
        if (error := best_match(errors, key=_shallowest)) is None:
            return ""
        place = dotted(["arguments", *error.absolute_path])
        if error.validator in _NAMES_NO_VALUE or isinstance(error, _MisspellingError):
            return f"{place}: {error.message}."
        return f"{place} does not fit the tool's schema, which asks for {_demand(error)}."


def _shallowest(error: ValidationError) -> int:
    """The stock ranking reads the schema again, and raises where that is broken."""
    return -len(error.path)


def _demand(error: ValidationError) -> str:
    return canonical({error.validator: error.validator_value})[:1000] if error.validator else "no such value"


@cache
def _linear(dialect: type[Validator]) -> Any:
    stock = dialect.VALIDATORS

    def properties(validator: Validator, named: Fields, value: Any, schema: Fields) -> Any:
        """A rule about `path` does not see `Path`, which the server may take for it."""
        if isinstance(value, dict) and (problem := misspelling(value, named)):
            yield _MisspellingError(problem)
        yield from stock["properties"](validator, named, value, schema)

    def additional(validator: Validator, allowed: Any, value: Any, schema: Fields) -> Any:
        if "patternProperties" not in schema:
            yield from stock["additionalProperties"](validator, allowed, value, schema)

    unchecked = dict.fromkeys(["patternProperties", "unevaluatedProperties"], lambda *_: None)
    ours = {"pattern": _pattern, "properties": properties, "additionalProperties": additional}
    return validators.extend(dialect, ours | unchecked)  # type: ignore[no-untyped-call]


def _pattern(validator: Validator, pattern: str, value: Any, schema: Fields) -> Iterator[ValidationError]:
    try:
        if isinstance(value, str) and not re2.search(
            pattern.encode(), value.encode(errors="replace"), _QUIET
        ):
            yield ValidationError("does not match")
    except re2.error:  # it looks ahead or behind, and is left to the server
        return
