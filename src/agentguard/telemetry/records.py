"""The records of `agentguard.telemetry.v1`. Docstrings here become the published JSON Schema."""

from typing import Annotated, Final, Literal

from pydantic import AfterValidator, AwareDatetime, ConfigDict, Field, TypeAdapter

from agentguard.text import clipped
from agentguard.trace.events import Detector, Outcome
from agentguard.trace.terms import Capture, Mode, Model

SCHEMA: Final = "agentguard.telemetry.v1"
LONGEST_TEXT = 1000
MOST_EVIDENCE = 20


# With every field bounded, a bound on the number of records that wait is one on their memory.
Text = Annotated[str, AfterValidator(lambda text: clipped(text, LONGEST_TEXT))]
Evidence = Annotated[tuple[str, ...], AfterValidator(lambda ids: ids[:MOST_EVIDENCE])]


class BaseRecord(Model):
    model_config = ConfigDict(
        validate_by_name=True, serialize_by_alias=True, json_schema_serialization_defaults_required=True
    )

    version: Literal["agentguard.telemetry.v1"] = Field(default=SCHEMA, alias="schema")
    id: str
    """Unique in its run. A decision's is its id in the ledger."""
    time: AwareDatetime
    """When the work began. For an event that was read from a span, the event's own time."""
    seconds: float = 0
    """How long it took, with its commit."""
    run_id: str
    namespace: str
    """Empty on a laptop."""
    agent_run: Text
    """The name of the AgentRun, if one was applied."""
    capture: Capture
    traceparent: str
    """The span of the agent's own trace that it belongs to, if any."""


class DecisionRecord(BaseRecord):
    kind: Literal["decision"] = "decision"
    event_id: str
    """The event that was decided."""
    event_kind: str
    adapter: Text
    agent: Text
    """The subagent. Empty for the main agent."""
    tool: Text = ""
    call_id: str = ""
    subject: Text = ""
    """The call's command, path or URL, or else its arguments as JSON."""
    mode: Mode
    outcome: Outcome
    """What the agent was told."""
    would: Outcome | None
    """In observe mode, what enforce would have answered, if not `allow`."""
    rule: Text
    reason: Text
    request_id: str
    """Of a held call."""
    end_run: bool
    policy_revision: str


class DriftRecord(BaseRecord):
    kind: Literal["drift"] = "drift"
    decision_id: str
    """The decision that told of it."""
    detector: Detector
    message: Text
    evidence: Evidence
    """The ids of events."""
    inferred: bool


class DiagnosisRecord(BaseRecord):
    kind: Literal["diagnosis"] = "diagnosis"
    events: int
    """How many of the run's events it covers. One that covers more replaces it."""
    verdict: str
    failure_class: str | None
    root_event_id: str | None
    summary: Text
    signature: Text | None
    evidence: Evidence
    """The ids of events."""


Record = DecisionRecord | DriftRecord | DiagnosisRecord
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="kind")])
