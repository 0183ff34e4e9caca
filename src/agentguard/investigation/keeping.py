"""Removes investigations, with their events, their checkpoints and what is remembered of them."""

from contextlib import suppress
from datetime import timedelta

from agentguard.errors import ConflictError, NotFoundError
from agentguard.investigation.memory.store import Store
from agentguard.ledger.database import Database
from agentguard.ledger.investigations import Investigations


async def remove(database: Database, namespace: str, id_: str) -> None:
    async with Investigations(database).steering(id_) as steering:
        if steering.in_hand:
            raise ConflictError(f"{id_} is running", fix="Cancel it first, or wait for it.")
        await Store(database).forget_investigation(namespace, id_)
        await steering.delete()


async def remove_idle(database: Database, idle: timedelta) -> int:
    removed = 0
    while some := await Investigations(database).idle(idle):
        for namespace, id_ in some:
            with suppress(ConflictError, NotFoundError):  # a person, or another replica, was first
                await remove(database, namespace, id_)
                removed += 1
    return removed
