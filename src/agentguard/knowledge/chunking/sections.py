"""Where source files, diffs and reports in JSON divide."""

import re
from collections.abc import Iterator, Sequence

from agentguard.knowledge.chunking.chunk import Section
from agentguard.knowledge.chunking.pieces import LONGEST

# By the look of a line, since a parser would know one language, and refuse a file that redaction has changed.
_DEFINITION = re.compile(
    r"""(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|final|async)\s+)*
    (?:(?:def|class|func|fn|fun|function|interface|type|struct|enum|trait|impl|module|object|message|service|rpc)
        \s+(?:\([^()]*\)\s*)?(?P<named>\w+)
      |(?:const|let)\s+(?P<assigned>\w+)[^=]{0,80}=\s*(?:async\s*)?(?:\(|function\b)
      |(?i:create\s+(?:or\s+replace\s+)?(?:table|function|view|trigger)\s+(?:if\s+not\s+exists\s+)?)(?P<sql>[\w.]+)
      |(?:resource|data|variable|output)\s+"(?P<block>[\w" -]+)"\s*\{
      |(?!(?:if|for|while|switch|catch|return|else)\b)(?:[\w<>\[\]*:]+\s+\*?){0,3}(?P<braced>\w+)\([^();]*\)\s*\{\s*$
    )""",
    re.VERBOSE,
)
_PREAMBLE = ("@", "#", "//", "/*", "*", "--")
_MEMBER = re.compile(r"""["']?([\w./-]+)["']?:(?:\s|$)""")
_TABLE = re.compile(r"\[+([^\[\]]+)\]+\s*$")
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@ ?(.*)")
_POSITIONS = re.compile(r"^(@@ [-+\d, ]+ @@|index \w+\.\.\w+.*)", re.MULTILINE)
_WIDEST = 300

Start = tuple[int, str]


def by_definition(lines: Sequence[str]) -> list[Section]:
    """Each with the comments and decorators above it. A long class is cut by its methods."""
    sections = []
    for outer in _between(_definitions(lines, 0, len(lines), indent=0), Section("", 0, len(lines))):
        inner = []
        if outer.heading and _is_long(outer, lines):
            indent = _inner_indent(lines[outer.start : outer.end])
            found = _definitions(lines, outer.start, outer.end, indent=indent) if indent else ()
            inner = [(line, f"{outer.heading}.{name}") for line, name in found]
        sections += _between(inner, outer)
    return sections


def by_key(lines: Sequence[str]) -> list[Section]:
    """Of YAML or indented JSON. What is short stays whole, since a key alone says little."""
    return list(_by_key(lines, Section("", 0, len(lines)), outside=-1, depth=2))


def by_table(lines: Sequence[str]) -> list[Section]:
    """Of TOML or INI."""
    starts = [(number, found[1]) for number, line in enumerate(lines) if (found := _TABLE.match(line))]
    return _between(starts, Section("", 0, len(lines)))


def by_hunk(lines: Sequence[str]) -> list[Section]:
    """A file's header goes with its first hunk. What comes before, such as a commit's message, is apart."""
    starts: list[Start] = []
    file, in_header, old, new = "", False, 0, 0
    for number, line in enumerate(lines):
        if (old > 0 or new > 0) and line[:1] in " +-\\":  # within a hunk, `--- x` is a line that was removed
            old, new = old - (line[:1] in " -"), new - (line[:1] in " +")
        elif line.startswith("diff --git ") or (line.startswith("--- ") and not in_header):
            file, in_header = _file_named(line), True
            starts.append((number, file))
        elif line.startswith("+++ ") and in_header and "/dev/null" not in line:
            file = _file_named(line)
        elif hunk := _HUNK.match(line):
            start = starts.pop()[0] if in_header else number
            starts.append((start, f"{file}: {hunk[3].strip()}".strip(": ")))
            in_header, old, new = False, int(hunk[1] or 1), int(hunk[2] or 1)
    return _between(starts, Section("", 0, len(lines)))


def without_positions(diff: str) -> str:
    return _POSITIONS.sub("", diff)


def _file_named(header: str) -> str:
    name = header.rpartition(" b/")[2] if header.startswith("diff") else header[4:].partition("\t")[0]
    return re.sub(r"^[ab]/", "", name.strip('" '))


def _between(starts: Sequence[Start] | Iterator[Start], whole: Section) -> list[Section]:
    marks = [(whole.start, whole.heading), *starts]
    ends = [*(line for line, _ in marks[1:]), whole.end]
    return [Section(name, line, end) for (line, name), end in zip(marks, ends, strict=True) if line < end]


def _definitions(lines: Sequence[str], start: int, end: int, *, indent: int) -> Iterator[Start]:
    for number in range(start, end):
        line = lines[number]
        if _indent(line) == indent and (found := _DEFINITION.match(line[indent:_WIDEST])):
            yield _with_preamble(lines, number, start), found[found.lastgroup or 0].replace('" "', ".")


def _by_key(lines: Sequence[str], whole: Section, *, outside: int, depth: int) -> Iterator[Section]:
    keys = [
        (indent, number, found[1])
        for number in range(whole.start, whole.end)
        if (indent := _indent(lines[number])) > outside and (found := _MEMBER.match(lines[number], indent))
    ]
    if not (keys and depth and _is_long(whole, lines)):
        yield whole
        return
    least = min(keys)[0]
    starts = [
        (_with_preamble(lines, number, whole.start), f"{whole.heading}.{name}".lstrip("."))
        for indent, number, name in keys
        if indent == least
    ]
    for part in _between(starts, whole):
        yield from _by_key(lines, part, outside=least, depth=depth - 1)


def _with_preamble(lines: Sequence[str], number: int, start: int) -> int:
    while number > start and lines[number - 1].lstrip().startswith(_PREAMBLE):
        number -= 1
    return number


def _is_long(section: Section, lines: Sequence[str]) -> bool:
    return sum(map(len, lines[section.start : section.end])) > LONGEST


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _inner_indent(lines: Sequence[str]) -> int:
    return min((indent for line in lines if line.strip() and (indent := _indent(line)) > 1), default=1)
