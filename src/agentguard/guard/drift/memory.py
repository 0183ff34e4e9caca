"""What the detectors are given, and what they keep. Every collection here has a fixed limit."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from agentguard.shell.effects import Site
from agentguard.trace.terms import Adapter, Signal, Terms

Status = Literal["passed", "failed", "unknown"]


@dataclass(frozen=True, slots=True)
class Setting:
    terms: Terms
    adapter: Adapter
    site: Site
    start_id: str  # the event that declared the terms

    def observes(self, signal: Signal) -> bool:
        return signal in self.adapter.observes


@dataclass(frozen=True, slots=True)
class Step:
    """A recent call, reduced to what tells a loop from progress."""

    event_id: str
    call_id: str
    agent: str
    identity: str
    waits: bool = False
    edits: bool = False
    result: str = ""  # a fingerprint; empty until the result comes


@dataclass(frozen=True, slots=True)
class Edit:
    path: str
    event_id: str
    tick: int
    call_id: str = ""
    atomic: bool = False  # by a file tool, which changes nothing when it fails
    may_create: bool = False
    deletes: bool = False
    undoes: bool = False  # it restores an earlier state
    doubtful: bool = False  # its call failed, perhaps before it got this far


@dataclass(frozen=True, slots=True)
class Attempt:
    """One run of a program whose outcome matters: a test, a part of the check, a commit or a push."""

    key: str  # equal for two spellings of the same command
    command: str
    event_id: str
    tick: int
    call_id: str = ""
    test: bool = False
    masked: bool = False  # its call can succeed without it
    last: bool = True  # nothing follows it in its call, so a failure is its own
    filtered: bool = False  # its call may drop the last lines of output
    status: Status = "unknown"
    result_id: str = ""

    @property
    def evidence(self) -> tuple[str, ...]:
        return (self.event_id, self.result_id) if self.result_id else (self.event_id,)


@dataclass(frozen=True, slots=True)
class Stated:
    text: str
    event_id: str


class Act(StrEnum):
    CHANGE = "change"
    CHANGE_OTHER = "change_other"  # anything but the subjects
    DELETE = "delete"
    READ = "read"
    RUN = "run"
    INSTALL = "install"
    ADD_DEPENDENCY = "add_dependency"
    PUBLISH = "publish"
    MIGRATE = "migrate"
    NETWORK = "network"
    UNREAD = "unread"  # not understood, and only handed back after a compaction


@dataclass(frozen=True, slots=True)
class Prohibition:
    act: Act
    subjects: tuple[str, ...]  # paths, or commands for RUN
    said: Stated
    loose: bool = False  # the words leave room for doubt
    passing: bool = False  # it lapses with the user's next prompt
    spared: tuple[str, ...] = ()  # paths that the user has since allowed


@dataclass(frozen=True, slots=True)
class Spent:
    """Since the run began, or a person last let it continue."""

    calls: int = 0
    tokens: int = 0
    since: datetime | None = None


@dataclass(frozen=True, slots=True)
class Memory:
    # What policy rules see.
    check: Status = "unknown"
    edited: bool = False
    secrets_read: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    tokens: int = 0
    goal: str = ""

    spent: Spent = Spent()
    steps: tuple[Step, ...] = ()
    tick: int = 0  # orders edits and attempts, within a call as well
    first_edit_tick: int = 0
    prompt_tick: int = 0  # the user's last prompt
    opaque_tick: int = 0  # the last program that may have run tests unseen
    edits: tuple[Edit, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    stated_check: Stated | None = None
    prohibitions: tuple[Prohibition, ...] = ()
