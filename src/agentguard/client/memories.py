"""The calls about the investigator's memory, on a laptop or on a cluster. Bodies are JSON."""

from collections.abc import Iterable, Iterator
from typing import cast

from agentguard.client.people import BasePeople
from agentguard.v1 import memories_pb2 as pb


class MemoriesClient:
    def __init__(self, people: BasePeople) -> None:
        self._one, self._many = people._one, people._many

    def take_in(self, memories: Iterable[str]) -> pb.ImportMemoriesResponse:
        request = pb.ImportMemoriesRequest(memories=memories)
        return cast(pb.ImportMemoriesResponse, self._one("ImportMemories", request))

    def latest(self, kinds: Iterable[str] = (), limit: int = 0) -> Iterator[str]:
        """Each is a `Memory`."""
        request = pb.ListMemoriesRequest(kinds=kinds, limit=limit)
        return (each.memory_json for each in self._many("ListMemories", request))

    def recall(self, text: str, *, task: str = "", follows: str = "", limit: int = 0) -> str:
        """A `Recollection`."""
        request = pb.RecallMemoriesRequest(text=text, task=task, follows=follows, limit=limit)
        return str(self._one("RecallMemories", request).recollection_json)

    def forget(self, references: Iterable[str]) -> list[str]:
        """Gives their ids."""
        return list(self._one("ForgetMemories", pb.ForgetMemoriesRequest(references=references)).ids)

    def stats(self) -> str:
        """A `Stats`."""
        return str(self._one("GetMemoryStats", pb.GetMemoryStatsRequest()).stats_json)
