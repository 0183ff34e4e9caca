"""What one file says that it needs, before any name is looked up."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import splitext

from agentguard.investigation.tools.git.definitions import SCRIPTS, parsed

_DOTTED_STRING = re.compile(rb"""["']([\w/-]*(?:[./][\w-]+)+)(?::[\w.]+)?["']""")
_NEXT_STATEMENT = re.compile(rb"\n(?=(?:def|class|async def) |@|[A-Za-z_]\w* ?[=:] )")
_COMPUTED_IN_PYTHON = re.compile(rb"""\b(?:import_module|__import__)\(\s*(?!["'][\w.]+["']\s*[,)])""")
_SKIPPED = r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_IN_SCRIPT = re.compile(
    r"""(?<![\w$.])(?:(?:import|export)\b(?P<clause>[\w$\s,*{}]{0,4000}?)\bfrom\s*|import\s*"""
    r"""|(?:import|require)\s*\(\s*)["'](?P<target>[^"'\n]+)["'](?!\s*\+)"""
    rf"""|(?<![\w$.])(?P<computed>(?:import|require)\s*\()|{_SKIPPED}""",
    re.DOTALL,
)
_COMMENT_LINE = re.compile(r"(?m)(^|\s)//[^\n'\"`]*$")
_GO_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_GO_BODY = re.compile(r"^(?:func|type|var|const)\b", re.MULTILINE)
_GO_PATH = re.compile(r"""["`]([^"`\s]+)["`]""")


@dataclass(frozen=True, slots=True)
class Import:
    target: str
    """As it is written, such as `..cart` or `./cart.js`."""
    line: int
    names: tuple[tuple[str, str], ...] = ()
    """Each name that is taken, with what the importer calls it. Empty if the whole module is."""
    only_types: bool = False


@dataclass(frozen=True, slots=True)
class Needs:
    imports: tuple[Import, ...]
    strings: frozenset[str]
    """Those that look like a dotted module or a file's name."""
    computes: bool
    """It imports by a name that is made at run time."""


def language_of(path: str) -> str:
    suffix = splitext(path)[1]
    return "script" if suffix in SCRIPTS else {".py": "python", ".pyi": "python", ".go": "go"}.get(suffix, "")


def needs_of(language: str, source: bytes) -> Needs | None:
    """None if it cannot be parsed."""
    strings = frozenset(each.decode() for each in _DOTTED_STRING.findall(source))
    if language == "python":
        if not (tree := _as_far_as_its_imports(source)):
            return None
        return Needs(tuple(_python(tree.body)), strings, bool(_COMPUTED_IN_PYTHON.search(source)))
    text = source.decode("utf-8-sig", "replace")
    if language == "go":
        return Needs(tuple(_go(text)), strings, computes=False)
    text = _COMMENT_LINE.sub(r"\1", text)  # one may stand between the braces of an import
    found = [each for each in _IN_SCRIPT.finditer(text) if each["target"] or each["computed"]]
    imports = tuple(_script(each, text) for each in found if each["target"])
    return Needs(imports, strings, computes=len(imports) < len(found))


def _as_far_as_its_imports(source: bytes) -> ast.Module | None:
    """Most of the time goes into parsing, and no import comes after the last use of that word."""
    rest = _NEXT_STATEMENT.search(source, max(source.rfind(b"import"), 0))
    return (rest and parsed(source[: rest.start()])) or parsed(source)


def _python(body: list[ast.stmt], only_types: bool = False) -> Iterator[Import]:
    for node in body:
        if isinstance(node, ast.Import):
            yield from (Import(each.name, node.lineno, only_types=only_types) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = tuple((each.name, each.asname or each.name) for each in node.names)
            yield Import("." * node.level + (node.module or ""), node.lineno, names, only_types)
        else:
            test = node.test if isinstance(node, ast.If) else None
            for_types = "TYPE_CHECKING" in (getattr(test, "id", ""), getattr(test, "attr", ""))
            yield from _python(getattr(node, "body", []), only_types or for_types)
            for field in ("orelse", "finalbody", "handlers", "cases"):
                yield from _python(getattr(node, field, []), only_types)


def _script(found: re.Match[str], text: str) -> Import:
    clause = (found["clause"] or "").strip()
    only_types = clause.startswith(("type ", "type{"))
    braces = re.fullmatch(r"(?:type\s*)?\{(.*)\}", clause, re.DOTALL)
    parts = [words for each in (braces[1].split(",") if braces else ()) if (words := each.split())]
    names = tuple((words[words[0] == "type" and len(words) % 2 == 0], words[-1]) for words in parts)
    if (not braces and clause and "*" not in clause) or clause == "*":  # a default, or all that it exports
        names = (("*", "*"),)
    return Import(found["target"], text.count("\n", 0, found.start()) + 1, names, only_types)


def _go(text: str) -> Iterator[Import]:
    """The language puts every import before the first declaration."""
    bare = _GO_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    head = bare[: body.start()] if (body := _GO_BODY.search(bare)) else bare
    return (Import(each[1], head.count("\n", 0, each.start()) + 1) for each in _GO_PATH.finditer(head))
