"""Finds by experiment the call that broke a run's check."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256

from agentguard.diagnosis.excerpts import excerpt
from agentguard.errors import ConflictError
from agentguard.guard.drift.checks import declared_check
from agentguard.guard.state import RunState, walk
from agentguard.ledger.jobs import Progress
from agentguard.recovery.bisect_result import BisectResult, Side, Suspect, Trial
from agentguard.recovery.bisect_search import Conclusion, Probe, Search, budget
from agentguard.sandbox.contract import Attempt, Outcome, Sandbox
from agentguard.snapshots.diff import changes
from agentguard.snapshots.history import Moment, moments
from agentguard.snapshots.store import Store
from agentguard.snapshots.unified import unified
from agentguard.text import shortened
from agentguard.trace.events import BisectFinding, Bisection, Event, Snapshot, ToolCall
from agentguard.trace.terms import Anchors, Capture

Reporter = Callable[[Progress], Awaitable[None]]
MAX_SUSPECTS = 64
_MOST_COMPARED = 1000  # snapshots, in search of a change that was taken back
_LONGEST_OUTPUT = 16_000


@dataclass(frozen=True)
class Bisected:
    result: BisectResult
    event: Bisection
    """For `ledger.appending.append_once`, which makes it evidence for the run's diagnosis."""


async def bisect(
    run_id: str,
    events: Sequence[Event],
    store: Store,
    sandbox: Sandbox,
    *,
    again: bool = False,
    report: Reporter | None = None,
) -> Bisected:
    """A check that has led to a break is not run twice, unless `again`, so asking once more is quick.

    Raises ConflictError if the run has no check or no snapshot.
    """
    subject = _Subject.of(run_id, events)
    anchors, series = subject.anchors, _series(events, again=again)
    terms = sha256(anchors.model_dump_json(include={"workspace", "check", "image"}).encode()).hexdigest()

    async def run(index: int, repeat: int) -> Outcome:
        moment, done = subject.taken[index], len(search.probes)
        if report:
            doing = f"Checking the snapshot of event {moment.snapshot.seq}"
            await report(Progress(doing, done, max(budget(len(subject.taken)), done + 1)))
        attempt = Attempt(
            id=f"bisect/{run_id}/{series}/{terms[:16]}/{moment.tree}/{repeat}",
            tree=moment.tree,
            workspace=anchors.workspace,
            command=anchors.check,
            image=anchors.image,
        )
        return await sandbox.run(attempt)

    trees = [moment.tree for moment in subject.taken]
    search = Search(trees, run, partial(_undoing, store, trees), subject.seen_passing)
    conclusion = await search.conclude()
    result = await _write_up(subject, search, conclusion, store)
    return Bisected(result, _event(result, subject, conclusion, series))


@dataclass(frozen=True)
class _Subject:
    run_id: str
    anchors: Anchors
    capture: Capture
    history: list[Moment]
    seen_passing: int | None
    """The last of `taken` on which the agent's own run of the check passed."""
    mended: bool
    """The run ends in a recovery, which `history` leaves out: the question is still what broke it."""

    @classmethod
    def of(cls, run_id: str, events: Sequence[Event]) -> "_Subject":
        history, mended = moments(events), False
        while len(history) > 1 and history[-1].snapshot.cause == "recovery":
            history, mended = history[:-1], True
        taken, seen_passing, was = 0, None, ""
        for event, _, state in walk(run_id, events):
            if isinstance(event, Snapshot) and event.seq > history[-1].snapshot.seq:
                break
            taken += isinstance(event, Snapshot) and bool(event.tree)
            if taken and state.memory.check == "passed" != was:
                seen_passing = taken - 1
            was = state.memory.check
        subject = cls(run_id, _anchors(state), state.start.capture, history, seen_passing, mended)
        if not taken:
            why = next((moment.snapshot.missing for moment in subject.history), "")
            raise ConflictError(
                f"{run_id} has no snapshot to run its check on" + (f" ({why})" if why else ""),
                fix="Snapshots are taken beside a live agent. See docs/concepts/snapshots.md.",
            )
        return subject

    @cached_property
    def taken(self) -> list[Moment]:
        return [moment for moment in self.history if moment.tree]

    def seq(self, probe: Probe | None) -> int:
        return self.taken[probe.index].snapshot.seq if probe else 0

    def trial(self, probe: Probe) -> Trial:
        tree, outcome = self.taken[probe.index].tree, probe.outcome
        return Trial(seq=self.seq(probe), tree=tree, passed=outcome.passed, ending=outcome.in_words)

    def side(self, probe: Probe | None) -> Side | None:
        if probe is None:
            return None
        return Side(**dict(self.trial(probe)), output=shortened(probe.outcome.output, _LONGEST_OUTPUT))


def _anchors(state: RunState) -> Anchors:
    if (declared := declared_check(state.memory, state.setting)) is None:
        raise ConflictError(
            f"{state.run_id} declares no check, so nothing says whether a snapshot works",
            fix="Set `spec.anchors.check` in the AgentRun.",
        )
    return state.terms.anchors.model_copy(update={"check": declared.said.text})


async def _undoing(store: Store, trees: Sequence[str], broke: int) -> int | None:
    """A new file counts only where the change is nothing else: scratch files come and go."""
    made = await changes(store, trees[broke - 1], trees[broke])
    former = {each.path: each.before for each in [each for each in made if each.before] or made}
    for index in range(len(trees) - 2, broke, -1)[:_MOST_COMPARED]:
        later = await changes(store, trees[index - 1], trees[index])
        if any(each.path in former and each.after == former[each.path] for each in later):
            return index
    return None


def _series(events: Sequence[Event], *, again: bool) -> int:
    last = next((event for event in reversed(events) if isinstance(event, Bisection)), None)
    if last is None:
        return 1
    return last.series if last.failing and not again else last.series + 1


async def _write_up(subject: _Subject, search: Search, conclusion: Conclusion, store: Store) -> BisectResult:
    calls: tuple[ToolCall, ...] = ()
    finding, diff = conclusion.finding, ""
    if culprit := _culprit(subject, conclusion):
        calls, diff = culprit.calls, await unified(store, culprit.before, culprit.tree)
        if culprit.call is None:
            finding = BisectFinding.AMBIGUOUS if calls else BisectFinding.NO_CALL
    return BisectResult(
        run_id=subject.run_id,
        finding=finding,
        call_id=calls[0].call_id if finding is BisectFinding.FOUND else None,
        summary=_blame(subject, conclusion, culprit) if culprit else _no_break(subject, search, conclusion),
        check=subject.anchors.check,
        suspects=tuple(
            Suspect(call_id=call.call_id, event_id=call.id, seq=call.seq, excerpt=excerpt(call))
            for call in calls[:MAX_SUSPECTS]
        ),
        passing=subject.side(conclusion.passing),
        failing=subject.side(conclusion.failing),
        diff=diff,
        notes=tuple(_notes(subject, search, conclusion)),
        snapshots=len(subject.taken),
        checks=len(search.probes),
        trials=tuple(map(subject.trial, search.probes)),
    )


def _culprit(subject: _Subject, conclusion: Conclusion) -> Moment | None:
    broke = conclusion.finding is BisectFinding.FOUND
    return subject.taken[conclusion.failing.index] if broke and conclusion.failing else None


def _blame(subject: _Subject, conclusion: Conclusion, culprit: Moment) -> str:
    if culprit.call:
        return f"The call at event {culprit.call.seq} broke the check: it passes before, and fails after."
    first, last = subject.seq(conclusion.passing), subject.seq(conclusion.failing)
    between = f"The check broke between the snapshots of events {first} and {last}"
    if not culprit.calls:
        if culprit.snapshot.cause == "recovery":
            return f"{between}, through a recovery that was applied, and not through a call."
        return f"{between}, through a change that no call made: a person's, or a background process's."
    if any(first < moment.snapshot.seq < last for moment in subject.history):
        return f"{between}. A snapshot between them is missing, so no one call can be named."
    if culprit.unexplained:
        return f"{between}. Something other than a call may have changed files too, so no call can be named."
    return f"{between}. {len(culprit.calls)} calls overlapped there, so no one call can be named."


def _no_break(subject: _Subject, search: Search, conclusion: Conclusion) -> str:
    failing = conclusion.failing
    if failing is None:
        return "The check passes on the latest snapshot, so there is no break to find."
    if conclusion.finding is BisectFinding.FLAKY:
        return (
            f"The check is flaky: it both passed and failed on the snapshot of event {subject.seq(failing)}."
        )
    if conclusion.finding is BisectFinding.NEVER_PASSED:
        total, untried = len(subject.taken), len(search.untried())
        which = f"each of the {total - untried} snapshots that were tried, of {total}" if untried else "all"
        return f"The check never passed: it fails on {which}{'' if untried else ' snapshots'}."
    if subject.seen_passing is not None and failing.outcome.exit_code is not None:
        return "The check cannot run in the sandbox: it passed for the agent, and on no snapshot there."
    return f"The check cannot run in the sandbox ({failing.outcome.in_words})."


def _notes(subject: _Subject, search: Search, conclusion: Conclusion) -> Iterator[str]:
    if missing := [moment.snapshot for moment in subject.history if not moment.tree]:
        yield f"Missing snapshots: {len(missing)}. Last, at event {missing[-1].seq}: {missing[-1].missing}"
    if subject.mended:
        yield "A recovery has changed the workspace since. This is the run as the agent left it."
    if not subject.history[-1].tree:
        yield "The run's last snapshot is missing, so its latest changes were not checked."
    if conclusion.finding in (BisectFinding.CANNOT_RUN, BisectFinding.NEVER_PASSED):
        yield "A sandbox has no network, and only some ignored files. See docs/guides/recovery.md."
    if conclusion.finding is BisectFinding.FOUND and conclusion.passing:
        if subject.seen_passing is not None and subject.seen_passing > conclusion.passing.index:
            seq = subject.taken[subject.seen_passing].snapshot.seq
            yield f"The agent saw it pass later, after event {seq}. It may be flaky, or differ in a sandbox."
        earlier = (probe for probe in search.probes if probe.index < conclusion.passing.index)
        if failed := next((probe for probe in earlier if not probe.outcome.passed), None):
            yield f"The check also failed earlier, at event {subject.seq(failed)}, and passed again since."


def _event(result: BisectResult, subject: _Subject, conclusion: Conclusion, series: int) -> Bisection:
    sides = (conclusion.passing, conclusion.failing) if _culprit(subject, conclusion) else (None, None)
    passing, failing = (probe and subject.taken[probe.index].snapshot.id for probe in sides)
    latest = subject.history[-1].snapshot
    return Bisection(
        id=f"ag_bisect_{series}_{latest.seq}_{result.finding}",
        capture=subject.capture,
        finding=result.finding,
        summary=result.summary,
        calls=tuple(suspect.event_id for suspect in result.suspects),
        passing=passing,
        failing=failing,
        latest=latest.id,
        checks=result.checks,
        series=series,
    )
