"""Opens a client's session as a run, and issues the token that adds to that run alone."""

import hmac
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Annotated

from pydantic import Field

from agentguard.errors import InvalidInputError, NotPermittedError
from agentguard.gateway import investigator
from agentguard.gateway.applied import AppliedRun
from agentguard.gateway.core import Core
from agentguard.gateway.entries import entry_for
from agentguard.gateway.failures import Context
from agentguard.gateway.shares import Sharer, Turns
from agentguard.guard.decide import mode_of
from agentguard.guard.state import RunState
from agentguard.kube.people_calls import Namespace
from agentguard.shell.paths import normalise
from agentguard.trace.chain import Head
from agentguard.trace.events import Id, Inquiry, RunStart, investigators_run, run_id_of
from agentguard.trace.limits import MAX_DIRTY_FILES
from agentguard.trace.terms import INVESTIGATOR, Adapter, Enforcement, Line, Mode, Model, Terms, stricter
from agentguard.wire import CARRIER_KEY, INVESTIGATOR_KEY

AbsolutePath = Annotated[Line, Field(pattern=r"^/")]


class InquiryRequest(Model):
    id: Id
    namespace: Namespace
    key: Line = ""


class OpenRequest(Model):
    session: Annotated[Line, Field(min_length=1)]
    mode: Mode | None = None
    terms: Terms | None = None
    adapter: Adapter
    cwd: AbsolutePath
    home: Line = ""
    dirty_files: tuple[Line, ...] = Field(default=(), max_length=MAX_DIRTY_FILES)
    labels: dict[Line, Line] = Field(default={}, max_length=64)
    investigation: InquiryRequest | None = None

    @property
    def asked(self) -> Mode:
        return stricter(self.mode or Mode.ENFORCE, self.terms.mode if self.terms else None)


@dataclass(frozen=True)
class Opened:
    run_id: str
    run_token: str
    mode: Mode
    snapshots: dict[str, object] | None


async def create_run(core: Core, run_id: str, start: RunStart) -> None:
    """Unless it is there."""
    start = core.sealer.seal(start)
    state = RunState.opened(run_id, start)
    first = entry_for(state, core.applied.rulebook_of(state), Head.start(run_id), [start])
    await core.ledger.runs.create(first, start)


class Opener:
    """Each session is a run of its own, even under one AgentRun: sharing would mix their histories."""

    def __init__(self, core: Core, guard_home: str) -> None:
        self._core, self._guard_home = core, guard_home
        self._token = lru_cache(maxsize=4096)(self._new_token)
        self._openings = Turns()

    async def open(self, request: OpenRequest, context: Context) -> Opened:
        if inquiry := request.investigation:
            if not self._is_key(inquiry.key, INVESTIGATOR_KEY):
                raise NotPermittedError("Only this home's worker opens an investigator's run")
            return await self._investigators(Inquiry(id=inquiry.id), request)
        run_id = run_id_of(f"session {request.session}")
        start = self._start(request, self._core.applied.run_around(normalise(request.cwd)))
        async with self._openings.taken_by(await self.sharer(run_id, context)):
            await create_run(self._core, run_id, start)
            return await self._opened(run_id, request)

    async def admit(self, run_id: str, token: str, context: Context) -> Mode:
        """The token carries the mode that its client asked for, which every event then keeps to."""
        return self._mode_of(run_id, token)

    async def sender(self, request: OpenRequest, context: Context) -> tuple[str, RunStart]:
        """Whose spans these are, and how their runs start. Two senders never share a run."""
        cwd = normalise(request.cwd)
        return cwd, self._start(request, self._core.applied.run_around(cwd))

    async def sharer(self, run_id: str, context: Context) -> Sharer:
        return Sharer("", run_id)

    async def carrier(self, key: str, context: Context) -> str:
        """The UID of the pod whose orders the caller may carry out. Empty for a laptop's sidecar."""
        if not self._is_key(key, CARRIER_KEY):
            raise NotPermittedError("Only this home's sidecar carries out orders")
        return ""

    def started(self, run: RunState) -> bool:
        return run.start.guard_home == self._guard_home

    def _is_key(self, key: str, purpose: list[str]) -> bool:
        return hmac.compare_digest(key.encode(), self._core.sealer.digest(purpose).encode())

    async def _investigators(self, inquiry: Inquiry, request: OpenRequest, *, holder: str = "") -> Opened:
        run_id = investigators_run(inquiry.id)
        await create_run(self._core, run_id, investigator.start(inquiry, self._core.ledger.now()))
        return await self._opened(run_id, request, holder=holder)

    async def _opened(self, run_id: str, request: OpenRequest, *, holder: str = "") -> Opened:
        state = await self._core.admission.current_state(run_id, refresh=True)
        mode = mode_of(self._core.applied.rulebook_of(state), state, request.asked)
        return Opened(run_id, self._token(run_id, request.asked, holder), mode, self._snapshot_terms(state))

    def _snapshot_terms(self, state: RunState) -> dict[str, object] | None:
        quota, workspace = self._core.ledger.snapshots.quota, state.terms.anchors.workspace
        terms = {"workspace": workspace, "guard_home": self._guard_home, **asdict(quota)}
        return terms if quota.enabled else None

    def _mode_of(self, run_id: str, token: str, *, holder: str = "") -> Mode:
        mode = Mode.OBSERVE if token.startswith(Mode.OBSERVE) else Mode.ENFORCE
        if not hmac.compare_digest(token.encode(), self._token(run_id[:64], mode, holder).encode()):
            raise NotPermittedError("The token does not open this run", fix="Open the run again.")
        return mode

    def _new_token(self, run_id: str, mode: Mode, holder: str) -> str:
        return f"{mode}.{self._core.sealer.digest(['token', mode, run_id, holder])}"

    def _start(self, request: OpenRequest, applied: AppliedRun | None) -> RunStart:
        if request.adapter.name == INVESTIGATOR.name:  # policies and searches go by it
            raise InvalidInputError("is AgentGuard's own", place="adapter: name", fix="Choose another.")
        cwd = normalise(request.cwd)
        if applied and request.terms is None:
            origin, terms = applied.origin, applied.terms(cwd)
        else:  # terms of the client's own cannot shed the mode or labels that a person applied
            mode = stricter(request.asked, applied.mode if applied else None)
            origin, terms = None, (request.terms or Terms()).settled(folder=cwd, mode=mode)
        return RunStart(
            id="ag_start",
            seq=1,
            time=self._core.ledger.now(),
            mode=request.asked,
            origin=origin,
            terms=terms,
            labels=applied.labels if applied else request.labels,
            adapter=request.adapter,
            enforcement=Enforcement.MEDIATED if request.adapter.mediates else Enforcement.COOPERATIVE,
            home=request.home,
            guard_home=self._guard_home,
            dirty_files=request.dirty_files,
        )
