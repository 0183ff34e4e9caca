"""The client for code that blocks. One may be shared between threads."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import grpc

from agentguard.client import messages
from agentguard.client.channel import OPTIONS, TIMEOUT_SECONDS, worded_errors
from agentguard.client.recording import LoopThread, workspace_of
from agentguard.client.snapshots import RunStore, in_threads
from agentguard.errors import UnavailableError
from agentguard.home import Home
from agentguard.snapshots.recorder import Recorder, Workspaces
from agentguard.trace.events import AgentEvent, Decision, RequestState
from agentguard.trace.terms import Adapter, Mode, Terms
from agentguard.v1.agent_pb2_grpc import AgentServiceStub


class Client:
    """Talks to the gateway at a gRPC address: by default the one in AGENTGUARD_HOME."""

    def __init__(self, address: str | None = None, *, timeout: float = TIMEOUT_SECONDS) -> None:
        self._address = address or Home.from_environment().agent_address
        self._timeout = timeout
        self._channel = grpc.insecure_channel(self._address, OPTIONS)
        self._stub = AgentServiceStub(self._channel)
        self._lock, self._workspaces = threading.Lock(), Workspaces()
        self._loop: LoopThread | None = None

    def open_run(
        self,
        *,
        session: str | None = None,
        mode: Mode = Mode.ENFORCE,
        terms: Terms | None = None,
        adapter: Adapter = messages.PLAIN_ADAPTER,
        cwd: str | None = None,
        home: str | None = None,
        dirty_files: Sequence[str] = (),
        labels: Mapping[str, str] | None = None,
        snapshots: bool = False,
    ) -> "Run":
        """Starts a run, or finds the one that `session` started before.

        With `snapshots`, it takes one of the workspace now, and `submit` takes one after each change.
        """
        request = messages.open_request(session, adapter, cwd, home, mode, terms, dirty_files, labels)
        ticket = messages.Ticket.of(self._call("OpenRun", request), adapter)
        if not (snapshots and ticket.snapshots):
            return Run(self, ticket)
        with self._lock:
            self._loop = self._loop or LoopThread()
            workspace = workspace_of(ticket.snapshots, request.home, self._workspaces)
        return _RecordedRun(self, ticket, Recorder(workspace), self._loop)

    def _call(self, method: str, request: Any) -> Any:
        with worded_errors(self._address):
            sent = iter(request) if isinstance(request, list) else request
            return getattr(self._stub, method)(sent, timeout=self._timeout)

    def close(self) -> None:
        if self._loop:
            self._loop.close()
            self._loop = None
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Run:
    def __init__(self, client: Client, ticket: messages.Ticket) -> None:
        self._client, self._ticket = client, ticket
        self.id, self.mode = ticket.run_id, ticket.mode

    def submit(self, event: AgentEvent, *, wait: float = 0) -> Decision:
        """Records the event and returns its decision. A held call waits up to `wait` seconds for a person."""
        deadline = time.monotonic() + wait
        decision = self._send(event)
        while (request_id := messages.pending_request(decision)) and (
            left := deadline - time.monotonic()
        ) > 0:
            state = self._wait(request_id, left)
            if state is RequestState.EXPIRED:
                return messages.expired(decision)
            if state is not RequestState.PENDING:
                decision = self._send(messages.sent_again(event))
        return decision

    def record(self, *entries: Mapping[str, object]) -> int:
        """Adds nodes, edges and states to this run's case, as the agent's claims. Gives how many were new."""
        return int(self._client._call("RecordOnCase", self._ticket.record(entries)).added)

    def _send(self, event: AgentEvent) -> Decision:
        return self._ticket.decision(self._client._call("Submit", self._ticket.submission(event)))

    def _wait(self, request_id: str, seconds: float) -> RequestState:
        request = self._ticket.wait(request_id, seconds)
        try:
            with worded_errors(self._client._address):
                response = self._client._stub.WaitForVerdict(request, timeout=request.wait_seconds + 1)
        except UnavailableError:  # the request is stored, so the wait outlasts a restart
            time.sleep(min(seconds, 0.25))
            return RequestState.PENDING
        return messages.state_of(response)


@dataclass(frozen=True)
class _Link:
    store: RunStore
    send: Callable[[AgentEvent], Decision]

    async def submit(self, event: AgentEvent) -> Decision:
        return await asyncio.to_thread(self.send, event)


class _RecordedRun(Run):
    def __init__(self, client: Client, ticket: messages.Ticket, recorder: Recorder, loop: LoopThread) -> None:
        super().__init__(client, ticket)
        self._link = _Link(RunStore(in_threads(client._call), ticket), self._send)
        self._recorder, self._loop = recorder, loop
        loop.run(recorder.before(self._link, None))

    def submit(self, event: AgentEvent, *, wait: float = 0) -> Decision:
        self._loop.run(self._recorder.before(self._link, event))
        decision = super().submit(event, wait=wait)
        self._loop.run(self._recorder.after(self._link, event, decision))
        return decision
