"""Why a whole run or an investigation is left out of an export, or gives no sample of a next call."""

from enum import StrEnum

from agentguard.evaluation.training.episodes import Facts


class Omitted(StrEnum):
    FROZEN = "frozen"
    SYNTHETIC = "synthetic"
    INVESTIGATOR = "investigator"
    DUPLICATE = "duplicate"
    NO_TASK = "no_task"
    NO_TURN = "no_turn"


class Unexported(StrEnum):
    """Of an investigation."""

    UNANSWERED = "unanswered"
    TEST_DATA = "test_data"
    UNCHECKED = "unchecked"
    REPEATED = "repeated"
    TOO_LONG = "too_long"
    MARKED = "marked"


class Untaught(StrEnum):
    RUN_FAILED = "run_failed"
    RUN_UNVERIFIED = "run_unverified"
    RUN_INCOMPLETE = "run_incomplete"

    @classmethod
    def of(cls, facts: Facts) -> "Untaught":
        if not facts.is_sound:
            return cls.RUN_FAILED
        return cls.RUN_UNVERIFIED if facts.only_healthy else cls.RUN_INCOMPLETE


MEANINGS = {
    Omitted.FROZEN: "It is frozen as test data.",
    Omitted.SYNTHETIC: "It is synthetic, or a fault was injected into it.",
    Omitted.INVESTIGATOR: "It holds only the tool calls of AgentGuard's own investigator.",
    Omitted.DUPLICATE: "It is a copy of another run.",
    Omitted.NO_TASK: "It records neither a prompt nor a goal.",
    Omitted.NO_TURN: "The main agent neither spoke nor called a tool.",
    Unexported.UNANSWERED: "It has not ended, or was cancelled, or failed.",
    Unexported.TEST_DATA: "It drew on a frozen run, or on an evaluation's results.",
    Unexported.UNCHECKED: "It read a run or a case that the exporter cannot, which may be frozen.",
    Unexported.REPEATED: "Another has the same question, evidence and answer.",
    Unexported.TOO_LONG: "Its evidence does not fit in a prompt.",
    Unexported.MARKED: "Its answer holds a redaction's marker, which a model would learn to write.",
    Untaught.RUN_FAILED: "Its run failed, or broke a prohibition.",
    Untaught.RUN_UNVERIFIED: "Its run shows no fault, and no success. `--include-unverified` takes these.",
    Untaught.RUN_INCOMPLETE: "Its run was cut short or lacks evidence, and shows no success.",
}
