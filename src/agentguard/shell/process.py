"""One program as it runs, and how its effects are written down."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from agentguard.shell import holes
from agentguard.shell.effects import Effect, Kind, Scope, Tag
from agentguard.shell.places import is_scratch_folder, is_stream
from agentguard.shell.state import Shell

_LOOPBACK = re.compile(
    r"(\w+://)?([^/@]*@)?(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|(?=:\d))(:[^/@]*)?(/|$)"
)
_LOGIN = re.compile(r"(?<=://)[^/@]*@")


class Interpreter(Protocol):
    """How a program runs another. Each method returns what is printed."""

    def text(self, text: str, shell: Shell, stdin: str | None, masked: bool) -> str: ...

    def command(self, argv: Sequence[str], shell: Shell, stdin: str | None, masked: bool) -> str: ...


@dataclass(slots=True)
class Process:
    name: str
    args: Sequence[str]
    shell: Shell
    interpreter: Interpreter
    stdin: str | None = None
    masked: bool = False
    action: str = ""
    path: str = ""
    read: list[str] = field(default_factory=list)  # the content of each file that it has read
    _shown: tuple[str, ...] | None = None

    def emit(
        self, kind: Kind, target: str = "", scope: Scope = Scope.NONE, tags: Collection[str] = ()
    ) -> None:
        if self._shown is None:
            self._shown = tuple(map(holes.shown, self.args))
        self.shell.record.add(
            Effect(
                kind,
                self.name,
                holes.shown(self.action),
                self._shown,
                holes.shown(target),
                scope,
                tuple(sorted(set(map(str, tags)))) if tags else (),
                self.shell.via,
                holes.shown(self.path) if kind is Kind.EXEC else "",
            )
        )

    def runs(self, tags: Collection[str] = ()) -> None:
        if self.masked or self.shell.record.exited:
            tags = (*tags, Tag.MASKED)
        self.emit(Kind.EXEC, self.shell.cwd, self.shell.locate(self.shell.cwd)[0], tags)

    def touches(self, kind: Kind, word: str, tags: Collection[str] = (), content: str = holes.FILE) -> None:
        """A read, write or delete. `content` is what a write leaves in the file."""
        shell = self.shell
        path = shell.path(word)
        if kind is Kind.READ and word in ("-", "/dev/stdin"):
            self.read.append(self.stdin or "")
        elif kind is Kind.READ:
            self.read.append(shell.content(path))
        if word in ("", "-") or (is_stream(path) and kind is not Kind.DELETE and "replace" not in tags):
            return
        scope, found = shell.locate(path)
        if kind is Kind.READ and path.removesuffix("/*") == shell.record.site.home:
            found |= {Tag.SECRET}  # all of the home folder includes its keys
            self.read.append(holes.SECRET)
        if kind is Kind.WRITE and "permissions" not in tags:
            if scope is Scope.OUTSIDE and is_scratch_folder(path):  # as in `tar -C /tmp`
                scope, found = Scope.SCRATCH, frozenset()
            before = shell.record.files.get(path, "") if "append" in tags else ""
            shell.record.charge(len(before))
            shell.record.files[path] = before + content
        self.emit(kind, path, scope, (*found, *tags))

    def connects(self, address: str, tags: Collection[str] = (), payload: str = "") -> None:
        """`payload` is all else that it was given. A secret in that is sent, whatever the request."""
        marks = set(tags)
        sent = _LOGIN.sub("", address) + (payload if Tag.OUTBOUND in marks else "")
        if _LOOPBACK.match(address):
            marks.discard(Tag.OUTBOUND)
        elif holes.SECRET in sent + payload or holes.ENVIRONMENT in sent + payload:
            marks |= {Tag.OUTBOUND, Tag.SECRET}
        elif holes.CREDENTIAL in sent:
            marks |= {Tag.OUTBOUND, "credential"}
        elif holes.OUTSIDE in sent and Tag.OUTBOUND in marks:
            marks.add("outside")
        self.emit(Kind.NETWORK, address, Scope.REMOTE, marks)

    def received(self) -> str:
        """What it works on: the files that it read or, failing those, its input."""
        return "".join(self.read) if self.read else holes.FILE if self.stdin is None else self.stdin

    def inner(self, *, remote: bool = False) -> Shell:
        return self.shell.wrapped(self.name, remote=remote)
