"""What one step adds to one run. All of it is committed, or none."""

import json
from collections.abc import Sequence
from typing import Any, LiteralString

from psycopg.types.json import Jsonb
from pydantic_core import to_json

from agentguard.ledger.database import Cursor
from agentguard.trace.chain import Head, canonical, document
from agentguard.trace.events import Event, Request


class Entry:
    def __init__(self, run_id: str, after: Head, events: Sequence[Event], *, unless: str = "") -> None:
        """It is refused if the run's head has moved on from `after`, or if event `unless` is there."""
        self.run_id, self.head, self.size = run_id, after, 0
        rows = []
        for event in events:
            assert event.seq == self.head.seq + 1
            body = canonical(document(event))
            self.head = self.head.after(body)
            rows.append({"seq": event.seq, "id": event.id, "body": body, "hash": self.head.hash})
            self.size += len(body)
        self.fields: dict[str, Any] = {"run": run_id, "after": after.hash, "unless": unless, "events": rows}

    def summarise(self, summary: dict[str, Any]) -> None:
        self.fields["summary"] = json.dumps(summary)

    def open_request(self, request: Request, held: dict[str, Any]) -> None:
        assert request.expires
        self.fields["opens"] = opens = {
            "id": request.id,
            "digest": request.digest,
            "expires": request.expires.isoformat(),
            "held": json.dumps(held),
        }
        self.size += len(opens["held"])

    def use_request(self, request: Request) -> None:
        self.fields["uses"] = request.id

    def end_run(self) -> None:
        """Its commit queues the run's diagnosis."""
        self.fields["ends"] = True


async def append(cursor: Cursor, entries: Sequence[Entry]) -> list[bool]:
    """Whether each entry was taken."""
    batch = Jsonb([entry.fields for entry in entries], dumps=to_json)
    function: LiteralString = "append_endings" if any("ends" in each.fields for each in entries) else "append"
    await cursor.execute(f"SELECT {function}(%b) AS refused", [batch], prepare=True, binary=True)
    [row] = await cursor.fetchall()
    return [place not in row["refused"] for place in range(len(entries))]
