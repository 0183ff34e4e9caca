"""Shell text as a tree, in the few shapes that the analysis tells apart."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(slots=True)
class Text:
    text: str
    quoted: bool


@dataclass(slots=True)
class Parameter:
    name: str
    quoted: bool
    operator: str = ""  # as `:-` in `${name:-word}`
    word: "Word" = field(default_factory=list)
    word_quoted: bool = False


@dataclass(slots=True)
class Substitution:
    body: "Script"
    quoted: bool
    opener: str  # `$(`, `<(`, `>(` or, for arithmetic, `$((`


Word = list[Text | Parameter | Substitution]


@dataclass(slots=True)
class Redirect:
    operator: str  # `<<` for text that is given in place
    descriptor: str
    word: Word


@dataclass(slots=True)
class Assignment:
    name: str
    words: list[Word]  # several, for an array
    appends: bool = False
    array: bool = False
    index: str = ""


@dataclass(slots=True)
class Simple:
    words: list[Word] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)


@dataclass(slots=True)
class Group:
    body: "Script"
    subshell: bool = False


@dataclass(slots=True)
class Loop:
    variable: str
    words: list[Word]
    body: "Script"


@dataclass(slots=True)
class Choice:
    """`if`, `case`, `while` and tests: the conditions run, and any of the branches may."""

    keyword: str
    arms: list[tuple["Script", "Script"]]  # (condition, branch)


@dataclass(slots=True)
class Function:
    name: str
    body: "Script"


Command = Simple | Group | Loop | Choice | Function


@dataclass(slots=True)
class Stage:
    command: Command
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Pipeline:
    stages: list[Stage] = field(default_factory=list)
    then: str = ";"  # what follows it: `;`, `&`, `&&` or `||`
    negated: bool = False


Script = list[Pipeline]


def lines(script: Script) -> Iterator[str]:
    for pipeline in script:
        notes = ["negated"] * pipeline.negated + [f"then {pipeline.then}"] * (pipeline.then != ";")
        suffix = f"  ({', '.join(notes)})" if notes else ""
        first, *rest = (line for stage in pipeline.stages for line in _stage_lines(stage))
        if len(pipeline.stages) > 1:
            yield from ("pipeline" + suffix, *_indented(iter([first, *rest])))
        else:
            yield from (first + suffix, *rest)


def _stage_lines(stage: Stage) -> Iterator[str]:
    yield from _command_lines(stage.command)
    for redirect in stage.redirects:
        yield f"  redirect {redirect.descriptor}{redirect.operator} {_spelled(redirect.word)}"
        yield from _indented(_indented(_substitutions([redirect.word])))


def _command_lines(command: Command) -> Iterator[str]:
    match command:
        case Simple(words, assignments):
            set_ = [f"{each.name}={' '.join(map(_spelled, each.words))}" for each in assignments]
            yield " ".join(["command" if words else "set", *set_, *map(_spelled, words)])
            yield from _indented(
                _substitutions([word for each in assignments for word in each.words] + words)
            )
        case Group(body, subshell):
            yield from ("subshell" if subshell else "group", *_indented(lines(body)))
        case Loop(variable, words, body):
            yield " ".join(["for", variable, "in", *map(_spelled, words)])
            yield from (*_indented(_substitutions(words)), *_indented(lines(body)))
        case Choice(keyword, arms):
            yield keyword
            for condition, branch in arms:
                yield from (*_indented(lines(condition)), *_indented(_indented(lines(branch))))
        case Function(name, body):
            yield from (f"function {name}", *_indented(lines(body)))


def _substitutions(words: list[Word]) -> Iterator[str]:
    for part in (part for word in words for part in word):
        if isinstance(part, Substitution):
            yield from ("substitution", *_indented(lines(part.body)))
        elif isinstance(part, Parameter):
            yield from _substitutions([part.word])


def _spelled(word: Word) -> str:
    text = "".join(
        part.text if isinstance(part, Text) else f"${part.name}" if isinstance(part, Parameter) else "$(...)"
        for part in word
    )
    text = text if len(text) <= 60 else text[:57] + "..."
    return text if text and text.isprintable() and " " not in text else repr(text)


def _indented(inner: Iterator[str]) -> Iterator[str]:
    return ("  " + line for line in inner)
