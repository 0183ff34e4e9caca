"""The steps that need no sandbox: each takes a tree and gives a new one, and runs nothing."""

import asyncio
from collections.abc import Mapping
from typing import TypeVar

from agentguard.errors import ConflictError
from agentguard.plans.capabilities import Restore, RevertCall
from agentguard.plans.registry import REGISTRY, Changes, action_of
from agentguard.plans.scope import covers
from agentguard.plans.situation import Situation
from agentguard.recovery.merge import MAX_MERGED_BYTES, merged
from agentguard.resources.recovery_plan import PlanStep, RecoveryPlanSpec
from agentguard.snapshots import trees
from agentguard.snapshots.diff import Change, changes
from agentguard.snapshots.objects import Entry, Kind, shown
from agentguard.snapshots.store import Store
from agentguard.text import first_few

T = TypeVar("T")


class MergeConflictError(ConflictError):
    """Nothing was changed."""

    def __init__(self, conflicts: Mapping[str, str]) -> None:
        self.paths = tuple(conflicts)
        named = [f"{shown(path)} ({why})" for path, why in conflicts.items()]
        super().__init__(
            f"It conflicts with later work in {first_few(named)}",
            fix="Revert the later calls first, or restore those files from a snapshot.",
        )


class _ClashError(Exception):
    pass


async def carry_out(store: Store, step: PlanStep, situation: Situation, tree: str) -> str:
    """For a step whose capability is `pure`. It changes only what lies within the step's targets."""
    match action_of(step):
        case Restore() as action:
            return await restored(store, tree, action.tree(situation), step.targets)
        case RevertCall(call=call):
            past = situation.calls[call]
            return await reverted(store, tree, past.before, past.after, step.targets)
    raise ValueError(f"{step.capability} is not pure")


async def foreseen(store: Store, spec: RecoveryPlanSpec, situation: Situation) -> str:
    """The tree that the plan would verify. Empty if that depends on what a call does in a sandbox."""
    tree = situation.base
    for step in spec.in_order:
        if REGISTRY[step.capability].pure:
            tree = await carry_out(store, step, situation, tree)
        elif REGISTRY[step.capability].changes is Changes.COPY:
            return ""
    return tree


async def check_confined(store: Store, before: str, after: str, targets: tuple[str, ...]) -> None:
    """For what a sandbox gives back. Making or removing a folder on the way to a target is part of it."""
    strays = [
        shown(change.path)
        for change in await known_changes(store, before, after)
        if not (covers(targets, change.path) or _leads_to(change, targets))
    ]
    if strays:
        raise ConflictError(f"It changed {first_few(strays)}, outside its targets", fix="Widen `targets`.")


async def restored(store: Store, tree: str, snapshot: str, targets: tuple[str, ...]) -> str:
    return await reverted(store, tree, snapshot, tree, targets)


async def reverted(store: Store, tree: str, before: str, after: str, targets: tuple[str, ...]) -> str:
    """Undoes in `tree` what happened between two others. Raises MergeConflictError."""
    undone = [
        change
        for change in await known_changes(store, before, after)
        if covers(targets, change.path) or _leads_to(change, targets)
    ]
    if not undone:
        return tree
    paths = await trees.listing(store, tree)
    wanted: dict[str, Entry | None] = {}
    conflicts = {}
    for change in undone:
        try:
            if trees.skip_over(paths, change.path):
                raise _ClashError("the snapshot now skips it")
            wanted[change.path] = await _undo(store, change, paths.get(change.path))
        except _ClashError as clash:
            conflicts[change.path] = str(clash)
    result = {path: entry for path, entry in (paths | wanted).items() if entry}
    for path in list(result):
        for above in (each for each in trees.ancestors(path) if each in wanted or path in wanted):
            if above not in result and above in paths:
                result[above] = paths[above]  # a folder stays while anything is left in it
            if above in result and result[above].kind is not Kind.FOLDER:
                conflicts[above] = "a file and a folder both need the name"
    if conflicts:
        raise MergeConflictError(conflicts)
    return await trees.build(store, result)


async def known_changes(store: Store, before: str, after: str) -> list[Change]:
    """What either snapshot skipped is beyond a recovery."""
    return [change for change in await changes(store, before, after) if change.kind != "skipped"]


def _leads_to(change: Change, targets: tuple[str, ...]) -> bool:
    only = change.before if change.after is None else change.after if change.before is None else None
    return bool(only and only.kind is Kind.FOLDER) and any(covers([change.path], each) for each in targets)


async def _undo(store: Store, change: Change, now: Entry | None) -> Entry | None:
    before, after, now = _plain(change.before), _plain(change.after), _plain(now)
    if now in (after, before):
        return before
    if before is None or after is None or now is None:
        if now and before and now.kind is before.kind is Kind.FOLDER:
            return now
        raise _ClashError(
            "deleted since" if now is None else "made again since" if before else "changed since"
        )
    if not before.kind is after.kind is now.kind:
        raise _ClashError("it is now another kind of file")
    mode = _either(after.mode, now.mode, before.mode)
    if mode is None:
        raise _ClashError("its mode changed again")
    digest = _either(after.digest, now.digest, before.digest)
    if digest is None:
        return await trees.write(store, await _merge(store, after, now, before), mode=mode)
    return (now if digest == now.digest else before)._replace(mode=mode)


def _plain(entry: Entry | None) -> Entry | None:
    """What is in a folder has changes of its own."""
    return Entry(Kind.FOLDER, entry.mode) if entry and entry.kind is Kind.FOLDER else entry


def _either(base: T, ours: T, theirs: T) -> T | None:
    return theirs if ours in (base, theirs) else ours if theirs == base else None


async def _merge(store: Store, *sides: Entry) -> bytes:
    if sides[0].kind is Kind.LINK:
        raise _ClashError("the link was pointed elsewhere again")
    if any(side.size > MAX_MERGED_BYTES for side in sides):
        raise _ClashError("changed since, and too large to merge")
    contents = [await trees.read(store, side) for side in sides]
    if any(b"\0" in content for content in contents):
        raise _ClashError("a binary file, changed since")
    result = await asyncio.to_thread(merged, *contents)
    if result is None:
        raise _ClashError("the same lines, or those beside them, changed since")
    return result
