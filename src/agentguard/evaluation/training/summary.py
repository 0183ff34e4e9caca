"""summary.json: an export in numbers, small whatever the export's size."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Final, Literal

from pydantic import ConfigDict, Field

from agentguard.evaluation.training.rewards import HIGHEST, LOWEST, Reward
from agentguard.trace.terms import Model

SCHEMA: Final = "agentguard.training.v1"
_BIN = 0.25


class File(Model):
    rows: int
    bytes: int
    sha256: str


class Bin(Model):
    low: float
    high: float
    """Not included, but for the last bin."""
    runs: int


class RuleSpread(Model):
    mean: float
    gained: int
    lost: int
    """How many runs lost points by it."""


class Spread(Model):
    lowest: float
    median: float
    mean: float
    highest: float
    histogram: tuple[Bin, ...]
    rules: dict[str, RuleSpread]


class Settings(Model):
    prompt_chars: int = 64_000
    max_mib: int = 1024
    """In each file."""
    include_unverified: bool = False


class Frozen(Model):
    """Where frozen assets were looked for, besides the state folder."""

    sets: tuple[str, ...]
    """The digests of those that were named."""
    ledger: bool


class Investigations(Model):
    read: int = 0
    outcomes: dict[str, int] = {}
    """Of those that were exported."""
    not_read: str = ""
    """Why none was."""


class Summary(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.training.v1"] = Field(default=SCHEMA, alias="schema")
    agentguard: str
    reward_version: int
    settings: Settings
    runs_read: int
    runs: int
    tasks: int
    files: dict[str, File]
    """One that would have no rows is not written, and not listed."""
    outcomes: dict[str, int]
    judged_outside: int
    """Runs whose outcome the outcomes file gave."""
    captures: dict[str, int]
    adapters: dict[str, int]
    rewards: Spread | None
    """Null if no run is left."""
    investigations: Investigations = Investigations()
    left_out: dict[str, dict[str, int]]
    """By reason: `runs`, `investigations`, turns for `sft`, and rejected runs for `preferences`."""
    over_the_limit: dict[str, int]
    """Rows that did not fit, by file."""
    frozen: Frozen


def spread_of(rewards: Sequence[Reward]) -> Spread:
    totals = [each.total for each in rewards]
    count = round((HIGHEST - LOWEST) / _BIN)
    bins = Counter(min(int((each - LOWEST) / _BIN), count - 1) for each in totals)
    points: dict[str, list[float]] = {}
    for part in (part for each in rewards for part in each.parts):
        points.setdefault(part.rule, []).append(part.points)
    return Spread(
        lowest=min(totals),
        median=round(median(totals), 4),
        mean=round(fmean(totals), 4),
        highest=max(totals),
        histogram=tuple(
            Bin(low=LOWEST + number * _BIN, high=LOWEST + (number + 1) * _BIN, runs=bins[number])
            for number in range(count)
        ),
        rules={
            rule: RuleSpread(
                mean=round(fmean(given), 4),
                gained=sum(each > 0 for each in given),
                lost=sum(each < 0 for each in given),
            )
            for rule, given in points.items()
        },
    )
