"""Limits that gRPC sets by itself, below those that we state."""

import asyncio
import tempfile
import time

import grpc
import pytest

from agentguard.client.channel import OPTIONS
from agentguard.gateway.listeners import AGENT_SERVICE, Listeners
from agentguard.trace.limits import MAX_EVENT_BYTES


@pytest.fixture
async def submit_to():
    """Gives the call of a real channel, to a real listener whose `Submit` is the given function."""
    with tempfile.TemporaryDirectory(prefix="agentguard-", dir="/tmp") as folder:
        address = f"unix:{folder}/socket"
        server = Listeners(lambda: True).server(AGENT_SERVICE, address)

        async def serve(handler):
            methods = {"Submit": grpc.unary_unary_rpc_method_handler(handler)}
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(AGENT_SERVICE, methods)])
            await server.start()
            return channel.unary_unary(f"/{AGENT_SERVICE}/Submit")

        async with grpc.aio.insecure_channel(address, OPTIONS) as channel:
            yield serve
        await server.stop(0)


async def test_the_largest_event_is_sent_again_as_a_small_one_is(submit_to):
    sizes = []

    async def away_at_first(request, context):
        sizes.append(len(request))
        if len(sizes) == 1:
            await context.abort(grpc.StatusCode.UNAVAILABLE, "restarting")
        return b"decided"

    submit = await submit_to(away_at_first)
    assert await submit(bytes(MAX_EVENT_BYTES)) == b"decided"
    assert sizes == [MAX_EVENT_BYTES] * 2


async def test_no_call_of_a_burst_is_cancelled(submit_to):
    async def decide(request, context):
        time.sleep(len(request))  # noqa: ASYNC251 - a loop that is busy, while calls pile up
        return b"decided"

    submit = await submit_to(decide)
    answers = await asyncio.gather(submit(b"1"), *(submit(b"") for _ in range(2500)))
    assert set(answers) == {b"decided"}
