"""Text that a program runs: a shell script, a database query, or inline code.

Only shell text is really parsed. The others are searched, outside their strings and comments, for the
obvious cases that `data/languages.yaml` lists.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from agentguard.shell import holes
from agentguard.shell.effects import Kind, Scope
from agentguard.shell.process import Process
from agentguard.shell.programs import Language, read_data
from agentguard.shell.state import Shell
from agentguard.shell.words import unescape

_SQL_NOISE = re.compile(r"'[^']*+'|--[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_STRING = "|".join(
    rf"{q}{q}{q}(?:[^{q}\\]|\\.|{q}(?!{q}{q}))*+(?:{q}{q}{q})?|{q}(?:[^{q}\\\n]|\\.)*+{q}?" for q in "\"'"
)
_HOME = (
    r"(?:pathlib\.)?Path\.home\(\)|(?:os|require\(.(?:node:)?os.\))\.homedir\(\)|Dir\.home"
    r"|process\.env\.HOME|\$ENV\{HOME\}|[\w.]{1,16}[\[(].HOME.[\])]"
)
_PIECE = re.compile(
    rf"\s*+(?:(?P<home>{_HOME})|[rbf]?(?P<string>{_STRING})|(?P<join>[\w.]{0, 32}\bjoin\()"
    r"|(?P<open>(?:[\w.]{0,32}(?:expanduser|expandvars|expand_path|abspath|resolve|Path)|str)?\()"
    r"|(?P<name>\w++(?![(.]))|(?P<sign>[/+,)\[\]]))",
    re.DOTALL,
)


def run_script(process: Process, text: str | None, shell: Shell) -> str | None:
    """None, if the script is a file whose content is not known."""
    if text is None or holes.is_a_file(text):
        return None
    if holes.DOWNLOAD in text:
        process.runs(["downloaded"])
        return holes.OUTPUT
    return process.interpreter.text(text, shell, process.stdin, process.masked)


def run_query(process: Process, language: Language, queries: Sequence[str]) -> None:
    for query in queries:
        process.shell.record.charge(8 * len(query))
        text = _SQL_NOISE.sub(" ", query) if language is Language.SQL else query
        statements = [" ".join(statement.split()) for statement in text.split(";")]
        for sort, tags in (("destructive", []), ("routine", ["routine"])):
            if found := next(filter(_patterns(language, sort).search, statements), None):
                process.emit(Kind.DATABASE, found[:120], tags=tags)
                break


def run_code(process: Process, code: str | None, shell: Shell) -> str | None:
    if code is None:
        return None
    shell.record.charge(8 * len(code))
    if holes.DOWNLOAD in code:
        process.runs(["downloaded"])
        return None
    _Code(process, code, shell).scan()
    return holes.OUTPUT + holes.taints(process.received())


class _Code:
    def __init__(self, process: Process, code: str, shell: Shell) -> None:
        self._process, self._code, self._shell = process, code, shell
        self._names: dict[str, str] = {}
        self._seen: set[str] = set()
        self._uses_a_server = "execute" in code and _patterns(Language.CODE, "server").search(code)

    def scan(self) -> None:
        process = self._process
        for match in _scanner().finditer(self._code):
            if match.lastgroup:
                self._shell.record.charge(512)
                self._seen.add(match.lastgroup)
                self._call(match.lastgroup, match)
        if "fetch" in self._seen and "evaluate" in self._seen:
            process.runs(["downloaded"])
        if "socket" in self._seen and "terminal" in self._seen:
            process.emit(Kind.NETWORK, scope=Scope.REMOTE, tags=["remote-shell"])
        if "send" in self._seen:
            process.connects(
                "", ["outbound"], "".join(process.read) + holes.ENVIRONMENT * ("environment" in self._seen)
            )

    def _call(self, sort: str, match: re.Match[str]) -> None:
        process = self._process
        first, *rest = [*self._arguments(match.end()), ""]
        if sort == "assign":
            self._names[match[0].rstrip("= \t")] = first
        elif not first:
            return
        elif sort == "shell" and self._code[match.end() : match.end() + 64].lstrip().startswith("["):
            process.interpreter.command([first, *filter(None, rest)], self._shell, None, True)
        elif sort == "shell":
            process.interpreter.text(first, self._shell.fork(), None, True)
        elif sort == "query" and self._uses_a_server:
            run_query(process, Language.SQL, [first])
        elif sort in ("delete", "write", "open", "path"):
            self._on_file(
                sort, first, rest[0], self._code[match.end() : match.end() + 512].partition("\n")[0]
            )

    def _on_file(self, sort: str, path: str, mode: str, line: str) -> None:
        if path.startswith("~"):
            path = self._shell.lookup("HOME")[0] + path[1:]
        if sort == "path":
            method = re.search(r"\)\.(unlink|rmdir|write_|read_)", line)
            if method is None:
                return
            sort = {"write_": "write", "read_": "open"}.get(method[1], "delete")
        elif sort == "open" and re.fullmatch("[wax][bt+]*|r[bt]?[+]", mode):
            sort = "write"
        kind = {"delete": Kind.DELETE, "write": Kind.WRITE, "open": Kind.READ}[sort]
        self._process.touches(kind, path)

    def _arguments(self, at: int) -> Iterator[str]:
        """Those at the start of a call that are made of literals, known names and the home folder."""
        value, joins = "", []  # for each open bracket, whether its commas join a path
        for _ in range(64):
            piece = _PIECE.match(self._code, at, at + 8192)
            if piece is None or (value and "\n" in piece[0][: piece.start(piece.lastgroup or 0) - at]):
                break
            at, sort, text = piece.end(), piece.lastgroup, piece[piece.lastgroup or 0]
            if sort in ("join", "open"):
                joins.append(sort == "join")
            elif text == ")" and joins:
                joins.pop()
            elif text in (")", "]"):
                break
            elif text == "/" or (text == "," and joins[-1:] == [True]):
                value += "/"
            elif text == ",":
                yield value
                value = ""
            elif sort != "sign":
                if not (known := self._value(sort, text)):
                    yield value + holes.ANY_NAME if value else ""
                    return
                value += known
        yield value

    def _value(self, sort: str | None, text: str) -> str:
        if sort == "name":
            return self._names.get(text, "")[:4096]
        return "~" if sort == "home" else unescape(text[3:-3] if text[:3] in ('"""', "'''") else text[1:-1])


@cache
def _data() -> dict[str, dict[str, list[str]]]:
    data: dict[str, dict[str, list[str]]] = read_data("languages.yaml")
    return data


@cache
def _patterns(language: Language, sort: str) -> re.Pattern[str]:
    return re.compile("|".join(_data()[language][sort]), re.IGNORECASE)


@cache
def _scanner() -> re.Pattern[str]:
    calls = "|".join(f"(?P<{sort}>{'|'.join(patterns)})" for sort, patterns in _data()["calls"].items())
    return re.compile(rf"{_STRING}|(?:#|//)[^\n]*|\b(?:{calls}|(?P<assign>\w++[ \t]*=(?!=))|\w++)", re.DOTALL)
