"""What a report is about, gathered from files or from the ledger. All of it is redacted."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agentguard.casegraph.saved import saved_run
from agentguard.casegraph.sources import Diagnosed, RunSource, Sources
from agentguard.client.casework import sources_of, with_own_entries
from agentguard.client.people import BasePeople
from agentguard.console.diagnosing import stored_diagnosis
from agentguard.console.views.diagnosis import RunDiagnosis
from agentguard.console.views.outline import RunOutline, run_outline
from agentguard.console.views.runs import RunSummary, recorded_run, run_summary
from agentguard.diagnosis.excerpts import redacted
from agentguard.diagnosis.result import Diagnosis
from agentguard.errors import AgentGuardError, InvalidInputError, UnavailableError
from agentguard.snapshots.unified import unified
from agentguard.trace.events import Bisection, Event
from agentguard.trace.recording import Recording

MOST_RUNS = 500
MOST_DIFF_CHARACTERS = 16 * 2**20

Diagnose = Callable[[Recording], Diagnosis]


@dataclass(frozen=True, kw_only=True)
class ReportedRun:
    summary: RunSummary
    events: Sequence[Event]
    outline: RunOutline
    diagnosis: RunDiagnosis
    diffs: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """By the trees before and after."""


@dataclass(frozen=True, kw_only=True)
class Contents:
    runs: Sequence[ReportedRun]
    cases: Sequence[Sources]
    """One, or for a file of several runs, one of each."""
    recorded_elsewhere: Sequence[str] = ()
    notes: Sequence[str] = ()
    """What was left out, and why."""


def of_recordings(recordings: Iterable[Recording], diagnose: Diagnose, folder: str) -> Contents:
    """Files are named from `folder` down: whoever gets the page need not learn where that is."""
    found: dict[str, tuple[ReportedRun, RunSource]] = {}
    notes: list[str] = []
    for recording in recordings:
        if len(found) == MOST_RUNS:
            raise InvalidInputError(f"A report takes at most {MOST_RUNS} runs", fix="Name fewer.")
        reported, source = _of_saved(_named_within(folder, recording), diagnose)
        found.setdefault(source.id, (reported, source))
        notes += [f"{reported.summary.name}: {redacted(each, 2000)}" for each in recording.warnings]
    return Contents(
        runs=[reported for reported, _ in found.values()],
        cases=[Sources(id=source.id, runs=[source]) for _, source in found.values()],
        notes=notes,
    )


def of_ledger(
    people: BasePeople, case_id: str, events_of: Callable[[str], Sequence[Event]], diagnose: Diagnose
) -> Contents:
    """A run's id names its own case."""
    stored = people.read_casework(case_id)
    sources = sources_of(people, stored, events_of)
    runs = [_of_stored(people, each, diagnose) for each in sources.runs]
    graphed = [
        replace(source, diagnosis=_as_graphed(shown)) if (shown := run.diagnosis.diagnosis) else source
        for source, run in zip(sources.runs, runs, strict=True)
    ]
    return Contents(
        runs=runs, cases=[replace(sources, runs=graphed)], recorded_elsewhere=with_own_entries(stored)
    )


def with_diffs(contents: Contents, people: BasePeople) -> Contents:
    """Adds what is read from snapshots, as far as the person may and there is room."""
    runs, notes, room = [], [], MOST_DIFF_CHARACTERS
    for run in contents.runs:
        diffs, store = {}, people.snapshots(run.summary.id)
        changes = run.outline.changes
        whole = [(changes[0].before, changes[-1].after)] if changes else []
        for before, after in dict.fromkeys([*whole, *((each.before, each.after) for each in changes)]):
            if room <= 0:
                notes.append(f"Later diffs of {run.summary.id} are left out, since the page is full.")
                break
            try:
                diffs[before, after] = asyncio.run(unified(store, before, after))
            except UnavailableError:
                raise
            except AgentGuardError as error:
                notes.append(f"Diffs of {run.summary.id} are left out: {error.problem}.")
                break
            room -= len(diffs[before, after])
        runs.append(replace(run, diffs=diffs))
    return replace(contents, runs=runs, notes=[*contents.notes, *notes])


def _named_within(folder: str, recording: Recording) -> Recording:
    prefix = os.path.join(folder, "")
    events = [
        each.model_copy(update={"source": place.model_copy(update={"name": place.name.removeprefix(prefix)})})
        if (place := each.source)
        else each
        for each in recording.events
    ]
    return replace(recording, source=redacted(recording.source.removeprefix(prefix)), events=events)


def _of_saved(recording: Recording, diagnose: Diagnose) -> tuple[ReportedRun, RunSource]:
    diagnosis = diagnose(recording)
    run = saved_run(recording.events, _as_graphed(diagnosis))
    name = f"{diagnosis.source} {diagnosis.name}".strip()
    bisection = next((each for each in reversed(run.events) if isinstance(each, Bisection)), None)
    reported = ReportedRun(
        summary=recorded_run(run.id, run.events, diagnosis).model_copy(update={"name": name}),
        events=run.events,
        outline=run_outline(run.id, run.events),
        diagnosis=RunDiagnosis(
            diagnosis=diagnosis, events=len(run.events), running=False, bisection=bisection
        ),
    )
    return reported, run


def _of_stored(people: BasePeople, run: RunSource, diagnose: Diagnose) -> ReportedRun:
    stored = people.diagnosis(run.id)
    view = stored_diagnosis(people, stored)
    if view.running or view.under_way or not view.diagnosis:
        diagnosis = diagnose(Recording(run.id, "ledger", run.events, stored.run.name))
        view = view.replaced_by(diagnosis, len(run.events))
    return ReportedRun(
        summary=run_summary(stored.run).model_copy(update={"events": len(run.events)}),  # it may have grown
        events=run.events,
        outline=run_outline(run.id, run.events),
        diagnosis=view,
    )


def _as_graphed(diagnosis: Diagnosis) -> Diagnosed:
    return Diagnosed.of(diagnosis.model_dump(mode="json"))
