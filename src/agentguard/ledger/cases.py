"""Stored cases, and the frozen assets that must never be among the searched ones."""

from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import asdict, dataclass
from typing import LiteralString

from agentguard.batching import batched
from agentguard.errors import ConflictError
from agentguard.ledger.database import Connection, Database, id_range, rows_of
from agentguard.ledger.scope import Scope

MOST_CANDIDATES = 10_000  # in a namespace. The oldest go, and a case that a person has touched never does
_PAGE = 256
_FROZEN: LiteralString = (
    "EXISTS (SELECT FROM frozen_assets WHERE frozen_assets.namespace = cases.namespace"
    " AND fingerprint = ANY(cases.fingerprints))"
)
_ELIGIBLE: LiteralString = f"(state IN ('confirmed', 'imported') AND NOT {_FROZEN})"
_INSERT: LiteralString = (
    "INSERT INTO cases (namespace, id, revision, state, run_id, name, fingerprints, body, remedied, changes)"
    " VALUES (%(namespace)s, %(id)s, %(revision)s, %(state)s, %(run_id)s, %(name)s, %(fingerprints)s,"
    " %(body)s, %(remedied)s, (%(state)s = 'imported')::integer)"
)


@dataclass(frozen=True, slots=True)
class StoredCase:
    namespace: str
    id: str
    revision: int
    state: str
    run_id: str
    name: str
    fingerprints: list[str]
    body: str
    remedied: str = ""
    """Its failure class, if it has remedies."""


@dataclass(frozen=True, slots=True)
class Change:
    """Of a case, which the index has yet to hear of."""

    id: str
    number: int
    body: str
    eligible: bool


class Cases:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def propose(self, case: StoredCase) -> None:
        """A case that is there stays as it is, since a person may be reading it."""
        async with self._database.transaction() as connection:
            if await _add(connection, case):
                await connection.execute(
                    "DELETE FROM cases WHERE namespace = %(namespace)s AND state = 'candidate' AND created <="
                    " (SELECT created FROM cases WHERE namespace = %(namespace)s AND state = 'candidate'"
                    " ORDER BY created DESC OFFSET %(most)s LIMIT 1)",
                    {"namespace": case.namespace, "most": MOST_CANDIDATES},
                )

    async def add(self, cases: Sequence[StoredCase]) -> int:
        """In one commit. Gives how many were new."""
        async with self._database.transaction() as connection:
            in_order = sorted(cases, key=lambda case: case.id)  # or two imports could deadlock
            return sum([await _add(connection, case) for case in in_order])

    async def revise(self, *cases: StoredCase) -> None:
        """Each must follow the revision that is stored."""
        async with self._database.transaction() as connection:
            for case in cases:
                if not await rows_of(
                    connection,
                    f"{_INSERT} ON CONFLICT (namespace, id) DO UPDATE SET revision = excluded.revision,"
                    " state = excluded.state, body = excluded.body, remedied = excluded.remedied,"
                    " changes = cases.changes + 1"
                    " WHERE cases.revision = excluded.revision - 1 RETURNING id",
                    asdict(case),
                ):
                    raise ConflictError(f"{case.id} has just been changed", fix="Look at it again.")

    async def named(self, reference: str, scope: Scope) -> list[str]:
        """A few of the cases with that id, run or AgentRun, the newest first. An id's start will do."""
        kind = reference.partition("_")[0] if "_" in reference else ""
        column: LiteralString = "run_id" if kind == "run" else "id"
        low, high = id_range(kind, reference) if kind in ("run", "case") else (reference, reference)
        match: LiteralString = f"{column} BETWEEN %(low)s AND %(high)s" if kind else "name = %(low)s"
        return await self._bodies(
            f"SELECT body FROM cases WHERE {match} AND {scope.condition_on('cases')}"
            " ORDER BY created DESC LIMIT 6",
            scope.parameters(low=low, high=high),
        )

    async def latest(
        self, scope: Scope, states: Collection[str], limit: int = 0, *, without_frozen: bool = False
    ) -> AsyncIterator[str]:
        """Only the keys are held in memory, however many cases there are."""
        keys = await self._database.rows(
            f"SELECT namespace, id FROM cases WHERE state = ANY(%(states)s)"
            f" AND {scope.condition_on('cases')} AND NOT (%(hide)s AND {_FROZEN})"
            " ORDER BY created DESC, id LIMIT %(limit)s",
            scope.parameters(states=list(states), limit=limit or None, hide=without_frozen),
        )
        for page in batched(keys, _PAGE):
            for body in await self._bodies(
                "SELECT body FROM unnest(%(namespaces)s::text[], %(ids)s::text[]) WITH ORDINALITY"
                " AS wanted (namespace, id, place) JOIN cases USING (namespace, id) ORDER BY place",
                {"namespaces": [key["namespace"] for key in page], "ids": [key["id"] for key in page]},
            ):
                yield body

    async def starters(self, namespace: str) -> list[str]:
        """The namespace's own copies, which it has of those that it ever retired."""
        return await self._bodies(
            "SELECT body FROM cases WHERE namespace = %(namespace)s AND id >= 'starter_' AND id < 'starter~'",
            {"namespace": namespace},
        )

    async def eligible(self, namespace: str, ids: Collection[str]) -> list[str]:
        """The last word on what a search may give, since the index can lag."""
        return await self._bodies(
            f"SELECT body FROM cases WHERE namespace = %(namespace)s AND id = ANY(%(ids)s) AND {_ELIGIBLE}",
            {"namespace": namespace, "ids": list(ids)},
        )

    async def remedied(self, namespace: str, failure_class: str) -> list[str]:
        """The latest. A check vouches for a remedy, so a candidate's counts too."""
        return await self._bodies(
            "SELECT body FROM cases WHERE namespace = %(namespace)s AND remedied = %(class)s"
            f" AND remedied <> '' AND state <> 'retired' AND NOT {_FROZEN}"
            " ORDER BY created DESC LIMIT %(most)s",
            {"namespace": namespace, "class": failure_class, "most": _PAGE},
        )

    async def unindexed(self, namespace: str) -> list[Change]:
        rows = await self._database.rows(
            f"SELECT id, changes AS number, body, {_ELIGIBLE} AS eligible FROM cases"
            " WHERE namespace = %s AND indexed <> changes LIMIT 64",
            [namespace],
        )
        return [Change(**row) for row in rows]

    async def mark_indexed(self, namespace: str, changes: Sequence[Change]) -> None:
        """A worker that was overtaken sets the count back, so the newer change is indexed again."""
        await self._database.rows(
            "UPDATE cases SET indexed = number FROM unnest(%s::text[], %s::integer[]) AS seen (id, number)"
            " WHERE namespace = %s AND cases.id = seen.id",
            [[each.id for each in changes], [each.number for each in changes], namespace],
        )

    async def freeze(self, namespace: str, fingerprints: Collection[str]) -> None:
        """For good. A case of theirs is no longer found from this commit on, and then leaves the index."""
        async with self._database.transaction() as connection:
            parameters = [namespace, list(fingerprints)]
            await connection.execute(
                "INSERT INTO frozen_assets SELECT %s, unnest(%s::text[]) ON CONFLICT DO NOTHING", parameters
            )
            await connection.execute(
                "UPDATE cases SET changes = changes + 1 WHERE namespace = %s AND fingerprints && %s::text[]",
                parameters,
            )

    async def indexed(self, namespace: str, fingerprints: Collection[str]) -> list[str]:
        """The ids of the cases of those runs that a search can find."""
        rows = await self._database.rows(
            f"SELECT id FROM cases WHERE namespace = %s AND fingerprints && %s::text[] AND {_ELIGIBLE}"
            " ORDER BY id",
            [namespace, list(fingerprints)],
        )
        return [row["id"] for row in rows]

    async def frozen(self, namespace: str, fingerprints: Collection[str]) -> set[str]:
        rows = await self._database.rows(
            "SELECT fingerprint FROM frozen_assets WHERE namespace = %s AND fingerprint = ANY(%s)",
            [namespace, list(fingerprints)],
        )
        return {row["fingerprint"] for row in rows}

    async def _bodies(self, query: LiteralString, parameters: dict[str, object]) -> list[str]:
        return [row["body"] for row in await self._database.rows(query, parameters)]


async def _add(connection: Connection, case: StoredCase) -> bool:
    return bool(await rows_of(connection, f"{_INSERT} ON CONFLICT DO NOTHING RETURNING id", asdict(case)))
