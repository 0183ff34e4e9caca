"""cel.md"""

from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import FieldDescriptorProto

from agentguard.guard.policy.cel import VARIABLES, VOCABULARY
from agentguard.shell.paths import within

from .markdown import code, flowed, table
from .proto import files

_INTRO = """# What a rule can see

A [policy's](../guides/policy.md) rules are written in [CEL](https://cel.dev), and type-checked against
these variables when it loads. The [tags of effects](../concepts/shell-analysis.md#an-effect) are listed
with the shell analysis."""
_TYPES = {
    FieldDescriptorProto.TYPE_STRING: "string",
    FieldDescriptorProto.TYPE_BOOL: "bool",
    FieldDescriptorProto.TYPE_INT64: "int",
}


def blocks() -> Iterator[str]:
    rules = files()["rules"]
    yield _INTRO
    yield f"The variables are {code(*VARIABLES)}."
    for name, message, place in rules.messages():
        yield f"## {name.lower()}"
        yield flowed(rules.comment(*place))
        yield table(
            ["field", "type", "meaning"],
            (_row(f"{name.lower()}.{it.name}", it, comment) for it, comment in rules.fields(message, place)),
        )
    yield "## Functions"
    yield "Besides CEL's own, its string, `cel.bind` and optional extensions are on."
    yield (
        f"`within(path, folder_or_glob)`: {within.__doc__} "
        'Paths are absolute, so write `run.workspace + "/migrations"` or `"**/*.sql"`.'
    )


def _row(name: str, field: FieldDescriptorProto, comment: str) -> tuple[str, str, str]:
    kind = _TYPES.get(field.type, "map")
    if field.label == field.LABEL_REPEATED and kind != "map":
        kind = f"list of {kind}"
    words = f" One of {code(*filter(None, VOCABULARY[name]))}." if name in VOCABULARY else ""
    return code(name), kind, comment + words
