"""The decisions that cite a rule.

They are counted from the events when someone asks. A tally kept on append would be quicker to read, but
every decision would pay for it.
"""

from datetime import timedelta
from typing import Any, LiteralString

from agentguard.ledger.database import Database
from agentguard.ledger.scope import Scope

MAX_EVENTS = 250_000  # of the latest runs. The run that crosses the line is still read whole
MAX_LISTED = 20

# Postgres refuses to read JSON that holds an escaped NUL. No field that is read here has an escape.
_HITS: LiteralString = r"""
decisions AS MATERIALIZED (
    SELECT run_id, seq, updated, replace(body, '\u', '\/')::jsonb AS said
    FROM recent JOIN events ON run_id = recent.id
    WHERE recent.read AND starts_with(events.id, 'dec_') AND strpos(body, '"rule":"') > 0
), hits AS (
    SELECT DISTINCT ON (run_id, coalesce(said #>> '{request,id}', seq::text))
        run_id, seq, said ->> 'rule' AS rule, said #>> '{request,id}' AS request,
        coalesce((said ->> 'time')::timestamptz, updated) AS time,
        CASE WHEN said ? 'request' OR said ->> 'outcome' = 'hold' THEN 'held'
             WHEN said ? 'would' THEN 'observed'
             WHEN said ->> 'outcome' = 'deny' THEN 'denied'
             ELSE 'allowed' END AS effect
    FROM decisions WHERE said ->> 'kind' = 'decision' AND said ? 'rule'
    ORDER BY run_id, coalesce(said #>> '{request,id}', seq::text), seq
)
"""


class Hits:
    def __init__(self, database: Database, scope: Scope, period: timedelta) -> None:
        self._database = database
        self._parameters = scope.parameters(period=period, most=MAX_EVENTS)
        self._recent: LiteralString = (
            "WITH recent AS (SELECT id, updated,"
            " sum(head_seq) OVER (ORDER BY updated DESC, id) - head_seq < %(most)s AS read"
            f" FROM runs WHERE {scope.condition} AND updated > now() - %(period)s)"
        )

    async def coverage(self) -> dict[str, int]:
        [row] = await self._database.rows(
            f"{self._recent} SELECT count(*) FILTER (WHERE read) AS runs,"
            " count(*) FILTER (WHERE NOT read) AS runs_left_out FROM recent",
            self._parameters,
        )
        return row

    async def by_rule(self) -> list[dict[str, Any]]:
        return await self._database.rows(
            f"{self._recent}, {_HITS} SELECT rule, count(DISTINCT hits.run_id) AS runs, max(time) AS last,"
            " count(*) FILTER (WHERE effect = 'denied') AS denied,"
            " count(*) FILTER (WHERE effect = 'held') AS held,"
            " count(*) FILTER (WHERE effect = 'observed') AS observed,"
            " count(*) FILTER (WHERE effect = 'allowed') AS allowed,"
            " count(*) FILTER (WHERE state IN ('approved', 'used')) AS approved,"
            " count(*) FILTER (WHERE state = 'denied') AS refused"
            " FROM hits LEFT JOIN requests ON requests.id = request AND requests.run_id = hits.run_id"
            " WHERE time > now() - %(period)s GROUP BY rule ORDER BY count(*) DESC, rule",
            self._parameters,
        )

    async def latest(self, rule: str) -> list[dict[str, Any]]:
        """Each with the `body` of the event that was decided."""
        return await self._database.rows(
            f"{self._recent}, {_HITS} SELECT events.run_id, effect, time, body"
            " FROM (SELECT * FROM hits WHERE rule = %(rule)s AND time > now() - %(period)s"
            "  ORDER BY time DESC, seq DESC LIMIT %(listed)s) AS latest"
            " JOIN events ON events.run_id = latest.run_id AND events.seq = latest.seq - 1"
            " ORDER BY time DESC, latest.seq DESC",
            self._parameters | {"rule": rule.replace("\0", ""), "listed": MAX_LISTED},
        )
