"""resources.md"""

import re
from collections.abc import Iterator

from ..schemas import Schema, definitions
from .markdown import code, table

_INTRO = """# Resources

The kinds of `agentguard.dev/v1alpha1`. All are namespaced. A laptop reads the same YAML for AgentRuns,
AgentPolicies and RecoveryPlans. `kubectl explain agentrun.spec.budgets` prints the same descriptions,
and [`crds/`](../../crds) has every limit. See also [phases, conditions and admission](conditions.md),
and [an example of each kind](../../operator/examples)."""
_OWNER = re.compile(r"\s*(Set by .*)", re.DOTALL)
_FOREIGN = "x-kubernetes-preserve-unknown-fields"  # as on a pod's spec, which Kubernetes describes


def blocks() -> Iterator[str]:
    kinds = [(each["spec"]["names"], each["spec"]["versions"][0]["schema"]) for each in definitions()]
    yield _INTRO
    yield table(
        ["kind", "short name", "what it is"],
        (
            (
                f"[{names['kind']}](#{names['kind'].lower()})",
                code(*names.get("shortNames", ())),
                schema["openAPIV3Schema"]["description"],
            )
            for names, schema in kinds
        ),
    )
    for names, schema in kinds:
        yield f"## {names['kind']}"
        for name in ("spec", "status"):
            if part := schema["openAPIV3Schema"]["properties"].get(name):
                yield f"**`{name}`**: {part['description']}"
                yield table(["field", "type", "meaning"], _fields(part, "", {}))


def _fields(parent: Schema, prefix: str, seen: dict[str, Schema]) -> Iterator[tuple[str, str, str]]:
    """Who sets a field is said only where that differs from its parent, and an object's fields only once."""
    inherited = _OWNER.split(parent["description"])[1:]
    for name, field in parent.get("properties", {}).items():
        meaning, *owner = _OWNER.split(field["description"])
        meaning = meaning if owner == inherited else field["description"]
        kind = _type(field) + (", required" if name in parent.get("required", ()) else "")
        path, inner = prefix + name, field.get("items", field)
        if twin := next((other for other, each in seen.items() if each == inner.get("properties")), None):
            yield code(path), kind, f"{meaning} Its fields are as in {code(twin)}."
            continue
        yield code(path), kind, meaning
        if "properties" in inner and name != "conditions" and _FOREIGN not in field:
            seen[path] = inner["properties"]
            below = f"{path}[]." if "items" in field else f"{path}."
            yield from _fields(inner | {"description": field["description"]}, below, seen)


def _type(field: Schema) -> str:
    if "enum" in field:
        return code(*filter(None, field["enum"]))
    if "items" in field:
        return "list" if field["items"].get("type") == "object" else f"list of {_type(field['items'])}"
    if "additionalProperties" in field:
        return "map"
    if "minimum" in field and field.get("maximum", 2**31) < 2**31 - 1:
        return f"{field['minimum']:g} to {field['maximum']:,.0f}"
    return "time" if field.get("format") == "date-time" else str(field.get("type", "any"))
