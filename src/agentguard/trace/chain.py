"""The hash chain. It covers the JSON that was stored, so a field added later changes no old hash."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from agentguard.trace.events import Event

Document = dict[str, Any]
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)


def canonical(value: object) -> str:
    """Sorted keys, no spaces, ASCII only: any text, NUL included, fits any database."""
    return _ENCODER.encode(value)


def document(event: Event) -> Document:
    fields: Document = event.__pydantic_serializer__.to_python(event, mode="json", exclude_defaults=True)
    # Spelled out even at their defaults, so that nobody has to guess at them in `jq`.
    fields.update(kind=event.kind, capture=str(event.capture))
    if event.kind == "decision":
        fields["outcome"] = str(event.outcome)
    if event.kind == "run_start":
        fields["enforcement"] = str(event.enforcement)
    return fields


@dataclass(frozen=True, slots=True)
class Head:
    seq: int
    hash: str

    @classmethod
    def start(cls, run_id: str) -> "Head":
        """Seeded with the run's id, so that a chain cannot be moved to another run."""
        return cls(0, sha256(run_id.encode()).hexdigest())

    def after(self, body: str) -> "Head":
        return Head(self.seq + 1, sha256((self.hash + body).encode()).hexdigest())
