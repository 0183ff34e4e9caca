"""Recovery plans, as people and the operator see them. Only a worker moves one on: see `plan_leases`."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from typing import Any, Final, LiteralString

from agentguard.batching import batched
from agentguard.errors import ConflictError, InvalidInputError, NotFoundError
from agentguard.guard.holds import derived_id
from agentguard.guard.sealing import holds_secret
from agentguard.ledger.database import CHANNEL, Connection, Database, id_range, only_match, rows_of
from agentguard.ledger.jobs import Lane
from agentguard.ledger.runs import RunRow, Runs
from agentguard.ledger.scope import EVERYTHING, Scope
from agentguard.plans.record import OPEN, Phase, Plan
from agentguard.resources.recovery_plan import RecoveryPlan
from agentguard.trace.events import new_id

JOB, FRONTIER_JOB = "recover", "frontier"
MAX_OPEN = 8  # of one run
MOST_UNASKED = 3  # of one run. An agent that is resumed may fail again, and so on for ever
_ONE_AT_A_TIME: LiteralString = "SELECT pg_advisory_xact_lock(hashtext('agentguard.plans'))"
_PAGE = 16  # each may hold a long diff
_PLANS: Final = "SELECT body FROM plans JOIN runs ON runs.id = run_id"
_OPEN: Final = [each.value for each in OPEN]


class Wish(StrEnum):
    CANCEL = "cancel"
    UNDO = "undo"


class Plans:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def submit(self, resource: RecoveryPlan, *, author: str) -> tuple[Plan, bool]:
        """Also gives whether it is new. Submitting it again changes nothing.

        From a cluster it has a namespace and a UID, and it may be the resource that the operator made of a
        proposed plan. Raises NotFoundError if there is no such run, and ConflictError if the name is taken.
        """
        uid = resource.metadata.uid
        namespace = (uid and resource.metadata.namespace) or "default"
        for known in await self._plans(
            "plans.namespace = %(namespace)s AND plans.name = %(name)s AND uid IN (%(uid)s, '')"
            " ORDER BY uid DESC LIMIT 1",
            {"namespace": namespace, "name": resource.name, "uid": uid},
        ):
            if known.spec is None or known.spec.model_dump() != resource.spec.model_dump():
                raise ConflictError(
                    f"RecoveryPlan {resource.name} exists, and a plan cannot change",
                    fix="Give it another name.",
                )
            await self._database.rows("UPDATE plans SET uid = %s WHERE id = %s AND uid = ''", [uid, known.id])
            return known, False
        written = resource.spec.model_dump(mode="json")
        if holds_secret(written):
            raise InvalidInputError(
                "holds a secret, which would be stored and shown", place="spec", fix="Leave it out."
            )
        run = await self._run_meant(resource.spec.run, namespace)
        plan = new_plan(run, uid or new_id(), author=author)
        given = {"name": resource.name or plan.name, "spec": resource.spec, "proposed": False}
        plan = plan.model_copy(update=given | {"phase": Phase.SUBMITTED})
        async with self._database.transaction() as connection:
            return await add(connection, plan, uid=uid), True

    async def ask_for(self, run: RunRow, *, author: str) -> Plan:
        """A plan that a worker has yet to propose."""
        async with self._database.transaction() as connection:
            return await add(connection, new_plan(run, new_id(), author=author))

    async def find(self, reference: str, scope: Scope = EVERYTHING) -> Plan:
        """By its name, the start of its id, or the start of the id of a run whose latest plan is meant."""
        kind = reference.partition("_")[0] if "_" in reference else ""
        if kind == "run":
            run = await Runs(self._database).find(reference, scope)
            async for plan in self.latest(scope, run_id=run["id"], limit=1):
                return plan
            raise NotFoundError(f"{run['id']} has no plan", fix=f"Try `agentguard plan propose {run['id']}`.")
        if kind:
            low, high = id_range("plan", reference)
            which: LiteralString = f"plans.id BETWEEN %(low)s AND %(high)s AND {scope.condition} LIMIT 2"
        else:
            low = high = reference.replace("\0", "")
            which = f"plans.name = %(low)s AND {scope.condition} ORDER BY created DESC LIMIT 1"
        rows = await self._database.rows(f"{_PLANS} WHERE {which}", scope.parameters(low=low, high=high))
        return _plan(only_match(rows, "plan", reference, listed_by="agentguard plan list"))

    async def latest(self, scope: Scope, *, run_id: str = "", limit: int = 0) -> AsyncIterator[Plan]:
        of_run: LiteralString = "AND run_id = %(run)s" if run_id else ""
        [found] = await self._database.rows(
            "SELECT ARRAY(SELECT plans.id FROM plans JOIN runs ON runs.id = run_id"
            f" WHERE {scope.condition} {of_run} ORDER BY created DESC LIMIT %(limit)s) AS ids",
            scope.parameters(run=run_id, limit=limit or None),
        )
        for ids in batched(found["ids"], _PAGE):
            for plan in await self._plans("plans.id = ANY(%(ids)s) ORDER BY created DESC", {"ids": ids}):
                yield plan

    async def wish(self, plan_id: str, wish: Wish, *, by: str) -> None:
        """A worker sees to it. No step starts once a wish to cancel is committed."""
        async with self._database.transaction() as connection:
            await make_wish(connection, plan_id, wish, by=by)

    async def counts(self) -> dict[tuple[str, str], int]:
        """By namespace and phase."""
        rows = await self._database.rows("SELECT namespace, phase, count(*) FROM plans GROUP BY 1, 2")
        return {(row["namespace"], row["phase"]): row["count"] for row in rows}

    async def take_changed(self) -> set[tuple[str, str]]:
        """The namespace and name of each plan that is new or has moved on. Each is given once."""
        rows = await self._database.rows(
            "UPDATE plans SET dirty = false WHERE id IN"
            " (SELECT id FROM plans WHERE dirty FOR NO KEY UPDATE SKIP LOCKED) RETURNING namespace, name"
        )
        return {(row["namespace"], row["name"]) for row in rows}

    async def open_names(self) -> set[tuple[str, str]]:
        """Of the plans that have not ended, and of those that have no resource yet."""
        rows = await self._database.rows(
            "SELECT namespace, name FROM plans WHERE phase = ANY(%s) OR uid = ''", [_OPEN]
        )
        return {(row["namespace"], row["name"]) for row in rows}

    async def named(self, namespace: str, name: str) -> dict[str, Plan]:
        """By the UID of its resource, which is empty until `submit` has seen one."""
        rows = await self._database.rows(
            "SELECT uid, body FROM plans WHERE namespace = %s AND name = %s", [namespace, name]
        )
        return {row["uid"]: _plan(row) for row in rows}

    async def _plans(self, which: LiteralString, parameters: dict[str, Any]) -> list[Plan]:
        return [_plan(row) for row in await self._database.rows(f"{_PLANS} WHERE {which}", parameters)]

    async def _run_meant(self, reference: str, namespace: str) -> RunRow:
        runs = Runs(self._database)
        if reference.startswith("run_"):
            return await runs.find(reference, Scope(namespace))
        async for run in runs.latest(1, Scope(namespace, reference.replace("\0", ""))):
            return run
        raise NotFoundError(
            f"There is no run of an AgentRun named {reference}", fix="See `agentguard runs list`."
        )


def new_plan(run: RunRow, occasion: str, *, author: str = "") -> Plan:
    """The same occasion gives the same id. `add` sets when it was created."""
    plan_id = derived_id("plan", run["id"], occasion)
    return Plan(
        id=plan_id,
        namespace=run["namespace"],
        name=plan_id.replace("_", "-"),
        run_id=run["id"],
        run_name=run["name"],
        author=author,
        created=run["updated"],
        phase=Phase.PROPOSING,
        detail="It waits for a worker.",
    )


def request_id_of(plan: Plan) -> str:
    """A call's follows from its event's id, and an agent's ids cannot start with `ag_`."""
    return derived_id("req", plan.run_id, f"ag_{plan.id}")


async def follow_up(connection: Connection, run_id: str, occasion: str, since: datetime | None) -> None:
    """After a failed diagnosis. There is one plan for an occasion, and one past the limit to say so."""
    await connection.execute(_ONE_AT_A_TIME)  # a bisect wakes the diagnosis and its asker together
    asked: LiteralString = "SELECT 1 FROM plans WHERE run_id = %s AND NOT unasked AND created > %s"
    if await rows_of(connection, asked, [run_id, since]):
        return  # a person was quicker, and a newer plan would cancel theirs
    [run] = await rows_of(connection, "SELECT id, namespace, name, updated FROM runs WHERE id = %s", [run_id])
    plan = new_plan(run, occasion)
    known = await rows_of(connection, "SELECT id FROM plans WHERE run_id = %s AND unasked", [run["id"]])
    if len(known) <= MOST_UNASKED and {"id": plan.id} not in known:
        with suppress(ConflictError):  # so many are open that people know of it
            await add(connection, plan)


async def add(connection: Connection, plan: Plan, *, uid: str = "") -> Plan:
    await connection.execute(_ONE_AT_A_TIME)
    [run] = await rows_of(
        connection,
        "SELECT count(*) AS open, clock_timestamp() AS now FROM plans WHERE run_id = %s AND phase = ANY(%s)",
        [plan.run_id, _OPEN],
    )
    if run["open"] >= MAX_OPEN:
        raise ConflictError(
            f"{plan.run_id} has {MAX_OPEN} plans that have not ended", fix="Answer or cancel one of them."
        )
    plan = plan.model_copy(update={"created": run["now"]})
    if not await rows_of(
        connection,
        "INSERT INTO plans (id, run_id, namespace, name, uid, request_id, unasked, phase, revision, body)"
        " VALUES (%(id)s, %(run_id)s, %(namespace)s, %(name)s, %(uid)s, %(request_id)s, %(unasked)s,"
        " %(phase)s, %(revision)s, %(body)s) ON CONFLICT DO NOTHING RETURNING id",
        dict(plan)
        | {"uid": uid, "request_id": request_id_of(plan), "phase": plan.phase.value}
        | {"unasked": plan.unasked, "body": plan.model_dump_json(ensure_ascii=True)},
    ):
        raise ConflictError(f"RecoveryPlan {plan.name} has just been made", fix="Try again.")
    await wake(connection, plan.id)
    return plan


async def make_wish(connection: Connection, plan_id: str, wish: Wish, *, by: str) -> None:
    await connection.execute(
        "UPDATE plans SET wish = %s, wished_by = %s WHERE id = %s", [wish.value, by, plan_id]
    )
    await wake(connection, plan_id)


async def wake(connection: Connection, plan_id: str) -> None:
    """The intent, and a job to act on it, in the commit of whatever the plan should hear of."""
    await connection.execute(
        "WITH woken AS (UPDATE plans SET wake = now() WHERE id = %s RETURNING namespace, run_id)"
        " INSERT INTO jobs (kind, namespace, lane, run_id) SELECT %s, namespace, 'slow', run_id FROM woken"
        " ON CONFLICT (run_id, kind) WHERE claims = 0 DO UPDATE SET due = jobs.due"
        " RETURNING pg_notify(%s, %s)",
        [plan_id, JOB, CHANNEL, Lane.SLOW.topic],
    )


def _plan(row: dict[str, Any]) -> Plan:
    return Plan.model_validate_json(row["body"])
