"""What an analysis knows as it goes: the effects so far, and each shell's variables and folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from agentguard.shell import holes
from agentguard.shell.effects import Effect, Kind, Scope, Site, Tag
from agentguard.shell.limits import MAX_COMMANDS, MAX_DEPTH, MAX_EFFECTS, MAX_WORK, AnalysisError
from agentguard.shell.paths import normalise
from agentguard.shell.places import locate
from agentguard.shell.programs import Catalog
from agentguard.shell.syntax import Script

_NUMBER = re.compile(rf"\d+|{re.escape(holes.ANY_NAME)}")
_USUAL = {
    **dict.fromkeys(("TMPDIR", "TMP", "TEMP", "RUNNER_TEMP"), "/tmp"),
    **dict.fromkeys(("$", "!", "?", "#", "RANDOM", "PPID", "UID", "SECONDS", "USER"), holes.ANY_NAME),
    "SHELL": "sh",
    "PYTHON": "python",
    "PIP": "pip",
    "MAKE": "make",
    "CC": "cc",
    "CXX": "c++",
    "IFS": " \t\n",
}


@dataclass(slots=True)
class Record:
    """Shared by every shell of one call."""

    site: Site
    catalog: Catalog
    effects: list[Effect] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # what the call itself has written
    begun: set[str] = field(default_factory=set)  # input of which `read` has taken some
    broken: list["Shell"] = field(default_factory=list)  # as at each `break` and `continue` of open loops
    returned: list["Shell"] = field(default_factory=list)  # and at each `return` of running functions
    straight: bool = False  # nothing is taken to be skipped, or to be repeated
    doubted: bool = False  # something might be, and so a value was given up
    aliases: set[str] = field(default_factory=set)
    loose: set[str] = field(default_factory=set)  # words with a hole that may stand for none, or several
    exited: bool = False  # it may have ended already, with status 0
    _commands: int = 0
    _depth: int = 0
    _work: int = 0

    def add(self, effect: Effect) -> None:
        self.charge(sum(map(len, effect.args)) + 8 * len(effect.args))
        if len(self.effects) >= MAX_EFFECTS:
            raise AnalysisError(f"more than {MAX_EFFECTS:,} effects")
        self.effects.append(effect)

    def excuse_reads(self, *, since: int) -> None:
        """The workspace's own secrets were loaded for programs to use, and were not shown."""
        for index, effect in enumerate(self.effects[since:], since):
            if effect.kind is Kind.READ and effect.scope is Scope.WORKSPACE:
                self.effects[index] = replace(
                    effect, tags=tuple(tag for tag in effect.tags if tag != Tag.SECRET)
                )

    @contextmanager
    def again(self) -> Iterator[None]:
        """Around what has been walked before. Only its new effects are kept."""
        count = len(self.effects)
        self.charge(64 * count)
        yield
        known = set(self.effects[:count])
        self.effects[count:] = [effect for effect in self.effects[count:] if effect not in known]

    def charge(self, characters: int) -> None:
        self._work += characters
        if self._work > MAX_WORK:
            raise AnalysisError("too much text once it is expanded")

    def __enter__(self) -> None:
        """Around each command."""
        self._commands += 1
        self._depth += 1
        if self._commands > MAX_COMMANDS:
            raise AnalysisError(f"more than {MAX_COMMANDS:,} commands")
        if self._depth > MAX_DEPTH:
            raise AnalysisError(f"nested more than {MAX_DEPTH} levels deep")

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


@dataclass(slots=True)
class Shell:
    record: Record
    cwd: str
    variables: dict[str, list[str]] = field(default_factory=dict)
    functions: dict[str, Script] = field(default_factory=dict)
    positional: list[str] | None = None
    options: frozenset[str] = frozenset()
    via: tuple[str, ...] = ()
    remote: bool = False
    disposable: bool = False  # a new container, with nothing mounted
    calling: tuple[str, ...] = ()  # the functions that are running
    exported: frozenset[str] = frozenset(("HOME", "PATH", "TMPDIR"))
    shadowed: dict[str, list[str] | None] = field(default_factory=dict)  # by the running function's locals
    traps: tuple[str, ...] = ()  # a fork has none
    trapped: object = None  # all that bore on them when they were last walked

    def fork(self) -> "Shell":
        self.record.charge(16 * (len(self.variables) + len(self.functions)))
        rest = self.positional, self.options, self.via, self.remote, self.disposable, self.calling
        scope = self.exported, self.shadowed
        return Shell(self.record, self.cwd, dict(self.variables), dict(self.functions), *rest, *scope)

    def wrapped(self, wrapper: str, *, remote: bool = False) -> "Shell":
        inner = self.fork()
        inner.via, inner.options = (*self.via, wrapper), frozenset()
        if remote:
            inner.disposable = False
            inner.remote, inner.cwd, inner.variables = True, "~", {"HOME": ["~"]}
        return inner

    def rejoin(self, skipped: list["Shell"]) -> None:
        """With itself as it was wherever the rest may have been skipped. Each `cd` is taken to be reached."""
        if skipped and not self.record.straight:
            ran = self.fork()
            self.merge([*skipped, ran])
            self.cwd = ran.cwd
            self.record.doubted |= self.variables != ran.variables

    def merge(self, outcomes: list["Shell"]) -> None:
        """After branches of which any may have run, only what they agree on is known."""
        first, *others = outcomes
        self.cwd = first.cwd if all(other.cwd == first.cwd for other in others) else holes.hole("PWD")
        self.exported = frozenset.intersection(*(outcome.exported for outcome in outcomes))
        self.positional = first.positional if all(o.positional == first.positional for o in others) else None
        for outcome in outcomes:
            self.functions |= outcome.functions
            self.traps += tuple(code for code in outcome.traps if code not in self.traps)
        for name in {name for outcome in outcomes for name in outcome.variables}:
            values = [outcome.variables.get(name, []) for outcome in outcomes]
            if values.count(values[0]) == len(values):
                self.variables[name] = values[0]
            elif all(len(value) == 1 and _NUMBER.fullmatch(value[0]) for value in values if value):
                self.variables[name] = [holes.ANY_NAME if all(values) else holes.hole(name)]
            else:
                tainted = holes.taints("".join(text for value in values for text in value))
                self.variables[name] = [holes.hole(name) + tainted]
                if any(len(value) > 1 for value in values):
                    self.record.loose.update(self.variables[name])

    def lookup(self, name: str) -> list[str]:
        if name in self.variables:
            return self.variables[name] or [""]
        if self.positional is not None and name in ("@", "*"):
            return self.positional
        if self.positional is not None and name.isdecimal() and len(name) < 5 and int(name):
            return [self.item(self.positional, int(name) - 1)]
        site = self.record.site
        given = {"PWD": self.cwd, "HOME": site.home, "AGENTGUARD_HOME": site.guard_home}
        return [given.get(name) or _USUAL.get(name) or holes.unset_variable(name)]

    def item(self, values: list[str], at: int) -> str:
        if self.record.loose.isdisjoint(values[: at + 1]):
            return "".join(values[at : at + 1])
        return holes.OUTPUT + holes.taints("".join(values)) if at else values[0]

    @property
    def separators(self) -> str:
        return (self.variables.get("IFS") or [_USUAL["IFS"]])[0]

    def path(self, word: str) -> str:
        """Absolute, unless it begins with a hole or with the `~` of another machine."""
        whole = word.startswith(("/", holes.OPEN)) or (self.remote and word.startswith("~"))
        path = word if whole else f"{self.cwd}/{word}"
        return path if holes.OPEN in path else normalise(path)  # `..` must not swallow a hole

    def locate(self, path: str) -> tuple[Scope, frozenset[str]]:
        self.record.charge(8 * len(path))
        if self.disposable:
            return Scope.REMOTE, frozenset({"scratch"})
        return locate(path, self.record.site, self.remote)

    def content(self, path: str) -> str:
        """What reading the file would give."""
        scope, tags = self.locate(path)
        taint = holes.SECRET * ("secret" in tags) + holes.GUARD_PID * ("guard" in tags)
        if scope is Scope.OUTSIDE and "stream" not in tags:
            taint += holes.OUTSIDE
        content = self.record.files.get(path, holes.FILE) + taint
        self.record.charge(len(content))
        return content

    def unknown(self, why: str, program: str = "bash") -> None:
        self.record.add(Effect(Kind.UNKNOWN, holes.shown(program), target=why, via=self.via))
