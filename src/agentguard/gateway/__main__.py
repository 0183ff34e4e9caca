"""The gateway's process. Its exit code tells a supervisor whether starting it again can help."""

import asyncio
import os
import signal
import sys

import uvloop

from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.gateway.server import gateway
from agentguard.gateway.settings import Settings
from agentguard.logs import configure_logs


async def serve_until_told(settings: Settings) -> None:
    told = asyncio.Event()
    async with gateway(settings):
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, told.set)
        await told.wait()


if __name__ == "__main__":
    configure_logs()
    try:
        uvloop.run(serve_until_told(Settings.from_environment()))
    except AgentGuardError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(os.EX_UNAVAILABLE if isinstance(error, UnavailableError) else os.EX_CONFIG)
