"""The built-in tools: their arguments, the topics of their findings, and their values.

Every tool may also give the topic `limit`: what it left out or could not analyse, which belongs in an
answer's gaps. Within a topic the most telling finding comes first. A reader is named, not imported, so
that listing the tools loads neither git nor the diagnosis.
"""

from dataclasses import dataclass
from typing import Annotated, Final

from pydantic import Field

from agentguard.investigation.tools.tool import Tool
from agentguard.trace.terms import Model

LAST: Final = "last"
LAST_FAILED: Final = "last-failed"
UNCOMMITTED: Final = "uncommitted"

Word = Annotated[str, Field(max_length=4096)]


class OfRun(Model):
    run: str = Field(min_length=1, max_length=253)
    """The start of a run's id, an AgentRun's name, `last-failed` or `last`."""


class OfCode(Model):
    repository: Word = ""
    """A configured one's name, or on a laptop a folder. Default: the namespace's only one."""
    revision: Word = ""
    """A commit, `A..B`, `A...B` or `uncommitted`. Default: `HEAD`."""
    paths: tuple[Word, ...] = Field(default=(), max_length=500)
    """Files, folders or dotted modules. Default: what the revision changed."""


class OfLines(OfCode):
    first_line: int = Field(default=0, ge=0)
    """With `last_line`, the lines to blame. Default: whole paths, or the lines that the revision replaced."""
    last_line: int = Field(default=0, ge=0)


class OfHistory(OfCode):
    limit: int = Field(default=10, ge=1, le=50)
    """How many commits."""


class OfEvaluation(Model):
    evaluation: Word = ""
    """A FrozenEvaluation's name, or part of a report's path in the knowledge base. Default: the latest."""


@dataclass(frozen=True)
class Builtin:
    name: str
    description: str
    arguments: type[Model]
    reader: str
    topics: tuple[str, ...]
    values: tuple[str, ...]

    @property
    def tool(self) -> Tool:
        schema = self.arguments.model_json_schema()
        return Tool(name=self.name, description=self.description, input_schema=schema)


_ALL = (
    Builtin(
        "read_run",
        "What a run was asked to do, what it changed, what was denied or failed, and how it ended.",
        OfRun,
        "runs:read_run",
        topics=("run", "goal", "check", "edit", "denial", "drift", "error", "ending"),
        values=("run", "name", "phase", "workspace", "check", "paths"),
    ),
    Builtin(
        "read_diagnosis",
        "Why a run failed: its root event, the evidence, what bisect found, and how to recover.",
        OfRun,
        "diagnoses:read_diagnosis",
        topics=("verdict", "root_cause", "evidence", "bisect", "recovery", "plan", "runbook", "missing"),
        values=("run", "verdict", "failure_class", "signature", "plan"),
    ),
    Builtin(
        "similar_cases",
        "Past failures that are like a run's, and what mended them.",
        OfRun,
        "diagnoses:similar_cases",
        topics=("similar_case", "resolution"),
        values=("run", "cases"),
    ),
    Builtin(
        "git_diff",
        "What a commit, a range or the uncommitted work changes: messages, files and functions.",
        OfCode,
        "git.diff:git_diff",
        # The excerpt of `file` is its patch, and that of `rollback` is a command.
        topics=("commit", "change", "file", "risk", "rollback"),
        values=("repository", "revision", "commit", "base", "paths", "functions"),
    ),
    Builtin(
        "git_log",
        "The latest commits up to a revision or in a range, or those that touched some paths.",
        OfHistory,
        "git.log:git_log",
        topics=("history",),
        values=("commits",),
    ),
    Builtin(
        "git_blame",
        "Which commits last wrote some files or lines, or the lines that a revision replaced.",
        OfLines,
        "git.blame:git_blame",
        topics=("blame",),
        values=("commits",),
    ),
    Builtin(
        "find_importers",
        "What imports the changed modules, directly and through others, those that use what changed first.",
        OfCode,
        "imports.importers:find_importers",
        topics=("reach", "importer", "indirect_importer"),
        values=("paths", "importers", "reached"),
    ),
    Builtin(
        "find_tests",
        "Which tests reach the changed modules, the nearest first, and the command that runs them.",
        OfCode,
        "imports.testing:find_tests",
        # The excerpt of `command` is the command.
        topics=("coverage", "test", "untested", "command"),
        values=("paths", "tests", "commands", "untested"),
    ),
    Builtin(
        "read_evaluation",
        "The figures of a sealed evaluation, with their intervals, and where it is weakest.",
        OfEvaluation,
        "evaluations:read_evaluation",
        topics=("evaluation", "metric", "weakness", "validity"),
        values=("evaluation", "metrics"),
    ),
)
BUILTINS: Final = {each.name: each for each in _ALL}
