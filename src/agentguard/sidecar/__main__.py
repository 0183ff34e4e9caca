"""`python -m agentguard.sidecar`: serves the hooks of one AGENTGUARD_HOME until SIGTERM."""

import asyncio
import signal
import sys

if __name__ == "__main__":  # structlog loads rich if it can: 8 MB, for colours that JSON logs never use
    sys.modules["rich"] = None  # type: ignore[assignment]

import structlog
import uvloop

from agentguard.client import AsyncClient
from agentguard.client.orders import OrderDesk
from agentguard.client.spans import SpanDesk
from agentguard.errors import AgentGuardError
from agentguard.home import Home
from agentguard.logs import configure_logs
from agentguard.shell.programs import Catalog
from agentguard.sidecar.laptop import Laptop
from agentguard.sidecar.orders import Orders
from agentguard.sidecar.otlp.laptop import receiving
from agentguard.sidecar.relay import Relay
from agentguard.sidecar.server import listening
from agentguard.sidecar.sessions import Sessions

log = structlog.get_logger()


async def serve(home: Home) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    Catalog.built_in()  # now, or each of the first calls that come together loads a copy in its own thread
    async with AsyncClient(home.agent_address) as client:
        laptop = Laptop(home)
        orders = Orders(OrderDesk(client, laptop.carrier_key), laptop)
        relay = Relay(Sessions(client, laptop), orders)
        async with (
            listening(home.sidecar_socket, relay),
            orders.carried_out(),
            receiving(home, SpanDesk(client)),
        ):
            laptop.sweep_markers()
            log.info("sidecar ready", socket=str(home.sidecar_socket))
            await stop.wait()
    log.info("sidecar stopped")


def main() -> int:
    configure_logs()
    try:
        uvloop.run(serve(Home.from_environment()))
    except (AgentGuardError, OSError) as error:
        log.error("sidecar cannot start", error=str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
