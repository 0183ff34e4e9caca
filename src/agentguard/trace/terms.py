"""What a run is for, what bounds it, and how much of it can be seen."""

import posixpath
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

LONGEST_LINE = 4096
Line = Annotated[str, Field(max_length=LONGEST_LINE)]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Mode(StrEnum):
    OBSERVE = "observe"
    ENFORCE = "enforce"


def stricter(*modes: Mode | None) -> Mode:
    return Mode.ENFORCE if Mode.ENFORCE in modes else Mode.OBSERVE


class Capture(StrEnum):
    LIVE = "live"
    RECONSTRUCTED = "reconstructed"
    SYNTHETIC = "synthetic"


class Enforcement(StrEnum):
    COOPERATIVE = "cooperative"  # the agent asks, and is trusted to obey
    MEDIATED = "mediated"  # the call passes through AgentGuard
    NONE = "none"  # each call had already run when AgentGuard heard of it


class Signal(StrEnum):
    PROMPTS = "prompts"
    MODEL_CALLS = "model_calls"
    PROVIDER_ERRORS = "provider_errors"
    TOOL_CALLS = "tool_calls"
    TOOL_RESULTS = "tool_results"
    EXIT_CODES = "exit_codes"
    FILE_CHANGES = "file_changes"
    CLAIMS = "claims"
    COMPACTIONS = "compactions"
    ROLLBACKS = "rollbacks"
    SUBAGENTS = "subagents"


class Lever(StrEnum):
    BLOCK = "block"
    REWRITE = "rewrite"
    ADD_CONTEXT = "add_context"
    REFUSE_STOP = "refuse_stop"
    END_RUN = "end_run"


class Adapter(Model):
    """What a source of events can see and do. A signal that it lacks is unknown, not absent."""

    name: Line
    observes: tuple[Signal, ...] = ()
    controls: tuple[Lever, ...] = ()
    mediates: bool = False
    """It makes the calls itself, so the agent cannot ignore a decision."""


INVESTIGATOR = Adapter(
    name="agentguard-investigator",
    observes=(Signal.TOOL_CALLS, Signal.TOOL_RESULTS),
    controls=(Lever.BLOCK,),
    mediates=True,
)


class Anchors(Model):
    """The fixed points that drift is measured from."""

    workspace: Line = ""
    """The folder that the agent works in. Defaults to the folder that it starts in."""
    writable: tuple[Line, ...] = Field(default=(), max_length=256)
    """Folders, files or globs that the agent may change, relative to the workspace. Empty means all of it."""
    constraints: tuple[Line, ...] = Field(default=(), max_length=64)
    """Prohibitions in plain words, such as "Do not edit tests/". Handed back after a compaction."""
    check: Line = ""
    """A shell command that exits 0 when the work is done."""
    image: Line = ""
    """The image in which a cluster's sandbox runs the check. Defaults to the agent container's own."""


class Budgets(Model):
    """Limits on a run. One that is left out does not apply."""

    calls: int | None = Field(default=None, ge=1, lt=2**31)
    """Tool calls that may run."""
    seconds: int | None = Field(default=None, ge=1, lt=2**31)
    """Time since the run's first event."""
    tokens: int | None = Field(default=None, ge=1, lt=2**53)
    """Input and output tokens, where the client reports them."""


class Terms(Model):
    goal: str = Field(default="", max_length=16_384)
    """What the agent is asked to do. Defaults to its first prompt."""
    mode: Mode | None = None
    """`enforce` blocks calls. `observe` only records what would be blocked. A stricter hook wins."""
    anchors: Anchors = Anchors()
    """The fixed points that drift is measured from."""
    budgets: Budgets = Budgets()
    """Limits on calls, time and tokens."""

    def settled(self, *, folder: str, mode: Mode) -> "Terms":
        """With nothing left open: the workspace is absolute, taken from `folder`."""
        workspace = posixpath.normpath(posixpath.join(folder, self.anchors.workspace))
        anchors = self.anchors.model_copy(update={"workspace": "/" + workspace.lstrip("/")})
        return self.model_copy(update={"mode": mode, "anchors": anchors})
