"""chart-values.md"""

from collections.abc import Iterator

import yaml

from ..schemas import Schema, chart_values
from .markdown import code, table

_INTRO = """# Chart values

An unknown name, a wrong type or a contradiction is refused before anything is installed.
[Installing](../guides/install.md) shows their use."""


def blocks() -> Iterator[str]:
    schema, defaults = chart_values()
    yield _INTRO
    for name, values in defaults.items():
        section = schema["properties"][name]
        yield f"## {name}"
        yield section["description"]
        yield table(["value", "default", "meaning"], _rows(section, values, f"{name}."))


def _rows(parent: Schema, defaults: Schema, prefix: str) -> Iterator[tuple[str, str, str]]:
    for name, value in parent["properties"].items():
        default = defaults.get(name)
        if not (default and "properties" in value):
            yield code(prefix + name), _default(default), value["description"] + _choices(value)
        if "properties" in value:
            yield from _rows(value, default or {}, f"{prefix}{name}.")
        elif "properties" in value.get("items", {}):
            yield from _rows(value["items"], {}, f"{prefix}{name}[].")


def _default(value: object) -> str:
    if value in (None, "", [], {}):
        return ""
    return code(yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=200).strip()[1:-1])


def _choices(value: Schema) -> str:
    choices = [each for each in value.get("enum", ()) if each]
    told = all(code(each) in value["description"] for each in choices)
    return "" if told else f" One of {code(*choices)}."
