"""A proxy between two local sockets, which can be cut, slowed, or made to lose what comes back."""

import asyncio
from contextlib import suppress


class Link:
    def __init__(self, path, *targets):
        """Connections go to the targets in turn, as they do behind a Service."""
        self.path, self._targets = path, list(targets)
        self.delay, self.refusing, self.losing_answers = 0, False, False
        self._transports = set()

    async def open(self):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._server = await asyncio.start_unix_server(self._serve, self.path)
        return self

    def cut(self):
        for transport in self._transports:
            transport.abort()

    async def _serve(self, from_client, to_client):
        self._targets.append(target := self._targets.pop(0))
        ends = {to_client.transport}
        try:
            with suppress(OSError, asyncio.CancelledError):
                if self.refusing:
                    return
                from_server, to_server = await asyncio.open_unix_connection(target)
                ends.add(to_server.transport)
                self._transports |= ends
                await asyncio.gather(
                    self._carry(from_client, to_server, answers=False),
                    self._carry(from_server, to_client, answers=True),
                )
        finally:
            self._transports -= ends
            for end in ends:
                end.abort()

    async def _carry(self, reader, writer, *, answers):
        with suppress(OSError):
            while chunk := await reader.read(2**16):
                if self.delay:
                    await asyncio.sleep(self.delay)
                if writer.is_closing():
                    break
                if not (answers and self.losing_answers):
                    writer.write(chunk)
        writer.close()
