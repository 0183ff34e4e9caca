"""From a word to the arguments that it gives: braces, `~`, variables, substitutions and splitting."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from agentguard.shell import holes
from agentguard.shell.limits import MAX_WORDS, AnalysisError
from agentguard.shell.state import Shell
from agentguard.shell.syntax import Parameter, Substitution, Text, Word

Substitute = Callable[[Substitution, Shell], str]

_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+|\w+\.\.\w+(?:\.\.\w+)?)\}")
_SPECIAL = re.compile(r"[{~ ]")
_TILDE = re.compile(r"^(\w+=)?~([\w.+-]*)(?=/|$)")
_OPEN, _COMMA, _CLOSE = "\ufdd4\ufdd5\ufdd6"  # stand in for braces and commas that are mere text
_HIDE, _SHOW = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE), str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_LONGEST_TRIMMED = 512


def expand(word: Word, shell: Shell, substitute: Substitute, *, split: bool = True) -> list[str]:
    """Globs stay as they are. Without `split`, as in an assignment, there is at most one argument."""
    only = word[0] if len(word) == 1 else None
    if isinstance(only, Text) and (only.quoted or not _SPECIAL.search(only.text)):
        return [only.text]
    braces = split and any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word)
    fields: list[str | None] = [None]  # None is a field that nothing has begun
    for index, part in enumerate(word):
        pieces = _pieces(part, shell, substitute, split=split, first=index == 0)
        shell.record.charge(sum(len(piece or "") + 1 for piece in pieces))
        if braces and (part.quoted or not isinstance(part, Text)):
            pieces = [piece and piece.translate(_HIDE) for piece in pieces]
        if pieces and pieces[0] is not None:
            fields[-1] = (fields[-1] or "") + pieces[0]
        fields += pieces[1:]
    found = [field for field in fields if field is not None]
    if braces:
        return [
            _with_home(each, shell).translate(_SHOW) for field in found for each in _unbraced(field, shell)
        ]
    return found


def joined(word: Word, shell: Shell, substitute: Substitute) -> str:
    return "".join(expand(word, shell, substitute, split=False))


def _pieces(
    part: Text | Parameter | Substitution, shell: Shell, substitute: Substitute, *, split: bool, first: bool
) -> list[str | None]:
    if isinstance(part, Text):
        text = _with_home(part.text, shell) if first and not part.quoted else part.text
        if part.quoted or " " not in part.text:  # the grammar takes `[ ]` for one word
            return [text]
        values = [text]
    else:
        values = (
            _values(part, shell, substitute) if isinstance(part, Parameter) else [substitute(part, shell)]
        )
    if not split:
        return [" ".join(values)]
    if part.quoted:
        return list(values)
    return [piece or None for piece in re.split(r"\s+", " ".join(values))]


def _with_home(text: str, shell: Shell) -> str:
    match = _TILDE.match(text)
    if match is None:
        return text
    user = match[2]
    known = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
    home = shell.lookup(known[user])[0] if user in known else "/root" if user == "root" else f"/home/{user}"
    return (match[1] or "") + home + text[match.end() :]


def _values(parameter: Parameter, shell: Shell, substitute: Substitute) -> list[str]:
    name, _, index = parameter.name.removesuffix("]").partition("[")
    values = shell.lookup(name)
    if index.isdecimal() and len(index) < 6:
        values = values[int(index) : int(index) + 1]
    operator = parameter.operator
    if not operator or operator.endswith("?"):
        return values
    word = joined(parameter.word, shell, substitute)
    if operator[-1] in "-=":  # a variable that the call did not set is taken to be unset
        return [word] if values in ([], [""], [holes.unset_variable(name)]) else values
    if operator[-1] == "+":
        return [word] if any(values) else [""]
    shell.record.charge(len(values) * _LONGEST_TRIMMED * (len(word) + 16))
    return [_edited(value, operator, word) for value in values]


def _edited(value: str, operator: str, pattern: str) -> str:
    if holes.OPEN in value or operator[0] not in "#%/" or len(value + pattern) > _LONGEST_TRIMMED:
        return holes.OUTPUT + holes.taints(value)
    if operator[0] == "/":
        old, _, new = pattern.partition("/")
        return value.replace(old, new, -1 if operator == "//" else 1) if old else value
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        dropped, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(dropped, pattern):
            return kept
    return value


def _unbraced(text: str, shell: Shell) -> list[str]:
    done: list[str] = []
    waiting = [text]
    while waiting:
        text = waiting.pop()
        if match := _BRACES.search(text):
            # The two ends of a range say as much about its effects as all of it would.
            choices = match[1].split(",") if "," in match[1] else match[1].split("..")[:2]
            shell.record.charge(len(choices) * (len(text) + 256))
            waiting += [text[: match.start()] + choice + text[match.end() :] for choice in reversed(choices)]
        else:
            done.append(text)
        if len(done) > MAX_WORDS:
            raise AnalysisError(f"more than {MAX_WORDS:,} words in one command")
    return list(dict.fromkeys(done))
