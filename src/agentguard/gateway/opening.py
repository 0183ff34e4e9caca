"""Opens a client's session as a run, and issues the token that adds to that run alone."""

import hmac
from functools import lru_cache
from hashlib import sha256
from typing import Annotated

from pydantic import Field

from agentguard.errors import NotPermittedError
from agentguard.gateway.applied import Applied
from agentguard.gateway.entries import entry_for
from agentguard.gateway.states import States
from agentguard.guard.sealing import Sealer
from agentguard.guard.state import RunState
from agentguard.ledger.ledger import Ledger
from agentguard.shell.paths import normalise
from agentguard.trace.chain import Head
from agentguard.trace.events import RunStart
from agentguard.trace.limits import MAX_DIRTY_FILES
from agentguard.trace.terms import Adapter, Line, Mode, Model, Terms, stricter

AbsolutePath = Annotated[Line, Field(pattern=r"^/")]


class OpenRequest(Model):
    session: Annotated[Line, Field(min_length=1)]
    mode: Mode | None = None
    terms: Terms | None = None
    adapter: Adapter
    cwd: AbsolutePath
    home: Line = ""
    dirty_files: tuple[Line, ...] = Field(default=(), max_length=MAX_DIRTY_FILES)
    labels: dict[Line, Line] = Field(default={}, max_length=64)


class Opener:
    """Each session is a run of its own, even under one AgentRun: sharing would mix their histories."""

    def __init__(
        self, ledger: Ledger, applied: Applied, states: States, sealer: Sealer, guard_home: str
    ) -> None:
        self._ledger, self._applied, self._states = ledger, applied, states
        self._sealer, self._guard_home = sealer, guard_home
        self._token = lru_cache(maxsize=4096)(self._new_token)

    async def open(self, request: OpenRequest) -> tuple[str, str, Mode]:
        """The run's id, its token and its mode."""
        asked = stricter(request.mode or Mode.ENFORCE, request.terms.mode if request.terms else None)
        run_id = "run_" + sha256(f"session {request.session}".encode()).hexdigest()[:20]
        start = self._sealer.seal(self._start(request, asked))
        await self._ledger.runs.create(
            entry_for(RunState.opened(run_id, start), Head.start(run_id), [start]), start
        )
        async with self._states.lock(run_id):
            state = (await self._states.refresh(run_id)).state
        applied = self._applied.runs.get(state.origin.uid) if state.origin else None
        return (
            run_id,
            self._token(run_id, asked),
            stricter((applied or state).terms.mode, state.start.mode, asked),
        )

    def mode_of(self, run_id: str, token: str) -> Mode:
        """The token carries the mode that its client asked for, which every event then keeps to."""
        mode = Mode.OBSERVE if token.startswith(Mode.OBSERVE) else Mode.ENFORCE
        if not hmac.compare_digest(token.encode(), self._token(run_id[:64], mode).encode()):
            raise NotPermittedError("The token does not open this run", fix="Open the run again.")
        return mode

    def _new_token(self, run_id: str, mode: Mode) -> str:
        return f"{mode}.{self._sealer.digest(f'token {mode} {run_id}')}"

    def _start(self, request: OpenRequest, asked: Mode) -> RunStart:
        cwd = normalise(request.cwd)
        applied = self._applied.run_around(cwd)
        if applied and request.terms is None:
            origin, terms = applied.origin, applied.terms
        else:  # terms of the client's own cannot shed the mode or labels that a person applied
            mode = stricter(asked, applied.terms.mode if applied else None)
            origin, terms = None, (request.terms or Terms()).settled(folder=cwd, mode=mode)
        return RunStart(
            id="ag_start",
            seq=1,
            time=self._ledger.now(),
            mode=asked,
            origin=origin,
            terms=terms,
            labels=applied.labels if applied else request.labels,
            adapter=request.adapter,
            home=request.home,
            guard_home=self._guard_home,
            dirty_files=request.dirty_files,
        )
