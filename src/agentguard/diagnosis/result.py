"""A diagnosis, as `agentguard diagnose --json` prints it. Docstrings become the published JSON Schema."""

from typing import Final, Literal

from pydantic import ConfigDict, Field

from agentguard.diagnosis.cases.similar import Similar
from agentguard.diagnosis.classes import FailureClass, Verdict
from agentguard.diagnosis.places import Place
from agentguard.diagnosis.rules.results import Status
from agentguard.trace.terms import Capture, Model

SCHEMA: Final = "agentguard.diagnosis.v1"


class Citation(Place):
    says: str
    """What the event shows."""
    excerpt: str
    """From the event itself, redacted."""


class Window(Model):
    """The stretch of the run to read: the root, and what followed from it."""

    first: Place
    last: Place


class RuledOut(Model):
    failure_class: FailureClass
    status: Status
    """`unknown`: the run neither shows it nor excludes it. `failed`: it is there, and is not the root."""
    why: str
    evidence: tuple[Citation, ...]


class RuleSetUsed(Model):
    name: str
    version: int
    digest: str
    results: dict[str, Status]
    """By the rule's name."""


class Consultation(Model):
    """What came of asking a language model, and what that cost."""

    name: str
    prompt_version: int
    outcome: Literal["found", "found_nothing", "unsure", "rejected", "failed"]
    """`rejected`: the validator refused its answer. Only `found` changes the rules' answer."""
    problem: str
    repaired: bool
    """It was asked a second time, with a wider window."""
    requests: int
    retries: int
    timeouts: int
    input_tokens: int
    output_tokens: int
    seconds: float


class Runbook(Model):
    """A document of the namespace's knowledge base, and the passage of it that fits the failure."""

    document_id: str
    source: str
    path: str
    title: str
    heading: str
    first_line: int
    last_line: int


class Diagnosis(Model):
    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, json_schema_serialization_defaults_required=True
    )

    source: str
    """The path as it was given, or a run's id."""
    verdict: Verdict
    failure_class: FailureClass | None
    """Null unless the verdict is `failed`, as are `root`, `window` and `signature`."""
    root: Place | None
    evidence: tuple[Citation, ...]
    """In the order of the run."""
    drift: tuple[str, ...]
    tool_calls: int
    """How many were read."""

    version: Literal["agentguard.diagnosis.v1"] = Field(default=SCHEMA, alias="schema")
    name: str
    """Tells apart the runs of a file that holds several."""
    format: str
    capture: Capture
    summary: str
    signature: str | None
    """The same for like failures, whatever their ids, numbers and paths. It may change with a release."""
    window: Window | None
    ruled_out: tuple[RuledOut, ...]
    recoveries: tuple[str, ...]
    """What a person could try, the likeliest first. Nothing is carried out."""
    missing: tuple[str, ...]
    """What an abstention lacks."""
    similar: Similar
    """Past cases. A healthy run has none."""
    runbook: Runbook | None = Field(default=None, exclude_if=lambda runbook: runbook is None)
    """Only for a failed run of the ledger, and only if one fits."""
    rule_sets: tuple[RuleSetUsed, ...]
    model: Consultation | None
    """Null if none was asked."""
    skipped: dict[str, int]
    """What the file holds and no event stands for."""
    warnings: tuple[str, ...]
