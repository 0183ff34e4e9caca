"""Makes a live workspace a given tree, if it is still the expected one. Skipped paths are left alone."""

import asyncio
import os
import stat
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from agentguard.errors import ConflictError
from agentguard.snapshots import journal
from agentguard.snapshots.diff import Change, changes
from agentguard.snapshots.ignore import Place
from agentguard.snapshots.journal import Journal, Step, mark_of
from agentguard.snapshots.limits import MAX_FILE_BYTES, MAX_TREE_BYTES, Quota
from agentguard.snapshots.objects import FOLDER, Kind, digest_of, malformed, raw, shown
from agentguard.snapshots.scan import Scanner
from agentguard.snapshots.store import Store
from agentguard.snapshots.trees import Listing, ancestors, listing, read_all, skip_over
from agentguard.text import first_few

_NAMED = 3
_AS_THE_AGENT = "In a pod, set `runAsUser` to the owner of the workspace, other than root."
_ANY_SIZE = Quota(file_bytes=MAX_FILE_BYTES, tree_bytes=MAX_TREE_BYTES)


class Workspace:
    """A live folder, and the trees in `store` that it is compared with. Nothing is written to the store."""

    def __init__(self, store: Store, folder: Path, place: Place, paths: Collection[str]) -> None:
        self.store, self.folder = store, folder
        self._scanner = Scanner(folder, place=place, quota=_ANY_SIZE, keep=paths)

    @classmethod
    async def between(cls, store: Store, folder: Path, place: Place, *trees: str) -> "Workspace":
        """What one of the trees holds is looked at, whatever the ignore rules say by now."""
        store = _Hashes(store)
        listings = [await listing(store, tree) for tree in trees if tree]
        return cls(store, folder, place, {path for each in listings for path in each if not each[path].skip})

    async def scan(self) -> str:
        return await self._scanner.scan(self.store)

    async def departures(self, tree: str, live: str | None = None) -> list[str]:
        """The paths at which it is not that tree. A new folder counts only by the files in it."""
        found = await changes(self.store, tree, live or await self.scan())
        return [
            each.path
            for each in found
            if (not each.before.skip if each.before else each.after and each.after.has_content)
        ]


class Prepared:
    """All that is new is on disk, and nothing of the user's has been touched."""

    def __init__(self, workspace: Workspace, book: Journal, live: str, tree: str, paths: list[str]) -> None:
        self._workspace, self._journal, self._live, self._tree = workspace, book, live, tree
        self.paths = paths

    async def carry_out(self) -> None:
        """Raises ConflictError, and the block's end undoes it, unless the workspace is then the tree."""
        workspace = self._workspace
        _refuse("The workspace has just changed", await workspace.departures(self._live))
        with _worded():
            await _to_the_end(self._journal.carry_out)
        before = await listing(workspace.store, self._live)
        found = await workspace.departures(self._tree)
        _refuse("The workspace changed meanwhile", [path for path in found if not skip_over(before, path)])
        with _worded():
            self._journal.commit()


@asynccontextmanager
async def prepared(workspace: Workspace, tree: str, *, expected: str | None) -> AsyncIterator[Prepared]:
    """With no `expected`, whatever is there gives way. Of the errors, only NotUndoneError leaves a change."""
    with _worded(), journal.opened(str(workspace.folder)) as book:
        live = await workspace.scan()
        if expected is not None:
            departed = await workspace.departures(expected, live)
            _refuse("The workspace has changed since the plan's base", departed)
        wanted = await _wanted(workspace.store, live, expected or live, tree)
        await _stage(workspace.store, book, wanted)
        yield Prepared(workspace, book, live, tree, [each.path for each in wanted])


async def _wanted(store: Store, live: str, expected: str, tree: str) -> list[Change]:
    present, base = await listing(store, live), await listing(store, expected)

    def is_skipped(path: str) -> bool:
        return bool(skip_over(present, path) or skip_over(base, path))

    found = [each for each in await changes(store, live, tree) if not (each.after and each.after.skip)]
    arriving = {each.path for each in found if each.after}
    _refuse("The tree holds what the workspace's snapshot skipped", sorted(filter(is_skipped, arriving)))
    touched = arriving | {each.path for each in found if each.path in base and not is_skipped(each.path)}
    not_emptied = {above for path in present.keys() - touched for above in ancestors(path)}
    return [each for each in found if each.after or (each.path in touched and each.path not in not_emptied)]


async def _stage(store: Store, book: Journal, wanted: Sequence[Change]) -> None:
    """Out from the deepest up, in from the top down, and folders' modes last: one may forbid writing."""
    for change in reversed(wanted):
        if change.before and not _stays_a_folder(change):
            book.steps.append(
                Step(does="out", path=raw(change.path), mark=mark_of(_found(book, change.path)))
            )
    arriving: Listing = {each.path: each.after for each in wanted if each.after and not _stays_a_folder(each)}
    slots = {path: str(len(book.steps) + place) for place, path in enumerate(arriving)}
    for path, entry in arriving.items():
        if entry.kind is Kind.FOLDER:
            os.mkdir(slots[path], 0o700, dir_fd=book.own)
    async for path, content in read_all(store, arriving):
        if arriving[path].kind is Kind.FILE:
            await _to_the_end(book.write, slots[path], content, arriving[path].mode)
        elif b"\0" in content:
            raise malformed(f"the link `{shown(path)}` has no possible target")
        else:
            os.symlink(content, slots[path], dir_fd=book.own)
    for path, slot in slots.items():
        _give_owner(book, path, slot)
        book.steps.append(Step(does="in", path=raw(path), mark=mark_of(os.lstat(slot, dir_fd=book.own))))
    for change in reversed(wanted):
        if change.after and change.after.kind is Kind.FOLDER:
            now = os.lstat(slots[change.path], dir_fd=book.own) if change.path in slots else None
            mode = stat.S_IMODE((now or _found(book, change.path)).st_mode)
            book.steps.append(
                Step(does="chmod", path=raw(change.path), mark=(mode, mode & ~0o777 | change.after.mode))
            )


def _give_owner(book: Journal, path: str, slot: str) -> None:
    """That of what it replaces, or else, where we may, of the nearest folder."""
    replaced = book.look(raw(path))
    above = (book.look(raw(each)) for each in (*reversed(ancestors(path)), "."))
    model, made = replaced or next(filter(None, above)), os.lstat(slot, dir_fd=book.own)
    try:
        if (model.st_uid, model.st_gid) != (made.st_uid, made.st_gid):
            os.chown(slot, model.st_uid, model.st_gid, dir_fd=book.own, follow_symlinks=False)
    except PermissionError:
        if replaced:
            raise ConflictError(
                f"{shown(path)} belongs to {model.st_uid}:{model.st_gid}, and would lose its owner",
                fix=_AS_THE_AGENT,
            ) from None
        with suppress(PermissionError):
            os.chown(slot, -1, model.st_gid, dir_fd=book.own, follow_symlinks=False)


def _found(book: Journal, path: str) -> os.stat_result:
    if found := book.look(raw(path)):
        return found
    raise ConflictError(f"{shown(path)} has just changed")


def _stays_a_folder(change: Change) -> bool:
    return all(side and side.kind is Kind.FOLDER for side in (change.before, change.after))


def _refuse(problem: str, paths: Sequence[str]) -> None:
    if paths:
        raise ConflictError(f"{problem}: {first_few([shown(path) for path in paths], _NAMED)}")


@contextmanager
def _worded() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = _AS_THE_AGENT if isinstance(error, PermissionError) else ""
        raise ConflictError(f"The workspace cannot be written ({error.strerror})", fix=fix) from None


async def _to_the_end(work: Callable[..., None], *arguments: object) -> None:
    """A thread cannot be cancelled, and must not still be moving files while they are put back."""
    running = asyncio.ensure_future(asyncio.to_thread(work, *arguments))
    try:
        await asyncio.shield(running)
    finally:
        await asyncio.wait([running])


class _Hashes:
    """Takes a scan's folders, which is all that a comparison reads, and lets its files go."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._folders: dict[str, bytes] = {}

    async def missing(self, digests: Collection[str]) -> set[str]:
        return set(digests)

    async def put(self, objects: Sequence[bytes]) -> None:
        self._folders |= {digest_of(data): data for data in objects if data.startswith(FOLDER)}

    async def get(self, digests: Collection[str]) -> AsyncIterator[bytes]:
        for digest in self._folders.keys() & digests:
            yield self._folders[digest]
        if others := set(digests) - self._folders.keys():
            async for data in self._store.get(others):
                await self.put([data])
                yield data
