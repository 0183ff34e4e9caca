"""YAML from anyone, within bounds. A few lines of it can stand for millions of values."""

from collections.abc import Iterator
from typing import Any

import yaml

from agentguard.errors import InvalidInputError
from agentguard.text import one_line

MAX_MANIFEST_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 100_000
_LONGEST_NUMBER = 1000  # characters; not every PyYAML bounds `1:1:1:...`, a number in base 60
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    """Gives only what JSON can hold, so dates stay as they were typed."""


_Loader.add_constructor(_TAG + "timestamp", _Loader.construct_yaml_str)  # type: ignore[type-var]
for _name in ("binary", "omap", "pairs", "set"):
    _Loader.add_constructor(_TAG + _name, _Loader.construct_undefined)  # type: ignore[type-var]


def documents_in(data: bytes, source: str) -> list[tuple[yaml.Node, Any]]:
    """Those that are not empty. Each value comes after its node, which knows the lines."""
    if len(data) > MAX_MANIFEST_BYTES:
        raise InvalidInputError("is over 1 MiB", place=source, fix="Split it into several files.")
    try:
        _check_events(data, source)
        nodes = list(yaml.compose_all(data, _Loader))
        _check_nodes(nodes, source)
        return [(node, fields) for node in nodes if (fields := _constructed(node, source)) is not None]
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml's own limit, which it meets as it looks ahead
            raise _too_deep(_line(source, error.problem_mark)) from None
        fix = "Indent with spaces, and quote text that holds `: ` or starts with a quote or `!`."
        if "\N{NO-BREAK SPACE}".encode() in data:
            fix += " It also holds no-break spaces, as text from a web page may. Make them plain spaces."
        raise InvalidInputError(
            f"is not valid YAML ({error.problem})", place=_line(source, error.problem_mark), fix=fix
        ) from None
    except yaml.YAMLError:
        raise InvalidInputError("is not UTF-8 text", place=source, fix="Save it as UTF-8.") from None


def _constructed(node: yaml.Node, source: str) -> Any:
    try:
        return _Loader("").construct_document(node)
    except (ValueError, LookupError, OverflowError) as error:
        raise InvalidInputError(
            f"holds a bad value ({one_line(str(error))})", place=source, fix="Quote it."
        ) from None


def _check_events(data: bytes, source: str) -> None:
    """Comes before the nodes are made, since very deep YAML overflows the C stack then."""
    depth = 0
    for count, event in enumerate(yaml.parse(data, Loader=_Loader)):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_deep(_line(source, event.start_mark))
        if count > 4 * MAX_VALUES:  # a value makes at most three
            raise _too_many(source)


def _check_nodes(roots: list[yaml.Node], source: str) -> None:
    """Measures the whole file as its aliases expand."""
    pending, count, size = [(root, 1) for root in roots], 0, 0
    while pending:
        node, depth = pending.pop()
        if isinstance(node, yaml.ScalarNode):
            if (size := size + len(node.value)) > MAX_MANIFEST_BYTES:
                raise InvalidInputError(
                    "is over 1 MiB once its aliases are expanded", place=source, fix="Split it."
                )
            if len(node.value) > _LONGEST_NUMBER and node.tag in (_TAG + "int", _TAG + "float"):
                place = _line(source, node.start_mark)
                raise InvalidInputError("holds too long a number", place=place, fix="Quote it.")
            continue
        if (count := count + len(node.value)) > MAX_VALUES:
            raise _too_many(source)
        if depth > MAX_DEPTH:
            raise _too_deep(_line(source, node.start_mark))
        children = node.value if isinstance(node, yaml.SequenceNode) else _keys_and_values(node, source)
        pending += ((child, depth + 1) for child in children)


def _keys_and_values(mapping: yaml.Node, source: str) -> Iterator[yaml.Node]:
    """Refuses a repeated key, which YAML would drop in silence."""
    seen = set()
    for key, value in mapping.value:
        name = key.value if isinstance(key, yaml.ScalarNode) else key
        if name in seen:
            shown = one_line(name) if isinstance(name, str) else "A key"
            place = _line(source, key.start_mark)
            raise InvalidInputError(f"`{shown}` appears twice", place=place, fix="Merge the two.")
        seen.add(name)
        yield from (key, value)


def _line(source: str, mark: Any) -> str:
    return f"{source}:{mark.line + 1}" if mark else source


def _too_deep(place: str) -> InvalidInputError:
    return InvalidInputError(f"is nested more than {MAX_DEPTH} levels deep", place=place, fix="Flatten it.")


def _too_many(source: str) -> InvalidInputError:
    return InvalidInputError(f"holds more than {MAX_VALUES:,} values", place=source, fix="Split it.")
