"""What only a whole run can tell: where its notable events are, and how its checks and files went."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain, pairwise

from agentguard.guard.calls import effects_of
from agentguard.guard.drift import detect
from agentguard.guard.drift.checks import COMMIT, PUSH
from agentguard.guard.drift.files import changes_a_file
from agentguard.guard.drift.memory import Status
from agentguard.guard.state import RunState, advance
from agentguard.shell.effects import Effect, Site
from agentguard.shell.programs import Catalog
from agentguard.snapshots.history import moments
from agentguard.trace.events import (
    Check,
    Decision,
    Event,
    Finding,
    Outcome,
    RunStart,
    Snapshot,
    ToolCall,
    ToolResult,
)
from agentguard.trace.terms import Capture, Model


class Mark(StrEnum):
    BLOCKED = "blocked"  # or held, or would have been
    DRIFT = "drift"
    CHECKS = "checks"
    FILES = "files"
    ERRORS = "errors"
    CALLS = "calls"
    MESSAGES = "messages"


class CheckRun(Model):
    """A call that ran the run's check or a test, or a check that the harness ran."""

    seq: int
    status: Status
    """As the guard reads it: a masked exit code, or a missing result, is `unknown`."""


class TreeChange(Model):
    """A snapshot that differs from the one before."""

    seq: int
    before: str
    after: str
    calls: tuple[int, ...]
    """The seq of each that may have had a part in it."""
    certain: bool
    """All of it is due to the one call."""


class Hindsight(Model):
    """Drift that the detectors find now, in an event that was not decided when it happened."""

    seq: int
    findings: tuple[Finding, ...]


class RunOutline(Model):
    events: int
    """How many it covers."""
    decisions: tuple[int, ...]
    """The seqs that have no entry of their own."""
    marks: dict[Mark, tuple[int, ...]]
    """The seqs of the entries that each filter keeps."""
    checks: tuple[CheckRun, ...]
    hindsight: tuple[Hindsight, ...]
    changes: tuple[TreeChange, ...]
    missing_snapshots: int


class FileDiff(Model):
    diff: str
    """In git's dialect, redacted, and cut if it is long."""


class Outliner:
    """Takes a run's events in order, in any number of turns that part no event from its decision."""

    def __init__(self, run_id: str) -> None:
        self._run_id, self._events = run_id, 0
        self._state: RunState | None = None
        self._decisions: list[int] = []
        self._marks: dict[Mark, list[int]] = defaultdict(list)
        self._checks: dict[int, Status] = {}
        self._hindsight: list[Hindsight] = []
        self._call_seqs: dict[str, int] = {}
        self._history: list[ToolCall | Snapshot] = []

    def take(self, events: Iterable[Event]) -> None:
        for event, following in pairwise(chain(events, [None])):
            assert event
            self._events = event.seq
            if isinstance(event, Decision):
                self._decisions.append(event.seq)
            else:
                self._take(event, following if isinstance(following, Decision) else None)

    def outline(self) -> RunOutline:
        found = moments(self._history)
        changes = [
            TreeChange(
                seq=each.snapshot.seq,
                before=each.before,
                after=each.tree,
                calls=tuple(call.seq for call in each.calls),
                certain=each.call is not None,
            )
            for each in found
            if each.before and each.tree and each.before != each.tree
        ]
        makers = (seq for each in changes for seq in (each.calls if each.certain else [each.seq]))
        derived = {Mark.CHECKS: self._checks.keys(), Mark.FILES: {*self._marks[Mark.FILES], *makers}}
        return RunOutline(
            events=self._events,
            decisions=tuple(self._decisions),
            marks={mark: tuple(sorted(derived.get(mark, self._marks[mark]))) for mark in Mark},
            checks=tuple(CheckRun(seq=seq, status=status) for seq, status in self._checks.items()),
            hindsight=tuple(self._hindsight),
            changes=tuple(changes),
            missing_snapshots=sum(not each.tree for each in found),
        )

    def _take(self, event: Event, decision: Decision | None) -> None:
        if self._state is None:
            assert isinstance(event, RunStart)
            self._state = RunState.opened(self._run_id, event)
            return
        if decision is None and event.capture is not Capture.LIVE:
            decision = _looking_back(self._state, event)
            if decision.findings:
                self._hindsight.append(Hindsight(seq=event.seq, findings=decision.findings))
        for mark in _marks_of(event, decision, self._state.setting.site):
            self._marks[mark].append(event.seq)
        self._state = advance(self._state, event, decision)
        match event:
            case ToolCall():
                self._history.append(event.model_copy(update={"arguments": {}}))  # they may be large
                self._call_seqs[event.call_id] = event.seq
                if decision is None or decision.allowed:
                    self._note_check(self._state, event.call_id)
            case ToolResult():
                self._note_check(self._state, event.call_id)
            case Check():
                self._checks[event.seq] = event.status
            case Snapshot():
                self._history.append(event)

    def _note_check(self, state: RunState, call_id: str) -> None:
        own = (each for each in state.memory.attempts if each.call_id == call_id)
        if statuses := {each.status for each in own if each.key not in (COMMIT, PUSH)}:
            worst: Status = (
                "failed" if "failed" in statuses else "unknown" if "unknown" in statuses else "passed"
            )
            self._checks[self._call_seqs[call_id]] = worst


def run_outline(run_id: str, events: Iterable[Event]) -> RunOutline:
    outliner = Outliner(run_id)
    outliner.take(events)
    return outliner.outline()


def _looking_back(state: RunState, event: Event) -> Decision:
    """It holds only what the detectors need and say. No policy is asked."""
    effects: tuple[Effect, ...] = ()
    if isinstance(event, ToolCall):
        effects = effects_of(event.tool, event.arguments, state.site(event.cwd), Catalog.built_in())
    return Decision(
        id=event.id, effects=effects, findings=detect(state.memory, state.setting, event, effects)
    )


def _marks_of(event: Event, decision: Decision | None, site: Site) -> Iterator[Mark]:
    refused = decision and (decision.would or decision.outcome) is not Outcome.ALLOW
    if refused or event.kind in ("verdict", "quarantine", "continuation"):
        yield Mark.BLOCKED
    if decision and decision.findings:
        yield Mark.DRIFT
    if isinstance(event, ToolCall):
        yield Mark.CALLS
        if decision and decision.allowed and any(changes_a_file(each, site) for each in decision.effects):
            yield Mark.FILES
    elif event.kind in ("file_change", "rollback"):
        yield Mark.FILES
    elif event.kind in ("prompt", "claim", "compaction") or (event.kind == "model_call" and event.text):
        yield Mark.MESSAGES
    elif event.kind in ("provider_error", "gap") or (
        isinstance(event, ToolResult) and (event.status == "error" or event.exit_code)
    ):
        yield Mark.ERRORS
