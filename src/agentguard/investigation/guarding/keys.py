"""Idempotency keys. They follow from what is asked, so they are the same after a crash or a fresh start."""

from hashlib import sha256

from agentguard.investigation.calls import Step
from agentguard.trace.chain import canonical


def key_of(investigation_id: str, step: Step) -> str:
    return _key([investigation_id, step.tool, step.arguments])


def key_of_undoing(key: str) -> str:
    return _key(["undo", key])


def _key(parts: list[object]) -> str:
    return sha256(canonical(parts).encode()).hexdigest()[:32]
