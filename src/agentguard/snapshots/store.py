"""Where objects are kept. `ledger.snapshots` and `client.snapshots` hold the stores."""

from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from agentguard.batching import batched_by_size
from agentguard.errors import ConflictError, NotFoundError
from agentguard.snapshots.limits import BATCH_BYTES, BATCH_OBJECTS
from agentguard.snapshots.objects import digest_of, malformed

T = TypeVar("T")


class Store(Protocol):
    """One namespace's objects. It takes a folder only after all that is in it, so its trees are whole."""

    async def missing(self, digests: Collection[str]) -> set[str]:
        """Those that it lacks."""

    async def put(self, objects: Sequence[bytes]) -> None:
        """Children first. Raises ConflictError if a folder names an object that is not there."""

    def get(self, digests: Collection[str]) -> AsyncIterator[bytes]:
        """Those that it has, once each and in any order. Read through `fetch`, which checks them."""


def not_whole() -> ConflictError:
    return ConflictError("The snapshot is not whole: it names an object that is not stored")


async def fetch(store: Store, digests: Iterable[str]) -> AsyncIterator[tuple[str, bytes]]:
    """Each of them once, with its digest, in any order."""
    wanted = set(digests)
    if wanted:
        async for data in store.get(frozenset(wanted)):
            if (digest := digest_of(data)) not in wanted:
                raise malformed("an object does not match its digest")
            wanted.remove(digest)
            yield digest, data
    if wanted:
        raise NotFoundError(f"The snapshot's object {min(wanted)[:12]} is not stored, or no longer")


async def send(store: Store, objects: Iterable[bytes]) -> None:
    """Puts those that the store lacks. Children must come first."""
    for batch in batches(objects, len):
        named = {digest_of(data): data for data in batch}
        if lacking := await store.missing(named):
            await store.put([data for digest, data in named.items() if digest in lacking])


def batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    return batched_by_size(items, size_of, room=BATCH_BYTES, most=BATCH_OBJECTS)
