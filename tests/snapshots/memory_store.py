"""A store of snapshots that needs no database."""

from agentguard.snapshots.objects import FOLDER, digest_of, entries_of
from agentguard.snapshots.store import not_whole


class MemoryStore:
    def __init__(self):
        self.objects = {}

    async def missing(self, digests):
        return {digest for digest in digests if digest not in self.objects}

    async def put(self, objects):
        for data in objects:
            entries = entries_of(data).values() if data.startswith(FOLDER) else ()
            if await self.missing([entry.digest for entry in entries if entry.digest]):
                raise not_whole()
            self.objects[digest_of(data)] = data

    async def get(self, digests):
        for digest in self.objects.keys() & digests:
            yield self.objects[digest]
