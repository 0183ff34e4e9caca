"""A server's process. Its exit code tells a supervisor whether starting it again can help."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager

import uvloop

from agentguard.errors import AgentGuardError, UnavailableError
from agentguard.logs import configure_logs


def serve_until_told(server: Callable[[], AbstractAsyncContextManager[object]]) -> None:
    async def serve() -> None:
        told = asyncio.Event()
        async with server():
            gc.freeze()  # a collection that walked all that is loaded would hold up every call in flight
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, told.set)
            await told.wait()

    # With no handler of its own, a container's first process would ignore SIGTERM while it starts.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(os.EX_OK))
    configure_logs()
    try:
        uvloop.run(serve())
    except AgentGuardError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(os.EX_UNAVAILABLE if isinstance(error, UnavailableError) else os.EX_CONFIG)
