"""Plans, as a worker sees them. One job at a time holds a plan, and only its holder can move it on."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Final

from agentguard.errors import ConflictError
from agentguard.guard.sealing import UNKEYED
from agentguard.ledger.claims import Job, LostClaimError
from agentguard.ledger.database import CHANNEL, Database
from agentguard.ledger.entry import Entry
from agentguard.ledger.jobs import Lane
from agentguard.ledger.plans import JOB, Wish, request_id_of
from agentguard.plans.record import Plan, Transition
from agentguard.trace.chain import Head
from agentguard.trace.events import Continuation, Event, PlanTransition, Quarantine, Request
from agentguard.trace.terms import LONGEST_LINE

MAX_STRIKES = 5
_DUE: Final = f"""(wake IS NOT NULL OR job IS NOT NULL) AND strikes < {2 * MAX_STRIKES}
AND (wake <= now() OR job IS NOT NULL OR EXISTS (SELECT FROM orders WHERE orders.id = order_id
    AND (state NOT IN ('waiting', 'taken') OR due <= now())))
AND NOT EXISTS (SELECT FROM jobs WHERE jobs.id = job AND claims = claim AND state = 'running')"""


class UnapprovedError(ConflictError):
    """The ledger has no unused approval of that digest which still stands."""


class CancelledError(ConflictError):
    pass


@dataclass(frozen=True)
class Question:
    """The request that a transition opens."""

    lasts: timedelta
    held: dict[str, Any]


class Lease:
    def __init__(self, database: Database, job: Job, plan: Plan, strikes: int) -> None:
        self._database, self._job = database, job
        self.plan, self.strikes = plan, strikes

    async def move(
        self,
        plan: Plan,
        state: str,
        detail: str,
        *,
        step: str = "",
        begins: bool = False,
        asks: Question | None = None,
        uses_approval: bool = False,
        also: Quarantine | Continuation | None = None,
    ) -> None:
        """Stores `plan` with one more transition, which is also an event of its run. All or nothing.

        One that `begins` something is refused with CancelledError after a wish to cancel.
        """
        detail = UNKEYED.redact_text(detail)[:LONGEST_LINE]
        digest = plan.review.digest if plan.review else ""
        while True:
            run = await self._run()
            head = Head(run["head_seq"], run["head_hash"])
            facts: dict[str, Any] = {"time": run["now"], "step": step, "state": state, "detail": detail}
            moved = plan.model_copy(
                update={
                    "revision": self.plan.revision + 1,
                    "detail": detail,
                    "transitions": (*self.plan.transitions, Transition(seq=head.seq + 1, **facts)),
                }
            )
            event_id = f"ag_{plan.id}_{moved.revision}"
            events: list[Event] = [
                PlanTransition(id=event_id, seq=head.seq + 1, plan=plan.id, digest=digest, **facts)
            ]
            if also:
                placed = {"id": f"{event_id}_{also.kind}", "seq": head.seq + 2, "time": run["now"]}
                events.append(UNKEYED.seal(also.model_copy(update=placed | {"parent": event_id})))
            entry = Entry(plan.run_id, head, events)
            request = Request(id=request_id_of(plan), digest=digest, expires=asks and run["now"] + asks.lasts)
            if asks:
                entry.open_request(request, asks.held | {"decision_id": event_id})
            if uses_approval:
                entry.use_request(request)
            if also and not run["closed"]:
                phase = "stopped" if isinstance(also, Quarantine) else "running"
                entry.summarise(json.loads(run["summary"]) | {"phase": phase})
            if await self._commit(moved, entry, digest, begins=begins or uses_approval):
                self.plan = moved
                return

    async def wish(self) -> tuple[Wish | None, str]:
        """And whose it is."""
        for row in await self._database.rows(
            "SELECT wish, wished_by FROM plans WHERE id = %s AND wish <> ''", [self.plan.id]
        ):
            return Wish(row["wish"]), row["wished_by"]
        return None, ""

    async def forget(self, wish: Wish) -> None:
        await self._database.rows(
            "UPDATE plans SET wish = '' WHERE id = %s AND wish = %s", [self.plan.id, wish.value]
        )

    async def now(self) -> datetime:
        now: datetime = (await self._run())["now"]
        return now

    async def release(self, until: datetime | None = None, *, order: str = "") -> None:
        """No worker is busy with it until then, until that order is answered, or until it is woken."""
        await self._database.rows(
            "UPDATE plans SET job = NULL, claim = NULL, strikes = 0, order_id = nullif(%(order)s, ''),"
            " wake = least(wake, %(until)s) WHERE id = %(plan)s AND job = %(id)s AND claim = %(claim)s",
            vars(self._job) | {"plan": self.plan.id, "until": until, "order": order},
        )

    async def _run(self) -> dict[str, Any]:
        for run in await self._database.rows(
            "SELECT head_seq, head_hash, summary, closed, clock_timestamp() AS now FROM runs WHERE id = %s",
            [self.plan.run_id],
        ):
            return run
        raise LostClaimError(self._job)

    async def _commit(self, plan: Plan, entry: Entry, digest: str, *, begins: bool) -> bool:
        move = {"id": plan.id, "job": self._job.id, "claim": self._job.claim, "revision": plan.revision}
        move |= {"phase": plan.phase, "digest": digest, "body": plan.model_dump_json(ensure_ascii=True)}
        move |= {flag: True for flag, holds in {"begins": begins, "ends": plan.phase.ended}.items() if holds}
        [row] = await self._database.rows(
            "SELECT move_plan(%s::jsonb, %s::jsonb) AS outcome", [json.dumps(move), json.dumps(entry.fields)]
        )
        match row["outcome"]:
            case "lost":
                raise LostClaimError(self._job)
            case "cancelled":
                raise CancelledError(f"{plan.id} is cancelled")
            case "unapproved":
                raise UnapprovedError(f"{plan.id} has no approval that stands")
        return bool(row["outcome"] == "moved")


async def next_due(database: Database, job: Job) -> Lease | None:
    """Of the plans of the job's run. Whatever wakes it from now on is heard after its release."""
    for row in await database.rows(
        "UPDATE plans SET strikes = strikes + (job IS NOT NULL)::integer, job = %(id)s, claim = %(claim)s,"
        " wake = NULL WHERE id = (SELECT id FROM plans WHERE run_id = %(run_id)s"
        f" AND {_DUE} ORDER BY created LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)"
        " AND EXISTS (SELECT FROM jobs WHERE id = %(id)s AND claims = %(claim)s AND state = 'running')"
        " RETURNING body, strikes",
        vars(job),
    ):
        return Lease(database, job, Plan.model_validate_json(row["body"]), row["strikes"])
    return None


async def queue_due(database: Database) -> None:
    """A plan that waits has no job, so a wait of days costs nothing and looks like no backlog."""
    await database.rows(
        "INSERT INTO jobs (kind, namespace, lane, run_id)"
        f" SELECT DISTINCT %(kind)s, namespace, 'slow', run_id FROM plans WHERE {_DUE} AND NOT EXISTS"
        " (SELECT FROM jobs WHERE jobs.run_id = plans.run_id AND kind = %(kind)s AND state = 'waiting')"
        " ON CONFLICT DO NOTHING RETURNING pg_notify(%(channel)s, %(topic)s)",
        {"kind": JOB, "channel": CHANNEL, "topic": Lane.SLOW.topic},
    )
