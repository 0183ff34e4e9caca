"""What is known about programs. It is data, so that a policy can add to it."""

from collections.abc import Iterable
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from agentguard.shell.effects import Kind
from agentguard.shell.paths import is_glob

_SELECTOR = r"(all|first|second|last|rest|all-but-last|script|input|@|[-./~][^|]*|[^|]+=)"
Text = Annotated[str, Field(min_length=1, max_length=1024)]


class Language(StrEnum):
    NONE = ""
    COMMAND = "command"  # a program and its arguments, as after `sudo`
    SHELL = "shell"
    SQL = "sql"
    NOSQL = "nosql"
    CODE = "code"  # Python, JavaScript, Ruby, Perl and the like


class Output(StrEnum):
    UNKNOWN = ""
    NOTHING = "nothing"  # or nothing that matters, such as lines that set up a shell
    NAME = "name"  # one word that is no path, such as a date
    PATHS = "paths"  # of files below the target
    INPUT = "input"  # some of its input, or of the files that it reads
    DOWNLOAD = "download"
    ENVIRONMENT = "environment"


class _Model(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        use_attribute_docstrings=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Behaviour(_Model):
    """One thing that a program does, and when."""

    action: str = Field(default="", max_length=1024)
    """The subcommand, such as `volume rm|prune`. Each word is a glob, and `**` is any number of words."""
    when: tuple[Text, ...] = Field(default=(), max_length=64)
    """Arguments that must all be there: a flag (`-f|--force`), one with a value (`-X=POST`) or a glob."""
    unless: tuple[Text, ...] = Field(default=(), max_length=64)
    """Arguments, written as in `when`, of which none may be there."""
    kind: Kind = Kind.EXEC
    """The kind of effect. With `exec`, the tags go on the program's own effect."""
    target: str = Field(default="", max_length=1024, pattern=rf"^({_SELECTOR}(\|{_SELECTOR})*)?$")
    """What it acts on: all, first, second, last, rest or all-but-last of the operands, a flag or a path."""
    tags: tuple[Text, ...] = Field(default=(), max_length=16)
    """Tags for the effect, such as `test`, `wait` or `outbound`."""
    runs: Language = Language.NONE
    """The target is code in this language. The target may then also be `input` or `script`."""
    remote: bool = False
    """The code runs on another machine, or in a container."""
    prints: Output = Output.UNKNOWN
    """What it writes to its output, for the programs that read that."""


class Program(_Model):
    """A program's effects. An entry for a program that is already known adds to it."""

    name: Text
    """Its base name, or a glob for it."""
    aliases: tuple[Text, ...] = Field(default=(), max_length=128)
    """Other programs of which all this is true."""
    value_flags: tuple[Text, ...] = Field(default=(), max_length=128)
    """Flags that take the next word as their value."""
    tags: tuple[Text, ...] = Field(default=(), max_length=16)
    """Tags for all its effects, but those on files."""
    effects: tuple[Behaviour, ...] = Field(default=(), max_length=128)
    """What it does. Every entry that matches applies."""


class Catalog:
    """Programs by name. It never changes, and is hashed by identity."""

    def __init__(self, programs: Iterable[Program]) -> None:
        self._programs = tuple(programs)
        self._by_name: dict[str, list[Program]] = {}
        for program in self._programs:
            for name in (program.name, *program.aliases):
                self._by_name.setdefault(name, []).append(program)
        self._globs = [name for name in self._by_name if is_glob(name)]

    def lists(self, name: str) -> bool:
        return name in self._by_name

    def entries(self, name: str) -> list[Program]:
        names = dict.fromkeys([name, *(glob for glob in self._globs if fnmatchcase(name, glob))])
        return [program for each in names for program in self._by_name.get(each, ())]

    @staticmethod
    @cache
    def built_in() -> "Catalog":
        topics = sorted(entry.name for entry in (files(__package__) / "data" / "programs").iterdir())
        return Catalog(
            Program.model_validate(entry) for topic in topics for entry in read_data("programs", topic)
        )

    def extended(self, programs: Iterable[Program]) -> "Catalog":
        return Catalog((*self._programs, *programs))


def read_data(*path: str) -> Any:
    return yaml.load(files(__package__).joinpath("data", *path).read_bytes(), yaml.CSafeLoader)
