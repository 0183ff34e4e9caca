"""`python -m agentguard.sidecar.pod.carrier`: carries out the one order that its pod was made for, and ends.

It runs alone on an ended run's volume, or in a successor's pod just before the agent.
"""

import asyncio
import sys
from contextlib import suppress

import uvloop

from agentguard.client.cluster.pod import PodClient
from agentguard.client.cluster.replicas import Replicas
from agentguard.client.orders import OrderDesk
from agentguard.errors import AgentGuardError, ConflictError, UnavailableError
from agentguard.kube.api import connect
from agentguard.kube.pod import Layout
from agentguard.logs import configure_logs
from agentguard.sidecar.orders import Orders
from agentguard.sidecar.pod.host import PodHost
from agentguard.sidecar.pod.server import pod_settings
from agentguard.sidecar.pod.trust import Trust

_TRIES, _WAIT_SECONDS = 30, 2


async def carry() -> None:
    settings, layout = pod_settings(), Layout()
    async with connect() as api:
        trust = Trust(api, settings.guard_namespace, layout.private / "carrier-ca.crt")
        replicas = Replicas(settings.gateway, trust.bundle)
        async with PodClient(replicas, run=settings.run, token=layout.gateway_token) as client:
            desk = OrderDesk(client)
            orders = Orders(desk, PodHost(settings, layout))
            for _ in range(_TRIES):
                with suppress(UnavailableError):
                    if await _carry_once(desk, orders):
                        return
                await asyncio.sleep(1)
    raise UnavailableError("No order could be carried out: it has lapsed, or no gateway answers")


async def _carry_once(desk: OrderDesk, orders: Orders) -> bool:
    offered = await desk.wait([], _WAIT_SECONDS)
    for order in sorted(offered, key=lambda each: not each.anew):
        if order.anew and order.kind == "resume":
            await orders.fill(order)
            return True
        if order.kind == "apply" and (answer := await orders.carry_out(order)):
            if order.anew and answer[0] != "done":  # the agent must not start from anything else
                raise ConflictError(answer[1])
            return True
    return False


if __name__ == "__main__":
    configure_logs()
    try:
        uvloop.run(carry())
    except AgentGuardError as error:
        sys.exit(f"error: {error}")
