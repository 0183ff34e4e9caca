"""The service that agents call."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict

from agentguard.errors import InvalidInputError
from agentguard.gateway.casework_service import AgentCasework
from agentguard.gateway.core import Core
from agentguard.gateway.failures import Context, as_status
from agentguard.gateway.metrics import DECISION_SECONDS
from agentguard.gateway.opening import Opener, OpenRequest
from agentguard.gateway.order_service import AgentOrders
from agentguard.gateway.shares import Turns
from agentguard.gateway.snapshot_service import AgentSnapshots
from agentguard.gateway.span_service import AgentSpans
from agentguard.ledger.watch import wait_for
from agentguard.trace.events import Halt, RequestState, Snapshot
from agentguard.trace.terms import Mode
from agentguard.v1 import agent_pb2 as pb
from agentguard.v1.agent_pb2_grpc import AgentServiceServicer
from agentguard.wire import LONGEST_WAIT_SECONDS, answer_to_wire, event_from_wire, to_message, to_model

_POLL_SECONDS = 1.0


class AgentService(AgentSnapshots, AgentOrders, AgentSpans, AgentCasework, AgentServiceServicer):
    def __init__(self, core: Core, opener: Opener) -> None:
        AgentSnapshots.__init__(self, core.ledger.snapshots, opener)
        AgentOrders.__init__(self, core, opener)
        AgentSpans.__init__(self, core, opener)
        AgentCasework.__init__(self, core, opener)
        self._ledger, self._admission, self._opener = core.ledger, core.admission, opener
        self._polls = Turns()

    async def OpenRun(self, request: pb.OpenRunRequest, context: Context) -> pb.OpenRunResponse:
        async with as_status(context):
            opened = await self._opener.open(to_model(OpenRequest, request), context)
        return to_message(pb.OpenRunResponse, asdict(opened))

    async def Submit(self, request: pb.SubmitRequest, context: Context) -> pb.SubmitResponse:
        async with as_status(context):
            mode = await self._opener.admit(request.run_id, request.run_token, context)
            event = event_from_wire(request.event, enforce=mode is Mode.ENFORCE)
            if event.id.startswith(("ag_", "dec_")):
                raise InvalidInputError(
                    "starts as the gateway's own ids do", place="event: id", fix="Leave out ag_ and dec_."
                )
            if isinstance(event, Snapshot):
                await self._keep(request.run_id, event, context)
            with DECISION_SECONDS.time():
                decision = await self._admission.submit(request.run_id, event, size=request.ByteSize())
        return answer_to_wire(decision)

    async def SubmitStream(
        self, request_iterator: AsyncIterator[pb.SubmitRequest], context: Context
    ) -> AsyncIterator[pb.SubmitResponse]:
        async for request in request_iterator:
            yield await self.Submit(request, context)

    async def WaitForVerdict(
        self, request: pb.WaitForVerdictRequest, context: Context
    ) -> pb.WaitForVerdictResponse:
        clock = asyncio.get_running_loop().time
        async with as_status(context):
            await self._opener.admit(request.run_id, request.run_token, context)
            if not 0 <= request.wait_seconds <= LONGEST_WAIT_SECONDS:
                raise InvalidInputError(f"should be from 0 to {LONGEST_WAIT_SECONDS}", place="wait_seconds")
            deadline = clock() + request.wait_seconds
            sharer = await self._opener.sharer(request.run_id, context)
            while True:
                answered = self._ledger.watch.signal(request.request_id)
                async with self._polls.taken_by(sharer):
                    state = await self._state(request.run_id, request.request_id)
                if state is not RequestState.PENDING or clock() >= deadline:
                    break
                await wait_for(answered, min(_POLL_SECONDS, deadline - clock()))
        return to_message(pb.WaitForVerdictResponse, {"state": state})

    async def _state(self, run_id: str, request_id: str) -> RequestState:
        if request_id != Halt.SUSPENDED.rule:
            return await self._ledger.requests.state(run_id, request_id)
        halt = (await self._admission.current_state(run_id)).halt
        return {Halt.SUSPENDED: RequestState.PENDING, None: RequestState.APPROVED}.get(
            halt, RequestState.DENIED
        )
