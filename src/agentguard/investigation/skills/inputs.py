"""A question as a skill's inputs."""

from pydantic import JsonValue

from agentguard.investigation.record import Question
from agentguard.investigation.skills.skill import FIELDS

Inputs = dict[str, JsonValue]


def inputs_of(question: Question) -> Inputs:
    fields = {name: value for name in FIELDS if (value := getattr(question, name))}
    return {name: value for name, value in question.inputs.items() if value not in ("", [], None)} | fields


def with_inputs(question: Question, inputs: Inputs) -> Question:
    fields = {name: str(inputs.get(name, getattr(question, name))) for name in FIELDS}
    others = {name: value for name, value in inputs.items() if name not in FIELDS}
    return question.model_copy(update=fields | {"inputs": others})


def strings(value: JsonValue) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else []
