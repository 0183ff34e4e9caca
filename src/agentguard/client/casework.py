"""What a case's graph is made from, read out of the ledger. Each hash is recomputed."""

import json
from collections.abc import Callable, Sequence

from agentguard.casegraph.entries import ENTRY, Entry
from agentguard.casegraph.sources import Diagnosed, RunSource, Sources, StepApproval
from agentguard.client.people import BasePeople
from agentguard.errors import ConflictError
from agentguard.trace.chain import Head
from agentguard.trace.events import Event, RequestState
from agentguard.v1.casework_pb2 import ReadCaseworkResponse


def sources_of(
    people: BasePeople, stored: ReadCaseworkResponse, events_of: Callable[[str], Sequence[Event]]
) -> Sources:
    """`events_of` reads one run and checks its chain. A terminal shows progress meanwhile."""
    return Sources(
        id=stored.casework.id,
        entries=_verified(stored),
        runs=[
            RunSource(
                id=run.id,
                events=events_of(run.id),
                diagnosis=Diagnosed.of(json.loads(run.diagnosis_json)) if run.diagnosis_json else None,
                plans=list(people.plans(run.id)),
            )
            for run in stored.runs
        ],
        approvals=[
            StepApproval(
                request_id=each.request_id,
                step=each.step,
                digest=each.digest,
                state=RequestState(each.state),
                by=each.by,
                reason=each.reason,
            )
            for each in stored.requests
        ],
    )


def with_own_entries(stored: ReadCaseworkResponse) -> list[str]:
    """The linked runs whose own cases hold entries, which this case's graph does not show."""
    return [run.id for run in stored.runs if run.has_entries and run.id != stored.casework.id]


def _verified(stored: ReadCaseworkResponse) -> list[Entry]:
    case = stored.casework
    head = Head.start(f"case {case.id}")
    for entry in stored.entries:
        head = head.after(entry.body)
        if head != Head(entry.seq, entry.hash):
            raise _broken(case.id, head.seq)
    if case.entries and head != Head(case.entries, case.head):
        raise _broken(case.id, min(head.seq + 1, case.entries))
    return [ENTRY.validate_json(each.body) for each in stored.entries]


def _broken(case: str, seq: int) -> ConflictError:
    return ConflictError(
        f"Entry {seq} of {case} is missing or was changed, so its chain of hashes is broken",
        fix="Restore the database from a backup.",
    )
