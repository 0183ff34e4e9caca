"""Makes a restored ledger safe to use: whatever was open at the backup may have been done since."""

from dataclasses import dataclass
from typing import Final

from agentguard.ledger.database import Connection, Database, rows_of
from agentguard.ledger.entry import Entry, append
from agentguard.ledger.plans import Wish, make_wish
from agentguard.ledger.sessions import SUMMARY
from agentguard.plans.record import OPEN
from agentguard.trace.chain import Head
from agentguard.trace.events import Gap

_LIVE: Final = "state IN ('pending', 'approved') AND expires > now()"


@dataclass(frozen=True)
class Settled:
    runs: int
    requests: int
    plans: int


async def settle_restored(database: Database) -> Settled:
    """As the tables' owner, before any gateway, worker or operator starts. It is safe to repeat."""
    async with database, database.transaction() as connection:
        runs = await _mark_runs(connection)
        requests = await rows_of(
            connection, f"UPDATE requests SET expires = now() WHERE {_LIVE} RETURNING id"
        )
        await connection.execute(
            "UPDATE orders SET state = 'unknown', detail = 'The ledger was restored. Look at the workspace.'"
            " WHERE state IN ('waiting', 'taken')"
        )
        plans = await rows_of(
            connection, "SELECT id FROM plans WHERE phase = ANY(%s)", [[each.value for each in OPEN]]
        )
        for plan in plans:
            await make_wish(connection, plan["id"], Wish.CANCEL, by="The restore of the ledger")
    return Settled(runs, len(requests), len(plans))


async def _mark_runs(connection: Connection) -> int:
    """A gateway decides by a run's events, so one of them has to say that its requests have lapsed."""
    runs = await rows_of(
        connection,
        "SELECT id, head_seq, head_hash, now() FROM runs"
        f" WHERE NOT closed AND {SUMMARY} ->> 'phase' <> 'ended'"
        f" OR id IN (SELECT run_id FROM requests WHERE {_LIVE}) ORDER BY id FOR NO KEY UPDATE",
    )
    for run in runs:
        head = Head(run["head_seq"], run["head_hash"])
        gap = Gap.of_a_restore(seq=head.seq + 1, time=run["now"])
        await append(connection.cursor(), [Entry(run["id"], head, [gap])])
    return len(runs)
