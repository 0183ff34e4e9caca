"""What can be wrong with a case. The same rules refuse a new entry and find a bad one that is recorded."""

from enum import StrEnum

from pydantic import field_validator

from agentguard.text import one_line
from agentguard.trace.terms import Model


class Code(StrEnum):
    SEQUENCE_GAP = "sequence_gap"
    DANGLING_EDGE = "dangling_edge"
    CYCLE = "cycle"
    CLAIM_WITHOUT_EVIDENCE = "claim_without_evidence"
    CHANGE_WITHOUT_TARGET = "change_without_target"
    CHANGE_WITHOUT_APPROVAL = "change_without_approval"
    ILLEGAL_TRANSITION = "illegal_transition"
    POSING_AS_LIVE = "posing_as_live"
    INVALID_ENTRY = "invalid_entry"
    NOT_PERMITTED = "not_permitted"


class Severity(StrEnum):
    ERROR = "error"  # the record is not to be trusted
    WARNING = "warning"  # the work is not finished


class Problem(Model):
    code: Code
    severity: Severity = Severity.ERROR
    place: str
    """A node's id, or an entry."""
    message: str
    fix: str = ""

    @field_validator("place", "message", "fix")
    @classmethod
    def _fit_for_a_terminal(cls, text: str) -> str:
        return one_line(text, 1000)
