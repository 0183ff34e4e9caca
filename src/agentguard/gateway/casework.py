"""Admits the entries of people and agents to a case, and opens the requests for its steps."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from agentguard.casegraph.admission import admit, step_to_approve
from agentguard.casegraph.entries import (
    ENTRY,
    LONGEST_TITLE,
    MAX_ENTRIES,
    EdgeEntry,
    Entry,
    LinkEntry,
    Opening,
    StateEntry,
    Status,
)
from agentguard.casegraph.graph import Voice
from agentguard.casegraph.sources import Diagnosed, RunSource, Sources, step_digest
from agentguard.errors import ConflictError, InvalidInputError, UnavailableError
from agentguard.gateway.core import Core
from agentguard.guard.holds import derived_id
from agentguard.guard.sealing import Sealer
from agentguard.ledger.casework import Addition, CaseRow, OvertakenError, body_of
from agentguard.ledger.diagnoses import Diagnoses
from agentguard.ledger.runs import RunRow, Stored
from agentguard.ledger.scope import EVERYTHING
from agentguard.text import clipped
from agentguard.trace.chain import Head, canonical
from agentguard.trace.events import RequestState
from agentguard.trace.terms import INVESTIGATOR, Capture
from agentguard.trace.validation import invalid

MAX_RUNS = 50
_TRIES = 20
_NAMES = ("node", "from_node", "to_node", "targets")


@dataclass(frozen=True)
class Room:
    entries: int
    size: int


# An agent has a share of its own, so that it cannot fill its case and keep people out.
_ROOM = {Voice.PERSON: Room(MAX_ENTRIES, 16 * 2**20), Voice.AGENT: Room(1000, 2 * 2**20)}


@dataclass(frozen=True)
class Author:
    name: str
    voice: Voice


@dataclass(frozen=True)
class Place:
    """A case, which need not have an entry yet."""

    id: str
    namespace: str
    run: RunRow | None = None
    """If it is that run's own case."""

    @classmethod
    def of_run(cls, run: RunRow) -> "Place":
        return cls(run["id"], run["namespace"], run)


def parsed(bodies: Sequence[str]) -> list[Entry]:
    if not 0 < len(bodies) <= MAX_ENTRIES:
        raise InvalidInputError(f"should be from 1 to {MAX_ENTRIES:,} entries", place="entries")
    entries = []
    for number, body in enumerate(bodies):
        try:
            entries.append(ENTRY.validate_json(body))
        except ValidationError as error:
            raise invalid(error, place=f"entries[{number}]") from None
    return entries


class Desk:
    def __init__(self, core: Core) -> None:
        self._core, self._ledger, self._cases = core, core.ledger, core.ledger.casework

    async def append(self, place: Place, entries: Sequence[Entry], author: Author) -> int:
        """Gives how many were new."""
        signed = await asyncio.to_thread(
            lambda: [_signed(each, author, self._core.sealer) for each in entries]
        )
        async with self._core.states.lock(f"case {place.id}"):
            for _ in range(_TRIES):
                try:
                    return await self._append(place, signed, author)
                except OvertakenError:
                    continue
        raise UnavailableError(f"Too many are writing to {place.id} at once", fix="Try again.")

    async def ask(self, place: Place, name: str, asker: str) -> str:
        """The id of the step's request: a new one, unless one stands."""
        case = await self._cases.get(place.id)
        entries = await self._entries(case)
        sources = await self._sources(place, entries, _linked(entries), whole=_refer_to_runs(entries))
        step = await asyncio.to_thread(step_to_approve, sources, name)
        earlier = [each for each in sources.approvals if each.step == name]
        for each in earlier:
            if each.state in (RequestState.PENDING, RequestState.APPROVED):
                return each.request_id
            if each.state is RequestState.DENIED:
                raise ConflictError(
                    f"{each.by} has denied {name}, and the first verdict stands", fix="Add another step."
                )
        run = await self._first_live_run(place, entries)
        async with self._core.states.lock(run["id"]):
            book = self._core.applied.rulebook_of((await self._core.states.get(run["id"])).state)
        shown = {"step": step.node, "title": step.title, "text": step.text, "targets": step.targets}
        whose = ", which an agent wrote" if step.voice is Voice.AGENT else ""
        held = {
            "case_id": place.id,
            "decision_id": None,
            "run_name": run["name"],
            "arguments": {field: value for field, value in shown.items() if value},
            "reason": f"{asker} asks for this step{whose}. AgentGuard does not carry it out.",
            "verdict_seconds": book.verdict_lasts.total_seconds(),
        }
        request_id = derived_id("req", place.id, f"step {name} {len(earlier)}")  # two who ask get the same
        expires = self._ledger.now() + book.pending_for
        await self._cases.ask(
            request_id, run_id=run["id"], digest=step_digest(place.id, step), held=held, expires=expires
        )
        return request_id

    async def _append(self, place: Place, entries: Sequence[Entry], author: Author) -> int:
        case = await self._cases.get(place.id)
        recorded = await self._entries(case)
        opening = self._placed(_opening_of(place.run, author), 0) if place.run and not case else []
        before = [*recorded, *opening]
        new = self._placed(await asyncio.to_thread(_unrecorded, entries, before), len(before))
        if not new:
            return 0
        run_ids = _linked([*before, *new])
        await asyncio.to_thread(_require_room, [*before, *new], author.voice, len(run_ids))
        if author.voice is Voice.AGENT:  # people may have linked others, of which it must learn nothing
            run_ids = [place.id]
        sources = await self._sources(place, before, run_ids, whole=_refer_to_runs([*before, *new]))
        await asyncio.to_thread(admit, sources, new)
        started = {each.node for each in new if isinstance(each, StateEntry) and each.state is Status.RUNNING}
        uses = [
            each.request_id
            for each in sources.approvals
            if each.step in started and each.state is RequestState.APPROVED
        ]
        after = Head(case["entries"], case["head"]) if case else Head.start(f"case {place.id}")
        await self._cases.append(Addition(place.id, place.namespace, after, [*opening, *new], uses))
        return len(new)

    async def _entries(self, case: CaseRow | None) -> list[Entry]:
        stored = await self._cases.entries(case) if case else []
        return await asyncio.to_thread(lambda: [ENTRY.validate_json(each.body) for each in stored])

    def _placed(self, entries: Sequence[Entry], after: int) -> list[Entry]:
        now = self._ledger.now()
        return [
            each.model_copy(update={"seq": seq, "time": now}) for seq, each in enumerate(entries, after + 1)
        ]

    async def _sources(
        self, place: Place, entries: Sequence[Entry], run_ids: Sequence[str], *, whole: bool
    ) -> Sources:
        runs = [await self._run(each, whole=whole) for each in run_ids]
        return Sources(
            id=place.id, entries=entries, runs=runs, approvals=await self._cases.approvals(place.id)
        )

    async def _run(self, run_id: str, *, whole: bool) -> RunSource:
        """While no entry refers to a node of a run, its start is all that need be read."""
        stored = await self._ledger.runs.page(run_id, after=0, limit=1)
        if not whole:
            return RunSource(id=run_id, events=[each.event() for each in stored])
        while stored and (page := await self._ledger.runs.page(run_id, after=stored[-1].seq)):
            stored += page
        run = RunSource(
            id=run_id,
            events=await asyncio.to_thread(lambda: list(map(Stored.event, stored))),
            plans=[each async for each in self._ledger.plans.latest(EVERYTHING, run_id=run_id)],
        )
        diagnosis = await Diagnoses(self._ledger.database).of_run(run_id)
        return replace(run, diagnosis=Diagnosed.of(diagnosis.body)) if diagnosis else run

    async def _first_live_run(self, place: Place, entries: Sequence[Entry]) -> RunRow:
        for run_id in _linked(entries):
            run = await self._ledger.runs.find(run_id)
            if run["capture"] == Capture.LIVE and run["adapter"] != INVESTIGATOR.name:
                return run
        raise ConflictError(
            f"A verdict is recorded in a live run, and {place.id} has none",
            fix=f"Bring one in with `agentguard case link {place.id} RUN`.",
        )


def _opening_of(run: RunRow, author: Author) -> list[Entry]:
    """Whoever is first to record on a run opens its case."""
    title = (run.get("goal", "").strip() or run["id"])[:LONGEST_TITLE]
    return [
        Opening(title=title, author=author.name, voice=author.voice),
        LinkEntry(run_id=run["id"], author=author.name, voice=author.voice),
    ]


def _linked(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(each.run_id for each in entries if isinstance(each, LinkEntry)))


def _refer_to_runs(entries: Sequence[Entry]) -> bool:
    ends = (each.from_node + each.to_node for each in entries if isinstance(each, EdgeEntry))
    moved = (each.node for each in entries if isinstance(each, StateEntry))
    return any(":" in name for name in (*ends, *moved))


def _signed(entry: Entry, author: Author, sealer: Sealer) -> Entry:
    """Redacted, and in its real author's name, whatever it says of itself."""
    fields = entry.model_dump(mode="json")
    for name in _NAMES:  # a marker would make two names one, and an approval for one cover the other
        if name in fields and sealer.redact_whole({"": fields[name]}) != {"": fields[name]}:
            raise InvalidInputError("holds a secret, which would be stored", place=name, fix="Leave it out.")
    for name in fields.keys() & {"title", "text", "reason", "source"}:
        fields[name] = sealer.redact_text(fields[name])
    if "title" in fields:
        fields["title"] = clipped(fields["title"], LONGEST_TITLE)
    if entry.source or entry.capture is not Capture.LIVE:
        fields["capture"] = Capture.RECONSTRUCTED
    fields |= {"seq": 0, "time": None, "author": author.name, "voice": author.voice}
    try:
        return ENTRY.validate_python(fields)
    except ValidationError as error:  # markers can be longer than what they replace
        raise invalid(error, place="once its secrets are redacted") from None


def _unrecorded(entries: Sequence[Entry], recorded: Sequence[Entry]) -> list[Entry]:
    """So that a retry adds nothing. A node can return to a state, so only its latest counts."""
    said = {_subject(each): _words(each) for each in recorded}
    kept = []
    for entry in entries:
        if said.get(_subject(entry)) != _words(entry):
            said[_subject(entry)] = _words(entry)
            kept.append(entry)
    return kept


def _subject(entry: Entry) -> str:
    return entry.node if isinstance(entry, StateEntry) else _words(entry)


def _words(entry: Entry) -> str:
    if isinstance(entry, LinkEntry):
        return f"link {entry.run_id}"
    return canonical(entry.model_dump(mode="json", exclude={"seq", "time"}))


def _require_room(entries: Sequence[Entry], voice: Voice, runs: int) -> None:
    counted, room = [each for each in entries if voice in (Voice.PERSON, each.voice)], _ROOM[voice]
    if len(counted) > room.entries or sum(len(body_of(each)) for each in counted) > room.size:
        whose = "An agent may record" if voice is Voice.AGENT else "A case holds"
        raise InvalidInputError(f"{whose} at most {room.entries:,} entries and {room.size >> 20} MiB")
    if runs > MAX_RUNS:
        raise InvalidInputError(f"A case spans at most {MAX_RUNS} runs", fix="Open another.")
