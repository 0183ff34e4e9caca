"""Where a LangGraph graph keeps its place. A thread is named after its plan or its investigation."""

from typing import Final

from agentguard.ledger.database import Connection, Database
from agentguard.plans.record import Phase

OVER: Final = ["answered", "declined", "cancelled"]
"""The phases from which an investigation cannot be continued."""
_ASKING = [Phase.SUBMITTED.value, Phase.AWAITING_APPROVAL.value]
_TABLES: Final = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


async def forget(connection: Connection, thread: str) -> None:
    for table in _TABLES:
        await connection.execute(f"DELETE FROM {table} WHERE thread_id = %s", [thread])


async def prune(database: Database) -> None:
    """A plan's is of use while that waits for a verdict, and an investigation's until it is over."""
    waiting = 'SELECT FROM plans WHERE id = thread_id COLLATE "C" AND phase = ANY(%s)'
    unfinished = 'SELECT FROM investigations WHERE id = thread_id COLLATE "C" AND phase <> ALL(%s)'
    for table in _TABLES:
        await database.rows(
            f"DELETE FROM {table} WHERE NOT EXISTS ({waiting}) AND NOT EXISTS ({unfinished})", [_ASKING, OVER]
        )
