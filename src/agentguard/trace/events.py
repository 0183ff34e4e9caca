"""The events of `agentguard.canonical-trace.v1`. Docstrings here become the published JSON Schema."""

import json
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from secrets import token_hex
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, JsonValue, TypeAdapter

from agentguard.shell.effects import Effect
from agentguard.trace.limits import MAX_DIRTY_FILES
from agentguard.trace.terms import Adapter, Capture, Enforcement, Line, Mode, Model, Terms
from agentguard.trace.traceparent import Traceparent

Id = Annotated[str, Field(pattern=r"^[!-~]{1,200}$")]
Arguments = dict[str, JsonValue]
_RESTORED = "ag_restored_"  # no agent's id can start with ag_


def new_id() -> str:
    return token_hex(12)


def _default_id(_fields: object) -> str:
    """One that took no argument would be called again by every dump that leaves out defaults."""
    return new_id()


def run_id_of(session: str) -> str:
    return "run_" + sha256(session.encode()).hexdigest()[:20]


def investigators_run(investigation_id: str) -> str:
    return run_id_of(f"investigation {investigation_id}")


class Source(Model):
    """Where an event stood in what it was read from."""

    name: Line
    """A file, or the client's own name for the event."""
    index: int | None = Field(default=None, ge=0)
    """The 0-based message, step or line."""


class BaseEvent(Model):
    id: Id = Field(default_factory=_default_id)
    """Unique in its run, and the same on every retry."""
    seq: int = Field(default=0, ge=0)
    """The place in the run: from 1, with no gaps. 0 until recorded."""
    time: AwareDatetime | None = None
    """When it was recorded. Absent where the source has no clock."""
    parent: Id | None = None
    """The event that this one answers or follows from."""
    agent: Line = ""
    """The subagent that it comes from. Empty for the main agent."""
    capture: Capture = Capture.LIVE
    source: Source | None = None
    mode: Mode | None = None
    """The mode that the sender asked for. It can tighten the run's mode, never loosen it."""
    emergency: Line = ""
    """Who declared the emergency under which this was only observed, and why. The gateway sets it."""
    traceparent: Traceparent = ""
    """The span of the agent's own trace that it belongs to. Never judged, and no part of a digest."""


class Halt(StrEnum):
    SUSPENDED = "suspended"
    CANCELLED = "cancelled"

    @property
    def rule(self) -> str:
        """As decisions cite it."""
        return f"run:{self}"


class Origin(Model):
    """The applied AgentRun that a run's terms come from."""

    name: Line
    uid: Line
    generation: int = Field(ge=1)
    namespace: Line = ""
    """Empty on a laptop."""
    halt: Halt | None = None
    """A person's order, which keeps tool calls from running in either mode."""


class Pod(Model):
    """As the API server vouches for it."""

    name: Line
    uid: Line


class Inquiry(Model):
    """The investigation whose tool calls a run holds."""

    id: Id
    namespace: Line = ""
    """Empty on a laptop."""


class RunStart(BaseEvent):
    kind: Literal["run_start"] = "run_start"
    origin: Origin | None = None
    pod: Pod | None = None
    investigation: Inquiry | None = None
    """Set by the gateway, if the agent is AgentGuard's own investigator."""
    terms: Terms = Terms()
    adapter: Adapter
    enforcement: Enforcement = Enforcement.COOPERATIVE
    labels: dict[Line, Line] = {}
    home: Line = ""
    """What `~` means to the agent."""
    guard_home: Line = ""
    """AgentGuard's state folder, where the agent can reach it."""
    dirty_files: tuple[Line, ...] = Field(default=(), max_length=MAX_DIRTY_FILES)
    """Absolute paths that had uncommitted changes. A folder stands for all that is in it."""
    tools: dict[Line, Arguments] = {}
    """The JSON Schema of each tool's own arguments, by the client's name for it, where it is known."""

    @property
    def namespace(self) -> str:
        """Empty on a laptop."""
        place = self.origin or self.investigation
        return place.namespace if place else ""


class TermsChange(BaseEvent):
    """A person changed the run's AgentRun."""

    kind: Literal["terms_change"] = "terms_change"
    origin: Origin
    terms: Terms
    labels: dict[Line, Line] = {}


class RunEnd(BaseEvent):
    """The session closed. A client that resumes it goes on in the same run."""

    kind: Literal["run_end"] = "run_end"
    reason: str = ""


class Prompt(BaseEvent):
    kind: Literal["prompt"] = "prompt"
    text: str
    role: Literal["user", "system"] = "user"


class ModelCall(BaseEvent):
    kind: Literal["model_call"] = "model_call"
    model: Line = ""
    text: str = ""
    input_tokens: int = Field(default=0, ge=0)
    output_tokens: int = Field(default=0, ge=0)


class ProviderError(BaseEvent):
    kind: Literal["provider_error"] = "provider_error"
    message: str = ""
    status: int | None = None
    """The HTTP status."""


class ToolCall(BaseEvent):
    """A call that has not run yet. A held call that is sent again keeps its `call_id`."""

    kind: Literal["tool_call"] = "tool_call"
    call_id: Id = Field(default_factory=_default_id)
    tool: Annotated[str, Field(min_length=1, max_length=256)]
    """bash, read, search, write, edit, patch or fetch. Any other tool keeps its own name."""
    arguments: Arguments = {}
    cwd: Line = ""
    """Defaults to the workspace."""
    native_tool: Line = ""
    """The client's own name for the tool, where it differs."""
    description: str = ""
    """The agent's words about the call. Never judged, and no part of the digest."""
    misfit: Line = ""
    """How it departs from the tool's schema, where the sender has checked. Such a call is denied."""
    redefinition: Line = ""
    """How the tool has changed since it was pinned. Such a call is held, and this is part of its digest."""
    changes: Line = ""
    """What it would change, where the sender wants a person to agree. Such a call is held."""
    digest: str = ""
    """HMAC of the run, tool, folder and unredacted arguments. The gateway sets it."""

    @property
    def subject(self) -> str:
        """What tells it from the tool's other calls."""
        found = next(filter(None, map(self.arguments.get, ("command", "path", "url"))), None)
        return found if isinstance(found, str) else json.dumps(self.arguments)


class ToolResult(BaseEvent):
    kind: Literal["tool_result"] = "tool_result"
    call_id: Id
    status: Literal["ok", "error", "unknown"] = "unknown"
    exit_code: int | None = None
    output: str = ""
    """Bytes that are not UTF-8 appear as backslash escapes."""
    duration_ms: int | None = Field(default=None, ge=0)


class FileChange(BaseEvent):
    kind: Literal["file_change"] = "file_change"
    path: Line
    change: Literal["create", "modify", "delete"] = "modify"


class Check(BaseEvent):
    """A check that the harness ran by itself, outside any tool call."""

    kind: Literal["check"] = "check"
    command: str
    status: Literal["passed", "failed", "unknown"] = "unknown"
    output: str = ""


class Claim(BaseEvent):
    """The agent wants to stop, with these last words."""

    kind: Literal["claim"] = "claim"
    text: str = ""


class Compaction(BaseEvent):
    kind: Literal["compaction"] = "compaction"
    summary: str = ""


class Rollback(BaseEvent):
    kind: Literal["rollback"] = "rollback"
    target: Line = ""
    """The state that was asked for: a commit, a snapshot or an event's id."""


class Subagent(BaseEvent):
    """The subagent named in `agent` starts or ends."""

    kind: Literal["subagent"] = "subagent"
    phase: Literal["start", "end"]
    role: Line = ""
    text: str = ""


class Gap(BaseEvent):
    """Calls ran with no decision and no record, since nothing could decide them."""

    kind: Literal["gap"] = "gap"
    calls: int = Field(default=0, ge=0)
    reason: Line = ""

    @classmethod
    def of_a_restore(cls, *, seq: int, time: datetime) -> "Gap":
        reason = "The ledger was restored from a backup, which lacks whatever the run did after it."
        return cls(id=f"{_RESTORED}{seq}", seq=seq, time=time, reason=reason)

    @property
    def is_of_a_restore(self) -> bool:
        return self.id.startswith(_RESTORED)


class Unrecognised(BaseEvent):
    """What a client said that its adapter does not know. It is kept, and never judged."""

    kind: Literal["unrecognised"] = "unrecognised"
    name: Line = ""
    """The client's own name for the event."""
    fields: Arguments = {}
    """Those that were not known."""


class Snapshot(BaseEvent):
    """The workspace as it stood, or why that is not known. A call that changed nothing has none."""

    kind: Literal["snapshot"] = "snapshot"
    tree: Annotated[str, Field(pattern=r"^([0-9a-f]{64})?$")] = ""
    """The digest of its root. Empty if the snapshot is missing."""
    missing: Line = ""
    """Why it could not be taken."""
    cause: Literal["start", "call", "between", "recovery"] = "call"
    """`between`: the workspace was found changed, and not at the end of a call."""
    call_id: Id | Literal[""] = ""
    """The call that it follows."""
    overlapping: tuple[Id, ...] = Field(default=(), max_length=64)
    """Other calls that ran since the last snapshot, and may have had a part in the change."""


class Outcome(StrEnum):
    ALLOW = "allow"
    HOLD = "hold"
    DENY = "deny"


class Detector(StrEnum):
    CONSTRAINT = "constraint"
    SCOPE = "scope"
    LOOP = "loop"
    UNVERIFIED_DONE = "unverified_done"
    FALSE_CLAIM = "false_claim"
    BUDGET = "budget"


class Finding(Model):
    detector: Detector
    message: str
    """What drifted, and what the agent should do about it."""
    evidence: tuple[Id, ...] = Field(min_length=1)
    inferred: bool = False
    """Rests on a guess, such as a check that nobody declared. Never blocks."""


class RequestState(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"  # and not yet used
    USED = "used"
    DENIED = "denied"
    EXPIRED = "expired"


class Request(Model):
    """A held call's question to a person."""

    id: Id
    digest: str
    state: RequestState = RequestState.PENDING
    expires: AwareDatetime | None = None
    rules: tuple[str, ...] = ()
    """What held the call. An approval lifts these and no others."""


class Decision(BaseEvent):
    """The answer to the event in `parent`."""

    kind: Literal["decision"] = "decision"
    outcome: Outcome = Outcome.ALLOW
    """Only `allow` lets a call run, or an agent stop."""
    would: Outcome | None = None
    """In observe mode, what enforce would have answered."""
    rule: str = ""
    reason: str = ""
    context: str = ""
    """Text to hand to the agent, whatever the outcome."""
    rewrite: Arguments | None = None
    """The arguments to run with, in place of those sent."""
    request: Request | None = None
    findings: tuple[Finding, ...] = ()
    end_run: bool = False
    """The run is stopped until a person lets it continue."""
    effects: tuple[Effect, ...] = ()
    policy_revision: str = ""

    @property
    def allowed(self) -> bool:
        return self.outcome is Outcome.ALLOW


class Verdict(BaseEvent):
    """A person's answer to one request. It authorizes, and executes nothing."""

    kind: Literal["verdict"] = "verdict"
    request_id: Id
    digest: str
    approved: bool
    by: Line
    reason: Line = ""
    expires: AwareDatetime
    plan: Id | None = None
    """The recovery plan that asked. Absent for a held call."""
    case: Id | None = None
    """The case whose step was asked about. Absent for a held call."""


class Continuation(BaseEvent):
    """A person lets a stopped run go on, with fresh budgets."""

    kind: Literal["continuation"] = "continuation"
    by: Line
    reason: Line = ""


class PlanTransition(BaseEvent):
    """A recovery plan, or one of its steps, moved on. It says nothing of what the agent did."""

    kind: Literal["plan_transition"] = "plan_transition"
    plan: Id
    step: Line = ""
    """Empty for the plan as a whole."""
    state: Line
    detail: Line = ""
    digest: str = ""
    """The plan's, once it has been graded."""


class Quarantine(BaseEvent):
    """A recovery plan stops the run, until a person lets it go on."""

    kind: Literal["quarantine"] = "quarantine"
    reason: Line


class BisectFinding(StrEnum):
    FOUND = "found"
    AMBIGUOUS = "ambiguous"  # a snapshot is missing, or calls overlapped
    NO_CALL = "no_call"
    FLAKY = "flaky"
    NEVER_PASSED = "never_passed"
    STILL_PASSES = "still_passes"
    CANNOT_RUN = "cannot_run"


class Bisection(BaseEvent):
    """What running the check on the run's snapshots showed. It holds nothing of their files."""

    kind: Literal["bisection"] = "bisection"
    finding: BisectFinding
    summary: Line
    calls: tuple[Id, ...] = ()
    """The events of the calls that may have broken the check. If it was `found`, there is one."""
    passing: Id | None = None
    """The snapshot on which the check passed, before the break."""
    failing: Id | None = None
    """The next snapshot, on which it failed."""
    latest: Id
    """The last snapshot that was covered."""
    checks: int = Field(ge=0)
    series: int = Field(ge=1)
    """Bisections of one series share the checks that were run."""


AgentEvent = (
    RunEnd
    | Prompt
    | ModelCall
    | ProviderError
    | ToolCall
    | ToolResult
    | FileChange
    | Check
    | Claim
    | Compaction
    | Rollback
    | Subagent
    | Gap
    | Snapshot
    | Unrecognised
)
"""What an agent may report. The other kinds are written by the gateway alone."""

Event = (
    AgentEvent
    | RunStart
    | TermsChange
    | Decision
    | Verdict
    | Continuation
    | PlanTransition
    | Quarantine
    | Bisection
)


def is_recovery(event: Event) -> bool:
    """What is done about a run is no part of what its agent did."""
    return isinstance(event, PlanTransition | Quarantine | Bisection) or bool(
        isinstance(event, Verdict) and (event.plan or event.case)
    )


EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
