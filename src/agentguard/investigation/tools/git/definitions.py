"""The functions, classes and constants of a source file, with their lines."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from posixpath import splitext

SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".vue", ".svelte")

_GO = re.compile(
    r"(?:func \((?:\w+ )?\*?(?P<owner>\w+)[^)]*\) |func |type |var |const )(?P<name>\w+)|(?:var|const) \("
)
_SCRIPT = re.compile(
    r"(?:export )?(?:default )?(?:declare )?(?:abstract )?(?:async )?"
    r"(?:function\*? ?|(?:class|interface|type|enum|const|let|var) )(?P<name>[\w$]+)"
)
_METHOD = re.compile(
    r"(?: {2}| {4}|\t)(?:(?:public|private|protected|static|async|get|set|override) )*"
    r"(?!(?:if|for|while|switch|catch|return|function)\b)(?P<name>#?[\w$]+)(?:<[^(]*>)?\(.*\{\s*$"
)


@dataclass(frozen=True, slots=True)
class Definition:
    name: str
    """`Cart.total` for a method."""
    first: int
    last: int
    parameters: str | None = None
    """Of a Python function."""

    @property
    def owner(self) -> str:
        """The name by which another file gets at it."""
        return self.name.partition(".")[0]


def parsed(source: bytes) -> ast.Module | None:
    """None if this Python cannot read it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def definitions(path: str, source: bytes) -> list[Definition] | None:
    """A class comes before its methods. None if the language or the file cannot be read."""
    suffix = splitext(path)[1]
    if suffix in (".py", ".pyi"):
        return list(_python(tree.body, "")) if (tree := parsed(source)) else None
    if suffix == ".go" or suffix in SCRIPTS:
        return _by_layout(source.decode("utf-8-sig", "replace").split("\n"), go=suffix == ".go")
    return None


def innermost(found: list[Definition], lines: list[int]) -> list[Definition]:
    by_line = {line: each for each in found for line in range(each.first, each.last + 1)}
    return list(dict.fromkeys(by_line[line] for line in lines if line in by_line))


def _python(body: list[ast.stmt], prefix: str) -> Iterator[Definition]:
    for node in body:
        last = node.end_lineno or node.lineno
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                first = min(each.lineno for each in (node, *node.decorator_list))
                if isinstance(node, ast.ClassDef):
                    yield Definition(prefix + node.name, first, last)
                    yield from _python(node.body, f"{prefix}{node.name}.")
                else:
                    yield Definition(prefix + node.name, first, last, _parameters(node.args))
            case ast.Assign(targets=targets) if not prefix:
                names = (each for target in targets for each in getattr(target, "elts", [target]))
                yield from (
                    Definition(each.id, node.lineno, last) for each in names if isinstance(each, ast.Name)
                )
            case ast.AnnAssign(target=ast.Name(id=name)) if not prefix:
                yield Definition(name, node.lineno, last)
            case ast.If() | ast.Try():
                yield from _python([*node.body, *node.orelse], prefix)


def _parameters(arguments: ast.arguments) -> str:
    """Without types, and without the values of defaults, which may be secrets."""
    placed = [each.arg for each in (*arguments.posonlyargs, *arguments.args)]
    required = len(placed) - len(arguments.defaults)
    names = [name + "=…" * (place >= required) for place, name in enumerate(placed)]
    if arguments.vararg or arguments.kwonlyargs:
        names.append(f"*{arguments.vararg.arg if arguments.vararg else ''}")
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    names += [each.arg + "=…" * bool(default) for each, default in keywords]
    return ", ".join([*names, *([f"**{arguments.kwarg.arg}"] if arguments.kwarg else [])])


def _by_layout(lines: list[str], *, go: bool) -> list[Definition]:
    """As git's hunk headings do: a definition starts in the first column, and the next line there ends it."""
    found: list[Definition] = []
    growing: list[int] = []
    in_class = in_group = False
    for number, line in enumerate(lines, 1):
        line = line[:500]
        name = ""
        if line[:1].strip() and line[0] not in ")]}>":
            growing = []
            if start := (_GO if go else _SCRIPT).match(line):
                name = ".".join(filter(None, start.groupdict().values()))
            in_class, in_group = bool(start and "class " in start[0]), bool(start and not name)
        elif in_class and (method := _METHOD.match(line)):
            growing, name = growing[:1], f"{found[growing[0]].name}.{method['name']}"
        elif in_group and (member := re.match(r"\t(\w+)", line)):
            growing, name = [], member[1]
        if name:
            growing.append(len(found))
            found.append(Definition(name, number, number))
        for place in growing if line.strip() else ():
            found[place] = replace(found[place], last=number)
    return found
