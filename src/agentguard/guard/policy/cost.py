"""Reckons, from its syntax, the most that a CEL expression can cost on variables of given sizes.

The engine bounds only the turns of loops, and cannot be interrupted. A dozen chained `replace` calls would
fill any machine's memory, so the bound has to be known before it runs.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from google.protobuf.any_pb2 import Any as Packed
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

_MOST_TURNS = 10_000  # the engine's own limit, on all the loops of one evaluation
_MOST_REPEATS = 1000  # RE2's, on a{N}
_STEPS_A_CALL = 100
_BYTES_AN_ITEM = 24
_SEARCHES = {"contains", "indexOf", "lastIndexOf"}
_TESTS = {
    *("_&&_", "_||_", "!_", "_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_", "@in", "@not_strictly_false"),
    *("size", "startsWith", "endsWith", "matches", "within", "hasValue", *_SEARCHES),
}
_REFERENCES = {"_[_]", "_[?_]", "_?._", "_?_:_", "dyn", "or", "orValue", "value", "optional.of"}


class Size(NamedTuple):
    length: float
    """In bytes, with all that it holds. Inside a loop, the mean over its turns."""
    items: float = math.inf


@dataclass(frozen=True, slots=True)
class Node:
    kind: str
    parts: tuple["Node", ...] = ()
    words: tuple[str, ...] = ()
    """A literal's text, a variable's path, a function's name, or a loop's two variables."""


class Cost:
    """`size_of` is given a variable's name, and that of its field if one is selected."""

    def __init__(self, tree: Node, size_of: Callable[..., Size]) -> None:
        self.built = self.steps = 0.0
        self._size_of = size_of
        self._size(tree, {}, turns=1)

    def _size(self, node: Node, bound: Mapping[str, Size], turns: float) -> Size:
        match node.kind, node.words:
            case "literal", [text]:
                return Size(len(text) + 1)
            case "variable", [name, *fields] if name in bound:
                return Size(bound[name].length) if fields else bound[name]
            case "variable", path:
                size = self._size_of(*path[:2])
                return Size(size.length) if path[2:] else size
            case "loop", _:
                return self._of_loop(node, bound, turns)
        sizes = [self._size(part, bound, turns) for part in node.parts]
        if node.kind == "call":
            return self._of_call(node, sizes, bound, turns)
        length = sum(each.length for each in sizes) + 1
        if node.kind == "field":
            return Size(length)
        self.built += length * turns  # it shares its parts, but a comparison or a rewrite goes through each
        return Size(length, len(sizes))

    def _of_loop(self, node: Node, bound: Mapping[str, Size], turns: float) -> Size:
        """`cel.bind` is one too, over an empty list."""
        (item, total), (over, first, step, result) = node.words, node.parts
        whole, gathered = self._size(over, bound, turns), self._size(first, bound, turns)
        if whole.items:
            own = max(1, min(whole.items, whole.length * turns, _MOST_TURNS / turns))
            each = self._size(step, {**bound, item: Size(whole.length / own), total: gathered}, turns * own)
            gathered = Size(each.length * own, whole.items)
        return self._size(result, {**bound, total: gathered}, turns)

    def _of_call(self, node: Node, sizes: list[Size], bound: Mapping[str, Size], turns: float) -> Size:
        def longest(place: int) -> float:
            """One turn may have it all, unless it is the same in every turn."""
            part = node.parts[place]
            steady = part.kind == "literal" or (part.kind == "variable" and part.words[0] not in bound)
            return sizes[place].length * (1 if steady else turns)

        [name], length = node.words, sum(each.length for each in sizes)
        steps, built = length, 0.0
        if name == "matches":
            steps = sizes[0].length * longest(1) * _repeats(node.parts[1])
        elif name in _SEARCHES:
            steps = sizes[0].length * longest(1)
        elif name == "replace":
            sought = max(1, sizes[1].length - 1) if node.parts[1].kind == "literal" else 1
            length = sizes[0].length * max(1, longest(2) / sought)
        elif name == "join" and sizes[1:]:
            length += min(sizes[0]) * longest(1)
        elif name == "format":
            length = sizes[0].length * 200 + sizes[1].length * 4  # `%.999f`, and quotes or hex digits
        elif name == "strings.quote":
            length *= 2
        elif name == "split":
            built = length * _BYTES_AN_ITEM
        self.steps += (max(steps, length) + _STEPS_A_CALL) * turns
        if name in _TESTS:
            return Size(1)
        if name not in _REFERENCES:
            self.built += (built + length) * turns
        return Size(length, sum(each.items for each in sizes)) if name == "_+_" else Size(length)


def _repeats(pattern: Node) -> int:
    if pattern.kind != "literal":
        return _MOST_REPEATS
    counts = re.findall(r"(\d{1,4}),?\}", pattern.words[0])
    return min(math.prod(max(int(count), 1) for count in counts), _MOST_REPEATS)


def tree_of(serialized: bytes) -> Node:
    """From a packed `cel.expr.CheckedExpr`. The engine ships no classes for it, so fields go by number."""
    return _node(_fields(Packed.FromString(serialized).value)[4][0])


def _node(expr: bytes) -> Node:
    [(kind, [body])] = [each for each in _fields(expr).items() if each[0] != 2]  # all but its id
    fields = _fields(body)
    match kind:
        case 3:
            return Node("literal", words=(b"".join(fields[6] + fields[7]).decode("latin-1"),))
        case 4:
            return Node("variable", words=(fields[1][0].decode(),))
        case 5:
            operand = _node(fields[1][0])
            if operand.kind == "variable":
                return Node("variable", words=(*operand.words, fields[2][0].decode()))
            return Node("field", (operand,))
        case 6:
            return Node("call", tuple(map(_node, fields[1] + fields[3])), (fields[2][0].decode(),))
        case 7:
            return Node("collection", tuple(map(_node, fields[1])))
        case 8:
            entries = map(_fields, fields[2])
            return Node("collection", tuple(_node(part) for each in entries for part in each[3] + each[4]))
    parts = tuple(_node(fields[number][0]) for number in (2, 4, 6, 7))
    return Node("loop", parts, (fields[1][0].decode(), fields[3][0].decode()))


def _fields(message: bytes) -> defaultdict[int, list[Any]]:
    fields = defaultdict[int, list[Any]](list)
    for field in UnknownFieldSet(Empty.FromString(message)):  # type: ignore[attr-defined]
        fields[field.field_number].append(field.data)
    return fields
