"""Whether the parts of a skill fit each other, so that a slip is found before a question is asked."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agentguard.guard.sealing import holds_secret
from agentguard.investigation.skills.fields import choices, properties_of
from agentguard.investigation.tools.builtin import BUILTINS
from agentguard.trace.events import Arguments

if TYPE_CHECKING:
    from agentguard.investigation.skills.skill import Skill

Place = tuple[str | int, ...]
Faults = Iterator[tuple[Place, str]]
_NO_INPUT = "is no input. Add it to `input_schema.properties`"


def faults_of(skill: "Skill") -> Faults:
    for check in (_tools, _steps, _references, _sections, _conditions, _secrets):
        yield from check(skill)


def _tools(skill: "Skill") -> Faults:
    for number, tool in enumerate(skill.tools):
        if "." not in tool and tool not in BUILTINS:
            yield (
                ("tools", number),
                f"`{tool}` is no built-in tool. {choices(tool, [*BUILTINS, 'SERVER.TOOL'])}",
            )


def _steps(skill: "Skill") -> Faults:
    for number, step in enumerate(skill.steps):
        if not skill.allows(step.tool):
            yield ("steps", number, "tool"), f"`{step.tool}` is not allowed. Add it to `tools`"
        if builtin := BUILTINS.get(step.tool):
            known = list(builtin.arguments.model_fields)
            for name in step.arguments.keys() - known:
                yield ("steps", number, "arguments", name), f"is not an argument. {choices(name, known)}"


def _references(skill: "Skill") -> Faults:
    for number, step in enumerate(skill.steps):
        for reference in step.references():
            tool, _, value = reference.rpartition(".")
            if not tool and value not in ("question", *skill.inputs):
                yield ("steps", number), f"`{value}` {_NO_INPUT}"
            elif tool and tool not in (earlier.tool for earlier in skill.steps[:number]):
                yield ("steps", number), f"`{reference}` needs an earlier step that calls {tool}. Add one"
            elif tool in BUILTINS and value not in (known := BUILTINS[tool].values):
                yield ("steps", number), f"{tool} gives no `{value}`. {choices(value, list(known))}"


def _sections(skill: "Skill") -> Faults:
    names = [each.name for each in skill.sections]
    topics = [x for tool in skill.tools for x in (BUILTINS[tool].topics if tool in BUILTINS else ["result"])]
    for number, part in enumerate(skill.sections):
        place = "sections", number
        if part.name in names[:number]:
            yield place, f"`{part.name}` appears twice. Rename one"
        if not (part.findings or part.headings or part.passages or part.memories):
            yield place, "draws on nothing. Give it `findings`, `headings`, `passages` or `memories`"
        for topic in part.findings:
            if topic not in topics and not skill.allows(topic):
                yield (*place, "findings"), f"no allowed tool gives `{topic}`. {choices(topic, topics)}"
    required = skill.output_schema.get("required")
    for name in [*properties_of(skill.output_schema), *(required if isinstance(required, list) else ())]:
        if name not in names:
            yield ("output_schema",), f"`{name}` is no section. {choices(str(name), names)}"


def _secrets(skill: "Skill") -> Faults:
    """A step's arguments are stored and shown as they are sent, so no marker could stand in for one."""
    given: dict[Place, Arguments] = {("when", "assume"): skill.when.assume}
    given |= {("steps", number, "arguments"): step.arguments for number, step in enumerate(skill.steps)}
    for place, values in given.items():
        if holds_secret(values):
            yield (
                place,
                "holds a secret, which would be stored and shown. Give it to the tool's server instead",
            )


def _conditions(skill: "Skill") -> Faults:
    when = skill.when
    named: dict[Place, tuple[str, ...]] = {("when",): (*when.subjects, *when.usual_for, *when.assume)}
    named |= {("steps", n): (*each.given, *each.unless) for n, each in enumerate(skill.steps)}
    named |= {("sections", n): (*each.given, *each.unless) for n, each in enumerate(skill.sections)}
    for place, names in named.items():
        yield from ((place, f"`{name}` {_NO_INPUT}") for name in names if name not in skill.inputs)
