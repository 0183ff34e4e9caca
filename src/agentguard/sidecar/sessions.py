"""Which run each client session is in. This is only a cache: the gateway finds a session's run again."""

import asyncio
import hmac
import os
import time
from collections import OrderedDict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import structlog

from agentguard.adapters.dialect import Dialect
from agentguard.adapters.payloads import BY_CONTENT
from agentguard.adapters.sessions import ENFORCED_FOLDER, enforced_marker, session_key
from agentguard.client import AsyncClient, AsyncRun
from agentguard.home import Home
from agentguard.sidecar.framing import HookCall
from agentguard.sidecar.transcripts import Transcripts
from agentguard.sidecar.workspace import dirty_files, read_run_file
from agentguard.trace.events import AgentEvent, ToolCall, ToolResult
from agentguard.trace.terms import Mode, Terms, stricter

MAX_SESSIONS = 1024
MODE_FRESH_SECONDS = 5
MARKER_KEPT_SECONDS = 90 * 86_400

log = structlog.get_logger()


@dataclass(frozen=True)
class Opening:
    """What a session's run starts from."""

    run_file: str
    cwd: str
    terms: Terms | None
    labels: dict[str, str]
    dirty_files: list[str]

    @classmethod
    def survey(cls, call: HookCall, cwd: str) -> "Opening":
        if call.project.startswith("/") and Path(cwd).is_relative_to(call.project):
            cwd = os.path.normpath(call.project)  # the agent may have moved before we first heard of it
        if not call.run:
            return cls("", cwd, None, {}, dirty_files(cwd, call.home))
        terms, labels = read_run_file(call.run, cwd=cwd, home=call.home)
        return cls(call.run, cwd, terms, labels, dirty_files(terms.anchors.workspace, call.home))


class Session:
    def __init__(self, client: AsyncClient, home: Home, dialect: Dialect, session_id: str) -> None:
        self.lock = asyncio.Lock()
        self.transcripts = Transcripts(dialect.reader)
        self._client, self._home, self._adapter = client, home, dialect.adapter
        self._key = session_key(dialect.adapter.name, session_id)
        self._marker = home.path / enforced_marker(dialect.adapter.name, session_id)
        self._opening: Opening | None = None
        self._run: AsyncRun | None = None
        self._opened_at, self._opened_in = 0.0, Mode.ENFORCE

    async def open(self, call: HookCall, cwd: str) -> AsyncRun:
        """An observing hook asks again now and then, to learn of a run that a person has put in enforce."""
        if self._opening is None or self._opening.run_file != call.run:
            self._opening, self._run = await asyncio.to_thread(Opening.survey, call, cwd), None
        stale = call.mode is Mode.OBSERVE and time.monotonic() - self._opened_at > MODE_FRESH_SECONDS
        if self._run and not stale and call.mode is self._opened_in:  # a run's token carries its mode
            return self._run
        known, opening = self._run, self._opening
        try:
            run = await self._client.open_run(
                session=self._key,
                adapter=self._adapter,
                cwd=opening.cwd,
                home=call.home,
                mode=self.mode(call),
                terms=opening.terms,
                dirty_files=opening.dirty_files,
                labels=opening.labels,
            )
        except BaseException:
            if known is None:
                self._opening = None  # the files may change before the run does start
            raise
        self._run, self._opened_at, self._opened_in = run, time.monotonic(), call.mode
        if Mode.ENFORCE in (run.mode, self.mode(call)):
            self.note_enforced()
        else:
            self._marker.unlink(missing_ok=True)
        if known is None:
            log.info("session joined its run", run=run.id, client=self._adapter.name, mode=run.mode)
        return run

    def mode(self, call: HookCall) -> Mode:
        terms = self._opening and self._opening.terms
        return stricter(call.mode, terms.mode if terms else None)

    def keyed(self, event: AgentEvent) -> AgentEvent:
        """An adapter may make an id from the event's text, and a digest of unredacted text must be keyed."""
        ids = {"id": event.id}
        if isinstance(event, ToolCall | ToolResult) and event.call_id.startswith(BY_CONTENT):
            ids["call_id"] = event.call_id
        return event.model_copy(
            update={
                name: hmac.digest(self._digest_key, each.encode(), "sha256").hex()[:24]
                for name, each in ids.items()
            }
        )

    @cached_property
    def _digest_key(self) -> bytes:
        return self._home.digest_key.read_bytes()

    def forget_run(self) -> None:
        self._opening = self._run = None

    def note_enforced(self) -> None:
        """Leaves word for an observing hook, which must block once neither we nor the gateway can answer."""
        try:
            self._marker.parent.mkdir(mode=0o700, exist_ok=True)
            self._marker.touch()
        except OSError as error:  # the decision at hand must still reach the hook
            log.error("cannot note that a run is in enforce", error=str(error))


class Sessions:
    def __init__(self, client: AsyncClient, home: Home) -> None:
        self._client, self._home = client, home
        self._recent: OrderedDict[str, Session] = OrderedDict()

    def of(self, dialect: Dialect, session_id: str) -> Session:
        key = session_key(dialect.adapter.name, session_id)
        if key not in self._recent:
            self._recent[key] = Session(self._client, self._home, dialect, session_id)
            if len(self._recent) > MAX_SESSIONS:
                self._recent.popitem(last=False)
        self._recent.move_to_end(key)
        return self._recent[key]

    def sweep_markers(self) -> None:
        for marker in (self._home.path / ENFORCED_FOLDER).glob("*"):
            if time.time() - marker.stat().st_mtime > MARKER_KEPT_SECONDS:
                marker.unlink()
