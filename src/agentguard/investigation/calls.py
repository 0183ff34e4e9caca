"""A tool's call, and what it showed."""

from typing import Literal

from pydantic import JsonValue

from agentguard.trace.terms import Model

Effect = Literal["read", "write", "destructive"]


class Step(Model):
    """A call that is still to be made."""

    tool: str
    arguments: dict[str, JsonValue] = {}


class Finding(Model):
    """One fact from a tool, which an answer can cite."""

    topic: str
    """What sort of fact it is, such as `root_cause` or `importer`. A skill's sections choose by it."""
    says: str
    """A sentence that stands alone."""
    reference: str
    """Where to check it: `run_...#12`, `src/shop/cart.py:40`, or a commit."""
    excerpt: str = ""


class Observation(Model):
    findings: tuple[Finding, ...] = ()
    leads: tuple[str, ...] = ()
    """What is worth searching the knowledge base for, given this."""
    values: dict[str, JsonValue] = {}
    """What a later step may use, such as the files that a commit changed."""


class ToolCall(Step):
    effect: Effect = "read"
    outcome: Literal["done", "waiting", "denied", "failed", "unknown", "compensated"]
    """`unknown`: a change may or may not have been made, and it is not tried again."""
    problem: str = ""
    decision_id: str = ""
    """The gateway's."""
    request_id: str = ""
    """Of the approval that it waits for, or had."""
    idempotency_key: str = ""
    seconds: float = 0
    observation: Observation = Observation()
