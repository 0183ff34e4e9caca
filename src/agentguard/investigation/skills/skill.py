"""The format of a skill's file."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Final, Literal, Self

from pydantic import Field, JsonValue, model_validator

from agentguard.investigation.calls import Observation, Step
from agentguard.investigation.skills.fields import Name, ObjectSchema, Pattern, Words
from agentguard.investigation.tools.builtin import BUILTINS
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
    passages: Literal["best", "quotes", "code", "mentions", "related"] | None = None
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
    description: str = Field(min_length=1, max_length=300)
    when: When = When()
    instructions: str = Field(min_length=1, max_length=8000)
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
        return _properties(self.input_schema)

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
        if faults := [*_tool_faults(self), *_step_faults(self), *_section_faults(self), *_input_faults(self)]:
            raise ValueError(faults[0])
        return self


def _properties(schema: dict[str, JsonValue]) -> list[str]:
    properties = schema.get("properties")
    return list(properties) if isinstance(properties, dict) else []


def choices(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, 1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known) or '(there are none)'}"


def _tool_faults(skill: Skill) -> Iterator[str]:
    for number, tool in enumerate(skill.tools):
        if "." not in tool and tool not in BUILTINS:
            fix = choices(tool, [*BUILTINS, "SERVER.TOOL"])
            yield f"tools[{number}]: `{tool}` is no built-in tool. {fix}"


def _step_faults(skill: Skill) -> Iterator[str]:
    for number, step in enumerate(skill.steps):
        place = f"steps[{number}]"
        if not skill.allows(step.tool):
            yield f"{place}: `{step.tool}` is not allowed. Add it to `tools`"
        if builtin := BUILTINS.get(step.tool):
            known = list(builtin.arguments.model_fields)
            for name in step.arguments.keys() - known:
                yield f"{place}: {step.tool} takes no `{name}`. {choices(name, known)}"
        for reference in step.references():
            tool, _, value = reference.rpartition(".")
            if not tool and value not in ("question", *skill.inputs):
                yield f"{place}: `{value}` is no input. Add it to `input_schema.properties`"
            elif tool and tool not in (earlier.tool for earlier in skill.steps[:number]):
                yield f"{place}: `{reference}` needs an earlier step that calls {tool}. Add one"
            elif tool in BUILTINS and value not in BUILTINS[tool].values:
                yield f"{place}: {tool} gives no `{value}`. {choices(value, list(BUILTINS[tool].values))}"


def _section_faults(skill: Skill) -> Iterator[str]:
    names = [each.name for each in skill.sections]
    topics = [
        topic for tool in skill.tools for topic in (BUILTINS[tool].topics if tool in BUILTINS else ["result"])
    ]
    for number, part in enumerate(skill.sections):
        place = f"sections[{number}]"
        if part.name in names[:number]:
            yield f"{place}: `{part.name}` appears twice. Rename one"
        if not (part.findings or part.headings or part.passages or part.memories):
            yield f"{place}: draws on nothing. Give it `findings`, `headings`, `passages` or `memories`"
        for topic in part.findings:
            if topic not in topics and not skill.allows(topic):
                yield f"{place}: no allowed tool gives the topic `{topic}`. {choices(topic, topics)}"
    required = skill.output_schema.get("required")
    for name in [*_properties(skill.output_schema), *(required if isinstance(required, list) else ())]:
        if name not in names:
            yield f"output_schema: `{name}` is no section. {choices(str(name), names)}"


def _input_faults(skill: Skill) -> Iterator[str]:
    named = {"when": (*skill.when.subjects, *skill.when.usual_for, *skill.when.assume)}
    named |= {f"steps[{n}]": (*each.given, *each.unless) for n, each in enumerate(skill.steps)}
    named |= {f"sections[{n}]": (*each.given, *each.unless) for n, each in enumerate(skill.sections)}
    for place, names in named.items():
        for name in names:
            if name not in skill.inputs:
                yield f"{place}: `{name}` is no input. Add it to `input_schema.properties`"
