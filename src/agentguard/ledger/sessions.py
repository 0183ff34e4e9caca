"""What the operator reads of an AgentRun's sessions, each of which is a run here, and how it closes them."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Final

from agentguard.ledger.database import Database, rows_of
from agentguard.ledger.entry import Entry, append
from agentguard.trace.chain import Head
from agentguard.trace.events import RunEnd

MOST_PENDING = 256  # of one AgentRun's requests that are read at once

# A summary holds an agent's text, and jsonb refuses some of its escapes. No count needs them.
SUMMARY: Final = r"replace(replace(summary, '\\', ''), '\u', '')::jsonb"
_SUMMARIES: Final = f"""
WITH own AS MATERIALIZED (
    SELECT id, pod, pod_uid, closed, updated, head_seq, head_hash, {SUMMARY} AS summary,
        strpos(summary, '"enforcement": "none"') > 0 AS from_spans
    FROM runs WHERE owner = %(owner)s AND owner <> ''
), findings AS (
    SELECT id, updated, key AS detector, value::integer AS found
    FROM own, jsonb_each_text(summary -> 'drift')
)
"""
_ACTIVITY: Final = f"""{_SUMMARIES}, waiting AS (
    SELECT requests.id, created, expires FROM requests JOIN own ON own.id = run_id
    WHERE state = 'pending' AND expires > now()
    AND NOT EXISTS (SELECT FROM plans WHERE request_id = requests.id)
    AND NOT EXISTS (SELECT FROM casework_requests WHERE request_id = requests.id)
)
SELECT json_build_object(
        'sessions', count(*), 'events', coalesce(sum(head_seq), 0),
        'allowed', coalesce(sum((summary -> 'allowed')::integer), 0),
        'held', coalesce(sum((summary -> 'held')::integer), 0),
        'denied', coalesce(sum((summary -> 'denied')::integer), 0),
        'pending', (SELECT count(*) FROM waiting),
        'drift', (SELECT coalesce(sum(found), 0) FROM findings)) AS counts,
    (SELECT coalesce(json_object_agg(detector, found), '{{}}')
     FROM (SELECT detector, sum(found) AS found FROM findings GROUP BY detector) AS sums) AS drift,
    (SELECT coalesce(json_strip_nulls(json_agg(last)), '[]') FROM (
        SELECT id, pod, head_seq AS events, head_hash AS head,
               CASE WHEN closed THEN 'ended' ELSE summary ->> 'phase' END AS phase,
               (SELECT verdict FROM diagnoses WHERE run_id = own.id
                AND (closed OR summary ->> 'phase' <> 'running')) AS verdict
        FROM own ORDER BY updated DESC, id LIMIT %(listed)s) AS last) AS latest,
    coalesce(min(id) FILTER (WHERE summary ->> 'phase' = 'stopped' AND NOT closed), '') AS stopped,
    coalesce(min(id) FILTER (WHERE summary ->> 'closed_while' = 'stopped'), '') AS closed_while_stopped,
    coalesce(array_agg(DISTINCT pod_uid) FILTER (WHERE NOT closed AND NOT from_spans), '{{}}')
        AS pods_heard_from,
    coalesce(bool_and(from_spans), false) AS only_spans,
    ARRAY(SELECT id FROM waiting ORDER BY created, id LIMIT {MOST_PENDING}) AS pending,
    (SELECT min(expires) FROM waiting) AS next_expiry,
    (SELECT ARRAY[name, phase] FROM plans JOIN own ON own.id = run_id WHERE uid <> ''
     ORDER BY created DESC LIMIT 1) AS plan
FROM own
"""
# A worker marks its job and not the run, since no decision may wait for a lock that a worker holds.
_TAKE_CHANGED: Final = """
WITH appended AS (
    UPDATE runs SET dirty = false
    WHERE id IN (SELECT id FROM runs WHERE owner <> '' AND dirty FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING namespace, name
), settled AS (
    UPDATE jobs SET reported = true WHERE id IN (SELECT id FROM jobs
        WHERE state IN ('done', 'failed') AND run_id IS NOT NULL AND NOT reported
        FOR NO KEY UPDATE SKIP LOCKED)
    RETURNING run_id
)
TABLE appended UNION SELECT namespace, name FROM runs JOIN settled ON run_id = id WHERE owner <> ''
"""


@dataclass(frozen=True)
class Activity:
    counts: dict[str, int] = field(default_factory=dict)
    drift: dict[str, int] = field(default_factory=dict)
    latest: list[dict[str, Any]] = field(default_factory=list)
    stopped: str = ""
    """A session that a policy has stopped, if there is one."""
    closed_while_stopped: str = ""
    pods_heard_from: list[str] = field(default_factory=list)
    """The UIDs of those that have an open session."""
    only_spans: bool = False
    """Every session was read from spans, so nothing has asked before a call."""
    pending: list[str] = field(default_factory=list)
    """Request ids, oldest first."""
    next_expiry: datetime | None = None
    plan: list[str] | None = None
    """The name and phase of the latest RecoveryPlan."""


@dataclass(frozen=True)
class OpenSession:
    id: str
    owner: str
    pod: str
    pod_uid: str
    followed: bool
    """It ended by itself, and its pod went on to another session."""


class Sessions:
    """An `owner` is the UID of an AgentRun."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def take_changed(self) -> set[tuple[str, str]]:
        """The namespace and name of each AgentRun with new events or a settled job. Each is given once."""
        rows = await self._database.rows(_TAKE_CHANGED)
        return {(row["namespace"], row["name"]) for row in rows}

    async def activity(self, owner: str, *, listed: int) -> Activity:
        [row] = await self._database.rows(_ACTIVITY, {"owner": owner, "listed": listed})
        return Activity(**row)

    async def drifted(self, owner: str, *, since: datetime) -> list[dict[str, Any]]:
        return await self._database.rows(
            f"{_SUMMARIES} SELECT id AS session, detector, updated AS time FROM findings"
            " WHERE updated > %(since)s",
            {"owner": owner, "since": since},
        )

    async def still_open(self, namespace: str, name: str) -> list[OpenSession]:
        rows = await self._database.rows(
            "SELECT id, owner, pod, pod_uid, CASE WHEN started < max(started) OVER (PARTITION BY pod_uid)"
            f" THEN {SUMMARY} ->> 'phase' = 'ended' ELSE false END AS followed FROM runs"
            " WHERE namespace = %s AND name = %s AND owner <> '' AND NOT closed ORDER BY started",
            [namespace, name],
        )
        return [OpenSession(**row) for row in rows]

    async def names_still_open(self) -> set[tuple[str, str]]:
        rows = await self._database.rows(
            "SELECT DISTINCT namespace, name FROM runs WHERE owner <> '' AND NOT closed"
        )
        return {(row["namespace"], row["name"]) for row in rows}

    async def close(self, run_id: str, reason: str) -> None:
        """Records why it is over, and lets its requests lapse: no call is left that they could release."""
        async with self._database.transaction() as connection:
            for run in await rows_of(
                connection,
                "UPDATE runs SET closed = true WHERE id = %s AND NOT closed"
                " RETURNING head_seq, head_hash, summary, clock_timestamp() AS now",
                [run_id],
            ):
                head = Head(run["head_seq"], run["head_hash"])
                end = RunEnd(id="ag_closed", seq=head.seq + 1, time=run["now"], reason=reason)
                entry = Entry(run_id, head, [end])
                summary = json.loads(run["summary"])
                entry.summarise(summary | {"phase": "ended", "closed_while": summary["phase"]})
                entry.end_run()
                await append(connection.cursor(), [entry])
                await connection.execute(
                    "UPDATE requests SET expires = least(expires, now())"
                    " WHERE run_id = %s AND state IN ('pending', 'approved')"
                    " AND NOT EXISTS (SELECT FROM casework_requests WHERE request_id = requests.id)"
                    " AND NOT EXISTS (SELECT FROM plans WHERE request_id = requests.id)",  # it needs no agent
                    [run_id],
                )
