"""A program's arguments as flags and operands, and the patterns in program data that match them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import translate

from agentguard.shell.holes import shown

_LONGEST_ACTION = 8  # words


@dataclass(frozen=True, slots=True)
class Flags:
    valued: frozenset[str] = frozenset()
    named: frozenset[str] = frozenset()  # so `-destroy` is one flag, where `-rf` is two


class Arguments:
    __slots__ = ("flags", "operands", "positions", "sure_operands", "words")

    def __init__(self, words: Sequence[str], known: Flags) -> None:
        self.words = words
        self.flags: dict[str, list[tuple[int, str]]] = {}  # the position and the value of each use
        self.positions: list[int] = []  # of the operands
        self.sure_operands: list[int] = []  # the indexes of those that cannot be an unknown flag's value
        at, after_flag = 0, False
        while at < len(words):
            word = words[at]
            if not word and after_flag and words[at - 1] == "-i":
                pass  # BSD's `sed -i ''`
            elif word[:1] != "-" or word == "-" or "--" in self.flags:
                if not after_flag:
                    self.sure_operands.append(len(self.positions))
                self.positions.append(at)
                after_flag = False
            else:
                start, at = at, self._read_flag(at, known)
                after_flag = at == start and "=" not in word and word != "--"
            at += 1
        self.operands = [words[position] for position in self.positions]

    def _read_flag(self, at: int, known: Flags) -> int:
        """Returns the position of the last word that it used."""
        word = self.words[at]
        name, equals, value = word.partition("=")
        if name[:2] != "--" and name not in known.named:
            letters = word[1:64]
            last = next(
                (i for i, letter in enumerate(letters) if "-" + letter in known.valued), len(letters) - 1
            )
            for letter in letters[:last]:
                self.flags.setdefault("-" + letter, []).append((at, ""))
            name, equals, value = "-" + letters[last], word[last + 2 :], word[last + 2 :]
        if name in known.valued and not equals and at + 1 < len(self.words):
            at += 1
            value = self.words[at]
        self.flags.setdefault(name, []).append((at, value))
        return at

    def values(self, flag: str) -> list[str]:
        return [value for _, value in self.flags.get(flag, ())]

    def select(self, selector: str, skip: int) -> list[str]:
        """The words that one alternative of a `target` names. `skip` operands are the subcommand."""
        if selector in _OPERANDS:
            return self.operands[skip:][_OPERANDS[selector]]
        if selector[0] == "-":
            return [value for value in self.values(selector) if value]
        if selector == "@":  # as in `curl -d @file` and `-F name=@file`
            return [match[1] for word in self.words if (match := _ATTACHED_FILE.match(word))]
        if selector[-1] == "=":
            return [operand[len(selector) :] for operand in self.operands if operand.startswith(selector)]
        return [selector] if selector[0] in "./~" else []


_OPERANDS = {
    "all": slice(None),
    "first": slice(1),
    "second": slice(1, 2),
    "last": slice(-1, None),
    "rest": slice(1, None),
    "all-but-last": slice(-1),
}
_ATTACHED_FILE = re.compile(r"(?:-\w|[\w\[\]-]*=|\w+(?=@[./~]))?(?:@|(?<==)<)([^;]+)")


def _matcher(globs: Iterable[str]) -> Callable[[str], object]:
    return re.compile("|".join(map(translate, globs)) or "(?!)", re.IGNORECASE).match


class Condition:
    """An item of `when` or `unless`."""

    def __init__(self, pattern: str) -> None:
        choices = pattern.split("|")
        flags = [choice.partition("=") for choice in choices if choice.startswith("-")]
        self._bare = frozenset(name for name, equals, _ in flags if not equals)
        self._valued = [(name, _matcher([value])) for name, equals, value in flags if equals]
        globs = [choice for choice in choices if not choice.startswith("-")]
        self._operand = _matcher(globs) if globs else None
        self.flags = [name for name, _, _ in flags]

    def holds(self, arguments: Arguments, skip: int) -> bool:
        return (
            not self._bare.isdisjoint(arguments.flags)
            or any(matches(value) for name, matches in self._valued for value in arguments.values(name))
            or (self._operand is not None and any(map(self._operand, map(shown, arguments.operands[skip:]))))
        )


class Action:
    """A pattern for a subcommand."""

    def __init__(self, pattern: str) -> None:
        self._words = [None if word == "**" else _matcher(word.split("|")) for word in pattern.split()]

    def match(self, arguments: Arguments) -> list[int] | None:
        """The indexes of the operands that spell it."""
        count = min(len(arguments.operands), _LONGEST_ACTION)
        readings = [list(range(count))]
        if len(arguments.sure_operands) != len(arguments.operands):
            readings.append(arguments.sure_operands[:_LONGEST_ACTION])
        for indexes in readings:
            if (length := self._length([arguments.operands[index] for index in indexes])) is not None:
                return indexes[:length]
        return None

    def _length(self, operands: list[str]) -> int | None:
        reached = [0]
        for matches in self._words:
            if matches is None:
                reached = list(range(reached[0], len(operands) + 1))
            else:
                reached = [at + 1 for at in reached if at < len(operands) and matches(operands[at])]
            if not reached:
                return None
        return reached[0]
