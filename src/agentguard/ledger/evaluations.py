"""A row for each FrozenEvaluation. The operator says whether it runs, and its shards say how it goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, LiteralString

from agentguard.errors import NotFoundError
from agentguard.ledger.database import Database, Parameters
from agentguard.text import one_line

State = Literal["waiting", "running", "ended", "deleted"]
_LONGEST_PROBLEM = 1000  # it may quote a set, and the operator reads it every second


@dataclass(frozen=True, slots=True)
class Evaluation:
    uid: str
    namespace: str
    name: str
    spec: str
    state: State
    gates: str
    reason: str
    problem: str
    attempt: str | None
    record: str | None
    earlier: int | None
    seal: str | None
    summary: str | None


class Evaluations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, uid: str) -> Evaluation:
        for found in await self._select("uid = %s", [uid]):
            return found
        raise NotFoundError(f"The ledger has no FrozenEvaluation with the UID {uid}")

    async def named(self, namespace: str, name: str) -> dict[str, Evaluation]:
        """By UID, without those whose deletion has been seen to."""
        found = await self._select(
            "evaluations.namespace = %s AND name = %s AND state <> 'deleted'", [namespace, name]
        )
        return {each.uid: each for each in found}

    async def names(self) -> list[tuple[str, str]]:
        rows = await self._database.rows("SELECT namespace, name FROM evaluations WHERE state <> 'deleted'")
        return [(row["namespace"], row["name"]) for row in rows]

    async def add(self, uid: str, namespace: str, name: str, spec: str, needs: Sequence[str]) -> Evaluation:
        await self._database.rows(
            "INSERT INTO evaluations (uid, namespace, name, spec, needs) VALUES (%s, %s, %s, %s, %s)"
            " ON CONFLICT DO NOTHING",
            [uid, namespace, name, spec, list(needs)],
        )
        return await self.get(uid)

    async def start(self, uid: str, *, at_once: int) -> bool:
        """Of those whose folders are there, the oldest in the namespace that runs the fewest goes first.

        Only the operator calls it, one call at a time.
        """
        return bool(
            await self._database.rows(
                "UPDATE evaluations SET state = 'running' WHERE uid = %s AND uid IN ("
                "   SELECT uid FROM evaluations AS waiting WHERE state = 'waiting' AND cardinality(needs) = ("
                "     SELECT count(*) FROM evaluation_folders WHERE namespace = waiting.namespace AND whole"
                "       AND (kind, digest) IN (('set', needs[1]), ('cases', needs[2])))"
                "   ORDER BY ("
                "     SELECT count(*) FROM evaluations"
                "     WHERE state = 'running' AND namespace = waiting.namespace), created"
                "   LIMIT greatest(%s - (SELECT count(*) FROM evaluations WHERE state = 'running'), 0)"
                " ) RETURNING 1",
                [uid, at_once],
            )
        )

    async def close(self, uid: str, state: Literal["ended", "deleted"]) -> None:
        """Its shards can write no more. What they stored stays only if an official attempt may resume."""
        await self._database.rows(
            "WITH closed AS (UPDATE evaluations SET state = %(state)s"
            "   WHERE uid = %(uid)s AND state <> %(state)s RETURNING attempt)"
            " DELETE FROM evaluation_entries WHERE attempt = (SELECT id FROM evaluation_attempts"
            "   WHERE id = (SELECT attempt FROM closed) AND (seal IS NOT NULL OR NOT official))",
            {"state": state, "uid": uid},
        )

    async def fail(self, uid: str, reason: str, problem: str) -> None:
        """The first cause stands."""
        await self._database.rows(
            "UPDATE evaluations SET reason = %s, problem = %s WHERE uid = %s AND reason = ''",
            [reason, one_line(problem, _LONGEST_PROBLEM), uid],
        )

    async def note(self, uid: str, problem: str) -> None:
        """Of a trouble that another pod may get past."""
        await self.fail(uid, "", problem)

    async def refuse(self, uid: str, gates: str, problem: str) -> bool:
        """False if the attempt has begun: then another shard passed the gates, and this one may yet."""
        return bool(
            await self._database.rows(
                "UPDATE evaluations SET gates = %s, reason = 'GateRefused', problem = %s"
                " WHERE uid = %s AND attempt IS NULL RETURNING 1",
                [gates, one_line(problem, _LONGEST_PROBLEM), uid],
            )
        )

    async def _select(self, condition: LiteralString, parameters: Parameters) -> list[Evaluation]:
        rows = await self._database.rows(
            "SELECT uid, evaluations.namespace, name, spec, state, gates, reason, problem, attempt, record,"
            " earlier, seal, summary FROM evaluations LEFT JOIN evaluation_attempts ON id = attempt"
            f" WHERE {condition}",
            parameters,
        )
        return [Evaluation(**row) for row in rows]
