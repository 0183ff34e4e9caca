"""Stores a run that happened elsewhere. Nothing in it is decided, and nothing in it has authority here."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Sequence
from itertools import pairwise
from typing import Any

from pydantic import ValidationError

from agentguard.errors import InvalidInputError
from agentguard.gateway.core import Core
from agentguard.guard.sealing import Sealer
from agentguard.guard.state import RunState, tallied
from agentguard.ledger.entry import Entry
from agentguard.ledger.summary import summary_of
from agentguard.trace.chain import Head, document
from agentguard.trace.events import EVENT, Decision, Event, RunStart, ToolCall
from agentguard.trace.terms import Capture
from agentguard.trace.validation import invalid

MAX_IMPORT_EVENTS = 1_000_000
MAX_IMPORT_BYTES = 512 * 2**20
_EVENTS_AN_ENTRY = 256


async def import_run(core: Core, bodies: AsyncIterator[str]) -> tuple[str, bool]:
    """The run's id, and whether it is new."""
    received, size = [], 0
    async for body in bodies:
        received.append(body)
        size += len(body.encode())
        if size > MAX_IMPORT_BYTES or len(received) > MAX_IMPORT_EVENTS:
            raise InvalidInputError(
                f"The run is over {MAX_IMPORT_BYTES >> 20} MiB or {MAX_IMPORT_EVENTS:,} events",
                fix="Diagnose the file without importing it.",
            )
    # In a thread, so that agents still get their answers meanwhile.
    state, (first, *rest) = await asyncio.to_thread(_prepared, received, core.sealer)
    summary = summary_of(state, core.applied.rulebook_of(state))
    first.summarise(summary | {"phase": "ended", "mode": state.mode, "name": ""})
    first.end_run()
    return state.run_id, await core.ledger.runs.create(first, state.start, *rest)


def _prepared(bodies: Sequence[str], sealer: Sealer) -> tuple[RunState, list[Entry]]:
    given = list(_parsed(bodies))
    run_id = "run_" + sealer.digest(["import", *(sealer.digest(_content(each)) for each in given)])[:20]
    events = [sealer.seal(_as_imported(each, run_id, sealer)) for each in given]
    if not (events and isinstance(events[0], RunStart)):
        raise InvalidInputError("should be a run_start", place="event 1")
    if len({each.id for each in events}) < len(events):
        raise InvalidInputError("Two events have the same id", fix="Give each its own.")
    entries, head = [], Head.start(run_id)
    for first in range(0, len(events), _EVENTS_AN_ENTRY):
        entries.append(Entry(run_id, head, events[first : first + _EVENTS_AN_ENTRY]))
        head = entries[-1].head
    state = RunState.opened(run_id, events[0])
    for event, following in pairwise([*events[1:], None]):
        if event and not isinstance(event, Decision):
            state = tallied(state, event, following if isinstance(following, Decision) else None)
    return state, entries


def _parsed(bodies: Sequence[str]) -> Iterator[Event]:
    for seq, body in enumerate(bodies, 1):
        try:
            event = EVENT.validate_json(body)
        except ValidationError as error:
            raise invalid(error, place=f"event {seq}") from None
        if event.seq != seq:
            raise InvalidInputError(f"has the seq {event.seq}", place=f"event {seq}", fix="Count from 1.")
        yield event


def _content(event: Event) -> dict[str, Any]:
    """Without its place, so that a copy of the file under another name is the same run."""
    return {name: value for name, value in document(event).items() if name != "source"}


def _as_imported(event: Event, run_id: str, sealer: Sealer) -> Event:
    changes: dict[str, Any] = {"id": _own_id(event.id), "parent": event.parent and _own_id(event.parent)}
    if event.capture is Capture.LIVE:
        changes["capture"] = Capture.RECONSTRUCTED
    if isinstance(event, RunStart):  # no file can place itself under an AgentRun
        changes |= {"origin": None, "pod": None, "investigation": None}
    if isinstance(event, ToolCall) and not event.digest:  # tells apart calls that differ only in a secret
        changes["digest"] = sealer.digest([run_id, event.tool, event.cwd, event.arguments])
    return event.model_copy(update=changes)


def _own_id(event_id: str) -> str:
    """`dec_` names a decision of this gateway, from which a person may write an exception."""
    return f"old_{event_id}"[:200] if event_id.startswith("dec_") else event_id
