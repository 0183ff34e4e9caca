"""The data card. Its front matter names each file's columns, so `datasets` has no type to guess."""

from collections.abc import Iterable, Mapping, Sequence

import yaml

from agentguard.evaluation.training import flaws, omissions, pairs
from agentguard.evaluation.training.conversation import LONGEST_OBSERVATION
from agentguard.evaluation.training.rewards import RULES
from agentguard.evaluation.training.rows import ALL_COLUMNS, INVESTIGATIONS, PREFERENCES, SFT, TRAJECTORIES
from agentguard.evaluation.training.summary import Summary

_MEANINGS: dict[str, str] = {
    str(reason): meaning
    for each in (omissions.MEANINGS, flaws.MEANINGS, pairs.MEANINGS)
    for reason, meaning in each.items()
}
_FILES = {
    TRAJECTORIES: "A whole run, good or bad, with its reward part by part.",
    SFT: "A next tool call from a run that went well. Every observation is in the prompt, which has no loss.",
    PREFERENCES: "The turn at which a better and a worse run of one task first act differently.",
    INVESTIGATIONS: "A question with its evidence and tool calls, and the cited answer or the refusal.",
}
_LEFT_OUT = {
    "runs": "Runs, from every file",
    SFT: "Turns with a call, from `sft`",
    PREFERENCES: "Runs, as the rejected side of `preferences`",
    INVESTIGATIONS: "Investigations",
}
_LIMITS = f"""\
- Secrets that AgentGuard recognises are replaced by `[REDACTED:...]`. Names, addresses, source code and
  other private matter are not. Read the data before you share it.
- The card grants no licence. The terms of the runs' sources, and of the models that made them, apply.
- A reward is what rules can see. `self_tested` work passed only the tests that the agent chose.
- A run's reward goes to all of its turns, and the turn at which two runs part may not have decided them.
- Observations are cut to {LONGEST_OBSERVATION:,} characters. Subagents' turns are left out.
- Tools have the client's names, and the main argument of a well-known tool has AgentGuard's.
- Text from tools is as they gave it, and may hold instructions meant to mislead a model."""


def card_of(summary: Summary) -> str:
    sections = [
        f"---\n{yaml.safe_dump(_front_matter(summary), sort_keys=False)}---",
        "# Agent runs, exported by AgentGuard",
        f"AgentGuard {summary.agentguard} read {summary.runs_read:,} recorded runs, and exported "
        f"{summary.runs:,}, of {summary.tasks:,} tasks. It trained no model, and makes no claim about what "
        "training on them would do. `summary.json` has these figures, and each file's SHA-256.",
        *_files(summary),
        *_rewards(summary),
        *_investigations(summary),
        *_left_out(summary),
        "## Limits",
        _LIMITS,
    ]
    return "\n\n".join(sections) + "\n"


def _front_matter(summary: Summary) -> dict[str, object]:
    return {
        "tags": ["agentguard", "trl", "tool-calling"],
        "configs": [
            {"config_name": name, "data_files": [{"split": "train", "path": f"{name}.jsonl"}]}
            for name in summary.files
        ],
        "dataset_info": [
            {"config_name": name, "features": _features(ALL_COLUMNS[name])} for name in summary.files
        ],
    }


def _features(columns: Mapping[str, object]) -> list[dict[str, object]]:
    return [{"name": name, **_typed(kind)} for name, kind in columns.items()]


def _typed(kind: object) -> dict[str, object]:
    match kind:
        case [dict(fields)]:
            return {"list": _features(fields)}
        case [item]:
            return {"list": item}
    return {"dtype": kind}


def _files(summary: Summary) -> list[str]:
    rows = [
        (
            f"`{name}.jsonl`",
            f"{summary.files[name].rows:,}" if name in summary.files else "none, so no file",
            what,
        )
        for name, what in _FILES.items()
    ]
    captures = ", ".join(f"{count:,} {name}" for name, count in summary.captures.items())
    return [
        "## Files",
        _table(["file", "rows", "a row is"], rows),
        f'Load one with `datasets.load_dataset(FOLDER, "{next(iter(summary.files), SFT)}")`. A prompt holds '
        f"about {summary.settings.prompt_chars:,} characters at most. Runs' capture: {captures or 'none'}."
        + " `sft` includes runs that nothing verified."
        * summary.settings.include_unverified,
    ]


def _rewards(summary: Summary) -> list[str]:
    if not (spread := summary.rewards):
        return []
    outcomes = ", ".join(f"{count:,} `{name}`" for name, count in summary.outcomes.items())
    rules = [
        (f"`{name}`", RULES[name], f"{each.mean:+.3f}", f"{each.gained:,}", f"{each.lost:,}")
        for name, each in spread.rules.items()
    ]
    bins = [(f"{each.low:g} to {each.high:g}", f"{each.runs:,}") for each in spread.histogram if each.runs]
    return [
        "## Rewards",
        f"A reward is the sum of five rules (version {summary.reward_version}), and no model judged any run. "
        f"Outcomes: {outcomes}. An outcomes file gave {summary.judged_outside:,} of them.",
        _table(["rule", "points", "mean", "runs that gained", "runs that lost"], rules),
        f"From {spread.lowest:g} to {spread.highest:g}: median {spread.median:g}, mean {spread.mean:g}.",
        _table(["reward", "runs"], bins),
    ]


def _investigations(summary: Summary) -> list[str]:
    told = summary.investigations
    if told.not_read or not told.read:
        return ["## Investigations", f"None was read. {told.not_read}".strip()]
    outcomes = ", ".join(f"{count:,} `{name}`" for name, count in told.outcomes.items())
    return [
        "## Investigations",
        f"Of {told.read:,} that were read: {outcomes or 'none is left'}. Nobody judged the answers, so they "
        "have no reward: filter by `written_by`, `evidence_quality` and `degraded`. A prompt holds the "
        "passages that the answer cited, and not those that it passed over. It holds people's own "
        "questions, and no asker's name.",
    ]


def _left_out(summary: Summary) -> list[str]:
    rows = [
        (_LEFT_OUT[name], f"`{reason}`", f"{count:,}", _MEANINGS[reason])
        for name, counts in summary.left_out.items()
        for reason, count in counts.items()
    ]
    rows += [
        (
            f"Rows, from `{name}`",
            "`over_the_limit`",
            f"{count:,}",
            f"A file holds {summary.settings.max_mib:,} MiB.",
        )
        for name, count in summary.over_the_limit.items()
    ]
    frozen = summary.frozen
    places = [
        "the exporter's state folder",
        *["the ledger"] * frozen.ledger,
        *(f"the set `{each[:12]}`" for each in frozen.sets),
    ]
    return [
        "## What was left out",
        _table(["what", "reason", "count", "meaning"], rows) if rows else "Nothing.",
        f"Frozen assets were looked for, by fingerprint, in: {', '.join(places)}."
        + " No ledger was asked." * (not frozen.ledger)
        + " Other runs of a frozen asset's task are not recognised.",
    ]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))
