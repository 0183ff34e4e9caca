"""The client for asyncio. Create it inside the loop that uses it."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from typing import Self

import grpc

from agentguard.client import messages
from agentguard.client.channel import OPTIONS, TIMEOUT_SECONDS, worded_errors
from agentguard.errors import UnavailableError
from agentguard.home import Home
from agentguard.trace.events import AgentEvent, Decision, RequestState
from agentguard.trace.terms import Adapter, Mode, Terms
from agentguard.v1.agent_pb2_grpc import AgentServiceStub


class AsyncClient:
    """Talks to the gateway at a gRPC address: by default the one in AGENTGUARD_HOME."""

    def __init__(self, address: str | None = None, *, timeout: float = TIMEOUT_SECONDS) -> None:
        self._address = address or Home.from_environment().agent_address
        self._timeout = timeout
        self._channel = grpc.aio.insecure_channel(self._address, OPTIONS)
        self._stub = AgentServiceStub(self._channel)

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
    ) -> "AsyncRun":
        """Starts a run, or finds the one that `session` started before."""
        request = messages.open_request(session, adapter, cwd, home, mode, terms, dirty_files, labels)
        with worded_errors(self._address):
            response = await self._stub.OpenRun(request, timeout=self._timeout)
        return AsyncRun(self, messages.Ticket.of(response, adapter))

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncRun:
    def __init__(self, client: AsyncClient, ticket: messages.Ticket) -> None:
        self._client, self._ticket = client, ticket
        self.id, self.mode = ticket.run_id, ticket.mode

    async def submit(self, event: AgentEvent, *, wait: float = 0) -> Decision:
        """Records the event and returns its decision. A held call waits up to `wait` seconds for a person."""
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
        client = self._client
        with worded_errors(client._address):
            response = await client._stub.Submit(self._ticket.submission(event), timeout=client._timeout)
        return self._ticket.decision(response)

    async def _wait(self, request_id: str, seconds: float) -> RequestState:
        request = self._ticket.wait(request_id, seconds)
        try:
            with worded_errors(self._client._address):
                response = await self._client._stub.WaitForVerdict(request, timeout=request.wait_seconds + 1)
        except UnavailableError:  # the request is stored, so the wait outlasts a restart
            await asyncio.sleep(min(seconds, 0.25))
            return RequestState.PENDING
        return messages.state_of(response)
