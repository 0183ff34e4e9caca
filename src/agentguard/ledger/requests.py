"""Held calls' requests, and people's verdicts on them."""

import json
from collections.abc import AsyncIterator
from datetime import timedelta
from typing import Any, Final

from agentguard.batching import batched
from agentguard.errors import ConflictError, NotFoundError
from agentguard.ledger.database import CHANNEL, Database, id_range, only_match, rows_of
from agentguard.ledger.entry import Entry, append
from agentguard.ledger.plans import wake
from agentguard.ledger.scope import EVERYTHING, Scope
from agentguard.trace.chain import Head
from agentguard.trace.events import RequestState, Verdict, new_id

HoldRow = dict[str, Any]

_READ_AT_ONCE = 8  # a held call is never cut, so each may run to megabytes
# Expiry is never written down, so no sweep has to run on time for it to hold.
STATE: Final = (
    "CASE WHEN state IN ('pending', 'approved') AND expires <= clock_timestamp()"
    " THEN 'expired' ELSE state END"
)
_HOLDS: Final = (
    f"SELECT requests.id, run_id, namespace, digest, {STATE} AS state, held, created, expires, decided_by,"
    " verdict_reason FROM requests JOIN runs ON runs.id = run_id"
)


class Requests:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def find(self, start: str, scope: Scope = EVERYTHING) -> HoldRow:
        low, high = id_range("req", start)
        rows = await self._database.rows(
            f"{_HOLDS} WHERE requests.id >= %(low)s AND requests.id < %(high)s AND {scope.condition} LIMIT 2",
            scope.parameters(low=low, high=high),
        )
        return _hold(only_match(rows, "request", start, listed_by="agentguard approvals --all"))

    async def oldest_first(self, scope: Scope, *, settled_too: bool) -> AsyncIterator[HoldRow]:
        pending = "" if settled_too else "AND state = 'pending' AND expires > now()"
        [found] = await self._database.rows(
            "SELECT ARRAY(SELECT requests.id FROM requests JOIN runs ON runs.id = run_id"
            f" WHERE {scope.condition} {pending} ORDER BY created) AS ids",
            scope.parameters(),
        )
        async for hold in self._in_order(found["ids"]):
            yield hold

    async def settled(self, scope: Scope, limit: int, offset: int) -> AsyncIterator[HoldRow]:
        """The newest first."""
        [found] = await self._database.rows(
            "SELECT ARRAY(SELECT requests.id FROM requests JOIN runs ON runs.id = run_id"
            f" WHERE {scope.condition} AND (state <> 'pending' OR expires <= now())"
            " ORDER BY created DESC, requests.id LIMIT %(limit)s OFFSET %(offset)s) AS ids",
            scope.parameters(limit=limit or None, offset=offset),
        )
        async for hold in self._in_order(found["ids"]):
            yield hold

    async def _in_order(self, every_id: list[str]) -> AsyncIterator[HoldRow]:
        for ids in batched(every_id, _READ_AT_ONCE):
            for row in await self._database.rows(
                f"{_HOLDS} WHERE requests.id = ANY(%(ids)s) ORDER BY array_position(%(ids)s, requests.id)",
                {"ids": ids},
            ):
                yield _hold(row)

    async def state(self, run_id: str, request_id: str) -> RequestState:
        rows = await self._database.rows(
            f"SELECT {STATE} AS state FROM requests WHERE id = %s AND run_id = %s",
            [id_range("req", request_id)[0], run_id],
        )
        if not rows:
            raise NotFoundError(f"This run has no request {request_id}")
        return RequestState(rows[0]["state"])

    async def withdraw(self, run_id: str) -> None:
        """Lets the held calls of an investigator's run lapse, answered or not."""
        await self._database.rows("SELECT withdraw_held_calls(%s)", [run_id])

    async def give_verdict(
        self, hold: HoldRow, *, digest: str, approved: bool, by: str, reason: str, event_id: str = ""
    ) -> None:
        """Holds the run's row, so a verdict has one place in the chain and the first one stands."""
        if digest != hold["digest"]:
            raise ConflictError(
                f"Request {hold['id']} is for another {'plan' if 'plan_id' in hold else 'call'} "
                "than that digest names",
                fix="Look at it again.",
            )
        async with self._database.transaction() as connection:
            runs = await rows_of(
                connection,
                "SELECT head_seq, head_hash, clock_timestamp() AS now"
                " FROM runs WHERE id = %s FOR NO KEY UPDATE",
                [hold["run_id"]],
            )
            if not runs:
                raise NotFoundError(f"The run of request {hold['id']} has been removed")
            [run], [current] = (
                runs,
                await rows_of(connection, f"{_HOLDS} WHERE requests.id = %s", [hold["id"]]),
            )
            _refuse_unless_pending(current)
            verdict = Verdict(
                id=event_id or f"ag_{new_id()}",
                seq=run["head_seq"] + 1,
                time=run["now"],
                parent=hold["decision_id"],
                request_id=hold["id"],
                plan=hold.get("plan_id"),
                case=hold.get("case_id"),
                digest=digest,
                approved=approved,
                by=by,
                reason=reason,
                expires=run["now"] + timedelta(seconds=hold["verdict_seconds"]),
            )
            await append(
                connection.cursor(),
                [Entry(hold["run_id"], Head(run["head_seq"], run["head_hash"]), [verdict])],
            )
            await connection.execute(
                "UPDATE requests SET state = %s, expires = %s, decided_by = %s, verdict_reason = %s"
                " WHERE id = %s",
                ["approved" if approved else "denied", verdict.expires, by, reason, hold["id"]],
            )
            if verdict.plan:
                await wake(connection, verdict.plan)
            await connection.execute("SELECT pg_notify(%s, %s)", [CHANNEL, hold["id"]])


def _refuse_unless_pending(row: HoldRow) -> None:
    if row["state"] == RequestState.EXPIRED:
        again = "If the agent makes the call again, it asks again."
        if plan_id := _hold(row).get("plan_id"):
            again = f"See `agentguard plan show {plan_id}`."
        elif case_id := _hold(row).get("case_id"):
            again = f"Ask again with `agentguard case ask {case_id} STEP`."
        raise ConflictError(f"Request {row['id']} has expired", fix=again)
    if row["state"] != RequestState.PENDING:
        verdict = "denied" if row["state"] == RequestState.DENIED else "approved"
        raise ConflictError(
            f"{row['decided_by']} has already {verdict} {row['id']}, and the first verdict stands"
        )


def _hold(row: dict[str, Any]) -> HoldRow:
    return {**json.loads(row["held"]), **row}
