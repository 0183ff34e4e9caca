"""A row of a labels file, as a person writes it."""

import json
import re
import unicodedata
from collections.abc import Mapping
from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from agentguard.diagnosis.cases.case import Family, Text
from agentguard.diagnosis.classes import FailureClass, Verdict
from agentguard.evaluation.sets.labels import Provenance, Split
from agentguard.evaluation.sets.problems import Problems
from agentguard.guard.secrets import find_secrets
from agentguard.trace.terms import Line, Model
from agentguard.trace.validation import reword

E = TypeVar("E", bound=StrEnum)

MOST_CHECKS = 64
_SYNONYMS = {
    **dict.fromkeys(("file", "trace", "run"), "asset"),
    **dict.fromkeys(("labeler", "labelled_by", "labeled_by"), "labeller"),
    **dict.fromkeys(("root_event", "root_index"), "root"),
    "class": "failure_class",
    "hidden_check": "hidden_checks",
}
_NOTHING = frozenset({"", "-", "null", "none", "n/a", "na", "nan"})
_MAY_BE_NOTHING = frozenset({"failure_class", "root", "window", "window_first", "window_last", "recoverable"})


def column_of(heading: str) -> str:
    word = _word(heading)
    return _SYNONYMS.get(word, word)


def _word(text: str) -> str:
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def _one_of(kind: type[E], suffix: str = "") -> BeforeValidator:
    def chosen(value: object) -> E:
        word, words = _word(str(value)), [each.value for each in kind]
        if found := {word, word + suffix}.intersection(words):
            return kind(found.pop())
        close = get_close_matches(word[:100], words, 1, 0.8)
        fix = f"Did you mean {close[0]}?" if close else f"Give one of {', '.join(words)}"
        raise ValueError(f"cannot be `{str(value)[:60]}`. {fix}")

    return BeforeValidator(chosen)


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _as_family(value: object) -> object:
    """`Disk full` and `disk-full` must not pass for two families."""
    text = _as_text(value)
    if not isinstance(text, str):
        return text
    family = re.sub(r"[^\w.]+", "-", unicodedata.normalize("NFKC", text).lower()).strip("-")
    if not 0 < len(family) <= 63:
        raise ValueError("should be a name of at most 63 letters and digits")
    return family


def _as_commands(value: object) -> object:
    if not isinstance(value, str):
        return value
    if re.match(r'\[("|\]$)', value):  # the shell's own `[` has a space after it
        return json.loads(value)
    return [line.strip() for line in value.splitlines() if line.strip()]


def _fit_to_run(command: str) -> str:
    if not command.strip():
        raise ValueError("holds an empty command, which would always pass. Remove it")
    if find_secrets(command.encode(), at_most=100) != []:
        raise ValueError("holds a secret, and a set is made to be shared. Take it out")
    return command


Name = Annotated[Line, BeforeValidator(_as_text)]


class Row(Model):
    asset: Name
    verdict: Annotated[Verdict, _one_of(Verdict)] | None = None
    failure_class: Annotated[FailureClass, _one_of(FailureClass, "_failure")] | None = None
    root: Name | None = None
    window_first: Name | None = None
    window_last: Name | None = None
    family: Annotated[Family, BeforeValidator(_as_family)]
    provenance: Annotated[Provenance, _one_of(Provenance)]
    labeller: Annotated[Text, BeforeValidator(_as_text)]
    split: Annotated[Split, _one_of(Split)] = Split.TEST
    recoverable: bool | None = None
    hidden_checks: Annotated[
        tuple[Annotated[Line, AfterValidator(_fit_to_run)], ...],
        Field(max_length=MOST_CHECKS),
        BeforeValidator(_as_commands),
    ] = ()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.verdict or self.failure_class):
            raise ValueError("has no verdict. Give `verdict`, or the `failure_class` of a failed run")
        if self.verdict in (None, Verdict.FAILED):
            if lacking := [name for name in ("failure_class", "root") if not getattr(self, name)]:
                raise ValueError(f"is a failed run with no `{'` or `'.join(lacking)}`. Fill that in")
        elif self.failure_class or self.root or self.window_first or self.window_last:
            raise ValueError(f"is {self.verdict}, and only a failed run has a class, a root or a window")
        if bool(self.window_first) != bool(self.window_last):
            raise ValueError("has half a window. Give both `window_first` and `window_last`, or neither")
        return self


COLUMNS = frozenset({*Row.model_fields, "window"})
REQUIRED = tuple(name for name, field in Row.model_fields.items() if field.is_required())


def row_of(cells: Mapping[str, Any], place: str, problems: Problems) -> Row | None:
    """Notes every mistake in it. Columns that are not ours are passed over."""
    given = {name: value.strip() if isinstance(value, str) else value for name, value in cells.items()}
    given = {name: value for name, value in given.items() if name in COLUMNS and not _is_blank(name, value)}
    match given.pop("window", None):
        case [first, last] if not {"window_first", "window_last"} & given.keys():
            given |= {"window_first": first, "window_last": last}
        case None:
            pass
        case _:
            fix = "Give `window_first` and `window_last` in its place."
            problems.add("should be a list of two events", place=f"{place}: window", fix=fix)
            return None
    try:
        return Row.model_validate(given)
    except ValidationError as error:
        for detail in error.errors():
            problem = "should be true or false" if detail["type"].startswith("bool_") else reword(detail)
            problems.add(problem, place=": ".join([place, *map(str, detail["loc"][:1])]))
        return None


def _is_blank(name: str, value: object) -> bool:
    if isinstance(value, str):
        return value.lower() in _NOTHING if name in _MAY_BE_NOTHING else not value
    return value is None
