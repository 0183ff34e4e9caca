"""The figures of an evaluation, out of its `metrics.json` or its `report.md`."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import BaseModel, Field, JsonValue, ValidationError

_ROW = re.compile(
    r"^\| `([\w.]+)` \| ([\d.]+|not_evaluable) \| ([\d.]+)/([\d.]+) \| (?:([\d.]+) to ([\d.]+)|-) \|",
    re.MULTILINE,
)
_CLASS_ROW = re.compile(r"^\| (\w+_failure) \|[^|]*\| ([\d.]+) \((\d+)/(\d+)\) \|", re.MULTILINE)
_ASSETS = re.compile(r"^Assets: ([\d,]+), of which ([\d,]+) blocked and ([\d,]+) crashed", re.MULTILINE)
_MOST_NUMBERS = 30


class Figure(BaseModel):
    value: float | None = Field(default=None, allow_inf_nan=False)
    numerator: float | None = None
    denominator: float | None = None
    interval: tuple[float, ...] | None = None

    @property
    def told(self) -> str:
        if self.value is None:
            return "cannot be worked out, since nothing counts towards it"
        if not self.denominator or self.numerator is None:
            return f"is {self.value:g}"
        notes = [f"{self.numerator:g} of {self.denominator:g}"] * self.numerator.is_integer()
        if self.interval and len(self.interval) == 2:
            notes.append("95% interval {:.3f} to {:.3f}".format(*self.interval))
        return f"is {self.value:.3f}" + (f" ({'; '.join(notes)})" if notes else "")


class _Metrics(BaseModel):
    assets: dict[str, int]
    metrics: dict[str, Figure]
    classes: dict[str, dict[str, Figure]] = {}


@dataclass(frozen=True)
class Figures:
    metrics: dict[str, Figure]
    recalls: dict[str, Figure] = field(default_factory=dict)
    """By failure class."""
    assets: dict[str, int] = field(default_factory=dict)
    """`total`, `blocked` and `crashed`. Empty for the report of another program."""


def figures_in(text: str) -> Figures:
    with suppress(ValidationError):
        ours = _Metrics.model_validate_json(text)
        recalls = {name: each["recall"] for name, each in ours.classes.items() if "recall" in each}
        return Figures(ours.metrics, recalls, ours.assets)
    with suppress(ValueError, RecursionError):
        numbers = zip(range(_MOST_NUMBERS), _numbers(json.loads(text, parse_constant=str), ""), strict=False)
        return Figures({name: Figure(value=value) for _, (name, value) in numbers})
    with suppress(ValueError):
        return _in_report(text)
    return Figures({})


def _in_report(text: str) -> Figures:
    metrics = {
        name: _figure(value, numerator, denominator, *filter(None, ends))
        for name, value, numerator, denominator, *ends in _ROW.findall(text)
    }
    counts = [int(each.replace(",", "")) for found in _ASSETS.findall(text)[:1] for each in found]
    recalls = {name: _figure(*rest) for name, *rest in _CLASS_ROW.findall(text)}
    return Figures(metrics, recalls, dict(zip(("total", "blocked", "crashed"), counts, strict=False)))


def _figure(value: str, numerator: str, denominator: str, *ends: str) -> Figure:
    return Figure(
        value=None if value == "not_evaluable" else float(value),
        numerator=float(numerator),
        denominator=float(denominator),
        interval=tuple(map(float, ends)),
    )


def _numbers(value: JsonValue, name: str) -> Iterator[tuple[str, float]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _numbers(item, f"{name}.{key}".lstrip("."))
    elif isinstance(value, int | float) and not isinstance(value, bool) and name:
        yield name, value
