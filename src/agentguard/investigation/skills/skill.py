"""The format of a skill's file."""

import re
from fnmatch import fnmatchcase
from typing import Final, Literal, Self

from pydantic import Field, JsonValue, ValidationError, model_validator
from pydantic_core import InitErrorDetails

from agentguard.investigation.calls import Observation, Step
from agentguard.investigation.skills.coherence import faults_of
from agentguard.investigation.skills.fields import Name, ObjectSchema, Pattern, Prose, Words, properties_of
from agentguard.knowledge.documents import Kind
from agentguard.trace.terms import Model

FIELDS: Final = ("run", "repository", "revision")
"""The inputs that a question holds in fields of their own."""
REFERENCE: Final = re.compile(r"\$\{([^{}]+)\}")
"""`${question}`, `${INPUT}` or `${TOOL.VALUE}`."""


class When(Model):
    phrases: tuple[Pattern, ...] = Field(default=(), max_length=100)
    """Any one says that the question is for this skill. A named group gives the input of that name."""
    hints: tuple[Pattern, ...] = Field(default=(), max_length=100)
    """They count for less than another skill's phrase."""
    subjects: tuple[str, ...] = ()
    """Inputs that speak for this skill, when the question has one."""
    needs_subject: bool = False
    """It is never chosen for a question that has none of them."""
    usual_for: tuple[str, ...] = ()
    """Subjects for which it is chosen when no phrase decides."""
    assume: dict[str, JsonValue] = {}
    """The inputs to take when it is chosen and the question has no subject."""


class Conditional(Model):
    given: tuple[str, ...] = ()
    """Only for a question that has one of these inputs."""
    unless: tuple[str, ...] = ()
    """Not for a question that has one of these."""

    def applies(self, inputs: dict[str, JsonValue]) -> bool:
        wanted = not self.given or any(name in inputs for name in self.given)
        return wanted and not any(name in inputs for name in self.unless)


class PlannedStep(Step, Conditional):
    only_if: dict[str, JsonValue] = {}
    """`TOOL.VALUE`, and what it must be."""
    essential: bool = False
    """It reads what the question is about, so documents are not needed, and cannot stand in for it."""

    def references(self) -> list[str]:
        return [*self.only_if, *REFERENCE.findall(str(self.arguments))]


class Part(Conditional):
    """A section of the answer, and what it is drawn from."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=63)
    title: Words
    findings: tuple[str, ...] = ()
    """Topics of the tools' findings."""
    headings: tuple[str, ...] = ()
    """Sections of the best document."""
    passages: Literal["best", "rest", "quotes", "code", "mentions", "related"] | None = None
    memories: bool = False
    limit: int = Field(default=8, ge=1, le=50)
    """How many findings of each topic and call, memories, or passages."""
    missing: Words | None = None
    """What `gaps` says if it stays empty."""


class Expectation(Model):
    gate: Literal["answered", "declined"] = "answered"
    routed: bool = True
    """The question reaches this skill without naming it."""
    source: str = ""
    """Part of a citation's reference."""
    tools: tuple[str, ...] | None = None
    """Exactly these are called, in this order."""
    says: tuple[str, ...] = ()
    never_says: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()


class Case(Model):
    question: str = Field(min_length=1, max_length=8000)
    inputs: dict[str, JsonValue] = {}
    documents: dict[str, str] = {}
    """The whole knowledge base, by path."""
    results: dict[str, Observation] = {}
    """What each tool answers. One that is left out fails."""
    expect: Expectation = Expectation()


class Summary(Model):
    name: str
    intent: str
    description: str
    instructions: str
    tools: tuple[str, ...]
    input_schema: dict[str, JsonValue]
    output_schema: dict[str, JsonValue]
    sections: tuple[str, ...]
    cases: int


class Skill(Model):
    version: Literal["agentguard.skill.v1"]
    name: Name
    intent: Name | None = None
    """What the asker wants, in a word. Default: the name."""
    description: Prose = Field(min_length=1, max_length=300)
    when: When = When()
    instructions: Prose = Field(min_length=1, max_length=8000)
    """For a model, if there is one."""
    kinds: tuple[Kind, ...] = ()
    """Of the documents to search. Default: all."""
    tools: tuple[str, ...] = ()
    """No other may be called. `SERVER.*` allows all of a server's."""
    input_schema: ObjectSchema = {"type": "object"}
    steps: tuple[PlannedStep, ...] = Field(default=(), max_length=12)
    sections: tuple[Part, ...] = Field(min_length=1, max_length=20)
    output_schema: ObjectSchema = {"type": "object"}
    """Of an object that holds, under each section's name, its statements as a list of strings."""
    evaluation: tuple[Case, ...] = Field(default=(), max_length=200)

    @property
    def inputs(self) -> list[str]:
        return properties_of(self.input_schema)

    def allows(self, tool: str) -> bool:
        return any(fnmatchcase(tool, allowed) for allowed in self.tools)

    def summary(self) -> Summary:
        return Summary(
            **self.model_dump(include=set(Summary.model_fields) - {"intent", "sections"}),
            intent=self.intent or self.name,
            sections=tuple(each.name for each in self.sections),
            cases=len(self.evaluation),
        )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        """Each fault keeps its place, so that the reader of the file can name its line."""
        details = [
            InitErrorDetails(type="value_error", loc=place, input=None, ctx={"error": problem})
            for place, problem in faults_of(self)
        ]
        if details:
            raise ValidationError.from_exception_data("Skill", details)
        return self
