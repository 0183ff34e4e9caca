"""Takes a run's snapshots as its events go by. Whatever goes wrong here, the agent's call goes on.

A call that may write is scanned on both sides. With only the scan after it, an edit that a person made
between two calls would be put down to the second.
"""

import asyncio
import logging
import time
from array import array
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Literal, Protocol
from weakref import WeakKeyDictionary, WeakValueDictionary

from agentguard.errors import AgentGuardError, ConflictError, InvalidInputError, UnavailableError
from agentguard.shell.effects import Site
from agentguard.snapshots.ignore import Place
from agentguard.snapshots.limits import Quota
from agentguard.snapshots.read_only import is_read_only
from agentguard.snapshots.scan import Scanner
from agentguard.snapshots.store import Store
from agentguard.trace.events import (
    AgentEvent,
    Claim,
    Decision,
    Prompt,
    RunEnd,
    Snapshot,
    Subagent,
    ToolCall,
    ToolResult,
    new_id,
)
from agentguard.trace.terms import LONGEST_LINE

SCAN_SECONDS, RECORD_SECONDS = 7.0, 2.0  # twice each is within the hook's own patience
_REMEMBERED_CALLS = 256
_MOST_OVERLAPPING = 64
_REST_FACTOR = 20  # so a workspace that is past a limit takes a twentieth of the agent's time at most
log = logging.getLogger(__name__)


class Link(Protocol):
    """The way to a run."""

    @property
    def store(self) -> Store: ...

    async def submit(self, event: Snapshot) -> object: ...


@dataclass(slots=True)
class _Span:
    """When a call that may write was running."""

    owner: object
    agent: str
    ended: float = inf


@dataclass(frozen=True, slots=True)
class _Look:
    tree: str
    essence: int
    began: float


class _Ids:
    """The latest calls, by their hashes: a sidecar may keep these for a thousand runs."""

    __slots__ = ("_hashes",)

    def __init__(self) -> None:
        self._hashes = array("q")

    def __contains__(self, call_id: str) -> bool:
        return hash(call_id) in self._hashes

    def add(self, call_id: str) -> None:
        self.discard(call_id)
        self._hashes.append(hash(call_id))
        del self._hashes[:-_REMEMBERED_CALLS]

    def discard(self, call_id: str) -> None:
        if call_id in self:
            self._hashes.remove(hash(call_id))


class Workspace:
    """A folder that runs work in. They share it, so that each knows of the others' calls."""

    def __init__(self, folder: Path | None, place: Place, quota: Quota) -> None:
        self.site = Site(place.workspace, place.workspace, place.home)
        self.calls: dict[str, _Span] = {}
        self.seen_until = WeakKeyDictionary["Recorder", float]()
        """When each recorder's last look began."""
        self._retired = _Ids()
        self._scanner = folder and Scanner(folder, place=place, quota=quota, resolved=True)
        self._turn = asyncio.Lock()
        self._overdue: asyncio.Task[_Look] | None = None
        self._refusal, self._rests_until = "", 0.0

    def begin(self, call_id: str, span: _Span) -> None:
        """Also retires the calls that no snapshot can overlap any more."""
        seen = min(self.seen_until.values())
        for old in [each for each, earlier in self.calls.items() if earlier.ended <= seen]:
            del self.calls[old]
            self._retired.add(old)
        self.calls.pop(call_id, None)
        self.calls[call_id] = span
        if len(self.calls) > _REMEMBERED_CALLS:
            del self.calls[next(iter(self.calls))]

    def end(self, call_id: str) -> bool:
        """False if it had ended before."""
        if (span := self.calls.get(call_id)) is None:
            return call_id not in self._retired
        running, span.ended = span.ended == inf, min(span.ended, time.monotonic())
        return running

    async def look(self, store: Store, *, afresh: bool = False) -> _Look:
        """A scan that takes too long goes on by itself, so that the next has only a little to do."""
        if self._overdue and not self._overdue.done():
            raise UnavailableError("An earlier scan of the workspace is still under way")
        scan = asyncio.create_task(self._scan(store, afresh))
        scan.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            return await asyncio.wait_for(asyncio.shield(scan), SCAN_SECONDS)
        except TimeoutError:
            raise UnavailableError(f"The workspace's scan took over {SCAN_SECONDS:g} seconds") from None
        finally:
            if not scan.done():
                self._overdue = scan

    async def _scan(self, store: Store, afresh: bool) -> _Look:
        if not self._scanner:
            raise UnavailableError("The workspace is on no volume that the sidecar shares")
        async with self._turn:
            if (began := time.monotonic()) < self._rests_until:
                raise InvalidInputError(self._refusal)
            if afresh:
                self._scanner.forget()
            try:
                return _Look(await self._scanner.scan(store), self._scanner.essence, began)
            except InvalidInputError as error:
                self._refusal, self._rests_until = (
                    str(error),
                    began + (time.monotonic() - began) * _REST_FACTOR,
                )
                raise


class Workspaces:
    """One lives as long as a recorder holds it."""

    def __init__(self) -> None:
        self._open = WeakValueDictionary[tuple[Path | None, Place, Quota], Workspace]()

    def at(self, folder: Path | None, place: Place, quota: Quota) -> Workspace:
        """`folder` is where we see it, if we do, with no link in its path."""
        return self._open.setdefault((folder, place, quota), Workspace(folder, place, quota))


class Recorder:
    """Of one run. Tell it of each event before it is submitted, and again once it is decided."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._turn = asyncio.Lock()
        self._started = False
        self._last: _Look | None = None
        self._missing = False  # the last snapshot is
        self._unsent: Snapshot | None = None
        self._read_only = _Ids()
        workspace.seen_until[self] = -inf

    async def before(self, link: Link, event: AgentEvent | None) -> None:
        started, self._started = self._started, True
        if isinstance(event, ToolResult):  # even if it is the first that we hear: we have been restarted
            return
        if not started:
            await self._take(link, "start")
        elif isinstance(event, Claim | RunEnd) or (isinstance(event, Prompt) and self._open_calls(event)):
            await self._take(link, "between")
        for span in self._open_calls(event):  # a client reports no result for a call that its user refused
            span.ended = min(time.monotonic(), self._last.began if self._last else inf)

    async def after(self, link: Link, event: AgentEvent, decision: Decision) -> None:
        if isinstance(event, ToolCall) and decision.allowed:
            arguments = event.arguments if decision.rewrite is None else decision.rewrite
            if await asyncio.to_thread(is_read_only, event.tool, arguments, self.workspace.site):
                self._read_only.add(event.call_id)
            else:
                self._read_only.discard(event.call_id)
                await self._take(link, "between")
                self.workspace.begin(event.call_id, _Span(self, event.agent))
        elif isinstance(event, ToolResult) and event.call_id not in self._read_only:
            just_ended = self.workspace.end(event.call_id)  # or else anything may have happened since
            await self._take(link, "call" if just_ended else "between", event)

    def _open_calls(self, event: AgentEvent | None) -> list[_Span]:
        """Those of an agent whose turn this event shows to be over."""
        if not (
            isinstance(event, Claim | RunEnd | Prompt)
            or (isinstance(event, Subagent) and event.phase == "end")
        ):
            return []
        ours = (span for span in self.workspace.calls.values() if span.owner is self and span.ended == inf)
        return [span for span in ours if span.agent == event.agent or isinstance(event, RunEnd)]

    async def _take(
        self, link: Link, cause: Literal["start", "call", "between"], result: ToolResult | None = None
    ) -> None:
        blank = Snapshot(
            cause=cause, call_id=result.call_id if result else "", agent=result.agent if result else ""
        )
        try:
            async with asyncio.timeout(SCAN_SECONDS + RECORD_SECONDS), self._turn:
                try:
                    await self._look_and_record(link, blank)
                except AgentGuardError as error:
                    await self._record_missing(link, blank, str(error))
                except Exception as error:
                    log.exception("a snapshot failed")
                    await self._record_missing(link, blank, f"Taking it failed ({type(error).__name__})")
        except (AgentGuardError, TimeoutError) as error:
            self._unsent = self._unsent or self._described(blank, missing=_reason(str(error)))

    async def _look_and_record(self, link: Link, blank: Snapshot) -> None:
        for afresh in (False, True):
            look = await self.workspace.look(link.store, afresh=afresh)
            await self._send_unsent(link)
            if self._missing or not self._last or look.essence != self._last.essence:
                try:
                    await link.submit(self._described(blank, tree=look.tree))
                except ConflictError:  # the ledger has let go of a tree that no run held any more
                    if afresh:
                        raise
                    continue
            self._last, self._missing = look, False
            self.workspace.seen_until[self] = look.began
            return

    async def _record_missing(self, link: Link, blank: Snapshot, reason: str) -> None:
        await self._send_unsent(link)
        if blank.cause != "between" or not self._missing:
            self._unsent = self._described(blank, missing=_reason(reason))
            await self._send_unsent(link)

    async def _send_unsent(self, link: Link) -> None:
        if self._unsent:
            await link.submit(self._unsent)
            self._unsent, self._missing = None, True

    def _described(self, blank: Snapshot, **outcome: str) -> Snapshot:
        since = self._last.began if self._last else time.monotonic()
        others = [
            each
            for each, span in self.workspace.calls.items()
            if span.ended > since and each != blank.call_id
        ]
        return blank.model_copy(
            update={"id": new_id(), "overlapping": tuple(others[-_MOST_OVERLAPPING:]), **outcome}
        )


def _reason(text: str) -> str:
    return text[:LONGEST_LINE] or "The gateway did not record it in time"
