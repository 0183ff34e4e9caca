"""Questions, the ways to steer one, and what the investigator has to work with."""

from datetime import datetime

from pydantic import JsonValue

from agentguard.console.views.bodies import Body
from agentguard.investigation.record import Investigation, Node, Phase, Question
from agentguard.investigation.workflow import SkillInfo, ToolInfo
from agentguard.trace.terms import Model


class Asking(Body):
    question: Question
    breakpoints: tuple[Node, ...] = ()
    """It pauses before each of these."""


class Continuation(Body):
    breakpoints: tuple[Node, ...] | None = None
    """They replace its own. Null keeps those."""


class Restart(Continuation):
    question: Question | None = None
    """Null for the same."""


class Cancellation(Body):
    undo: bool = False
    """Also call the compensation of each change that it made."""


class InvestigationSummary(Model):
    id: str
    namespace: str
    asked_by: str
    asked: datetime
    question: Question
    phase: Phase
    skill: str


class InvestigationList(Model):
    items: tuple[InvestigationSummary, ...]
    more: bool


class InvestigationStatus(Model):
    investigation: Investigation
    attended: bool
    """A worker is running."""


class InvestigationState(Model):
    values: dict[str, JsonValue]
    """For a person who debugs: its fields may change with any release."""


class SkillList(Model):
    items: tuple[SkillInfo, ...]
    model: str
    """The language model that writes answers. Empty if they are extracted."""
    problems: tuple[str, ...]
    """Each skill's file or MCP server that could not be used."""


class ToolList(Model):
    items: tuple[ToolInfo, ...]
    problems: tuple[str, ...]
    """As for the skills."""


def investigation_summary(investigation: Investigation) -> InvestigationSummary:
    return InvestigationSummary.model_validate(investigation, from_attributes=True)
