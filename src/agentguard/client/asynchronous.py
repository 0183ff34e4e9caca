"""The client for asyncio. Create it inside the loop that uses it."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from agentguard.client import messages
from agentguard.client.channel import OPTIONS, TIMEOUT_SECONDS, worded_errors
from agentguard.client.recording import workspace_of
from agentguard.client.snapshots import RunStore
from agentguard.errors import UnavailableError
from agentguard.home import Home
from agentguard.snapshots.recorder import Recorder, Workspaces
from agentguard.trace.events import AgentEvent, Decision, RequestState, Snapshot
from agentguard.trace.terms import INVESTIGATOR, Adapter, Mode, Terms
from agentguard.v1.agent_pb2 import Inquiry
from agentguard.v1.agent_pb2_grpc import AgentServiceStub


class BaseAsyncClient(ABC):
    """All but the way to the gateway."""

    @abstractmethod
    async def _call(self, method: str, request: Message, *, seconds: float | None = None) -> Any:
        """Calls a method of AgentService, and raises our own errors."""

    @abstractmethod
    async def close(self) -> None: ...

    async def open_run(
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
    ) -> "AsyncRun":
        """Starts a run, or finds the one that `session` started before.

        With `snapshots`, it takes one of the workspace now, and `submit` takes one after each change.
        """
        request = messages.open_request(session, adapter, cwd, home, mode, terms, dirty_files, labels)
        run = AsyncRun(self, messages.Ticket.of(await self._call("OpenRun", request), adapter))
        if snapshots and run.snapshot_terms:
            run._recorder = Recorder(workspace_of(run.snapshot_terms, request.home, self._workspaces))
            await run._recorder.before(run, None)
        return run

    async def open_investigation(self, inquiry: Inquiry) -> "AsyncRun":
        """For AgentGuard's own worker. The gateway sets the run's terms."""
        adapter = INVESTIGATOR
        request = messages.open_request(inquiry.id, adapter, "/", "", Mode.ENFORCE, None, (), None)
        request.investigation.CopyFrom(inquiry)
        return AsyncRun(self, messages.Ticket.of(await self._call("OpenRun", request), adapter))

    @cached_property
    def _workspaces(self) -> Workspaces:
        return Workspaces()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncClient(BaseAsyncClient):
    """Talks to the gateway at a gRPC address: by default the one in AGENTGUARD_HOME."""

    def __init__(self, address: str | None = None, *, timeout: float = TIMEOUT_SECONDS) -> None:
        self._address = address or Home.from_environment().agent_address
        self._timeout = timeout
        self._channel = grpc.aio.insecure_channel(self._address, OPTIONS)
        self._stub = AgentServiceStub(self._channel)

    async def _call(self, method: str, request: Message, *, seconds: float | None = None) -> Any:
        with worded_errors(self._address):
            return await getattr(self._stub, method)(request, timeout=seconds or self._timeout)

    async def close(self) -> None:
        await self._channel.close()


class AsyncRun:
    def __init__(self, client: BaseAsyncClient, ticket: messages.Ticket) -> None:
        self._client, self._ticket = client, ticket
        self.id, self.mode = ticket.run_id, ticket.mode
        self.store, self.snapshot_terms = RunStore(client._call, ticket), ticket.snapshots
        self._recorder: Recorder | None = None

    async def submit(self, event: AgentEvent, *, wait: float = 0) -> Decision:
        """Records the event and returns its decision. A held call waits up to `wait` seconds for a person."""
        if not self._recorder or isinstance(event, Snapshot):
            return await self._decide(event, wait)
        await self._recorder.before(self, event)
        decision = await self._decide(event, wait)
        await self._recorder.after(self, event, decision)
        return decision

    async def record(self, *entries: Mapping[str, object]) -> int:
        """Adds nodes, edges and states to this run's case, as the agent's claims. Gives how many were new."""
        return int((await self._client._call("RecordOnCase", self._ticket.record(entries))).added)

    async def _decide(self, event: AgentEvent, wait: float) -> Decision:
        deadline = time.monotonic() + wait
        decision = await self._send(event)
        while (request_id := messages.pending_request(decision)) and (
            left := deadline - time.monotonic()
        ) > 0:
            state = await self._wait(request_id, left)
            if state is RequestState.EXPIRED:
                return messages.expired(decision)
            if state is not RequestState.PENDING:
                decision = await self._send(messages.sent_again(event))
        return decision

    async def _send(self, event: AgentEvent) -> Decision:
        return self._ticket.decision(await self._client._call("Submit", self._ticket.submission(event)))

    async def _wait(self, request_id: str, seconds: float) -> RequestState:
        request = self._ticket.wait(request_id, seconds)
        try:
            response = await self._client._call("WaitForVerdict", request, seconds=request.wait_seconds + 1)
        except UnavailableError:  # the request is stored, so the wait outlasts a restart
            await asyncio.sleep(min(seconds, 0.25))
            return RequestState.PENDING
        return messages.state_of(response)
