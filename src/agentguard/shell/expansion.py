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
_PATTERN = re.compile(r"[#%]|[^/]*[*?[]")  # in `${name/old/new}`, an `old` that is more than text
_TILDE = re.compile(r"^(\w+=)?~([\w.+-]*)(?=/|$)")
_OPEN, _COMMA, _CLOSE = "\ufdd4\ufdd5\ufdd6"  # stand in for braces and commas that are mere text
_HIDE, _SHOW = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE), str.maketrans(_OPEN + _COMMA + _CLOSE, "{,}")
_LONGEST_TRIMMED = 512


def expand(word: Word, shell: Shell, substitute: Substitute, *, split: bool = True) -> list[str]:
    """Globs stay as they are. Without `split`, as in an assignment, there is at most one argument."""
    only = word[0] if len(word) == 1 else None
    if isinstance(only, Text) and (only.quoted or not _SPECIAL.search(only.text)):
        return [only.text]
    braces = split and has_braces(word)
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
    if braces:  # they come before splitting, so each choice has all the fields
        choices = (_with_home(each, shell).translate(_SHOW) for each in _unbraced("\0".join(found), shell))
        found = [field for choice in choices for field in choice.split("\0")]
    if split and not all(isinstance(part, Text) or part.quoted for part in word):
        shell.record.loose.update(field for field in found if holes.OPEN in field)
    return found


def has_braces(word: Word) -> bool:
    return any(isinstance(part, Text) and not part.quoted and "{" in part.text for part in word)


def joined(word: Word, shell: Shell, substitute: Substitute) -> str:
    return "".join(expand(word, shell, substitute, split=False))


def _pieces(
    part: Text | Parameter | Substitution, shell: Shell, substitute: Substitute, *, split: bool, first: bool
) -> list[str | None]:
    if isinstance(part, Text):
        text = _with_home(part.text, shell) if first and not part.quoted else part.text
        if part.quoted or " " not in part.text:  # the grammar takes `[ ]` for one word
            return [text]
        return [piece or None for piece in text.split(" ")] if split else [text]
    if isinstance(part, Parameter):
        values, quoted = _values(part, shell, substitute)
    else:
        values, quoted = [substitute(part, shell)], part.quoted
    if isinstance(part, Parameter) and part.name.endswith(("*", "*]")) and (quoted or not split):
        return [shell.separators[:1].join(values)]
    if not split:
        return [" ".join(values)]
    return list(values) if quoted else [piece for value in values for piece in _split(value, shell)]


def _split(value: str, shell: Shell) -> list[str | None]:
    """White space in IFS only parts fields. Any other character in it ends one, even an empty one."""
    separators = set(shell.separators)
    if holes.OPEN in separators:
        return [holes.OUTPUT + holes.taints(value)]
    spaces = "".join(sorted(separators & set(" \t\n")))
    others = "" if holes.OPEN in value else re.escape("".join(sorted(separators - set(spaces))))
    gap = f"[{spaces}]*+" if spaces else ""
    forms = [f"{gap}([{others}]){gap}" if others else "(?!)()", *[f"[{spaces}]+"] * bool(spaces)]
    found = [*re.split("|".join(forms), value), None]
    return [piece or ("" if end else None) for piece, end in zip(found[::2], found[1::2], strict=True)]


def _with_home(text: str, shell: Shell) -> str:
    match = _TILDE.match(text)
    if match is None:
        return text
    user = match[2]
    known = {"": "HOME", "+": "PWD", "-": "OLDPWD"}
    home = shell.lookup(known[user])[0] if user in known else "/root" if user == "root" else f"/home/{user}"
    return (match[1] or "") + home + text[match.end() :]


def _values(parameter: Parameter, shell: Shell, substitute: Substitute) -> tuple[list[str], bool]:
    """And whether they count as quoted."""
    name, _, index = parameter.name.removesuffix("]").partition("[")
    values, operator, quoted = _items(name, index, shell), parameter.operator, parameter.quoted
    if not operator or operator.endswith("?"):
        return values, quoted
    word = joined(parameter.word, shell, substitute)
    if operator[-1] not in "-=+":
        shell.record.charge(len(values) * _LONGEST_TRIMMED * (len(word) + 16))
        return [_edited(value, operator, word) for value in values], quoted
    missing = not any(values) and (operator[0] == ":" or not shell.variables.get(name))
    if operator[-1] == "+":
        if name in shell.variables and holes.OPEN in "".join(values):  # it may be empty
            return [holes.OUTPUT + holes.taints(word)], quoted
        return ([""], quoted) if missing else ([word], quoted or parameter.word_quoted)
    # A variable that the call did not set is taken to be unset.
    if not (missing or (name not in shell.variables and values == [holes.unset_variable(name)])):
        return values, quoted
    if operator[-1] == "=":
        shell.variables[name] = [word]
    return [word], quoted or (parameter.word_quoted and operator[-1] == "-")


def _items(name: str, index: str, shell: Shell) -> list[str]:
    """An index that is not a plain number may give any item, so it counts as all of them."""
    values = shell.lookup(name)
    if name in ("@", "*") or len(index) > 5 or not (index or "0").isdecimal():
        return shell.variables.get(name, values)
    return [shell.item(values, int(index or 0))]


def _edited(value: str, operator: str, pattern: str) -> str:
    unknown = holes.OPEN in value + pattern or (operator[0] == "/" and _PATTERN.match(pattern))
    if unknown or operator[0] not in "#%/" or len(value + pattern) > _LONGEST_TRIMMED:
        return holes.OUTPUT + holes.taints(value + pattern)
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
