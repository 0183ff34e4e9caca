"""What a command prints."""

import asyncio
import os
from contextlib import AsyncExitStack

from agentguard.guard.sealing import UNKEYED


async def reader_of(pipe: int, stack: AsyncExitStack) -> asyncio.StreamReader:
    reader = asyncio.StreamReader()
    transport, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(pipe, "rb")
    )
    stack.callback(transport.close)
    return reader


class Output:
    def __init__(self, most_bytes: int) -> None:
        self._most, self._data = most_bytes, bytearray()

    @property
    def overflows(self) -> bool:
        return len(self._data) > self._most

    @property
    def text(self) -> str:
        return redacted(self._data[: self._most].decode(errors="replace"))

    async def read(self, pipe: asyncio.StreamReader) -> None:
        """Until it ends or overflows."""
        while not self.overflows and (chunk := await pipe.read(2**16)):
            self._data += chunk


def redacted(text: str) -> str:
    return UNKEYED.redact_text(text)
