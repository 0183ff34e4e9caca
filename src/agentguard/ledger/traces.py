"""Spans that have been acknowledged, kept by trace until they are all in its run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from agentguard.ledger.database import Database, rows_of

MAX_TRACE_SPANS = 20_000
MAX_TRACE_BYTES = 64 * 2**20
MAX_SENDER_TRACES = 10_000
MAX_SENDER_BYTES = 2**30
LEASE = timedelta(seconds=30)


@dataclass(frozen=True)
class Delivery:
    """What one request holds of one trace."""

    run_id: str
    trace: str
    spans: Mapping[str, str]
    parts: Mapping[str, str]


@dataclass(frozen=True)
class Leased:
    run_id: str
    trace: str
    opening: str
    spans: int
    quiet: float
    """Seconds since its last new span came."""


@dataclass(frozen=True)
class Contents:
    spans: list[tuple[str, float]]
    """Each with the seconds since it came."""
    parts: dict[str, str]
    recorded: dict[str, str]
    """The id of each event that the run has from spans, with the `call_id` of a call."""


class Traces:
    def __init__(self, database: Database) -> None:
        self._database, self._last_sender = database, ""

    async def keep(
        self, sender: str, opening: str, deliveries: Sequence[Delivery], *, due_in: float
    ) -> dict[str, str]:
        """In one commit. Gives the limit that kept each of the others out, by run."""
        async with self._database.transaction() as connection:
            # A sender's requests take turns, on any replica, so none slips past a limit or deadlocks another.
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"spans {sender}"])
            [used] = await rows_of(
                connection,
                "SELECT count(*) AS traces, coalesce(sum(bytes), 0) AS bytes FROM traces WHERE sender = %s",
                [sender],
            )
            rows = await rows_of(
                connection,
                "SELECT run_id, spans, bytes FROM traces WHERE run_id = ANY(%s) FOR NO KEY UPDATE",
                [[each.run_id for each in deliveries]],
            )
            known, refused = {row["run_id"]: row for row in rows}, {}
            for each in deliveries:
                used["traces"] += each.run_id not in known
                if limit := _limit_met(used, known.get(each.run_id)):
                    refused[each.run_id] = limit
            taken = [each for each in deliveries if each.run_id not in refused]
            await connection.execute(
                "INSERT INTO traces (run_id, trace, sender, opening)"
                " SELECT *, %s, %s FROM unnest(%s::text[], %s::text[]) ON CONFLICT DO NOTHING",
                [sender, opening, [each.run_id for each in taken], [each.trace for each in taken]],
            )
            pieces = [
                (each.run_id, name, is_span, body)
                for each in taken
                for is_span, bodies in ((True, each.spans), (False, each.parts))
                for name, body in bodies.items()
            ]
            await connection.execute(
                "WITH added AS (INSERT INTO trace_pieces (run_id, id, is_span, body)"
                "  SELECT p ->> 0, p ->> 1, (p -> 2)::boolean, p ->> 3"
                "  FROM jsonb_array_elements(%s::jsonb) AS p"
                "  ON CONFLICT DO NOTHING RETURNING run_id, is_span, octet_length(body) AS bytes)"
                " UPDATE traces SET spans = traces.spans + new.spans, bytes = traces.bytes + new.bytes,"
                "  updated = now(), due = least(due, now() + %s)"
                " FROM (SELECT run_id, count(*) FILTER (WHERE is_span) AS spans, sum(bytes) AS bytes"
                "  FROM added GROUP BY run_id) AS new WHERE new.run_id = traces.run_id",
                [json.dumps(pieces), timedelta(seconds=due_in)],
            )
        return refused

    async def lease(self) -> Leased | None:
        """Of the next sender in turn, the trace that has been due for longest and that no replica has."""
        rows = await self._database.rows(
            "UPDATE traces SET leased = now() + %s WHERE run_id = (SELECT run_id FROM traces"
            " WHERE due <= now() AND leased <= now()"
            " ORDER BY sender <= %s, sender, due LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) RETURNING sender,"
            " run_id, trace, opening, spans, extract(epoch FROM now() - updated)::float AS quiet",
            [LEASE, self._last_sender],
        )
        if not rows:
            return None
        self._last_sender = rows[0].pop("sender")
        return Leased(**rows[0])

    async def contents(self, leased: Leased) -> Contents:
        pieces = await self._database.rows(
            "SELECT id, is_span, body, extract(epoch FROM now() - arrived)::float AS age"
            " FROM trace_pieces WHERE run_id = %s",
            [leased.run_id],
        )
        events = await self._database.rows(
            "SELECT id, CASE WHEN id ~ '[.]call([.][0-9]+)?$' THEN body ELSE '{}' END AS call FROM events"
            " WHERE run_id = %s AND id !~ '^(ag|dec)_'",
            [leased.run_id],
        )
        return Contents(
            [(each["body"], each["age"]) for each in pieces if each["is_span"]],
            {each["id"]: each["body"] for each in pieces if not each["is_span"]},
            {each["id"]: json.loads(each["call"]).get("call_id", "") for each in events},
        )

    async def release(self, leased: Leased, *, due_in: float, rest: float = 0) -> None:
        """One that has gained a span meanwhile stays due. Either way it is left alone for `rest` seconds."""
        await self._database.rows(
            "UPDATE traces SET leased = now() + %s, due = CASE WHEN spans = %s THEN now() + %s ELSE now() END"
            " WHERE run_id = %s",
            [timedelta(seconds=rest), leased.spans, timedelta(seconds=due_in), leased.run_id],
        )

    async def remove(self, leased: Leased) -> None:
        """Unless it has gained a span meanwhile."""
        await self._database.rows(
            "DELETE FROM traces WHERE run_id = %s AND spans = %s", [leased.run_id, leased.spans]
        )


def _limit_met(sender: Mapping[str, int], trace: Mapping[str, int] | None) -> str:
    if sender["bytes"] >= MAX_SENDER_BYTES:
        return f"This sender's spans of the last hour take {MAX_SENDER_BYTES >> 30} GiB"
    if trace is None:
        return f"This sender has {MAX_SENDER_TRACES:,} recent traces" * (sender["traces"] > MAX_SENDER_TRACES)
    if trace["spans"] >= MAX_TRACE_SPANS or trace["bytes"] >= MAX_TRACE_BYTES:
        return f"The trace has reached {MAX_TRACE_SPANS:,} spans or {MAX_TRACE_BYTES >> 20} MiB"
    return ""
