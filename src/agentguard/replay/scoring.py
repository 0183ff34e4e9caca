"""A backtest's report, and how it stands against a person's labels."""

import os
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from agentguard.errors import InvalidInputError
from agentguard.guard.sealing import UNKEYED
from agentguard.replay.backtest import Change, Judged
from agentguard.replay.redeciding import is_redacted
from agentguard.text import one_line
from agentguard.trace.events import Outcome, ToolCall
from agentguard.trace.terms import Model
from agentguard.trace.validation import invalid
from agentguard.wire import parse_object

_FORM = 'Write one label a line, in UTF-8: {"run": "run_...", "seq": 12, "expect": "deny"}.'
Expectation = Annotated[
    Literal["allow", "hold", "deny", "stop"],
    BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word),
]
Score = Literal["exact", "false_alarm", "missed", "other_stop"]


class Label(BaseModel):
    """Other fields are ignored, so a listed call becomes a label by gaining `expect`."""

    run: str
    seq: int | None = None
    call_id: str | None = None
    expect: Expectation

    @model_validator(mode="after")
    def _names_a_call(self) -> Self:
        if self.seq is None and not self.call_id:
            raise ValueError("needs `seq` or `call_id`")
        return self

    def score(self, outcome: Outcome) -> Score:
        if self.expect == outcome or (self.expect == "stop" and outcome is not Outcome.ALLOW):
            return "exact"
        return (
            "false_alarm"
            if self.expect == "allow"
            else "missed"
            if outcome is Outcome.ALLOW
            else "other_stop"
        )


Labels = dict[tuple[str, int | str], tuple[str, Label]]
"""By run and call, each with its place in the file."""


def _key(run: str, call: int | str | None) -> tuple[str, int | str]:
    """A file is the same run however its path is spelled."""
    return os.path.abspath(run), call or ""


def read_labels(text: str, source: str) -> Labels:
    labels: Labels = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            place = f"{source}:{number}"
            try:
                label = Label.model_validate(parse_object(line, place, fix=_FORM))
            except ValidationError as error:
                raise invalid(error, place=place) from None
            first, known = labels.setdefault(_key(label.run, label.seq or label.call_id), (place, label))
            if known.expect != label.expect:
                raise InvalidInputError(f"contradicts {first}", place=place, fix="Remove one of them.")
    if not labels:
        raise InvalidInputError("holds no label", place=source, fix=_FORM)
    return labels


class Listed(Model):
    run: str
    seq: int
    call_id: str | None
    """Null for a claim to be done."""
    call: str
    """In a line, redacted."""
    change: Change | None
    before: Outcome
    after: Outcome
    rule: str
    reason: str
    redacted: bool
    """It was judged without a part of its arguments."""
    score: Score | None
    """Null if it has no label."""


class RuleCount(Model):
    change: Change
    rule: str
    calls: int
    runs: int


class Scores(Model):
    exact: int
    false_alarm: int
    """Labelled `allow`, and stopped."""
    missed: int
    """Labelled to be stopped, and allowed."""
    other_stop: int
    """Held and not denied, or the reverse."""
    unlabelled: int
    """Changes that have no label."""
    unused: tuple[str, ...]
    """The places of labels that name no call."""


class Backtest(Model):
    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, json_schema_serialization_defaults_required=True
    )

    version: Literal["agentguard.backtest.v1"] = Field(default="agentguard.backtest.v1", alias="schema")
    passed: bool
    runs: int
    judged: int
    """Calls, and claims to be done."""
    redacted: int
    """Those that were judged without a part of their arguments."""
    rules: tuple[RuleCount, ...]
    calls: tuple[Listed, ...]
    """Each that changes, or does not match its label."""
    labels: Scores | None


class Scorer:
    def __init__(self, labels: Labels | None) -> None:
        self._labels, self._unused = labels, dict(labels or {})
        self._counts = Counter[str]()
        self._listed: list[Listed] = []

    def take(self, run: str, judged: Iterable[Judged]) -> None:
        self._counts["runs"] += 1
        for each in judged:
            score = self._score(run, each)
            self._counts.update(judged=1, redacted=is_redacted(each.event), **{score or "none": 1})
            if each.change or score not in (None, "exact"):
                self._listed.append(_listed(run, each, score))

    def report(self) -> Backtest:
        groups: dict[tuple[Change, str], list[str]] = {}
        for each in self._listed:
            if each.change:
                groups.setdefault((each.change, each.rule), []).append(each.run)
        counts = self._counts
        scores = Scores(
            **{name: counts[name] for name in ("exact", "false_alarm", "missed", "other_stop")},
            unlabelled=sum(each.score is None for each in self._listed),
            unused=tuple(place for place, _ in self._unused.values()),
        )
        return Backtest(
            passed=not self._unused and all(each.score == "exact" for each in self._listed),
            runs=counts["runs"],
            judged=counts["judged"],
            redacted=counts["redacted"],
            rules=tuple(
                RuleCount(change=change, rule=rule, calls=len(runs), runs=len(set(runs)))
                for (change, rule), runs in sorted(groups.items(), key=lambda group: -len(group[1]))
            ),
            calls=tuple(self._listed),
            labels=None if self._labels is None else scores,
        )

    def _score(self, run: str, judged: Judged) -> Score | None:
        keys = [_key(run, judged.event.seq), _key(run, _call_id(judged))]
        found = [self._labels[key][1] for key in keys if self._labels and key in self._labels]
        for key in keys:
            self._unused.pop(key, None)
        return found[0].score(judged.after) if found else None


def _call_id(judged: Judged) -> str | None:
    return judged.event.call_id if isinstance(judged.event, ToolCall) else None


def _listed(run: str, judged: Judged, score: Score | None) -> Listed:
    event = UNKEYED.seal(judged.event)  # a file's calls have not been redacted
    return Listed(
        run=run,
        seq=event.seq,
        call_id=_call_id(judged),
        call=one_line(
            f"{event.tool} {event.subject}" if isinstance(event, ToolCall) else f"done: {event.text}", 300
        ),
        change=judged.change,
        before=judged.before,
        after=judged.after,
        rule=judged.deciding.rule,
        reason=one_line(judged.deciding.reason, 600),
        redacted=is_redacted(judged.event),
        score=score,
    )
