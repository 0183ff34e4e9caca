"""Runs in, a folder out: whole, or not at all.

Runs wait on disk, so memory holds little of each. They are written in the order of their digests, so the
output does not depend on the order in which they came.
"""

import errno
import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import groupby
from pathlib import Path
from typing import IO

from agentguard import __version__
from agentguard.errors import ConflictError, InvalidInputError
from agentguard.evaluation.sets import Provenance
from agentguard.evaluation.training import rewards
from agentguard.evaluation.training.card import card_of
from agentguard.evaluation.training.conversation import Conversation
from agentguard.evaluation.training.episodes import Facts, episode_of
from agentguard.evaluation.training.frozen import FrozenAssets
from agentguard.evaluation.training.omissions import Omitted, Unexported, Untaught
from agentguard.evaluation.training.outcomes import Judged
from agentguard.evaluation.training.pairs import pairs_in
from agentguard.evaluation.training.rows import (
    ALL_COLUMNS,
    INVESTIGATIONS,
    PREFERENCES,
    SFT,
    TRAJECTORIES,
    Row,
    next_calls,
    trajectory,
)
from agentguard.evaluation.training.summary import SCHEMA, Investigations, Settings, Summary, spread_of
from agentguard.evaluation.training.tables import Table
from agentguard.trace.events import RunStart
from agentguard.trace.recording import Recording
from agentguard.trace.terms import INVESTIGATOR, Capture

CARD, SUMMARY = "README.md", "summary.json"  # `datasets` and the Hub look for a card under this name
_NOT_ASKED_FOR = "They are read only when the whole ledger is exported."


def is_exported(path: str) -> bool:
    """An earlier export may lie among the runs, and its rows look like chats."""
    file = Path(path)
    summary = file.with_name(SUMMARY)
    if file.stem not in ALL_COLUMNS or not os.path.isfile(summary):
        return False
    return SCHEMA.encode() in summary.read_bytes()


@contextmanager
def exporting(out: Path, settings: Settings, frozen: FrozenAssets) -> Iterator["Export"]:
    """`out` appears only once the export is finished, and only its owner can open it."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InvalidInputError("is in use", place=str(out), fix="Name a new or an empty folder.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with ExitStack() as stack:
            yield Export(
                out, settings, frozen, lambda: stack.enter_context(tempfile.TemporaryFile(dir=out.parent))
            )
    except OSError as error:  # a full disk names no file
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise OSError(error.errno, error.strerror, str(out)) from None
        raise


class Export:
    def __init__(
        self, out: Path, settings: Settings, frozen: FrozenAssets, spool: Callable[[], IO[bytes]]
    ) -> None:
        self._out, self._settings, self._frozen, self._spool = out, settings, frozen, spool()
        self._tables = {name: Table(spool(), settings.max_mib * 2**20) for name in ALL_COLUMNS}
        self._runs: dict[str, tuple[Facts, int]] = {}
        self._barred: dict[str, Omitted] = {}
        self._left_out = {name: Counter[str]() for name in ("runs", SFT, PREFERENCES)}
        self._read = 0
        self._investigations: dict[str, int] = {}
        self._unexported, self._asked, self._not_read = Counter[str](), 0, _NOT_ASKED_FOR

    @property
    def runs(self) -> int:
        return len(self._runs)

    @property
    def runs_left_out(self) -> dict[str, int]:
        return _sorted(self._left_out["runs"])

    def take(self, recording: Recording, source: str, judged: Judged | None = None) -> None:
        self._read += 1
        if any(
            isinstance(each, RunStart) and each.adapter.name == INVESTIGATOR.name
            for each in recording.events[:1]
        ):
            self._left_out["runs"][Omitted.INVESTIGATOR] += 1
            return
        facts, conversation = episode_of(recording, source, judged)
        if reason := self._omission(recording, conversation, judged):
            self._left_out["runs"][reason] += 1
            self._barred[facts.id] = reason
            return
        if earlier := self._runs.get(facts.id):
            self._left_out["runs"][Omitted.DUPLICATE] += 1
            if _precedence(earlier[0]) <= _precedence(facts):
                return
        self._runs[facts.id] = facts, self._spool.seek(0, os.SEEK_END)
        self._spool.write(conversation.model_dump_json().encode() + b"\n")

    def take_investigations(self, rows: Iterable[Row | Unexported]) -> int:
        """Gives how many there were."""
        self._not_read = ""
        for row in rows:
            self._asked += 1
            if isinstance(row, Unexported) or row["id"] in self._investigations:
                self._unexported[row if isinstance(row, Unexported) else Unexported.REPEATED] += 1
            else:
                self._investigations[row["id"]] = self._spool.seek(0, os.SEEK_END)
                self._spool.write(json.dumps(row).encode() + b"\n")
        return self._asked

    def do_without_investigations(self, why: str) -> None:
        self._not_read = why

    def finish(self, advance: Callable[[], None] = lambda: None) -> Summary:
        for copy in self._runs.keys() & self._barred.keys():  # a frozen or an injected run, in another form
            del self._runs[copy]
            self._left_out["runs"][self._barred[copy]] += 1
        runs = [self._runs[id_][0] for id_ in sorted(self._runs)]
        if not (runs or self._investigations):
            why = ", ".join(
                f"{reason}: {count:,}" for reason, count in sorted(self._left_out["runs"].items())
            )
            unexported = ", ".join(
                f"{reason}: {count:,}" for reason, count in _sorted(self._unexported).items()
            )
            nor = f", nor an investigation ({unexported})" if unexported else ""
            raise ConflictError(
                f"No run is left to export ({why or 'none was read'}){nor}, so nothing was written"
            )
        for _, same_task in groupby(sorted(runs, key=_contest), _contest):
            tries = list(same_task)
            for facts in tries:
                self._add_run(facts)
                advance()
            for pair in pairs_in(tries, self._load, self._settings.prompt_chars):
                self._add(PREFERENCES, pair)
        investigations = self._add_investigations()
        with tempfile.TemporaryDirectory(prefix=f".{self._out.name}-", dir=self._out.parent) as name:
            draft = Path(name, "export")
            draft.mkdir(mode=0o700)
            summary = self._save(draft, runs, investigations)
            draft.rename(self._out)
        return summary

    def _omission(
        self, recording: Recording, conversation: Conversation, judged: Judged | None
    ) -> Omitted | None:
        if self._frozen.holds(recording):
            return Omitted.FROZEN
        injected = judged is not None and judged.provenance is Provenance.INJECTED
        if injected or any(each.capture is Capture.SYNTHETIC for each in recording.events):
            return Omitted.SYNTHETIC
        if not any(each["role"] == "user" for each in conversation.messages):
            return Omitted.NO_TASK
        return None if conversation.turns else Omitted.NO_TURN

    def _load(self, facts: Facts) -> Conversation:
        self._spool.seek(self._runs[facts.id][1])
        return Conversation.model_validate_json(self._spool.readline())

    def _add_run(self, facts: Facts) -> None:
        conversation = self._load(facts)
        self._add(TRAJECTORIES, trajectory(facts, conversation))
        if facts.succeeded or (facts.only_healthy and self._settings.include_unverified):
            for sample in next_calls(facts, conversation, self._settings.prompt_chars):
                self._add(SFT, sample)
        elif calls := sum(bool(each.asked) for each in conversation.turns):
            self._left_out[SFT][Untaught.of(facts)] += calls

    def _add_investigations(self) -> Investigations:
        outcomes = Counter[str]()
        for _, offset in sorted(self._investigations.items()):
            self._spool.seek(offset)
            self._add(INVESTIGATIONS, row := json.loads(self._spool.readline()))
            outcomes[row["outcome"]] += 1
        if self._unexported:
            self._left_out[INVESTIGATIONS] = self._unexported
        return Investigations(read=self._asked, outcomes=_sorted(outcomes), not_read=self._not_read)

    def _add(self, name: str, row_or_reason: Row | str) -> None:
        if isinstance(row_or_reason, str):
            self._left_out[name][row_or_reason] += 1
        else:
            self._tables[name].add(row_or_reason)

    def _save(self, folder: Path, runs: list[Facts], investigations: Investigations) -> Summary:
        tables = self._tables
        summary = Summary(
            agentguard=__version__,
            reward_version=rewards.VERSION,
            settings=self._settings,
            runs_read=self._read,
            runs=len(runs),
            tasks=len({each.task for each in runs}),
            files={name: each.save(folder / f"{name}.jsonl") for name, each in tables.items() if each.rows},
            outcomes=_sorted(Counter(each.reward.outcome.value for each in runs)),
            judged_outside=sum(each.judged_outside for each in runs),
            captures=_sorted(Counter(each.capture.value for each in runs)),
            adapters=_sorted(Counter(each.adapter for each in runs)),
            rewards=spread_of([each.reward for each in runs]) if runs else None,
            investigations=investigations,
            left_out={name: _sorted(counts) for name, counts in self._left_out.items()},
            over_the_limit={
                name: each.over_the_limit for name, each in tables.items() if each.over_the_limit
            },
            frozen=self._frozen.looked_in(),
        )
        for name, text in ((CARD, card_of(summary)), (SUMMARY, summary.model_dump_json(indent=1) + "\n")):
            with (folder / name).open("xb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
        return summary


def _contest(facts: Facts) -> tuple[str, str]:
    """Another client has other tools, so its runs would part from these over a mere name."""
    return facts.task, facts.adapter


def _precedence(facts: Facts) -> tuple[bool, float, str]:
    """Of two copies of a run, one that was judged from outside; then the less flattering."""
    return not facts.judged_outside, facts.reward.total, facts.model_dump_json()


def _sorted(counts: Counter[str]) -> dict[str, int]:
    return {str(name): count for name, count in sorted(counts.items())}
