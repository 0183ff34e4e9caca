"""What people and agents append to a case. An entry is never changed: a later one adds to it."""

from enum import StrEnum
from typing import Annotated, Final, Literal

from pydantic import AwareDatetime, ConfigDict, Field, TypeAdapter

from agentguard.casegraph.graph import NodeType, Relation, Voice
from agentguard.trace.events import Id
from agentguard.trace.limits import MAX_STORED_TEXT
from agentguard.trace.terms import Capture, Line, Model

SCHEMA: Final = "agentguard.case-entry.v1"
MAX_ENTRIES: Final = 10_000
LONGEST_TITLE: Final = 500

Name = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9]{0,98}[a-z0-9])?$")]
"""It has no colon, and the id of every projected node but `case` has one."""
NodeId = Annotated[str, Field(pattern=r"^[!-~]{1,1000}$")]
Title = Annotated[str, Field(min_length=1, max_length=LONGEST_TITLE)]
Text = Annotated[str, Field(max_length=MAX_STORED_TEXT)]


class Status(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CONFIRMED = "confirmed"
    REFUTED = "refuted"
    OPEN = "open"
    CLOSED = "closed"


class BaseEntry(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    version: Literal["agentguard.case-entry.v1"] = Field(default=SCHEMA, alias="schema")
    seq: int = Field(default=0, ge=0)
    """The place in the case: from 1, with no gaps. 0 until recorded."""
    time: AwareDatetime | None = None
    """When it was recorded. The gateway sets it, as it does `author` and `voice`."""
    author: Line = ""
    voice: Voice = Voice.PERSON
    capture: Capture = Capture.LIVE
    source: Line = ""
    """The file and line that it was imported from. Such an entry is `reconstructed`."""


class Opening(BaseEntry):
    """A case's first entry, and no other."""

    kind: Literal["open"] = "open"
    title: Title
    text: Text = ""


class NodeEntry(BaseEntry):
    kind: Literal["node"] = "node"
    node: Name
    type: NodeType
    title: Title
    text: Text = ""
    changes: bool = False
    """A step that changes something. It needs targets and an approval before it may start."""
    targets: tuple[Annotated[Line, Field(min_length=1)], ...] = Field(default=(), max_length=32)
    """What it changes, such as `deployment/api`. A step that has any is a change."""


class EdgeEntry(BaseEntry):
    kind: Literal["edge"] = "edge"
    from_node: NodeId
    relation: Relation
    to_node: NodeId


class StateEntry(BaseEntry):
    kind: Literal["state"] = "state"
    node: NodeId
    state: Status
    reason: Line = ""


class LinkEntry(BaseEntry):
    """Brings a run into the case, with its diagnosis and its plans."""

    kind: Literal["link"] = "link"
    run_id: Id


Entry = Opening | NodeEntry | EdgeEntry | StateEntry | LinkEntry
ENTRY: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="kind")])
