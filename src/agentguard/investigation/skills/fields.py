"""The kinds of value that a skill's file holds, each checked as it is read."""

from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, Literal

import re2
from jsonschema import Draft202012Validator, SchemaError
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from agentguard.guard.sealing import UNKEYED
from agentguard.trace.terms import Model
from agentguard.trace.validation import dotted

Language = Literal["en", "zh"]
Prose = Annotated[str, AfterValidator(UNKEYED.redact_text)]  # it reaches answers, and a model

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.case_sensitive = False


@lru_cache(maxsize=2000)
def compiled(pattern: str) -> Any:
    """With RE2, so that no question can make a user's pattern slow."""
    return re2.compile(pattern, _OPTIONS)


def _pattern(pattern: str) -> str:
    try:
        if compiled(pattern).search(""):
            raise ValueError("matches every question. Make some of it required")
    except re2.error as error:
        why = error.args[0].decode(errors="replace")
        raise ValueError(f"is not an RE2 pattern ({why}). Put a backslash before a literal sign") from None
    return pattern


def _schema(schema: dict[str, JsonValue]) -> dict[str, JsonValue]:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"is not a JSON Schema. Mend `{dotted(error.path)}`: {error.message}") from None
    if schema.get("type", "object") != "object":
        raise ValueError("should describe an object. Write `type: object`")
    return schema


class Translations(Model):
    en: Prose
    zh: Prose = ""

    def said_in(self, language: Language) -> str:
        return (self.zh if language == "zh" else "") or self.en


Name = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", max_length=63)]
Pattern = Annotated[str, Field(max_length=1000), AfterValidator(_pattern)]
ObjectSchema = Annotated[dict[str, JsonValue], AfterValidator(_schema)]
Words = Annotated[Translations, BeforeValidator(lambda said: {"en": said} if isinstance(said, str) else said)]


def properties_of(schema: dict[str, JsonValue]) -> list[str]:
    properties = schema.get("properties")
    return list(properties) if isinstance(properties, dict) else []


def choices(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, 1)
    return (
        f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known) or '(there are none)'}."
    )
